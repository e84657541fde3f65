"""Spreadsheets: a row for each text, or for each claim of a tree. Lists of labels are JSON."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from arguendo.document import Claim, Document, Text, Tree
from arguendo.errors import ArguendoError
from arguendo_exports.columns import count_known, essential, is_reply, is_reserved, plain
from arguendo_exports.losses import LeftOut
from arguendo_exports.rows import OTHER_KEYS, OtherKeys, Rows, read_rows
from arguendo_exports.source import Source, parse_json
from arguendo_exports.spool import spooled
from arguendo_exports.threads import TREE_KEYS

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # In a file of one column, a comma is part of the text.
_HEADER_WITHIN = 30  # Lines.

# A quote mark in front keeps a cell from running as a formula. Reading takes one off again.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")

_TEXT_JSON = {"spans", "relations", "verdicts", "warnings", "argumentative", OTHER_KEYS}
_CLAIM_JSON = {*Claim.model_fields, TREE_KEYS, OTHER_KEYS} - {"id", "parent", "text", "stance"}
_JSON = _TEXT_JSON | _CLAIM_JSON
_ANSWERS = {"true": True, "yes": True, "false": False, "no": False, "equal": "equal"}


def read(source: Source) -> Iterator[Document]:
    csv.field_size_limit(2**31 - 1)
    separator, skipped = _find_header(source)
    return read_rows(lambda: _rows(source, separator, skipped), source)


def _find_header(source: Source) -> tuple[str, int]:
    """The separator, and the number of lines above the row that most looks like a header."""
    with source.open() as file:
        lines = list(islice(file, _HEADER_WITHIN))
    best, found = (0, 0), (_NO_SEPARATOR, 0)
    for index, line in enumerate(lines):
        for separator in _NO_SEPARATOR + _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            known = count_known(cells, source.options.text_column)
            score = (known, len(cells))
            if known > best[0] or (score > best and (index == found[1] or not known)):
                best, found = score, (separator, index)
    source.left_out["lines above the header"] += sum(
        bool(line.strip(_SEPARATORS + '" \n')) for line in lines[: found[1]]
    )
    return found


def _rows(source: Source, separator: str, skipped: int) -> Rows:
    with source.open(newline="") as file:
        lines = islice(file, skipped, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        line = skipped + 1
        try:
            top = next(reader, [])
            with source.at(line):
                header = _header(top)
                kept = essential(header, source.options.text_column) if top else {}
            line = skipped + reader.line_num + 1
            for cells in reader:
                if cells != top and any(cell.strip() for cell in cells):
                    with source.at(line):
                        row = _row(header, cells, kept)
                    yield line, row
                line = skipped + reader.line_num + 1
        except csv.Error as error:
            raise source.error(f"a quote mark is out of place ({error})", line) from None


def _header(cells: list[str]) -> list[str]:
    names = [_unguard(cell.strip()) for cell in cells]
    if repeated := {name for name in names if name and names.count(name) > 1}:
        raise ArguendoError(f"more than one column is called {', '.join(repeated)}")
    names = [name.lower() if name.lower() in _JSON else name for name in names]
    return [name or f"column {number}" for number, name in enumerate(names, 1)]


def _row(header: list[str], cells: list[str], kept: dict[str, str]) -> dict[str, Any]:
    if any(cell.strip() for cell in cells[len(header) :]):
        raise ArguendoError(
            f"this row has {len(cells)} cells and the header has {len(header)}. "
            "Put a text that holds the separator in quote marks"
        )
    padded = [*cells, *[""] * len(header)]
    row: dict[str, Any] = {}
    for name, cell in zip(header, padded, strict=False):
        if cell or name in kept.values():
            row[name] = _unguard(cell)
    if "spans" in row and not row.get("parent", True):
        del row["parent"]  # A text, in a table that also has trees.
    for name in row.keys() & (_CLAIM_JSON if is_reply(row) else _TEXT_JSON):
        row[name] = _decode(name, row[name])
    return row


def _decode(name: str, cell: str) -> Any:
    if plain(cell) in _ANSWERS:  # Spreadsheets write TRUE.
        return _ANSWERS[plain(cell)]
    with suppress(json.JSONDecodeError):
        value = parse_json(cell)
        return OtherKeys(value) if name == OTHER_KEYS and isinstance(value, dict) else value
    raise ArguendoError(f"the column {name} should hold JSON. If it is your own, rename it")


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write(documents: Iterable[Document], path: Path, left_out: LeftOut) -> None:
    columns: dict[str, None] = {}

    def rows() -> Iterator[dict[str, Any]]:
        for document in documents:
            for row in _rows_of(document, left_out):
                columns.update(dict.fromkeys(row))
                yield row

    with spooled(rows(), path.parent) as spool:
        write_table(spool, columns or ["id", "text"], path)


def write_table(rows: Iterable[Mapping[str, Any]], columns: Iterable[str], path: Path) -> None:
    names = list(columns)
    # Without the byte-order mark, Excel does not take the file for UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Excel in many countries splits at semicolons, which could start a formula in bare text.
        delimiter = "\t" if path.suffix == ".tsv" else ","
        writer = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL)
        writer.writerow(map(_cell, names))
        writer.writerows([_cell(row.get(name)) for name in names] for row in rows)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def _rows_of(document: Document, left_out: LeftOut) -> Iterator[dict[str, Any]]:
    if not isinstance(document, Tree):
        yield _cells(document, left_out)
        return
    keys = document.model_dump(exclude={"id", "claims", "split"}, exclude_defaults=True)
    left_out["trees without claims"] += not document.claims
    for index, claim in enumerate(document.claims):
        row = {"tree": document.id, "id": claim.id, "parent": claim.parent, "text": claim.text}
        row |= _cells(claim, left_out) | ({"split": document.split} if document.split else {})
        yield row | ({TREE_KEYS: keys} if keys and index == 0 else {})


def _cells(record: Text | Claim, left_out: LeftOut) -> dict[str, Any]:
    """Own keys get a column each, except those that would not be read back from one."""
    row = record.model_dump()
    other = {}
    for name, value in (record.model_extra or {}).items():
        if not (_makes_a_header(name) and isinstance(value, str | int | float) and value != ""):
            other[name] = row.pop(name)
        elif not isinstance(value, str):
            left_out[f"the type of {name!r}, which is now text"] += 1
    return row | ({OTHER_KEYS: other} if other else {})


@lru_cache
def _makes_a_header(name: str) -> bool:
    is_tidy = name.isprintable() and name == name.strip() != ""
    return is_tidy and not is_reserved(name) and name.lower() not in _JSON
