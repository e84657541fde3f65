"""CASA beside its paper's baselines, with its ablations, each n, and each step's success."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from arguendo import Text
from arguendo.models.shelf import ModelShelf
from arguendo.pipeline import Pipeline
from arguendo.tasks.sufficiency import casa
from arguendo.tasks.sufficiency.argument import Argument
from arguendo_training.evaluation import score
from benchmarks import baselines
from benchmarks.arguments import balanced, load, with_probabilities
from benchmarks.tables import accuracy, print_table

PAPERS_N = 3
# What each situation is drawn to hold, and whether it is then revised or gets the premise appended.
ABLATIONS: dict[str, tuple[Callable[[casa.Unit], casa.Truths], bool]] = {
    "Without intervention": (lambda u: {u.test.premise: True}, False),
    "Without the false premise": (lambda u: {u.conclusion: False}, True),
    "Without the false conclusion": (lambda u: {u.test.premise: False}, True),
    "Concatenation": (lambda u: {u.test.premise: False, u.conclusion: False}, False),
}


def main(
    folder: Path,
    name: str = "LFD",
    sample: int | None = None,
    situations: int = 9,
    ablations: bool = True,
) -> None:
    """Score every n up to `situations`. An argument without a premise counts as insufficient.

    A sample holds both verdicts in equal shares.
    """
    pipeline = Pipeline()
    models = pipeline.models
    models.settings.verdict, models.settings.situations = "adapter", situations
    gold = load(folder, name)
    if sample:
        gold = balanced(gold)[: 2 * (sample // 2)]
    predicted = pipeline.annotate(gold, ["spans", "sufficiency"], "argument")
    arguments = baselines.arguments_of(predicted)
    traces = casa.assess(arguments, models)
    methods = {
        "Default verdict": [text.verdicts[0].probability or 0.0 for text in predicted],
        "Zero-shot prompting": baselines.prompting(gold, baselines.ZERO_SHOT, models),
        "One-shot prompting": baselines.prompting(gold, baselines.ONE_SHOT, models),
        "Perplexity": baselines.perplexity(arguments, models),
        "Direct NLI": baselines.direct_nli(arguments, models),
        **{f"CASA, n = {n}": _votes(traces, n) for n in range(1, situations + 1)},
        **dict(_ablations(arguments, models) if ablations else ()),
    }
    print_table(
        [f"{name}, {len(gold)} arguments", "Macro-F1", "Accuracy"],
        *([method, *_scores(gold, chances)] for method, chances in methods.items()),
    )
    drawn = [situation for t in traces for test in t.tests for situation in test.situations]
    steps = {
        "A premise and a conclusion are found": [bool(a.premises) for a in arguments],
        "The negation contradicts its claim": _negations(traces, models),
        "The situation denies both": [situation.denies_both for situation in drawn],
        "The revision holds the premise": [s.holds_premise for s in drawn if s.text],
    }
    print_table(
        ["Step", "Cases", "Success"],
        *([step, str(len(outcomes)), accuracy(outcomes)] for step, outcomes in steps.items()),
    )


def _ablations(
    arguments: Sequence[Argument], models: ModelShelf
) -> Iterator[tuple[str, list[float]]]:
    for name, (truths, revised) in ABLATIONS.items():
        traces = [casa.plan(argument, PAPERS_N) for argument in arguments]
        units = casa.imagine(traces, models, truths)
        if revised:
            casa.intervene(units, models)
        else:
            for unit in units:
                unit.situation.revised = f"{unit.situation.text} {unit.test.premise}"
        casa.vote(units, models)
        yield name, _votes(traces, PAPERS_N)


def _votes(traces: Sequence[casa.Trace], n: int) -> list[float]:
    """Situations are seeded by their number, so the first n are those of a run with that n."""
    shortened = [trace.model_copy(deep=True) for trace in traces]
    for test in (test for trace in shortened for test in trace.tests):
        del test.situations[n:]
    return [trace.probability or 0.0 for trace in shortened]


def _negations(traces: Sequence[casa.Trace], models: ModelShelf) -> list[bool]:
    pairs = [(trace.conclusion, trace.negated_conclusion) for trace in traces]
    pairs += [(test.premise, test.negated_premise) for trace in traces for test in trace.tests]
    return [nli["contradiction"] > 0.5 for nli in models.encoder.nli(pairs)]


def _scores(gold: Sequence[Text], chances: Sequence[float]) -> list[str]:
    scores = score("sufficiency", gold, with_probabilities(gold, chances))
    return [scores.describe("macro-F1"), scores.describe("accuracy")]
