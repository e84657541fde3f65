"""Plain text and Markdown: one document a file, as it is written."""

from collections.abc import Iterator

from arguendo.document import Text
from arguendo_exports.source import Source


def read(source: Source) -> Iterator[Text]:
    text = source.text().strip()
    if "\0" in text:
        raise source.error("this is not plain text. If it is UTF-16, add --encoding utf-16")
    if text:
        yield Text(id=source.id, text=text)
    else:
        source.left_out["empty files"] += 1
