"""Which task annotators get next: one that the models doubt, and unlike the last ones."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from sklearn.feature_extraction.text import HashingVectorizer

from arguendo.document import Document, Text, full_text
from arguendo.names import Split, TaskName

WARM_UP = 5  # The first tasks are never blind.
HELD_OUT_EVERY = 10  # Besides the blind ones, so that dev and test keep pace with train.
SIMILARITY_WEIGHT = 0.5
_VECTORIZER = HashingVectorizer(stop_words="english", alternate_sign=False, binary=True)


@dataclass(frozen=True)
class Candidate:
    document: Document  # With the models' labels and scores.
    split: Split
    blind: bool = False  # It was drawn as blind before, and stays so.


@dataclass(frozen=True)
class Choice:
    index: int
    blind: bool


def uncertainty(document: Document) -> float:
    """From 0, when every label is certain or there is none, to 1 for coin tosses."""
    kinds: list[Sequence[float | None]]
    if isinstance(document, Text):
        kinds = [
            [span.score for span in document.spans],
            [relation.score for relation in document.relations],
            [
                max(verdict.probability, 1 - verdict.probability)
                for verdict in document.verdicts
                if verdict.probability is not None
            ],
        ]
    else:
        answers = document.answers
        kinds = [[a.stance_score for a in answers], [a.specificity_score for a in answers]]
    # Each kind of label weighs the same, however many spans a text has.
    doubts = [[min(1, 2 * (1 - s)) for s in scores if s is not None] for scores in kinds]
    return fmean([fmean(kind) for kind in doubts if kind] or [0])


def goes_by_doubt(order: str, tasks: Sequence[TaskName]) -> bool:
    """For stance, doubt has measured no better than chance, which also gives a fairer sample."""
    return "stance" not in tasks if order == "auto" else order == "doubt"


def choose(
    candidates: Sequence[Candidate],
    recent: Sequence[Document],
    position: int,
    blind_share: float,
    need_dev: bool = False,
    by_doubt: bool = True,
) -> Choice:
    """Fill one place of the queue from a random sample of the pool.

    Held-out tasks are drawn at random: chosen by doubt, they would be no fair measure.
    """
    chance = random.Random(position)
    blind_turn = position >= WARM_UP and _is_due(blind_share, position)
    held_out = [i for i, c in enumerate(candidates) if c.split != "train" and not c.blind]
    if need_dev:
        held_out = [i for i in held_out if candidates[i].split == "dev"] or held_out
    drawn_before = [i for i, c in enumerate(candidates) if c.blind]
    train = [i for i, c in enumerate(candidates) if c.split == "train" and not c.blind]

    if blind_turn and (drawn_before or held_out):
        return Choice(chance.choice(drawn_before or held_out), blind=True)
    if held_out and (position % HELD_OUT_EVERY == WARM_UP - 1 or not train):
        return Choice(chance.choice(held_out), blind=False)
    if not train:
        return Choice(drawn_before[0], blind=True)
    if not by_doubt:
        return Choice(chance.choice(train), blind=False)
    return Choice(train[most_useful([candidates[i].document for i in train], recent)], blind=False)


def most_useful(documents: Sequence[Document], recent: Sequence[Document]) -> int:
    """The index of the most uncertain document, less its likeness to the nearest recent one."""
    worth = [uncertainty(document) for document in documents]
    if recent:
        words, seen = (
            _VECTORIZER.transform(map(full_text, group)) for group in (documents, recent)
        )
        nearest = (words @ seen.T).toarray().max(axis=1)
        worth = [w - SIMILARITY_WEIGHT * near for w, near in zip(worth, nearest, strict=True)]
    return worth.index(max(worth))


def _is_due(share: float, position: int) -> bool:
    """True at evenly spaced positions, for this share of them."""
    return int((position + 1) * share + 1e-9) > int(position * share + 1e-9)
