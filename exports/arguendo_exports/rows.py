"""Rows of JSON Lines, CSV or Parquet as documents."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from arguendo.document import Document, parse_document
from arguendo_exports.columns import in_our_keys, is_record, is_reply
from arguendo_exports.source import Place, Source
from arguendo_exports.threads import Post, build_trees

OTHER_KEYS = "other_keys"  # In a table: the own keys that have no column.

Rows = Iterable[tuple[Place, dict[str, Any]]]


class OtherKeys(dict[str, Any]):
    """The value of that column, as opposed to a user's own key of the same name."""


def read_rows(rows: Callable[[], Rows], source: Source) -> Iterator[Document]:
    """Texts stream. Threads come last, since a reply may be anywhere in the file."""
    # A first post often has no parent key, so only a look at all rows shows what it is.
    has_threads = any(is_reply(row) for _, row in rows())
    posts = []
    for number, (place, row) in enumerate(rows(), 1):
        if all(value in (None, "") for value in row.values()):
            source.left_out["rows without text"] += 1
            continue
        is_post = has_threads and not is_record(row)
        with source.at(place):
            record = in_our_keys(row, source.options.text_column, is_post)
            other = record.pop(OTHER_KEYS) if isinstance(record.get(OTHER_KEYS), OtherKeys) else {}
            if is_post:
                posts.append(Post(place, record, other))
                continue
            if not is_record(record) and not str(record["text"] or "").strip():
                source.left_out["rows without text"] += 1
                continue
            if record.get("id") is None or (record["id"] == "" and not is_record(record)):
                record["id"] = f"{source.id}-{number}"
            document = parse_document(other | record)
        yield document
    yield from build_trees(posts, source)
