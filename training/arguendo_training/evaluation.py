"""Score adapters against labelled documents."""

import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from arguendo import Document, Text
from arguendo.names import TASK_NAMES, TaskName, TemplateName
from arguendo.pipeline import Pipeline
from arguendo.tasks import TASKS
from arguendo_training.gold import gold_for

RESAMPLES = 500


class Scores(BaseModel):
    """Scores between 0 and 1. The first of the details is the headline."""

    headline: float
    count: int  # Of documents.
    details: dict[str, float]
    intervals: dict[str, tuple[float, float]] = {}  # 95%, by resampling documents.

    def describe(self, measure: str) -> str:
        low, high = self.intervals[measure]
        return f"{100 * self.details[measure]:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def evaluate(
    pipeline: Pipeline,
    documents: Sequence[Document],
    tasks: Collection[TaskName] = TASK_NAMES,
    template: TemplateName = "essay",
    adapters: Mapping[TaskName, Path] | None = None,
) -> dict[TaskName, Scores]:
    """Score each task that has gold labels, given the gold labels of the tasks before it."""
    scores = {}
    for name in (name for name in TASKS if name in tasks):
        if gold := gold_for(name, documents, pipeline, adapters):
            scores[name] = score(name, gold, predict(pipeline, name, gold, template, adapters))
    return scores


def predict(
    pipeline: Pipeline,
    name: TaskName,
    gold: Sequence[Document],
    template: TemplateName,
    adapters: Mapping[TaskName, Path] | None,
) -> list[Document]:
    """Copies in which the models have replaced one task's labels."""
    # It is the links that turn a supported premise into a conclusion.
    linked = name == "spans" and any(isinstance(d, Text) and d.relations for d in gold)
    steps: list[TaskName] = [name, "relations"] if linked else [name]
    return pipeline.annotate(gold, steps, template, adapters)


def headline(name: TaskName, gold: Sequence[Document], predicted: Sequence[Document]) -> float:
    task = TASKS[name]
    tally = _total([task.tally(*pair) for pair in zip(gold, predicted, strict=True)])
    return next(iter(task.summarise(tally).values()))


def score(name: TaskName, gold: Sequence[Document], predicted: Sequence[Document]) -> Scores:
    task = TASKS[name]
    tallies = [task.tally(*pair) for pair in zip(gold, predicted, strict=True)]
    details = task.summarise(_total(tallies))
    randomness = random.Random(0)
    resampled = [
        task.summarise(_total(randomness.choices(tallies, k=len(tallies))))
        for _ in range(RESAMPLES)
    ]
    intervals = {}
    for key in details:
        values = sorted(sample[key] for sample in resampled if key in sample)
        intervals[key] = (values[len(values) // 40], values[-1 - len(values) // 40])
    headline = next(iter(details.values()))
    return Scores(headline=headline, count=len(gold), details=details, intervals=intervals)


def _total(tallies: Sequence[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for tally in tallies:
        total.update(tally)
    return total
