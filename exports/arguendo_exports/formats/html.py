"""One page to read, with no script and nothing to fetch: each text, its map and its verdicts."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any

from arguendo.document import Document, Provenance, Span, Text, Tree, Verdict
from arguendo.names import CONCLUSION, PREMISE
from arguendo_exports.losses import LeftOut, own_key
from arguendo_exports.outline import outline
from arguendo_exports.pages import template
from arguendo_label_config.vocabulary import RELATIONS, SPANS, meaning_of

View = dict[str, Any]

HOLDS = {
    "spans",
    "gaps in spans",
    "relations",
    "verdicts",
    "objections",
    "stances",
    "scores",
    own_key("title"),
}
HOLDS |= {
    "specificity labels",
    "provenance marks",
    "splits",
    "warnings",
    "'not an argument' answers",
}

_ROLES = {PREMISE: "premise", CONCLUSION: "conclusion"}
_SPECIFICITY = {True: "more specific", False: "less specific", "equal": "equally specific"}
_ORIGINS = {"accepted": "unedited suggestion", "predicted": "model output", "edited": "edited"}


def write(documents: Iterable[Document], path: Path, left_out: LeftOut) -> None:
    views = (_view(document) for document in documents)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(template("page.html").generate(documents=views))


def _view(document: Document) -> View:
    view = _text_view(document) if isinstance(document, Text) else _tree_view(document)
    rows = list(outline(document))
    steps = [
        {
            **view["nodes"][row.id],
            "row": row,
            "tone": meaning_of(row.link or "", RELATIONS) or "plain",
            "rise": row.depth - (following.depth if following else 0),  # -1 if it has children.
        }
        for row, following in zip_longest(rows, rows[1:])
    ]
    return {"document": document, "title": getattr(document, "title", None), "steps": steps, **view}


def _text_view(text: Text) -> View:
    spans = sorted(text.spans, key=lambda span: (span.start, -span.end))
    nodes = {
        span.id: {
            "number": number,
            "label": span.label,
            "role": _ROLES.get(meaning_of(span.label, SPANS) or "", "other"),
            "words": text.words(span),
            "notes": _notes(span.score, span.provenance),
            "verdicts": [_verdict(v) for v in text.verdicts if v.conclusion == span.id],
        }
        for number, span in enumerate(spans, 1)
    }
    return {
        "nodes": nodes,
        "pieces": list(_pieces(text.text, spans, nodes)),
        "verdicts": [_verdict(verdict) for verdict in text.verdicts if verdict.conclusion is None],
    }


def _pieces(text: str, spans: list[Span], nodes: dict[str, View]) -> Iterator[View]:
    """The text, cut wherever a span starts or ends. Where spans overlap, the inner one shows."""
    extents = [(*at, span) for span in spans for at in span.pieces]
    cuts = {0, len(text), *(at for start, end, _ in extents for at in (start, end))}
    for start, end in pairwise(sorted(cuts)):
        covering = [span for first, last, span in extents if first <= start < last]
        yield {
            "words": text[start:end],
            "node": nodes[covering[-1].id] if covering else None,
            "opens": [nodes[span.id] for span in covering if span.start == start],
        }


def _verdict(verdict: Verdict) -> View:
    chance = [] if verdict.probability is None else [f"{verdict.probability:.0%} likely to suffice"]
    outdated = ["its premises changed afterwards"] if verdict.objection_outdated else []
    return {
        "sufficient": verdict.sufficient,
        "notes": chance + _notes(None, verdict.provenance),
        "objection": verdict.objection,
        "objection_notes": _notes(None, verdict.objection_provenance) + outdated,
    }


def _tree_view(tree: Tree) -> View:
    nodes = {}
    for claim in tree.claims:
        notes = _notes(claim.stance_score, claim.stance_provenance)
        if claim.more_specific is not None:
            detail = _notes(claim.specificity_score, claim.specificity_provenance)
            notes.append(", ".join([_SPECIFICITY[claim.more_specific], *detail]))
        is_thesis = claim.parent is None
        nodes[claim.id] = {
            "number": None,
            "label": "Thesis" if is_thesis else "",
            "role": "conclusion" if is_thesis else "claim",
            "words": claim.text,
            "notes": notes,
            "verdicts": [],
        }
    return {"nodes": nodes, "pieces": None, "verdicts": []}


def _notes(score: float | None, provenance: Provenance | None) -> list[str]:
    origin = _ORIGINS.get(provenance.origin) if provenance else None
    return [note for note in (None if score is None else f"{score:.0%}", origin) if note]
