"""Make labelled documents ready for one task to learn from, or to be scored against."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from arguendo import Document, Text, Tree
from arguendo.names import TaskName
from arguendo.pipeline import Pipeline
from arguendo.tasks import TASKS
from arguendo.tasks.comparisons import comparisons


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
    gold = labelled_for(name, documents)
    if name not in ("sufficiency", "objections"):
        return gold
    bare = {n: d for n, d in enumerate(gold) if isinstance(d, Text) and not d.spans}
    marked = pipeline.annotate(bare.values(), ["spans"], "argument", adapters)
    for (number, original), document in zip(bare.items(), marked, strict=True):
        gold[number] = original.model_copy(update={"spans": document.spans})
    return gold


def with_depth_as_specificity(document: Document) -> Document:
    """In a debate with stances alone, the deeper claim is the more specific (Durmus et al.)."""
    if not labelled_for("stance", [document]) or labelled_for("specificity", [document]):
        return document
    assert isinstance(document, Tree)
    tree = document.model_copy(deep=True)
    for comparison, _, _ in comparisons(tree):
        comparison.more_specific = True
    return tree
