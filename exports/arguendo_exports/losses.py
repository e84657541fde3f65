"""What a document holds, so that a format which cannot hold it all can say what it left out."""

import logging
from collections import Counter
from collections.abc import Iterator

from arguendo.document import Document, Record, Text

LeftOut = Counter[str]

logger = logging.getLogger("arguendo_exports")

# What users call each optional field.
_FIELDS = {
    "split": "splits",
    "warnings": "warnings",
    "argumentative": "'not an argument' answers",
    "fragments": "gaps in spans",
    "sufficient": "verdicts",
    "objection": "objections",
    "trace": "traces",
    "stance": "stances",
    "more_specific": "specificity labels",
    **dict.fromkeys(["score", "probability", "stance_score", "specificity_score"], "scores"),
    **dict.fromkeys(
        [
            "provenance",
            "objection_provenance",
            "objection_outdated",
            "stance_provenance",
            "specificity_provenance",
        ],
        "provenance marks",
    ),
}


def contents(document: Document) -> Iterator[str]:
    """Name each thing in a document, once for each time that it occurs."""
    parts: list[Record]
    if isinstance(document, Text):
        yield from ["spans"] * len(document.spans) + ["relations"] * len(document.relations)
        parts = [document, *document.spans, *document.relations, *document.verdicts]
    else:
        yield from ["pairs"] * len(document.pairs)
        parts = [document, *document.claims]
    for part in parts:
        for field, value in part.__dict__.items():
            if value is not None and field in _FIELDS:
                yield _FIELDS[field]
        yield from map(own_key, part.model_extra or ())


def own_key(name: str) -> str:
    return f"values of {name!r}"


def report(heading: str, left_out: LeftOut) -> None:
    if counted := +left_out:
        logger.warning("%s: %s.", heading, ", ".join(f"{k} ({n:,})" for k, n in counted.items()))
