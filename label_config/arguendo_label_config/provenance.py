"""Who made each label: found by comparing an annotation with the prediction that was shown."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping

from arguendo.document import Document, Origin, Provenance, Text, Verdict
from arguendo.names import PREMISE, SUPPORTS, TaskName
from arguendo_label_config.labels import Label, labels_of, place_of
from arguendo_label_config.reading import checked_spans, read_result
from arguendo_label_config.schema import Schema
from arguendo_label_config.task_data import Json
from arguendo_label_config.tasks import read_task

Places = dict[tuple[TaskName, Hashable], set[Hashable]]


def read_prediction(task: Json, prediction: Json, schema: Schema) -> Document:
    """A prediction's labels, with their scores, all marked as predicted."""
    document = read_result(task, prediction.get("result") or [], schema)
    for label in labels_of(document, schema):
        label.credit("predicted", _version(prediction))
    return document


def read_annotation(task: Json, annotation: Json, schema: Schema) -> Document:
    """An annotation's labels, each with its provenance. A skipped task has none.

    A suggestion that the annotator cannot be shown to have seen keeps the origin `predicted`.
    """
    if annotation.get("was_cancelled"):
        return read_task(task, schema)
    result = annotation.get("result") or []
    document = read_result(task, result, schema)
    prediction = shown_prediction(task, annotation)
    shown = read_prediction(task, prediction, schema) if prediction else None
    suggested = _by_place(shown, schema) if shown else {}

    for label in labels_of(document, schema):
        if shown:
            label.credit(_origin(label, suggested), _version(prediction))
        elif label.origin == "edited" and label.task in ("sufficiency", "objections"):
            document.warn(
                "The prediction that was shown is missing, so a verdict or an objection counts as "
                "edited if anything in its region was."
            )
        label.drop_score()  # The editor keeps the model's scores.
    if isinstance(document, Text):
        checked = checked_spans(result, schema)
        for verdict in document.verdicts:
            _flag_outdated(verdict, document, shown if isinstance(shown, Text) else None, schema)
            _discount_unseen(verdict, verdict.conclusion in checked, schema)
    return document


def shown_prediction(task: Json, annotation: Json) -> Json | None:
    """The prediction that an annotation started from, if the task or the annotation holds it."""
    parent = annotation.get("parent_prediction")
    # Label Studio copies the project's current prediction here, whether or not it was used.
    copy = annotation.get("prediction")
    whole = [
        prediction
        for prediction in [*(task.get("predictions") or ()), copy]
        if isinstance(prediction, Mapping) and "result" in prediction
    ]
    if parent is not None:
        return next((prediction for prediction in whole if prediction.get("id") == parent), None)
    # Deleting a prediction clears `parent_prediction`, but the items still say where they began.
    origins = {str(item.get("origin")) for item in annotation.get("result") or ()}
    return copy if copy in whole and origins & {"prediction", "prediction-changed"} else None


def count_edits(task: Json, annotation: Json, schema: Schema) -> Counter[TaskName] | None:
    """How many labels of each task were added, changed or removed; None with no prediction."""
    prediction = shown_prediction(task, annotation)
    if prediction is None or annotation.get("was_cancelled"):
        return None
    answer = read_result(task, annotation.get("result") or [], schema)
    return edits_between(read_prediction(task, prediction, schema), answer, schema)


def edits_between(shown: Document, answer: Document, schema: Schema) -> Counter[TaskName]:
    before, after = _by_place(shown, schema), _by_place(answer, schema)
    return Counter(key[0] for key in before | after if before.get(key) != after.get(key))


def _by_place(document: Document, schema: Schema) -> Places:
    places: Places = {}
    for label in labels_of(document, schema):
        places.setdefault((label.task, label.place), set()).add(label.value)
    return places


def _origin(label: Label, suggested: Places) -> Origin:
    values = suggested.get((label.task, label.place))
    if values is None:
        return "manual"
    return "accepted" if label.value in values else "edited"


def _version(prediction: Json | None) -> str | None:
    version = prediction.get("model_version") if prediction else None
    return None if version in (None, "") else str(version)


def _discount_unseen(verdict: Verdict, checked: bool, schema: Schema) -> None:
    """A control on a region shows only after a click, so leaving it alone says nothing."""
    parts = [(verdict.provenance, schema.verdict), (verdict.objection_provenance, schema.objection)]
    hidden = [source for source, control in parts if source and control and control.per_region]
    if not checked and all(source.origin == "accepted" for source in hidden):
        for source in hidden:
            source.origin = "predicted"
    # Overruling "insufficient" rejects its objection, even if that was left in its box.
    overruled = verdict.sufficient and verdict.provenance and verdict.provenance.origin == "edited"
    objection = verdict.objection_provenance
    if overruled and objection and objection.origin == "accepted":
        objection.origin = "predicted"


def _flag_outdated(verdict: Verdict, text: Text, shown: Text | None, schema: Schema) -> None:
    if not (verdict.objection_provenance and verdict.objection_provenance.origin == "accepted"):
        return
    conclusion = place_of(verdict, schema.objection) if schema.relations else None
    premises = _premises(text, conclusion)
    if shown:
        changed = premises.keys() != _premises(shown, conclusion).keys()
    else:
        changed = any(source and source.origin != "accepted" for source in premises.values())
    verdict.objection_outdated = changed or None


def _premises(text: Text, conclusion: str | None) -> dict[tuple[str, ...], Provenance | None]:
    """The words of each premise, so that taking in a full stop is no change."""
    links = [link for link in text.relations if link.label == SUPPORTS]
    sources = {link.source for link in links if link.target == conclusion}
    return {
        tuple(re.findall(r"\w+", text.words(span))): span.provenance
        for span in text.spans
        if (span.label == PREMISE if conclusion is None else span.id in sources)
    }
