"""Every label of a document in one shape, so that they can be compared, credited and counted."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from arguendo.document import Document, Origin, Provenance, Record, Text, Verdict
from arguendo.names import TaskName
from arguendo_label_config.controls import Control
from arguendo_label_config.schema import Schema


class _Fields(NamedTuple):
    answer: str
    score: str
    provenance: str


_FIELDS: dict[TaskName, _Fields] = {
    "spans": _Fields("label", "score", "provenance"),
    "relations": _Fields("label", "score", "provenance"),
    "sufficiency": _Fields("sufficient", "probability", "provenance"),
    "objections": _Fields("objection", "probability", "objection_provenance"),
    "stance": _Fields("stance", "stance_score", "stance_provenance"),
    "specificity": _Fields("more_specific", "specificity_score", "specificity_provenance"),
}


@dataclass(frozen=True)
class Label:
    """One decision. Two with the same task and place answer the same question."""

    task: TaskName
    place: Hashable
    value: Hashable
    record: Record

    @property
    def origin(self) -> Origin | None:
        provenance: Provenance | None = getattr(self.record, _FIELDS[self.task].provenance)
        return provenance.origin if provenance else None

    @property
    def score(self) -> float | None:
        score: float | None = getattr(self.record, _FIELDS[self.task].score)
        return score

    @property
    def scored(self) -> bool:
        return self.score is not None

    def credit(self, origin: Origin, version: str | None) -> None:
        source = Provenance(origin=origin, model_version=None if origin == "manual" else version)
        setattr(self.record, _FIELDS[self.task].provenance, source)

    def drop_score(self) -> None:
        setattr(self.record, _FIELDS[self.task].score, None)

    def erase(self) -> None:
        setattr(self.record, _FIELDS[self.task].answer, None)


def labels_of(document: Document, schema: Schema) -> Iterator[Label]:
    if isinstance(document, Text):
        for span in document.spans:
            yield Label("spans", span.id, (span.start, span.end, span.label), span)
        for link in document.relations:
            ends = frozenset((link.source, link.target))
            yield Label("relations", ends, (link.source, link.label), link)
        for verdict in document.verdicts:
            if verdict.sufficient is not None:
                place = place_of(verdict, schema.verdict)
                yield Label("sufficiency", place, verdict.sufficient, verdict)
            if verdict.objection:
                place = place_of(verdict, schema.objection)
                yield Label("objections", place, tuple(verdict.objection.split()), verdict)
        return
    for index, answer in enumerate(document.answers):
        if answer.stance is not None:
            yield Label("stance", index, answer.stance, answer)
        if answer.more_specific is not None:
            yield Label("specificity", index, answer.more_specific, answer)


def place_of(verdict: Verdict, control: Control | None) -> str | None:
    """A verdict on the whole text stays the same one when its conclusion is drawn anew."""
    return verdict.conclusion if control and control.per_region else None
