"""One turn of the learning loop: documents in; an adapter and the gate's decision out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

from arguendo import ArguendoError, Document, Text
from arguendo.names import TaskName
from arguendo.pipeline import Pipeline
from arguendo.tasks.windowed import overlapping
from arguendo_label_config import Schema
from arguendo_label_config.labels import labels_of
from arguendo_training.evaluation import predict
from arguendo_training.gate import Decision, Exam, Marks, choose_exam, decide, mark
from arguendo_training.gold import gold_for
from arguendo_training.loop import train

T = TypeVar("T")

TUNING_EVERY = 8


@dataclass(frozen=True)
class Material:
    """What a project has to learn from and to be judged on. It can be sent to another machine."""

    schema: Schema
    train: list[Document]
    tuning: list[Document]
    exams: dict[str, list[Document]]  # By name, the fairest first.
    min_dev: int

    @classmethod
    def gather(
        cls,
        schema: Schema,
        learning: Sequence[T],
        held_out: Sequence[T],
        blind: Sequence[T],
        to_documents: Callable[[list[T]], list[Document]],
        min_dev: int,
    ) -> Self:
        """From annotated tasks. `blind` are those of `held_out` that showed no suggestions."""
        # Training picks its best epoch on some of its own tasks: the gate's must stay unseen.
        tuned = len(learning[::TUNING_EVERY]) >= min_dev
        rest = [task for n, task in enumerate(learning) if n % TUNING_EVERY or not tuned]
        tuning = [*learning[::TUNING_EVERY]] if tuned else []
        # Accepted suggestions favour the model that made them, so blind tasks come first.
        groups = {"blind held-out tasks": blind, "held-out tasks": held_out}
        exams = {name: to_documents([*g]) for name, g in groups.items() if len(g) >= min_dev}
        return cls(schema, to_documents(rest), to_documents(tuning), exams, min_dev)

    def exam(self, task: TaskName) -> Exam | None:
        exams = (Exam(name, held, self._count(task, held)) for name, held in self.exams.items())
        return choose_exam(exams, self.min_dev)

    def _count(self, task: TaskName, documents: Sequence[Document]) -> int:
        labels = (label for each in documents for label in labels_of(each, self.schema))
        return sum(label.task == task for label in labels)


def retrain(
    pipeline: Pipeline,
    task: TaskName,
    material: Material,
    serving: Mapping[TaskName, Path],
    output: Path,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Decision:
    """Train a candidate into `output`, if that is possible, and judge it against `serving`."""
    if not (exam := material.exam(task)):
        return Decision(False, f"Not trained: the gate needs {material.min_dev} held-out labels.")
    # One annotator's slip must not stop a project's learning.
    slips = [d for d in [*material.train, *material.tuning] if task == "spans" and _overlaps(d)]
    learning, tuning = (
        [d for d in ds if d not in slips] for ds in (material.train, material.tuning)
    )

    def sit(adapters: Mapping[TaskName, Path]) -> Marks:
        predicted = predict(pipeline, task, gold, material.schema.template, adapters)
        return mark(task, gold, predicted, material.schema)

    try:
        if not (gold := gold_for(task, exam.documents, pipeline, serving)):
            raise ArguendoError("None of the held-out labels can be scored.")
        to_beat = sit(serving)
        # Always from the starter, so that labels which were corrected since leave no trace.
        train(task, learning, tuning, output, models=pipeline, on_progress=on_progress)
    except ArguendoError as error:
        return Decision(False, f"Not trained: {error}")
    decision = decide(exam, to_beat, sit({**serving, task: output}))
    if slips:
        named = ", ".join(document.id for document in slips[:5])
        note = f" Left out {len(slips)} texts whose spans overlap, such as {named}."
        return replace(decision, reason=decision.reason + note)
    return decision


def _overlaps(document: Document) -> bool:
    return isinstance(document, Text) and overlapping(document) is not None
