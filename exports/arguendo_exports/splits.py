"""Train, dev and test. A split follows from a document's own words, so it never moves."""

import hashlib
import re
import unicodedata
from typing import TypeVar

from arguendo.document import Document, Text, Tree
from arguendo.names import Split
from arguendo_exports.losses import logger

D = TypeVar("D", Text, Tree, Document)

_TENTHS: tuple[Split, ...] = ("test", "dev", *("train",) * 8)


def split_of(document: Document) -> Split:
    """The split that the document was given, or else one that all its duplicates share."""
    return document.split or _TENTHS[stable_hash(_words(document)) % len(_TENTHS)]


def with_split(document: D) -> D:
    """A copy that states its split. Use it before cutting a tree into tasks."""
    return document.model_copy(update={"split": split_of(document)})


class FirstSplits:
    """Where duplicates, or pieces of one tree, would get different splits, the first decides."""

    def __init__(self) -> None:
        self._first: dict[int, Split] = {}

    def settle(self, document: Document) -> Split:
        split = self._first.setdefault(stable_hash(wording(document)), split_of(document))
        if document.split not in (None, split):
            logger.warning("%s goes to %s, where its duplicate is.", document.id, split)
        return split


def wording(document: Document) -> str:
    """What duplicate texts have in common, and what the pieces of one tree have.

    A piece's own thesis will not do: a tree may have several, and two trees may both have "Yes".
    """
    return _words(document) if isinstance(document, Text) else f"{document.split} {document.id}"


def _words(document: Document) -> str:
    """Without case, spacing and punctuation. A tree's first thesis stays while the tree grows."""
    if isinstance(document, Text):
        text = document.text
    else:
        text = next((claim.text for claim in document.claims if claim.parent is None), "")
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", text).casefold())


def stable_hash(text: str) -> int:
    """The same number on every machine and in every run, which `hash` is not."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
