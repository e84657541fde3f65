"""A Label Studio result as labels, taken at its word. `provenance` then weighs them."""

from collections.abc import Iterator
from typing import Any, Literal, cast

from pydantic import BaseModel, ConfigDict, ValidationError

from arguendo.document import (
    Document,
    Origin,
    Provenance,
    Relation,
    Span,
    Stance,
    Text,
    Tree,
    Verdict,
)
from arguendo.errors import ArguendoError, describe
from arguendo.names import CONCLUSION, SUPPORTS
from arguendo_label_config import vocabulary as words
from arguendo_label_config.controls import Control
from arguendo_label_config.questions import Question, read_question
from arguendo_label_config.schema import Schema
from arguendo_label_config.task_data import HIDDEN, Json
from arguendo_label_config.tasks import read_task

_ORIGINS: dict[str | None, Origin] = {"prediction": "accepted", "prediction-changed": "edited"}


class _Value(BaseModel):
    start: int | None = None
    end: int | None = None
    labels: list[str] = []
    choices: list[str] = []
    text: str | list[str] | None = None


class _Item(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    value: _Value = _Value()
    origin: str | None = None
    score: float | None = None
    meta: dict[str, Any] | None = None
    from_id: str | None = None
    to_id: str | None = None
    direction: Literal["right", "left", "bi"] = "right"
    labels: list[str] | None = None

    def provenance(self) -> Provenance:
        return Provenance(origin=_ORIGINS.get(self.origin, "manual"))

    def confidence(self) -> float | None:
        return self.score if self.score is not None and 0 <= self.score <= 1 else None

    def meaning(self, control: Control) -> str | None:
        chosen = (*self.value.choices, *self.value.labels)
        return next((control.meanings[c] for c in chosen if c in control.meanings), None)


def read_result(task: Json, result: Any, schema: Schema) -> Document:
    """Each label gets the provenance that its item's `origin` claims."""
    if not isinstance(result, list) or not all(isinstance(item, dict) for item in result):
        raise ArguendoError("A result must be a list of objects.")
    try:
        if schema.holds_trees:
            return _read_comparison(read_question(task, schema), result, schema)
        return _read_text(cast(Text, read_task(task, schema)), result, schema)
    except ValidationError as error:
        raise ArguendoError(f"The result is malformed: {describe(error)}") from None


def checked_spans(result: list[Json], schema: Schema) -> set[str | None]:
    """The ids of the spans whose verdict is marked as checked."""
    marked = {item.id for item, _ in _choices(result, schema.checked)}
    return {_span_id(item) for item in _items(result, schema.spans) if item.id in marked}


def _read_comparison(question: Question, result: list[Json], schema: Schema) -> Tree:
    answer = question.answer_in(question.tree)
    for item, stance in _choices(result, schema.stance):
        answer.stance = cast(Stance, stance)
        answer.stance_score, answer.stance_provenance = item.confidence(), item.provenance()
    for item, side in _choices(result, schema.specificity):
        answer.more_specific = "equal" if side == words.EQUAL else question.sides()[side]
        answer.specificity_score = item.confidence()
        answer.specificity_provenance = item.provenance()
    return question.tree


def _read_text(text: Text, result: list[Json], schema: Schema) -> Text:
    if any(_choices(result, schema.no_argument)):  # Spares deleting each suggestion by hand.
        text.argumentative = False
        return text
    spans = dict(_spans(text, result, schema))
    text.spans = list(spans.values())
    text.relations = list(_relations(result, schema, spans))
    text.verdicts = _verdicts(text, result, schema, spans)
    return text


def _spans(text: Text, result: list[Json], schema: Schema) -> Iterator[tuple[str | None, Span]]:
    taken: set[str] = set()
    for number, item in enumerate(_items(result, schema.spans), 1):
        labels = item.value.labels
        if not (schema.spans and labels):
            continue
        # The saved words are not used: the editor collapses their spaces.
        start, end = max(item.value.start or 0, 0), min(item.value.end or 0, len(text.text))
        if start >= end:
            text.warn("A span that is empty or outside the text was left out.")
            continue
        if len(labels) > 1:
            text.warn("A span with several labels keeps only its first.")
        id_ = _span_id(item)
        if id_ is None or id_ in taken:
            id_ = item.id = f"region-{number}"
        taken.add(id_)
        fields = {
            "id": id_,
            "start": start,
            "end": end,
            "label": schema.spans.meanings.get(labels[0], labels[0]),
            "score": item.confidence(),
            "provenance": item.provenance(),
        }
        span = Span.model_validate(_carried(item) | fields)
        if span.fragments and (min(span.fragments)[0], max(span.fragments)[1]) != (start, end):
            span.fragments = None  # It was resized.
        yield item.id, span


def _carried(item: _Item) -> dict[str, Any]:
    carried = (item.meta or {}).get(HIDDEN)
    return carried if isinstance(carried, dict) else {}


def _span_id(item: _Item) -> str | None:
    return cast(str | None, _carried(item).get("id", item.id))


def _relations(
    result: list[Json], schema: Schema, spans: dict[str | None, Span]
) -> Iterator[Relation]:
    meanings = schema.relations.meanings if schema.relations else {}
    seen = set()
    for item in (_Item.model_validate(raw) for raw in result if raw.get("type") == "relation"):
        if len(spans.keys() & {item.from_id, item.to_id}) < 2:
            continue
        ends = (spans[item.from_id], spans[item.to_id])
        directions = {"right": [ends], "left": [ends[::-1]], "bi": [ends, ends[::-1]]}
        # The editor gives a relation no origin. Between suggested spans, it was likely suggested.
        if all(end.provenance and end.provenance.origin != "manual" for end in ends):
            item.origin = item.origin or "prediction"
        for source, target in directions[item.direction]:
            for label in [meanings.get(saved, saved) for saved in item.labels or ()] or [SUPPORTS]:
                if (source.id, target.id, label) not in seen:
                    seen.add((source.id, target.id, label))
                    yield Relation(
                        source=source.id,
                        target=target.id,
                        label=label,
                        score=item.confidence(),
                        provenance=item.provenance(),
                    )


def _verdicts(
    text: Text, result: list[Json], schema: Schema, spans: dict[str | None, Span]
) -> list[Verdict]:
    verdicts: dict[str | None, Verdict] = {}

    def verdict_of(item: _Item, control: Control | None) -> Verdict:
        if control and control.per_region:
            if item.id not in spans:
                return Verdict()  # Its span was left out, and so is it.
            conclusion: str | None = spans[item.id].id
        else:
            conclusion = _main_conclusion(text)
        return verdicts.setdefault(conclusion, Verdict(conclusion=conclusion))

    for item, choice in _choices(result, schema.verdict):
        verdict = verdict_of(item, schema.verdict)
        verdict.sufficient, verdict.provenance = choice == words.SUFFICIENT, item.provenance()
        if (score := item.confidence()) is not None:
            verdict.probability = round(score if verdict.sufficient else 1 - score, 6)
    for item in _items(result, schema.objection):
        typed = item.value.text or []
        if (objection := typed if isinstance(typed, str) else "\n".join(typed)).strip():
            verdict = verdict_of(item, schema.objection)
            verdict.objection, verdict.objection_provenance = objection, item.provenance()
    return list(verdicts.values())


def _main_conclusion(text: Text) -> str | None:
    conclusions = [span.id for span in text.spans if span.label == CONCLUSION]
    if len(conclusions) > 1:
        serving = {relation.source for relation in text.relations}
        conclusions = [id_ for id_ in conclusions if id_ not in serving]
    return conclusions[0] if len(conclusions) == 1 else None


def _items(result: list[Json], control: Control | None) -> Iterator[_Item]:
    for raw in result:
        if control and raw.get("from_name") == control.name:
            yield _Item.model_validate(raw)


def _choices(result: list[Json], control: Control | None) -> Iterator[tuple[_Item, str]]:
    for item in _items(result, control):
        if control and (meaning := item.meaning(control)):
            yield item, meaning
