"""A data set from files, with no server."""

from collections.abc import Iterable

from arguendo.document import Document
from arguendo_exports.dataset.building import Dataset
from arguendo_exports.dataset.export_files import read_exports
from arguendo_exports.losses import LeftOut
from arguendo_exports.options import ReadOptions
from arguendo_exports.reading import StrPath, find_sources, format_of, read_source
from arguendo_exports.source import Source
from arguendo_exports.splits import FirstSplits


def read_dataset(paths: StrPath | Iterable[StrPath], options: ReadOptions) -> Dataset:
    """Label Studio exports count as one project. The documents of other files are added to it."""
    left_out = LeftOut()
    exports: list[Source] = []
    others: list[Document] = []
    for source in find_sources(paths, options, left_out):
        if format_of(source).name == "label-studio":
            exports.append(source)
        else:
            others += read_source(source)
    dataset = read_exports(exports, options.dataset) if exports else Dataset(options.dataset)
    dataset.documents += others
    splits = FirstSplits()
    for document in dataset.documents:
        document.split = splits.settle(document)
    dataset.left_out += left_out
    return dataset
