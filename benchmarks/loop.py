"""What the learning loop gains: quality against labels, edits saved, and the gate's decisions."""

import csv
import random
import shelve
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from arguendo import Claim, Document, Text, Tree
from arguendo.tasks.metrics import align
from arguendo_label_config import Schema, load_template
from arguendo_label_config.provenance import edits_between
from arguendo_training.evaluation import headline
from arguendo_training.gate import Exam, decide, mark
from benchmarks import essays
from benchmarks.simulation import Adapters, Annotator, Corpus, Models, Order, Project, Stop
from benchmarks.tables import print_table

EXAMS = 500
Runs = dict[str, list[list[Stop]]]  # By name, the stops of each seed.
Curve = dict[int, list[float]]  # By tasks annotated, a score for each seed.


def main(
    claims: Path,
    essay_folder: Path,
    work: Path,
    plot: Path = Path("loop.svg"),
    essay_seeds: int = 3,
) -> None:
    """Simulate annotators on IBM's claim stance CSV and on the essays. Resumes from WORK."""
    work.mkdir(parents=True, exist_ok=True)
    with shelve.open(work / "kept") as kept:
        models = Models(work, kept)
        stance = Study(models, stance_corpus(claims), 3)
        texts = Study(models, essay_corpus(essay_folder), essay_seeds)
        stance_runs = {
            "By doubt": stance.runs("doubt", "careful", (100, 200)),
            "At random": stance.runs("random", "careful", (100, 200)),
            "By doubt, careless": stance.runs("doubt", "careless", [100]),
        }
        span_runs = {
            "By doubt": texts.runs("doubt", "careful", [25]),
            "At random": texts.runs("random", "careful", (25, 50)),
        }
        _draw(stance.report_curves(stance_runs), plot)
        texts.report_curves(span_runs)
        texts.report_edits(50)
        honest = [stop for runs in stance_runs.values() for run in runs for stop in run]
        wrong = [run[-1] for run in stance.runs("doubt", "wrong", (100, 200))]
        stance.report_gate(honest, wrong)


class Study:
    def __init__(self, models: Models, corpus: Corpus, seeds: int) -> None:
        self.seeds = range(seeds)
        self.models, self.corpus, self.task = models, corpus, corpus.tasks[0]

    def runs(self, order: Order, annotator: Annotator, stops: Sequence[int]) -> list[list[Stop]]:
        return [
            [*Project(self.models, self.corpus, order, annotator, s).run(stops)] for s in self.seeds
        ]

    def answers(self, adapters: Adapters) -> list[Document]:
        return self.models.suggest(self.corpus.yardstick, [self.task], adapters)

    def score(self, adapters: Adapters) -> float:
        return 100 * headline(self.task, self.corpus.yardstick, self.answers(adapters))

    def report_curves(self, runs: Runs) -> dict[str, Curve]:
        """The scores of the adapters that were trained, and of those that the gate let serve."""
        curves, rows = {}, []
        for name, seeds in runs.items():
            curve = curves[name] = {0: [self.score({})]}
            for stops in zip(*seeds, strict=True):
                annotated = stops[0].annotated
                curve[annotated] = [self.score(stop.trained) for stop in stops]
                served = [self.score(stop.served) for stop in stops]
                rows.append([name, str(annotated), _spread(curve[annotated]), _spread(served)])
        starter = ["Starter", "0", f"{self.score({}):.1f}"]
        print_table([self.task, "Tasks", "Trained", "Served"], starter, *rows)
        return curves

    def report_edits(self, annotated: int) -> None:
        """Edits as the status page counts them, in percent of those from nothing."""
        corpus, tasks = self.corpus, self.corpus.tasks
        gold = [essay for essay in corpus.yardstick if isinstance(essay, Text)]

        def edits(shown: Sequence[Document]) -> list[int]:
            pairs = zip(shown, gold, strict=True)
            total = sum((_edits(*pair, corpus.schema) for pair in pairs), Counter[str]())
            return [*(total[task] for task in tasks), total.total()]

        from_nothing = edits([essay.unlabelled() for essay in gold])

        def shares(versions: Sequence[Adapters]) -> list[str]:
            counts = [edits(self.models.suggest(gold, tasks, adapters)) for adapters in versions]
            columns = zip(from_nothing, *counts, strict=True)
            return [_spread([100 * n / whole for n in seeds]) for whole, *seeds in columns]

        projects = (Project(self.models, corpus, "random", "careful", seed) for seed in self.seeds)
        served = [stop.served for project in projects for stop in project.run([annotated], tasks)]
        print_table(
            ["Edits", *tasks, "both"],
            ["From nothing, an essay", *(f"{count / len(gold):.1f}" for count in from_nothing)],
            ["Starters, % of that", *shares([{}])],
            [f"After {annotated} essays, % of that", *shares(served)],
        )

    def report_gate(self, honest: Sequence[Stop], wrong: Sequence[Stop]) -> None:
        """The decisions on wrong labels, and how often other draws of the exam would promote."""
        for stop in wrong:
            print(
                f"Wrong labels, {self.score(stop.trained):.1f}:", stop.decisions[self.task].reason
            )
        gains = [(self.score(stop.trained) - self.score(stop.before), stop) for stop in honest]
        groups = {
            "Wrong labels": wrong,
            "Loses a point or more": [stop for gain, stop in gains if gain <= -1],
            "Gains a point or more": [stop for gain, stop in gains if gain >= 1],
        }
        rows = [
            [f"{name} ({len(stops)})", *(self._promotions(stops, size) for size in (10, 20, 50))]
            for name, stops in groups.items()
            if stops
        ]
        print_table(["Promoted, % (by any higher score)", "10 labels", "20", "50"], *rows)

    def _promotions(self, stops: Sequence[Stop], size: int) -> str:
        chance, promoted, higher = random.Random(0), [], []
        for stop in stops:
            sides = self.corpus.yardstick, self.answers(stop.before), self.answers(stop.trained)
            questions = list(zip(*sides, strict=True))
            for _ in range(EXAMS):
                gold, *answers = zip(*chance.sample(questions, size), strict=True)
                old, new = (mark(self.task, gold, given, self.corpus.schema) for given in answers)
                promoted.append(decide(Exam("", gold, size), old, new).promote)
                higher.append(new.score > old.score)
        return f"{100 * fmean(promoted):.1f} ({100 * fmean(higher):.1f})"


def stance_corpus(file: Path) -> Corpus:
    """Bar-Haim et al. (2017). The yardstick comes from the test topics."""
    topics: dict[str, list[Document]] = defaultdict(list)
    test: list[Document] = []
    with file.open(encoding="utf-8") as lines:
        for number, row in enumerate(csv.DictReader(lines)):
            reply = Claim(id="2", parent="1", text=row["claims.claimCorrectedText"])
            reply.stance = "pro" if row["claims.stance"] == "PRO" else "con"
            tree = Tree(id=f"claim {number}", claims=[Claim(id="1", text=row["topicText"]), reply])
            (test if row["split"] == "test" else topics[row["topicId"]]).append(tree)
    schema = Schema.parse(load_template("tree").config)
    return Corpus(schema, ("stance",), [*topics.values()], random.Random(0).sample(test, 500))


def essay_corpus(folder: Path) -> Corpus:
    training, test = essays.load(folder)
    groups: list[list[Document]] = [[essay] for essay in random.Random(0).sample(training, 160)]
    schema = Schema.parse(load_template("essay").config)
    return Corpus(schema, ("spans", "relations"), groups, [*random.Random(0).sample(test, 30)])


def _edits(shown: Document, gold: Text, schema: Schema) -> Counter[str]:
    """A span that is half right gets adjusted, and keeps its links. Any other is drawn anew."""
    assert isinstance(shown, Text)
    shown = shown.model_copy(deep=True)
    ids = {id_: span.id for id_, span in align(gold.spans, shown.spans, 0.5).items()}
    for span in shown.spans:
        span.id = ids.get(span.id, span.id)
    for link in shown.relations:
        link.source, link.target = (ids.get(end, end) for end in (link.source, link.target))
    return Counter[str](edits_between(shown, gold, schema))


def _spread(values: Sequence[float]) -> str:
    low, high = min(values), max(values)
    return f"{fmean(values):.1f}" + (f" ({low:.1f} to {high:.1f})" if len(values) > 1 else "")


def _draw(curves: dict[str, Curve], file: Path) -> None:
    """Lines join the means, and each dot is one seed."""
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "loop", "font.size": 9})
    figure, axes = pyplot.subplots(figsize=(5.5, 3), layout="constrained")
    for name, curve in curves.items():
        (line,) = axes.plot([*curve], [*map(fmean, curve.values())], label=name)
        dots = [(annotated, score) for annotated in curve for score in curve[annotated]]
        across, up = zip(*dots, strict=True)
        axes.scatter(across, up, s=12, color=line.get_color(), alpha=0.6)
    axes.set(xlabel="Tasks annotated", ylabel="Stance accuracy, %")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(file, metadata={"Date": None})
