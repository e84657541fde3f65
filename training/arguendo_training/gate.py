"""The gate: a new adapter replaces the serving one only if it does better on held-out labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from arguendo.document import Document


@dataclass(frozen=True)
class Exam:
    """Held-out documents, and how many labels of the task in question they hold."""

    name: str  # As in "20 labels of blind tasks".
    documents: Sequence[Document]
    labels: int


@dataclass(frozen=True)
class Decision:
    promote: bool
    reason: str
    serving_score: float | None = None
    candidate_score: float | None = None


def choose_exam(exams: Iterable[Exam], minimum: int) -> Exam | None:
    """The first with enough labels. Without one, training is not worth starting."""
    return next((exam for exam in exams if exam.labels >= minimum), None)


def decide(exam: Exam, serving: float, candidate: float) -> Decision:
    better = candidate > serving  # A tie is no reason to change, and NaN fails too.
    reason = (
        f"{'Better' if better else 'No better'}: {candidate:.1%} against {serving:.1%} "
        f"on {exam.labels} labels of {exam.name}."
    )
    return Decision(better, reason, serving, candidate)
