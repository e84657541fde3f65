"""The gate: a new adapter replaces the serving one only if it does better on held-out labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from scipy.stats import ttest_1samp

from arguendo.document import Document
from arguendo.names import TaskName
from arguendo_label_config import Schema
from arguendo_label_config.labels import labels_of
from arguendo_training.evaluation import headline

CONFIDENCE = 0.7
CHOICES: tuple[TaskName, ...] = ("sufficiency", "stance", "specificity")


@dataclass(frozen=True)
class Exam:
    """Held-out documents, and how many labels of the task in question they hold."""

    name: str  # As in "20 labels of blind tasks".
    documents: Sequence[Document]
    labels: int


@dataclass(frozen=True)
class Marks:
    """How one model did: its headline score, and a loss between 0 and 1 for each question."""

    score: float
    losses: list[float]


@dataclass(frozen=True)
class Decision:
    promote: bool
    reason: str
    serving_score: float | None = None
    candidate_score: float | None = None


def choose_exam(exams: Iterable[Exam], minimum: int) -> Exam | None:
    """The first with enough labels. Without one, training is not worth starting."""
    return next((exam for exam in exams if exam.labels >= minimum), None)


def mark(
    task: TaskName, gold: Sequence[Document], predicted: Sequence[Document], schema: Schema
) -> Marks:
    pairs = zip(gold, predicted, strict=True)
    losses = [loss for pair in pairs for loss in _losses(task, *pair, schema)]
    return Marks(headline(task, gold, predicted), losses)


def decide(exam: Exam, serving: Marks, candidate: Marks) -> Decision:
    """Promote a candidate that scores no lower and, question by question, probably loses less."""
    gains = [old - new for old, new in zip(serving.losses, candidate.losses, strict=True)]
    no_lower = candidate.score >= serving.score  # NaN fails.
    promote = no_lower and _confidence(gains) >= CONFIDENCE
    verdict = "Better" if promote else "Not clearly better" if no_lower else "Worse"
    tie = ", but surer of the right answers" if promote and candidate.score == serving.score else ""
    reason = (
        f"{verdict}: {candidate.score:.1%} against {serving.score:.1%} "
        f"on {exam.labels} labels of {exam.name}{tie}."
    )
    return Decision(promote, reason, serving.score, candidate.score)


def _losses(task: TaskName, gold: Document, predicted: Document, schema: Schema) -> Iterator[float]:
    """A choice costs its Brier score, which also tells a near miss from a blunder."""
    if task not in CHOICES:
        yield 1 - headline(task, [gold], [predicted])
        return
    given = {label.place: label for label in labels_of(predicted, schema) if label.task == task}
    for wanted in (label for label in labels_of(gold, schema) if label.task == task):
        if (answer := given.get(wanted.place)) is None or answer.score is None:
            yield 1
            continue
        # A verdict's score is the chance of "sufficient", whichever the verdict is.
        sure = max(answer.score, 1 - answer.score) if task == "sufficiency" else answer.score
        # A wrong answer leaves the right one the rest of the chances, or as many as its own.
        chance = sure if answer.value == wanted.value else min(sure, 1 - sure)
        yield (1 - chance) ** 2


def _confidence(gains: Sequence[float]) -> float:
    """That the mean gain is above zero, by a paired t-test."""
    if len(set(gains)) < 2:
        return float(sum(gains) > 0)
    return 1 - float(ttest_1samp(gains, 0, alternative="greater").pvalue)
