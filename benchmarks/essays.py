"""Training on Argument Annotated Essays 2 (Stab and Gurevych 2017)."""

import csv
import random
from pathlib import Path

from arguendo import Relation, Text
from arguendo.names import ATTACKS, SUPPORTS, TaskName
from arguendo.pipeline import Pipeline
from arguendo_exports import read
from arguendo_training.evaluation import score
from benchmarks.adapters import Keep, trained
from benchmarks.tables import print_table

MAJOR_CLAIM = "MajorClaim"


def main(
    folder: Path,
    essays: int = 322,
    epochs: int | None = None,
    links: bool = True,
    keep: Keep = None,
) -> None:
    """Train on some of the training essays, dev share included, and score the 80 test essays."""
    training, test = load(folder)
    tasks: list[TaskName] = ["spans", "relations"] if links else ["spans"]
    with trained(random.Random(0).sample(training, essays), tasks, epochs, keep) as adapters:
        predicted = Pipeline().annotate(test, tasks, adapters=adapters)

    ours = [f"Arguendo, {essays} essays", score("spans", test, predicted).describe("exact F1")]
    if links:
        gold, predicted = ([_as_eger_counts(essay) for essay in side] for side in (test, predicted))
        ours.append(score("relations", gold, predicted).describe("F1"))
    print_table(
        ["Exact F1", "Spans", "Relations (Eger)"],
        ["Eger et al. 2017", "70.8", "45.5"],
        ["GMAM 2022", "76.1", "50.3"],
        ours,
    )


def load(folder: Path) -> tuple[list[Text], list[Text]]:
    """The training essays and the test essays."""
    with (folder / "train-test-split.csv").open(encoding="utf-8") as file:
        splits = {row["ID"]: row["SET"] for row in csv.DictReader(file, delimiter=";")}
    files = sorted((folder / "brat-project-final").glob("*.ann"))
    corpus = [_with_stance_links(essay) for essay in read(files) if isinstance(essay, Text)]
    training, test = ([e for e in corpus if splits[e.id] == name] for name in ("TRAIN", "TEST"))
    return training, test


def _with_stance_links(essay: Text) -> Text:
    """A claim's stance becomes a link to the first major claim."""
    major = min((span for span in essay.spans if span.label == MAJOR_CLAIM), key=lambda s: s.start)
    for span in essay.spans:
        if stance := getattr(span, "attributes", {}).get("Stance"):
            label = SUPPORTS if stance == "For" else ATTACKS
            essay.relations.append(Relation(source=span.id, target=major.id, label=label))
    return essay


def _as_eger_counts(essay: Text) -> Text:
    """A claim's stance counts whichever major claim it points to: it becomes a link to itself."""
    labels = {span.id: span.label for span in essay.spans}
    relations = [
        link.model_copy(update={"target": link.source}) if labels[link.source] == "Claim" else link
        for link in essay.relations
        if labels[link.source] != MAJOR_CLAIM
    ]
    return essay.model_copy(update={"relations": relations})
