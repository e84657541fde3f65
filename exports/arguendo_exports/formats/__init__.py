"""The table of formats. A format's module is imported when it is first used.

A module that reads has `read(source)`, which yields documents. One that writes has either
`write(documents, path, left_out)`, for one file of many documents, or `files(document, left_out)`,
which gives one document's files by suffix. If it cannot hold everything, `HOLDS` lists what it can,
in the words of `losses.contents`.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from arguendo.document import Text, Tree
from arguendo.errors import ArguendoError


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]  # The first is the one that we write.
    reads: bool = True
    writes: tuple[type, ...] = (Text, Tree)

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.name.replace('-', '_')}")

    @property
    def is_one_file(self) -> bool:
        return hasattr(self.module, "write")


# Where formats share a suffix, it means the first, unless the file's content says otherwise.
FORMATS = {
    format.name: format
    for format in [
        Format("text", (".txt", ".md", ".markdown", ".text"), writes=()),
        Format("jsonl", (".jsonl", ".ndjson", ".json")),
        Format("csv", (".csv", ".tsv")),
        Format("label-studio", (".json",)),
        Format("brat", (".ann",), writes=(Text,)),
        Format("conll", (".conll", ".bio"), writes=(Text,)),
        Format("kialo", (".txt",), writes=(Tree,)),
        Format("aif", (".json",)),
        Format("xaif", (".json",)),
        Format("parquet", (".parquet",)),
        Format("pairs", (".jsonl",), reads=False, writes=(Tree,)),
        Format("html", (".html",), reads=False),
    ]
}
READABLE = [name for name, format in FORMATS.items() if format.reads]
WRITABLE = [name for name, format in FORMATS.items() if format.writes]


def format_named(name: str, choices: list[str]) -> Format:
    if name.lower() not in choices:
        raise ArguendoError(f"the format must be one of {', '.join(choices)}, not {name!r}")
    return FORMATS[name.lower()]


def format_with_suffix(suffix: str, choices: list[str]) -> Format | None:
    formats = (FORMATS[name] for name in choices)
    return next((format for format in formats if suffix.lower() in format.suffixes), None)
