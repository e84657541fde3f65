"""Labels as a Label Studio result. Label Studio stores anything, so we write only what fits."""

import math
import re
from collections.abc import Iterator
from typing import Any

from arguendo.document import Comparison, Document, Provenance, Span, Text, Tree, Verdict
from arguendo.errors import ArguendoError
from arguendo.names import CONCLUSION, SUPPORTS
from arguendo_label_config import vocabulary as words
from arguendo_label_config.controls import Control
from arguendo_label_config.questions import Question, read_question
from arguendo_label_config.schema import Schema
from arguendo_label_config.task_data import HIDDEN, Json, TaskData, digest

Item = dict[str, Any]

_SAFE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")  # The editor merges `u#1` and `u#2`.
_ORIGINS = {"manual": "manual", "accepted": "prediction", "edited": "prediction-changed"}


def to_result(document: Document, schema: Schema, task: Json) -> list[Item]:
    """The result of a prediction for a task. It never holds the mark that a verdict is checked."""
    check_kind(document, schema)
    if isinstance(document, Tree):
        question = read_question(task, schema)
        return comparison_result(question.answer_in(document), question, schema)
    if TaskData(task.get("data"), schema).text("text") != document.text:
        raise ArguendoError(f"The labels of {document.id} are for another text than the task's.")
    return text_result(document, schema)


def check_kind(document: Document, schema: Schema) -> None:
    if isinstance(document, Tree) != schema.holds_trees:
        kind, fits = (
            ("text", "essay or argument") if schema.holds_trees else ("tree", "tree or pair")
        )
        raise ArguendoError(
            f"{document.id} is a {kind}, which this labelling config cannot show. "
            f"Use a project with the {fits} template."
        )


def text_result(text: Text, schema: Schema) -> list[Item]:
    if text.argumentative is False and schema.no_argument:
        return list(_choice(schema.no_argument, words.NO_ARGUMENT))
    regions = dict(_regions(text, schema))
    items = [*regions.values(), *_relations(text, schema, regions)]
    for verdict in {verdict.conclusion: verdict for verdict in text.verdicts}.values():
        region = regions.get(verdict.conclusion) if verdict.conclusion is not None else None
        for control, item in _verdict(verdict, schema):
            if control.per_region:
                items += [_on_region(item, region)] if region and _shows(control, region) else []
            elif verdict is _main_verdict(text):
                items.append(item)
    return items


def mark_checked(items: list[Item], schema: Schema) -> list[Item]:
    """Mark the accepted verdicts of an imported annotation, which would else read as unseen."""
    if schema.checked is None:
        return items
    hidden = {control.name for control in (schema.verdict, schema.objection) if control}
    accepted = {
        item.get("id")
        for item in items
        if item.get("from_name") in hidden and item.get("origin") == "prediction"
    }
    for region in [item for item in items if item["type"] == "labels" and item["id"] in accepted]:
        for mark in _choice(schema.checked, words.CHECKED):
            if mark["from_name"] != region["from_name"]:
                items.append(_on_region(mark, region))
            elif schema.spans and region["value"]["labels"] == [schema.spans.saved(CONCLUSION)]:
                region["value"] |= mark["value"]
    return items


def _main_verdict(text: Text) -> Verdict | None:
    """The verdict on the text as a whole, if one can be told from the others."""
    serving = {relation.source for relation in text.relations}
    for candidates in (
        text.verdicts,
        [verdict for verdict in text.verdicts if verdict.conclusion is None],
        [verdict for verdict in text.verdicts if verdict.conclusion not in serving],
    ):
        if len(candidates) == 1:
            return candidates[0]
    return None


def comparison_result(answer: Comparison, question: Question, schema: Schema) -> list[Item]:
    items: list[Item] = []
    if schema.stance and answer.stance:
        items += _choice(
            schema.stance, answer.stance, answer.stance_score, answer.stance_provenance
        )
    if schema.specificity:
        for side, means in {**question.sides(), words.EQUAL: "equal"}.items():
            if means == answer.more_specific:
                score, provenance = answer.specificity_score, answer.specificity_provenance
                items += _choice(schema.specificity, side, score, provenance)
    return items


def _regions(text: Text, schema: Schema) -> Iterator[tuple[str, Item]]:
    if schema.spans is None:
        return
    for span in sorted(text.spans, key=lambda span: span.start):
        label = schema.spans.saved_label(span.label, words.SPANS)
        if label and 0 <= span.start < span.end <= len(text.text):
            covered = text.text[span.start : span.end]
            value = {"start": span.start, "end": span.end, "text": covered, "labels": [label]}
            item = _item(schema.spans, value, span.score, span.provenance)
            item["id"] = span.id if _SAFE_ID.fullmatch(span.id) else digest(span.id)
            if carried := _carried(span, item["id"]):
                item["meta"] = {HIDDEN: carried}
            yield span.id, item


def _carried(span: Span, region_id: str) -> dict[str, Any]:
    """What a region has no field for. Its `meta` survives Submit."""
    carried = dict(span.model_extra or {})
    if span.id != region_id:
        carried["id"] = span.id
    if span.fragments:
        carried["fragments"] = [list(fragment) for fragment in span.fragments]
    return carried


def _relations(text: Text, schema: Schema, regions: dict[str, Item]) -> Iterator[Item]:
    if schema.relations is None:
        return
    links: dict[tuple[str, str], Item] = {}  # The editor keeps one relation between two regions.
    for relation in text.relations:
        label = schema.relations.saved_label(relation.label, words.RELATIONS)
        ends = (relation.source, relation.target)
        if len(regions.keys() & ends) == 2 and (label or relation.label == SUPPORTS):
            source, target = (regions[end]["id"] for end in ends)
            new = {"type": "relation", "from_id": source, "to_id": target, "direction": "right"}
            new |= _score(relation.score) | _origin(relation.provenance)
            link = links.setdefault(ends, {**new, "labels": []})
            if label and label not in link["labels"]:
                link["labels"].append(label)
    yield from links.values()


def _verdict(verdict: Verdict, schema: Schema) -> Iterator[tuple[Control, Item]]:
    if schema.verdict and verdict.sufficient is not None:
        score = verdict.probability
        if score is not None and not verdict.sufficient:
            score = 1 - score
        choice = words.SUFFICIENT if verdict.sufficient else words.INSUFFICIENT
        for item in _choice(schema.verdict, choice, score, verdict.provenance):
            yield schema.verdict, item
    if schema.objection and verdict.objection:
        value = {"text": [verdict.objection]}
        yield schema.objection, _item(schema.objection, value, None, verdict.objection_provenance)


def _on_region(item: Item, region: Item) -> Item:
    value = {key: region["value"][key] for key in ("start", "end", "text")}
    shared: Item = {key: region[key] for key in ("id", "meta") if key in region}
    return {**item, **shared, "value": value | item["value"]}


def _shows(control: Control, region: Item) -> bool:
    return not control.only_on or region["value"]["labels"][0] in control.only_on


def _choice(
    control: Control, ours: str, score: float | None = None, provenance: Provenance | None = None
) -> Iterator[Item]:
    if saved := control.saved(ours):
        yield _item(control, {control.kind: [saved]}, score, provenance)


def _item(control: Control, value: Item, score: float | None, source: Provenance | None) -> Item:
    item = {"from_name": control.name, "to_name": control.to_name, "type": control.kind}
    return {**item, "value": value, **_score(score), **_origin(source)}


def _origin(source: Provenance | None) -> Item:
    return {"origin": _ORIGINS[source.origin]} if source and source.origin in _ORIGINS else {}


def _score(score: float | None) -> Item:
    if score is None or math.isnan(score):
        return {}
    return {"score": round(min(max(float(score), 0.0), 1.0), 6)}
