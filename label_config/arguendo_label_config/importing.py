"""Documents as items for Label Studio's import, with the labels that they have."""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from arguendo.document import Document, Text, Tree
from arguendo.errors import ArguendoError
from arguendo.limits import check_tree
from arguendo.names import TaskName
from arguendo_label_config import vocabulary as words
from arguendo_label_config.labels import Label, labels_of
from arguendo_label_config.questions import answers_of, tree_data
from arguendo_label_config.reading import read_result
from arguendo_label_config.schema import Schema
from arguendo_label_config.task_data import Hidden, pack
from arguendo_label_config.writing import (
    Item,
    check_kind,
    comparison_result,
    mark_checked,
    text_result,
)

AnyDocument = TypeVar("AnyDocument", Text, Tree)


def to_tasks(document: Document, schema: Schema) -> list[Item]:
    """One task for a text; for a tree, one for each claim with a parent and for each pair.

    People's labels become an annotation. A model's never do: they become a prediction.
    """
    check_kind(document, schema)
    if isinstance(document, Text):
        _check_span_labels(document, schema)
        human, model = _by_maker(document, schema)
        labelled = mark_checked(text_result(human, schema), schema)
        return [_task(_text_data(document, schema), labelled, text_result(model, schema))]
    check_tree(document)
    by_human, by_model = (answers_of(part) for part in _by_maker(document, schema))
    return [
        _task(
            data,
            comparison_result(by_human[question.ancestor, question.claim], question, schema),
            comparison_result(by_model[question.ancestor, question.claim], question, schema),
        )
        for data, question in tree_data(document, schema)
    ]


def left_out(document: Document, schema: Schema) -> Counter[TaskName]:
    """How many of a document's labels, by task, the config has no place for."""
    check_kind(document, schema)
    labels = list(labels_of(document, schema))
    if isinstance(document, Tree):
        return Counter(label.task for label in labels if label.task not in schema.tasks)
    task = {"data": _text_data(document, schema)}
    kept = labels_of(read_result(task, text_result(document, schema), schema), schema)
    return Counter(label.task for label in labels) - Counter(label.task for label in kept)


def _text_data(text: Text, schema: Schema) -> Item:
    return pack(text, schema, {"text": text.text}, Hidden())


def _task(data: Item, labelled: list[Item], predicted: list[Item]) -> Item:
    if labelled:
        return {"data": data, "annotations": [{"result": labelled}]}
    if predicted:
        return {"data": data, "predictions": [{"result": predicted, "model_version": "imported"}]}
    return {"data": data}


def without_model_labels(document: AnyDocument, schema: Schema) -> AnyDocument:
    by_model = _made_by_model(document, schema)
    return _only(document, schema, lambda label: not by_model(label))


def _by_maker(document: AnyDocument, schema: Schema) -> tuple[AnyDocument, AnyDocument]:
    """People's labels and a model's."""
    by_model = _made_by_model(document, schema)
    human = _only(document, schema, lambda label: not by_model(label) and label.origin != "derived")
    return human, _only(document, schema, by_model)


def _made_by_model(document: Document, schema: Schema) -> Callable[[Label], bool]:
    """Where no provenance says, a score gives the model away."""
    # A text's labels depend on each other, so one that lacks a score makes them all a person's.
    scores_tell = isinstance(document, Tree) or all(x.scored for x in labels_of(document, schema))
    return lambda label: (
        label.origin == "predicted" or (label.origin is None and label.scored and scores_tell)
    )


def _only(document: AnyDocument, schema: Schema, keep: Callable[[Label], bool]) -> AnyDocument:
    copy = document.model_copy(deep=True)
    dropped = [label for label in labels_of(copy, schema) if not keep(label)]
    for label in dropped:
        label.erase()
    if isinstance(copy, Text):
        gone = {id(label.record) for label in dropped}
        copy.relations = [link for link in copy.relations if id(link) not in gone]
        copy.verdicts = [v for v in copy.verdicts if v.sufficient is not None or v.objection]
        copy.drop_spans({span.id for span in copy.spans if id(span) in gone})
    return copy


def _check_span_labels(text: Text, schema: Schema) -> None:
    """With some of its spans missing, an annotation would teach that they are not there."""
    if control := schema.spans:
        labels = {span.label for span in text.spans}
        if unknown := sorted(x for x in labels if not control.saved_label(x, words.SPANS)):
            raise ArguendoError(
                f"{text.id} has spans labelled {', '.join(unknown)}, and the labelling config "
                f"has only {', '.join(control.meanings)}. Add a <Label> for each."
            )
