"""The record: one document a line. Also reads JSON arrays, and rows with other keys."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from arguendo.document import Document
from arguendo_exports.losses import LeftOut
from arguendo_exports.rows import read_rows
from arguendo_exports.source import Source


def read(source: Source) -> Iterator[Document]:
    return read_rows(source.json_objects, source)


def write(documents: Iterable[Document], path: Path, left_out: LeftOut) -> None:
    write_lines((document.model_dump() for document in documents), path)


def write_lines(rows: Iterable[Mapping[str, Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in rows:
            # Some tools end a line at these three, which JSON leaves unescaped.
            line = json.dumps(row, ensure_ascii=False, default=str)
            for separator in "\x85\u2028\u2029":
                line = line.replace(separator, f"\\u{ord(separator):04x}")
            file.write(line + "\n")
