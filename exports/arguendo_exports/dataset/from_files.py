"""A data set from files, with no server."""

from collections.abc import Iterable

from arguendo_exports.dataset.building import Dataset
from arguendo_exports.formats import FORMATS
from arguendo_exports.losses import LeftOut
from arguendo_exports.options import ReadOptions
from arguendo_exports.reading import StrPath, find_sources, format_of
from arguendo_exports.splits import FirstSplits


def read_dataset(paths: StrPath | Iterable[StrPath], options: ReadOptions) -> Dataset:
    """Label Studio exports count as one project. The documents of other files are added to it."""
    left_out = LeftOut()
    sources = [(source, format_of(source)) for source in find_sources(paths, options, left_out)]
    exports = [source for source, format in sources if format.name == "label-studio"]
    read_exports = FORMATS["label-studio"].module.read_exports  # That module imports this package.
    dataset: Dataset = (
        read_exports(exports, options.dataset) if exports else Dataset(options.dataset)
    )
    for source, format in sources:
        if format.name != "label-studio":
            dataset.documents += format.module.read(source)
    splits = FirstSplits()
    for document in dataset.documents:
        document.split = splits.settle(document)
    dataset.left_out += left_out
    return dataset
