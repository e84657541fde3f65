"""Read and write argument data, and turn annotations into data sets."""

from arguendo_exports.formats import FORMATS
from arguendo_exports.options import DatasetOptions, ReadOptions
from arguendo_exports.reading import read
from arguendo_exports.splits import split_of, with_split
from arguendo_exports.writing import Written, write

__all__ = [
    "FORMATS",
    "DatasetOptions",
    "ReadOptions",
    "Written",
    "read",
    "split_of",
    "with_split",
    "write",
]
