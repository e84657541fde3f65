"""Make labelled documents ready for one task to learn from, or to be scored against."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from arguendo import Document, Text, Tree
from arguendo.document import full_text
from arguendo.language import foreign_language
from arguendo.names import TaskName
from arguendo.pipeline import Pipeline
from arguendo.tasks import TASKS
from arguendo.tasks.comparisons import comparisons
from arguendo_label_config import Schema, load_template, without_model_labels

logger = logging.getLogger(__name__)


def labelled_for(name: TaskName, documents: Iterable[Document]) -> list[Document]:
    task = TASKS[name]
    return [d for d in documents if isinstance(d, task.kind) and task.has_gold(d)]


def gold_for(
    name: TaskName,
    documents: Iterable[Document],
    pipeline: Pipeline,
    adapters: Mapping[TaskName, Path] | None = None,
) -> list[Document]:
    """The documents with labels of this task. A verdict on a text without spans gets some."""
    labelled = labelled_for(name, documents)
    gold = [document for document in labelled if not foreign_language(full_text(document))]
    if foreign := len(labelled) - len(gold):
        logger.warning("Left out of %s: %s documents that are not in English.", name, foreign)
    if name not in ("sufficiency", "objections"):
        return gold
    bare = {n: d for n, d in enumerate(gold) if isinstance(d, Text) and not d.spans}
    marked = pipeline.annotate(bare.values(), ["spans"], "argument", adapters)
    for (number, original), document in zip(bare.items(), marked, strict=True):
        gold[number] = original.model_copy(update={"spans": document.spans})
    return gold


def trusted(documents: Iterable[Document]) -> list[Document]:
    """Documents from files, less what a model labelled: that is nothing to learn or to score by."""
    schema = Schema.parse(load_template("essay").config)
    kept, touched = [], 0
    for document in documents:
        by_people = without_model_labels(document, schema)  # type: ignore[type-var]
        touched += by_people != document
        kept.append(_with_depth_as_specificity(by_people))
    if touched:
        logger.warning(
            "Left out the model's labels in %s documents: those with the origin 'predicted', or "
            "with scores and no origin.",
            touched,
        )
    return kept


def _with_depth_as_specificity(document: Document) -> Document:
    """In a debate with stances alone, the deeper claim is the more specific (Durmus et al.)."""
    if not labelled_for("stance", [document]) or labelled_for("specificity", [document]):
        return document
    assert isinstance(document, Tree)
    tree = document.model_copy(deep=True)
    for comparison, _, _ in comparisons(tree):
        comparison.more_specific = True
    return tree
