"""From documents to files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path
from urllib.parse import quote

from arguendo.document import Document, Text
from arguendo.errors import ArguendoError
from arguendo_exports.formats import WRITABLE, Format, format_named, format_with_suffix
from arguendo_exports.losses import LeftOut, contents, report
from arguendo_exports.reading import StrPath
from arguendo_exports.staging import printed, staged

_LONGEST_NAME = 240  # Bytes. File systems allow 255, and a suffix follows.


@dataclass
class Written:
    documents: int = 0
    left_out: LeftOut = field(default_factory=LeftOut)

    def __str__(self) -> str:
        return f"{self.documents:,} document{'' if self.documents == 1 else 's'}"


def write(
    documents: Iterable[Document],
    format: str | None = None,
    output: StrPath | None = None,
    overwrite: bool = False,
) -> Written:
    """Write all the documents or nothing, and log what the format could not hold.

    Without a format, the output's suffix decides. Without an output, they go to standard output.
    """
    chosen = choose_format(format, output)
    written = Written()
    with staged(Path(output), overwrite) if output else printed(chosen.suffixes[0]) as path:
        write_to(path, documents, chosen, written)
    report(f"Left out of {chosen.name}", written.left_out)
    return written


def choose_format(name: str | None, output: StrPath | None) -> Format:
    suffix = Path(output or "").suffix
    if name or not suffix:
        return format_named(name or "jsonl", WRITABLE)
    if format := format_with_suffix(suffix, WRITABLE):
        return format
    raise ArguendoError(f"cannot tell the format of {output}. Give --to: {', '.join(WRITABLE)}")


def write_to(path: Path, documents: Iterable[Document], format: Format, written: Written) -> None:
    """Write straight to a path, and add to the counts in `written`."""
    fitting = _fitting(documents, format, written)
    try:
        if format.is_one_file:
            format.module.write(fitting, path, written.left_out)
        else:
            _write_each(fitting, path, format, written.left_out)
    except UnicodeEncodeError:
        raise ArguendoError(
            f"document {written.documents} holds half of a surrogate pair, which is no character"
        ) from None


def _fitting(documents: Iterable[Document], format: Format, written: Written) -> Iterator[Document]:
    holds = getattr(format.module, "HOLDS", None)
    unfit = None
    for document in documents:
        if not isinstance(document, format.writes):
            unfit = "texts" if isinstance(document, Text) else "trees"
            written.left_out[unfit] += 1
            continue
        if holds is not None:
            written.left_out.update(thing for thing in contents(document) if thing not in holds)
        written.documents += 1
        yield document
    if unfit and not written.documents:
        raise ArguendoError(f"{format.name} cannot hold {unfit}, and there is nothing else")


def _write_each(
    documents: Iterator[Document], path: Path, format: Format, left_out: LeftOut
) -> None:
    """Fill a folder with each document's files. A lone document may go to a named file instead."""
    first = list(islice(documents, 2))
    lone = path.suffix.lower() in format.suffixes
    if lone and len(first) != 1:
        raise ArguendoError(f"{format.name} has a file for each document: name a folder with -o")
    if not lone:
        path.mkdir()
    for document in chain(first, documents):
        main = path if lone else _free_path(path, document.id, format.suffixes[0], left_out)
        for suffix, content in format.module.files(document, left_out).items():
            file = main if suffix == format.suffixes[0] else main.with_suffix(suffix)
            # Readers drop one byte-order mark, so a text that starts with one needs two.
            encoding = "utf-8-sig" if content.startswith("\ufeff") else "utf-8"
            file.write_text(content, encoding, newline="")


def _free_path(folder: Path, id: str, suffix: str, left_out: LeftOut) -> Path:
    """A file named after the id. Escapes keep it inside the folder, and reading undoes them."""
    name = re.sub(r"[^\w .,()-]", lambda match: quote(match[0], safe=""), id)
    name = re.sub(r"^\.", "%2E", name)
    short = name.encode()[:_LONGEST_NAME].decode(errors="ignore") or "_"
    names = chain([short], (f"{short}-{number}" for number in count(2)))
    free = next(each for each in names if not (folder / f"{each}{suffix}").exists())
    left_out["ids that are repeated or make no file name"] += free != name
    return folder / f"{free}{suffix}"
