"""One annotator's labels for one task, in a shape that can be compared with another's."""

from dataclasses import dataclass
from typing import Any

from arguendo.document import Comparison, Document, Provenance, Span, Text, Tree
from arguendo_exports.dataset.annotators import Json
from arguendo_label_config import shown_prediction

Extent = tuple[int, int]

# For each question on a claim: its fields for the answer, the score and the provenance.
QUESTIONS = {
    "stance": ("stance", "stance_score", "stance_provenance"),
    "specificity": ("more_specific", "specificity_score", "specificity_provenance"),
}
WORDS: dict[str, dict[Any, str]] = {
    "verdict": {True: "sufficient", False: "insufficient"},
    "specificity": {True: "more specific", False: "less specific", "equal": "equally specific"},
}


@dataclass(frozen=True)
class Answer:
    annotator: str  # As the data set names them.
    document: Document
    suggested: bool = False  # Whether they saw a model's labels.
    adjudicates: bool = False


def comparisons(tree: Tree) -> dict[tuple[str, str], Comparison]:
    """Each claim's labels, by its ancestor and itself."""
    direct = {(claim.parent, claim.id): claim for claim in tree.claims if claim.parent is not None}
    return {**direct, **{(pair.ancestor, pair.claim): pair for pair in tree.pairs}}


def choices(document: Document) -> dict[tuple[str, Any], str]:
    """The answers to multiple-choice questions, by the question and what it is about."""
    if isinstance(document, Tree):
        return {
            (question, about): WORDS.get(question, {}).get(value, value)
            for about, labels in comparisons(document).items()
            for question, (field, *_) in QUESTIONS.items()
            if (value := getattr(labels, field)) is not None
        }
    extents = {span.id: extent(span) for span in document.spans}
    return {
        ("verdict", extents.get(verdict.conclusion or "")): WORDS["verdict"][verdict.sufficient]
        for verdict in document.verdicts
        if verdict.sufficient is not None and not is_predicted(verdict.provenance)
    }


def marks(document: Document) -> set[tuple[str, str, tuple[Extent, ...]]]:
    """The spans and links, each as its kind, its label and where it is."""
    if isinstance(document, Tree):
        return set()
    extents = {span.id: extent(span) for span in document.spans}
    spans = {("span", span.label, (extent(span),)) for span in document.spans}
    links = document.relations
    return {*spans, *(("link", r.label, (extents[r.source], extents[r.target])) for r in links)}


def extent(span: Span) -> Extent:
    return span.start, span.end


def saw_suggestions(task: Json, annotation: Json) -> bool:
    """An empty prediction only holds a task's place in the queue, and suggests nothing."""
    if shown := shown_prediction(task, annotation):
        return bool(shown["result"])
    origins = (str(item.get("origin")) for item in annotation.get("result") or ())
    return any(origin.startswith("prediction") for origin in origins)


def is_predicted(provenance: Provenance | None) -> bool:
    return provenance is not None and provenance.origin == "predicted"


def drop_unchecked(document: Document) -> int:
    """Remove and count the verdicts and objections that a model gave and no person saw."""
    if not isinstance(document, Text):
        return 0
    dropped = 0
    for verdict in document.verdicts:
        if is_predicted(verdict.provenance):
            verdict.sufficient = verdict.probability = verdict.provenance = verdict.trace = None
            dropped += 1
        if is_predicted(verdict.objection_provenance):
            verdict.objection = verdict.objection_provenance = verdict.objection_outdated = None
            dropped += 1
    document.verdicts = [v for v in document.verdicts if v.sufficient is not None or v.objection]
    return dropped
