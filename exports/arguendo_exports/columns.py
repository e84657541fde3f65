"""Which of a row's keys are ours, whatever the user called them."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from arguendo.errors import ArguendoError
from arguendo_label_config.vocabulary import SPLITS, meaning_of

# Names in lower case and without punctuation, the likeliest first.
_NAMES = {
    "id": ("id", "commentid", "claimid", "documentid", "docid", "postid", "messageid"),
    "split": ("split",),
}
_THREAD_NAMES = {
    "parent": ("parent", "parentid", "replyto", "inreplyto", "inreplytoid"),
    "tree": ("tree", "treeid", "thread", "threadid", "conversationid", "debateid"),
    "stance": ("stance",),
    "more_specific": ("morespecific",),
}
_TEXT_NAMES = ("body", "selftext", "content", "comment", "argument", "essay", "claim", "message")


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def count_known(names: Iterable[str], text_column: str | None) -> int:
    """How much a row looks like a header."""
    known = {plain(text_column or "text"), *_TEXT_NAMES, *_NAMES["id"], *_THREAD_NAMES["parent"]}
    return len(known.intersection(map(plain, names)))


def is_reserved(name: str) -> bool:
    """Whether a column of this name could be taken for one of ours."""
    ours = [("text", "claims"), *_NAMES.values(), *_THREAD_NAMES.values()]
    return any(plain(name) in names for names in ours)


def is_record(row: Mapping[str, Any]) -> bool:
    """Whether a row is a whole document in our own keys."""
    return "claims" in row or "spans" in row


def is_reply(row: Mapping[str, Any]) -> bool:
    return not is_record(row) and _has_id_and_parent(tuple(row))


def essential(header: Iterable[str], text_column: str | None) -> dict[str, str]:
    """The columns for the id, the parent and the text, in which an empty cell means something."""
    renames = _renames(tuple(header), text_column, True)
    return {ours: name for name, ours in renames.items() if ours in ("id", "parent", "text")}


def in_our_keys(row: Mapping[str, Any], text_column: str | None, thread: bool) -> dict[str, Any]:
    """The row with `id`, `text` and the like under those names. Other keys stay as they are."""
    renames = _renames(tuple(row), text_column, thread)
    record = {renames.get(key, key): value for key, value in row.items()}
    if isinstance(split := record.get("split"), str):
        record["split"] = meaning_of(split, SPLITS) or split.strip() or None
    return record


@lru_cache
def _has_id_and_parent(keys: tuple[str, ...]) -> bool:
    return None not in (_find(keys, _NAMES["id"]), _find(keys, _THREAD_NAMES["parent"]))


@lru_cache
def _renames(keys: tuple[str, ...], text_column: str | None, thread: bool) -> dict[str, str]:
    wanted = _NAMES | _THREAD_NAMES if thread else _NAMES
    renames = {key: ours for ours, names in wanted.items() if (key := _find(keys, names))}
    if "claims" not in keys:
        text_key = _text_key(keys, text_column, [key for key in keys if key not in renames])
        renames["text"] = "original_text"  # Where another column was chosen, this one is kept.
        renames[text_key] = "text"
    return renames


def _text_key(keys: tuple[str, ...], chosen: str | None, others: list[str]) -> str:
    if chosen in keys:
        return chosen
    if key := _find(keys, [plain(chosen or "text")]):
        return key
    likely = [key for key in others if plain(key) in _TEXT_NAMES]
    if len(likely) == 1 and not chosen:
        return likely[0]
    problem = f"there is no column {chosen!r}" if chosen else "cannot tell which column is the text"
    raise ArguendoError(f"{problem}. Give --text-column with one of: {', '.join(keys)}")


def _find(keys: tuple[str, ...], names: Iterable[str]) -> str | None:
    for name in names:
        if matches := [key for key in keys if plain(key) == name]:
            return name if name in matches else matches[0]
    return None
