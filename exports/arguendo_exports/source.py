"""One input file, and errors that say where in it they are."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from pydantic import ValidationError

from arguendo.errors import ArguendoError, describe
from arguendo.names import Split
from arguendo_exports.losses import LeftOut
from arguendo_exports.options import ReadOptions

Place = int | str | None  # A line number, or words such as "item 3".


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
            lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
            for index, (number, line) in enumerate(lines):
                if index == 0 and not _is_whole_object(line):
                    break
                yield number, self._parse(line.rstrip(), number)
            else:
                return
        value = self._parse(self.text())
        if isinstance(value, list):
            yield from ((f"item {number}", item) for number, item in enumerate(value, 1))
        else:
            yield None, value

    def _parse(self, text: str, line: int | None = None) -> Any:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            cause = f"invalid JSON at column {error.colno}: {error.msg}"
            raise self.error(cause, line or error.lineno) from None


def _is_whole_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except json.JSONDecodeError:
        return False
