"""Argument mining: spans, links, sufficiency, objections, stance and specificity."""

from arguendo.document import Claim, Document, Pair, Relation, Span, Text, Tree, Verdict
from arguendo.errors import ArguendoError
from arguendo.settings import ModelSettings

__all__ = [
    "ArguendoError",
    "Claim",
    "Document",
    "ModelSettings",
    "Pair",
    "Relation",
    "Span",
    "Text",
    "Tree",
    "Verdict",
]
