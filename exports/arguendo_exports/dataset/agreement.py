"""How far annotators agree, and where they do not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, NamedTuple

from arguendo.document import Document, Text
from arguendo_exports.dataset.answers import Answer, choices, marks


@dataclass(frozen=True)
class Agreement:
    label: str
    suggested: bool  # People who correct the same suggestion agree more, so the two are kept apart.
    measure: Literal["kappa", "F1"]
    value: float | None  # Kappa is undefined if everyone always gave the same answer.
    count: int  # Pairs of answers for kappa. Spans or links compared for F1.


class Disagreement(NamedTuple):
    task: int | None
    document: str
    question: str
    about: str
    answers: str
    outcome: str
    link: str


def measure_agreement(tasks: Iterable[Sequence[Answer]]) -> list[Agreement]:
    """Cohen's kappa and exact-match F1, pooled over each pair of annotators on each task."""
    chosen: dict[tuple[str, bool], list[tuple[str, str]]] = defaultdict(list)
    matched: dict[tuple[str, bool], list[bool]] = defaultdict(list)
    for answers in tasks:
        for a, b in combinations(sorted(answers, key=lambda answer: answer.annotator), 2):
            suggested = a.suggested or b.suggested
            first, second = choices(a.document), choices(b.document)
            for key in first.keys() & second.keys():
                chosen[key[0], suggested].append((first[key], second[key]))
            ours, theirs = marks(a.document), marks(b.document)
            shared = ours & theirs
            for mark in [*ours, *theirs]:
                matched[f"{mark[0]}: {mark[1]}", suggested].append(mark in shared)
    return [
        *(Agreement(*key, "F1", sum(v) / len(v), len(v)) for key, v in sorted(matched.items())),
        *(Agreement(*key, "kappa", _kappa(v), len(v)) for key, v in sorted(chosen.items())),
    ]


def _kappa(pairs: list[tuple[str, str]]) -> float | None:
    from sklearn.metrics import cohen_kappa_score  # Takes a second to import.

    if len({answer for pair in pairs for answer in pair}) < 2:
        return None
    return float(cohen_kappa_score(*zip(*pairs, strict=True)))


def find_disagreements(
    answers: Sequence[Answer], merged: Document, task: int | None, link: str
) -> Iterator[Disagreement]:
    if len(answers) < 2:
        return
    given = {answer.annotator: _by_question(answer.document) for answer in answers}
    outcome = _by_question(merged)
    for key in dict.fromkeys(key for each in given.values() for key in each):
        question, about = key
        # To draw nothing is an answer. To leave a choice open is not.
        drawn = question in ("span", "link")
        votes = {who: each.get(key, "none") for who, each in given.items() if drawn or key in each}
        if len(set(votes.values())) > 1:
            listed = "; ".join(f"{who}: {vote}" for who, vote in votes.items())
            words = _quote(merged, question, about)
            result = outcome.get(key, "no label")
            yield Disagreement(task, merged.id, question, words, listed, result, link)


def _by_question(document: Document) -> dict[tuple[str, Any], str]:
    drawn = sorted(marks(document), key=lambda mark: (len(mark[2]), mark[2], mark[1]))
    return {(kind, where): label for kind, label, where in drawn} | choices(document)


def _quote(document: Document, question: str, about: Any) -> str:
    if not isinstance(document, Text):
        claims = document.claims_by_id()
        return " → ".join(claims[id].text for id in reversed(about))
    extents = [about or (0, len(document.text))] if question == "verdict" else about
    return " → ".join(document.text[start:end] for start, end in extents)
