"""From files and folders to documents."""

import codecs
import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import get_args
from urllib.parse import unquote

from arguendo.document import Document
from arguendo.errors import ArguendoError
from arguendo.names import Split
from arguendo_exports.formats import FORMATS, READABLE, Format, format_named, format_with_suffix
from arguendo_exports.losses import LeftOut, report
from arguendo_exports.options import ReadOptions
from arguendo_exports.source import Source, beside
from arguendo_exports.staging import visible_entries

StrPath = str | PathLike[str]

_KIALO = re.compile(r"^\s*(Discussion\s(Title|Name)|1(\.\d+)+\.\s+(Pro|Con)):", re.I | re.M)
_DEFAULTS = ReadOptions()


def read(
    paths: StrPath | Iterable[StrPath], options: ReadOptions = _DEFAULTS
) -> Iterator[Document]:
    """Stream the documents in files and folders. What cannot be read is logged at the end."""
    given = _as_list(paths)
    left_out = LeftOut()
    found = False
    for source in find_sources(given, options, left_out):
        for document in read_source(source):
            found = True
            yield document
    report("Left out in reading", left_out)
    if not found:
        raise ArguendoError(f"{', '.join(map(str, given))}: found no documents")


def read_source(source: Source) -> Iterator[Document]:
    format = format_of(source)
    if source.options.dataset.has_filters and format.name != "label-studio":
        raise source.error("only a Label Studio export has dates and annotators to filter by")
    for document in format.module.read(source):
        document.split = document.split or source.split
        yield document


def _as_list(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def find_sources(
    given: StrPath | Iterable[StrPath], options: ReadOptions, left_out: LeftOut
) -> Iterator[Source]:
    """Each file once, even if it is named twice or its text comes in a second file."""
    try:
        codecs.lookup(options.encoding)
    except LookupError:
        raise ArguendoError(f"there is no encoding called {options.encoding!r}") from None
    paths = _as_list(given)
    if missing := [str(path) for path in paths if not path.exists()]:
        raise ArguendoError(f"{', '.join(missing)}: no such file or folder")
    seen = set()
    parts = [part for path in paths for part in _parts(path, left_out)]
    for root, path, split in parts:
        for file in _walk(path, left_out) if path.is_dir() else [path]:
            file = file if options.format == "text" else _annotations_of(file) or file
            if (resolved := str(file.resolve())) not in seen:
                seen.add(resolved)
                name = file.relative_to(root).with_suffix("").as_posix()
                yield Source(file, unquote(name), options, left_out, split)


def format_of(source: Source) -> Format:
    if source.options.format:
        return format_named(source.options.format, READABLE)
    format = format_with_suffix(source.path.suffix, READABLE)
    if format is None:
        raise source.error(
            f"cannot tell the format from the name. Give --from with one of {', '.join(READABLE)}. "
            "Save a workbook as CSV first, and a Word or PDF file as text"
        )
    if format.name == "text":
        with source.open() as file:
            return FORMATS["kialo"] if _KIALO.search(file.read(2000)) else format
    return FORMATS[_json_dialect(source)] if format.name == "jsonl" else format


def _json_dialect(source: Source) -> str:
    first = next((record for _, record in source.json_objects()), {})
    if "AIF" in first or "aif" in first:
        return "xaif"
    if {"nodes", "edges"} <= first.keys():
        return "aif"
    is_task = isinstance(first.get("data"), dict) and not first.keys() & {"text", "claims"}
    is_json_min = {"annotation_id", "lead_time"} <= first.keys()
    return "label-studio" if is_task or is_json_min else "jsonl"


def _parts(path: Path, left_out: LeftOut) -> list[tuple[Path, Path, Split | None]]:
    """The folder that ids start from, what to read, and its split.

    A folder with a README.md beside `train`, `dev` or `test` is a data set. The rest describes it.
    """
    entries = visible_entries(path) if (path / "README.md").is_file() else []
    parts = [
        (entry, split) for split in get_args(Split) for entry in entries if entry.stem == split
    ]
    left_out["files beside train, dev and test"] += len(entries) - len(parts) if parts else 0
    return [(p if p.is_dir() else p.parent, p, split) for p, split in parts or [(path, None)]]


def _walk(folder: Path, left_out: LeftOut) -> Iterator[Path]:
    for entry in visible_entries(folder):
        if entry.is_dir():
            yield from _walk(entry, left_out)
        elif format_with_suffix(entry.suffix, READABLE):
            yield entry
        else:
            left_out[f"{entry.suffix or 'unknown'} files"] += 1


def _annotations_of(file: Path) -> Path | None:
    """The brat or AIF file that this text belongs to."""
    if file.suffix.lower() != ".txt":
        return None
    if brat := beside(file, ".ann"):
        return brat
    graph = beside(file, ".json")
    return graph if graph and b'"nodeID"' in graph.read_bytes() else None
