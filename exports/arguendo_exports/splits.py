"""Train, dev and test. A split follows from a document's words or its first copy, and stays."""

import hashlib
import re
import unicodedata
from typing import TypeVar

from arguendo.document import Document, Text, Tree, full_text
from arguendo.names import Split
from arguendo_exports.losses import logger
from arguendo_exports.near_copies import Sketch

D = TypeVar("D", Text, Tree, Document)

_TENTHS: tuple[Split, ...] = ("test", "dev", *("train",) * 8)


def split_of(document: Document) -> Split:
    """The split that the document was given, or else one that all its duplicates share."""
    return document.split or _TENTHS[stable_hash(_words(document)) % len(_TENTHS)]


def with_split(document: D) -> D:
    """A copy that states its split. Use it before cutting a tree into tasks."""
    return document.model_copy(update={"split": split_of(document)})


class FirstSplits:
    """Where duplicates, or pieces of one tree, would get different splits, the first decides.

    So it does for a near-copy, unless that states its own split.
    """

    def __init__(self) -> None:
        self._first: dict[int, Split] = {}
        self._sketched: dict[int, tuple[str, Split]] = {}

    def settle(self, document: Document) -> Split:
        words = stable_hash(wording(document))
        if words not in self._first:
            is_text = isinstance(document, Text)
            self._first[words] = self._place(document) if is_text else split_of(document)
        split = self._first[words]
        if document.split not in (None, split):
            logger.warning("%s goes to %s, where its duplicate is.", document.id, split)
        return split

    def _place(self, document: Document) -> Split:
        sketch = Sketch(full_text(document))
        found = dict(self._sketched[key] for key in sketch.keys if key in self._sketched)
        copied = (split for text, split in found.items() if sketch.is_like(text))
        split = document.split or next(copied, split_of(document))
        entry = sketch.text, split
        for key in sketch.keys:
            self._sketched.setdefault(key, entry)
        return split

    def stated(self, document: D) -> D:
        """Like `with_split`, for a document that is about to become tasks."""
        if isinstance(document, Text):
            return document.model_copy(update={"split": self.settle(document)})
        return with_split(document)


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
