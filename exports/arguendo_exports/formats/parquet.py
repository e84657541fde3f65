"""Parquet: a row for each document, with its labels as lists of structs.

An own key with one simple type gets a column. What has no typed place is JSON in `other_keys`.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from arguendo.document import Document, Text
from arguendo.errors import ArguendoError
from arguendo_exports.losses import LeftOut
from arguendo_exports.rows import OTHER_KEYS, Rows, read_rows
from arguendo_exports.source import Source, parse_json
from arguendo_exports.spool import spooled

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise ArguendoError("Parquet needs pyarrow: pip install 'arguendo[parquet]'") from None

_BATCH = 1000
_INDEX = re.compile(r"__index_level_\d+__")  # pandas' row numbers.
_SIMPLE = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_STRING, _INT, _FLOAT, _BOOL = _SIMPLE.values()


def _struct(**fields: Any) -> Any:
    return pa.struct({**fields, OTHER_KEYS: _STRING})


def _list(**fields: Any) -> Any:
    return pa.list_(_struct(**fields))


_PROVENANCE = _struct(origin=_STRING, model_version=_STRING)
_CREDIT = {"score": _FLOAT, "provenance": _PROVENANCE}
_COMPARISON = {
    "stance": _STRING,
    "more_specific": _STRING,  # "true", "false" or "equal": a column has one type.
    "stance_score": _FLOAT,
    "specificity_score": _FLOAT,
    "stance_provenance": _PROVENANCE,
    "specificity_provenance": _PROVENANCE,
}
_TEXT = {
    "text": _STRING,
    "spans": _list(id=_STRING, start=_INT, end=_INT, label=_STRING, **_CREDIT),
    "relations": _list(source=_STRING, target=_STRING, label=_STRING, **_CREDIT),
    "verdicts": _list(
        conclusion=_STRING,
        sufficient=_BOOL,
        probability=_FLOAT,
        objection=_STRING,
        provenance=_PROVENANCE,
        objection_provenance=_PROVENANCE,
        objection_outdated=_BOOL,
    ),
    "argumentative": _BOOL,
}
_TREE = {
    "claims": _list(id=_STRING, parent=_STRING, text=_STRING, **_COMPARISON),
    "pairs": _list(ancestor=_STRING, claim=_STRING, **_COMPARISON),
}
_SPECIFICITY = {"true": True, "false": False}


def read(source: Source) -> Iterator[Document]:
    return read_rows(lambda: _rows(source), source)


def _rows(source: Source) -> Rows:
    try:
        with pq.ParquetFile(source.path, page_checksum_verification=True) as file:
            ours = OTHER_KEYS in file.schema_arrow.names
            rows = (row for batch in file.iter_batches(_BATCH) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                with source.at(f"row {number}"):
                    record = _untyped(_unpack(_plain(row))) if ours else _plain(row)
                yield f"row {number}", record
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.error(f"cannot read it as Parquet: {error}") from None


def _plain(value: Any) -> Any:
    """As JSON would have it. Older tools write text as bytes, and pandas an empty cell as NaN."""
    match value:
        case dict():
            return {key: _plain(item) for key, item in value.items() if not _INDEX.fullmatch(key)}
        case list() | tuple():
            return [_plain(item) for item in value]
        case bytes():
            return value.decode(errors="backslashreplace")
        case float() if math.isnan(value):
            return None
    return value if isinstance(value, str | int | float | None) else str(value)


def _unpack(value: Any) -> Any:
    if isinstance(value, list):
        return [_unpack(item) for item in value]
    if not isinstance(value, dict):
        return value
    record = {key: _unpack(item) for key, item in value.items() if item is not None}
    other = parse_json(str(record.pop(OTHER_KEYS, "{}")))
    if not isinstance(other, dict):
        raise ArguendoError(f"{OTHER_KEYS} should hold a JSON object. If it is your own, rename it")
    return record | other


def write(documents: Iterable[Document], path: Path, left_out: LeftOut) -> None:
    columns = {"id": _STRING, "split": _STRING}
    own: dict[str, set[Any]] = defaultdict(set)

    def records() -> Iterator[dict[str, Any]]:
        for document in documents:
            columns.update(_TEXT if isinstance(document, Text) else _TREE)
            for key, value in (document.model_extra or {}).items():
                if value is not None and key.isprintable():
                    own[key].add(_type_of(value))
            yield _typed(document)

    with spooled(records(), path.parent) as spool:
        for key, types in sorted(own.items()):
            if len(types) == 1 and None not in types and key not in {*_TEXT, *_TREE, OTHER_KEYS}:
                columns[key] = types.pop()
        struct = _struct(**columns)
        options = {"compression": "zstd", "write_page_checksum": True}
        with pq.ParquetWriter(path, pa.schema(struct), **options) as writer:
            while batch := [_pack(record, struct) for record in islice(spool, _BATCH)]:
                writer.write_table(pa.Table.from_pylist(batch, writer.schema))


def _typed(document: Document) -> dict[str, Any]:
    record = document.model_dump()
    if isinstance(document, Text):
        for verdict in record["verdicts"]:
            if verdict["conclusion"] is None:
                del verdict["conclusion"]  # The column's null says as much.
    for labels in _with_specificity(record):
        labels["more_specific"] = str(labels["more_specific"]).lower()
    return record


def _untyped(record: dict[str, Any]) -> dict[str, Any]:
    for labels in _with_specificity(record):
        word = str(labels["more_specific"]).lower()
        labels["more_specific"] = _SPECIFICITY.get(word, word)
    return record


def _with_specificity(record: dict[str, Any]) -> list[dict[str, Any]]:
    lists = (record.get(key) for key in _TREE if "claims" in record)
    comparisons = [labels for each in lists if isinstance(each, list) for labels in each]
    return [each for each in comparisons if isinstance(each, dict) and "more_specific" in each]


def _type_of(value: Any) -> Any:
    if isinstance(value, list):
        return pa.list_(_STRING) if all(isinstance(item, str) for item in value) else None
    too_big = isinstance(value, int) and abs(value) >= 2**63
    return None if too_big else _SIMPLE.get(type(value))


def _pack(record: dict[str, Any], struct: Any) -> dict[str, Any]:
    row: dict[str, Any] = {}
    other = {}
    for key, value in record.items():
        at = struct.get_field_index(key) if key != OTHER_KEYS else -1
        type = struct.field(at).type if at >= 0 else None
        if type is None or value is None:
            other[key] = value
        elif pa.types.is_struct(type):
            row[key] = _pack(value, type)
        elif pa.types.is_list(type) and pa.types.is_struct(type.value_type):
            row[key] = [_pack(item, type.value_type) for item in value]
        else:
            row[key] = value
    return row | {OTHER_KEYS: json.dumps(other, ensure_ascii=False) if other else None}
