"""The data card: what is in a data set, and how it was made."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import get_args

from arguendo.document import Document, Origin, Provenance, Text, Tree
from arguendo.names import Split
from arguendo_exports.dataset.agreement import measure_agreement
from arguendo_exports.dataset.answers import QUESTIONS, WORDS, comparisons
from arguendo_exports.dataset.building import Dataset
from arguendo_exports.losses import LeftOut
from arguendo_exports.pages import template

SPLITS = get_args(Split)
Table = list[Sequence[object]]


def data_card(dataset: Dataset, title: str, files: dict[str, str], left_out: LeftOut) -> str:
    """Markdown. `files` names each split's file, so that Hugging Face's loader finds it."""
    counts: dict[str, Counter[str | None]] = defaultdict(Counter)
    balance: dict[tuple[str, str], Counter[str | None]] = defaultdict(Counter)
    origins: dict[str, Counter[str]] = defaultdict(Counter)
    versions: Counter[str] = Counter()
    for document in dataset.documents:
        for thing, number in _sizes(document).items():
            counts[thing][document.split] += number
        for kind, label, provenance in _labels(document):
            balance[kind, label][document.split] += 1
            origins[kind][provenance.origin if provenance else "not recorded"] += 1
            if provenance and provenance.model_version and provenance.origin != "manual":
                versions[provenance.model_version] += 1
    used = [o for o in (*get_args(Origin), "not recorded") if any(o in c for c in origins.values())]
    totals = {kind: sum(counted.values()) for kind, counted in origins.items()}
    tables: dict[str, Table] = {
        "counts": [["", *SPLITS, "all"], *([k, *_by_split(v)] for k, v in counts.items())],
        "balance": [
            ["Kind", "Label", *SPLITS, "all", "Share"],
            *(
                [kind, label, *_by_split(counted), f"{counted.total() / totals[kind]:.0%}"]
                for (kind, label), counted in sorted(balance.items())
            ),
        ],
        "origins": [["Kind", *used], *([k, *(v[o] for o in used)] for k, v in origins.items())],
        "versions": [["Model version", "Labels"], *map(list, sorted(versions.items()))],
        "agreement": _agreement(dataset),
        "left_out": [["What", "Count"], *map(list, (dataset.left_out + left_out).items())],
    }
    return template("card.md").render(
        title=_literal(title),
        today=datetime.now(UTC).date(),
        files=files,
        options=dataset.options,
        annotators=len({answer.annotator for answers in dataset.answers for answer in answers}),
        tasks=len(dataset.answers),
        shared=sum(len(answers) > 1 for answers in dataset.answers),
        disagreements=len(dataset.disagreements),
        has_predictions="predicted" in used,
        has_trees=any(isinstance(document, Tree) for document in dataset.documents),
        **{name: _markdown(table) for name, table in tables.items()},
    )


def _sizes(document: Document) -> dict[str, int]:
    if isinstance(document, Text):
        return {"Texts": 1, "Words": len(document.text.split())}
    return {"Trees": 1, "Claims": len(document.claims)}


def _labels(document: Document) -> Iterator[tuple[str, str, Provenance | None]]:
    if isinstance(document, Tree):
        for labels in comparisons(document).values():
            for question, (field, _, source) in QUESTIONS.items():
                if (value := getattr(labels, field)) is not None:
                    word = WORDS.get(question, {}).get(value, value)
                    yield question, word, getattr(labels, source)
        return
    yield from (("span", span.label, span.provenance) for span in document.spans)
    yield from (("link", link.label, link.provenance) for link in document.relations)
    if document.argumentative is False:
        yield "text", "not an argument", None
    for verdict in document.verdicts:
        if verdict.sufficient is not None:
            yield "verdict", WORDS["verdict"][verdict.sufficient], verdict.provenance
        if verdict.objection:
            label = "premises changed since" if verdict.objection_outdated else "current"
            yield "objection", label, verdict.objection_provenance


def _by_split(counted: Counter[str | None]) -> list[int]:
    return [*(counted[split] for split in SPLITS), counted.total()]


def _agreement(dataset: Dataset) -> Table:
    cells: dict[tuple[str, str], dict[bool, str]] = defaultdict(dict)
    for row in measure_agreement(dataset.answers):
        value = "undefined" if row.value is None else f"{row.value:.2f}"
        cells[row.label, row.measure][row.suggested] = f"{value} (n = {row.count:,})"
    rows = [[*key, by.get(False, ""), by.get(True, "")] for key, by in cells.items()]
    return [["Label", "Measure", "Without suggestions", "With suggestions"], *rows]


def _markdown(table: Table) -> str:
    """A table, or nothing if it has only a header."""
    header, *rows = ([f"{c:,}" if isinstance(c, int) else _literal(c) for c in r] for r in table)
    lines = [header, ["---"] * len(header), *rows] if rows else []
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _literal(text: object) -> str:
    """Labels and titles are users' text, and must not become markup."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(str(text).split()))
