"""One input file, and errors that say where in it they are."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from pydantic import ValidationError

from arguendo.errors import HALF_A_PAIR, ArguendoError, describe
from arguendo.limits import DEEPEST_NESTING, TOO_DEEP, is_too_deep
from arguendo.names import Split
from arguendo_exports.losses import LeftOut
from arguendo_exports.options import ReadOptions

Place = int | str | None  # A line number, or words such as "item 3".

_CHUNK = 2**16  # Characters.
_MARK = re.compile(r"\s*([,\]])\s*")


@dataclass(frozen=True)
class Source:
    path: Path
    id: str  # For documents that have none of their own.
    options: ReadOptions
    left_out: LeftOut
    split: Split | None = None  # That of the file or folder, in a data set.

    def error(self, cause: str, place: Place = None) -> ArguendoError:
        where = f"line {place}" if isinstance(place, int) else place
        return ArguendoError(f"{self.path}, {where}: {cause}" if where else f"{self.path}: {cause}")

    @contextmanager
    def at(self, place: Place = None) -> Iterator[None]:
        """Add the file and the place to what goes wrong inside."""
        try:
            yield
        except ValidationError as error:
            raise self.error(describe(error), place) from None
        except UnicodeEncodeError:
            raise self.error(HALF_A_PAIR, place) from None
        except ArguendoError as error:
            raise self.error(str(error), place) from None

    @contextmanager
    def open(self, newline: str | None = None) -> Iterator[TextIO]:
        encoding = self.options.encoding
        try:
            with self.path.open(encoding=encoding, newline=newline) as file:
                yield file
        except UnicodeError:
            readable = self.path.read_text(encoding, errors="replace").partition("\ufffd")[0]
            raise self.error(
                f"this is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, "
                "or name its encoding, as in --encoding cp1252 or --encoding utf-16",
                readable.count("\n") + 1,
            ) from None

    def text(self, newline: str | None = None) -> str:
        with self.open(newline) as file:
            return file.read()

    def json_objects(self) -> Iterator[tuple[Place, dict[str, Any]]]:
        """The objects of a JSON Lines file, of a JSON array, or the file's only object."""
        for place, value in self._json_values():
            if not isinstance(value, dict):
                raise self.error('expected an object, such as {"text": "..."}', place)
            yield place, value

    def _json_values(self) -> Iterator[tuple[Place, Any]]:
        with self.open() as file:
            is_array = file.read(_CHUNK).lstrip().startswith("[")
        return self._json_items() if is_array else self._json_lines()

    def _json_items(self) -> Iterator[tuple[Place, Any]]:
        number = 0
        with self.open() as file, suppress(ValueError, RecursionError):
            for number, item in enumerate(_array_items(file), 1):
                if is_too_deep(item):
                    raise self.error(TOO_DEEP, f"item {number}")
                yield f"item {number}", item
            return
        self._parse(self.text())  # Names the line.
        raise self.error("invalid JSON", f"item {number + 1}")

    def _json_lines(self) -> Iterator[tuple[Place, Any]]:
        with self.open() as file:
            lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
            for index, (number, line) in enumerate(lines):
                if index == 0 and not _is_whole_value(line):
                    yield None, self._parse(self.text())
                    return
                yield number, self._parse(line.rstrip(), number)

    def _parse(self, text: str, line: int | None = None) -> Any:
        try:
            with self.at(line):
                return parse_json(text)
        except json.JSONDecodeError as error:
            cause = f"invalid JSON at column {error.colno}: {error.msg}"
            raise self.error(cause, line or error.lineno) from None


def beside(path: Path, suffix: str) -> Path | None:
    """The file of this name with another suffix, which Windows tools may write in capitals."""
    return next(filter(Path.exists, map(path.with_suffix, [suffix, suffix.upper()])), None)


def parse_json(text: str) -> Any:
    """Refuses what is valid JSON but could not be written again."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise ArguendoError(TOO_DEEP) from None
    except ValueError:
        raise ArguendoError("a number has too many digits") from None
    if text.count("[") + text.count("{") > DEEPEST_NESTING and is_too_deep(value):
        raise ArguendoError(TOO_DEEP)
    return value


def _is_whole_value(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError) as error:
        return not isinstance(error, json.JSONDecodeError)
    return True


def _array_items(file: TextIO) -> Iterator[Any]:
    """Holds about one item in memory. An item is whole once the mark after it has been read."""
    decode = json.JSONDecoder().raw_decode
    text, at = file.read(_CHUNK).lstrip()[1:].lstrip(), 0
    mark = _MARK.match(text) if text.startswith("]") else None
    while not (mark and mark[1] == "]"):
        try:
            item, end = decode(text, at)
            if not (mark := _MARK.match(text, end)):
                raise ValueError
        except ValueError:
            if not (more := file.read(max(_CHUNK, len(text) - at))):
                raise
            text, at = (text[at:] + more).lstrip(), 0
        else:
            yield item
            at = mark.end()
    if (text[mark.end() :] + file.read()).strip():
        raise ValueError
