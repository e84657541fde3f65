"""Train, dev and test. A split follows from a document's own words, so it never moves."""

import hashlib
import re
import unicodedata
from typing import TypeVar

from arguendo.document import Document, Text
from arguendo.names import Split
from arguendo_exports.losses import logger

D = TypeVar("D", bound=Document)

_TENTHS: tuple[Split, ...] = ("test", "dev", *("train",) * 8)


def split_of(document: Document) -> Split:
    """The split that the document was given, or else one that all its duplicates share."""
    return document.split or _TENTHS[stable_hash(wording(document)) % len(_TENTHS)]


def with_split(document: D) -> D:
    """A copy that states its split. Use it before cutting a tree into tasks."""
    return document.model_copy(update={"split": split_of(document)})


class FirstSplits:
    """Where duplicates or pieces of one tree were given different splits, the first decides."""

    def __init__(self) -> None:
        self._first: dict[object, Split] = {}

    def settle(self, document: Document) -> Split:
        words = stable_hash(wording(document))
        # Pieces under different theses have different words, and only their id in common.
        tree = () if document.split or isinstance(document, Text) else ("tree", document.id)
        split = self._first.setdefault(words, self._first.get(tree) or split_of(document))
        if document.split not in (None, split):
            logger.warning("%s goes to %s, where its duplicate is.", document.id, split)
        return self._first.setdefault(tree, split) if tree else split


def wording(document: Document) -> str:
    """What duplicates have in common: the words, whatever their case, spacing and punctuation.

    A tree is known by its first thesis, which stays the same while the tree grows.
    """
    if isinstance(document, Text):
        text = document.text
    else:
        text = next((claim.text for claim in document.claims if claim.parent is None), "")
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", text).casefold())


def stable_hash(text: str) -> int:
    """The same number on every machine and in every run, which `hash` is not."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
