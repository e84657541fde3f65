"""A data set on disk: its documents, its claim pairs, its card and its disagreements."""

from pathlib import Path
from typing import get_args

from arguendo.document import Tree
from arguendo.errors import ArguendoError
from arguendo.names import Split
from arguendo_exports.dataset.agreement import Disagreement
from arguendo_exports.dataset.building import Dataset
from arguendo_exports.dataset.card import data_card
from arguendo_exports.formats import FORMATS, Format
from arguendo_exports.formats.csv import write_table
from arguendo_exports.losses import logger, report
from arguendo_exports.reading import StrPath
from arguendo_exports.staging import staged
from arguendo_exports.writing import Written, choose_format, write, write_to


def write_dataset(
    dataset: Dataset,
    format: str | None = None,
    output: StrPath | None = None,
    overwrite: bool = False,
    title: str | None = None,
) -> Written:
    """Write it all or nothing.

    A folder gets `train`, `dev` and `test`, with the card as `README.md`. A name with a suffix gets
    every document, and the rest goes beside it. Standard output gets the documents alone.
    """
    report("Left out of the data set", dataset.left_out)
    for problem in dataset.problems:
        logger.warning("Left out %s", problem)
    if not dataset.documents:
        raise ArguendoError("there is nothing to export: no annotation counts")
    if output is None:
        return write(dataset.documents, format)
    chosen = choose_format(format, output)
    written = Written()
    with staged(Path(output), overwrite) as path:
        if path.suffix[1:].isalpha() and not Path(output).is_dir():  # Unlike "corpus-1.2".
            write_to(path, dataset.documents, chosen, written)
            files = {}
            card, prefix = f"{path.stem}.card.md", f"{path.stem}."
            folder = path.parent
        else:
            files = _write_splits(dataset, chosen, path, written)
            card, prefix, folder = "README.md", "", path
        trees = [document for document in dataset.documents if isinstance(document, Tree)]
        if trees and chosen.name != "pairs":
            pairs = Written(left_out=written.left_out)
            write_to(folder / f"{prefix}pairs.jsonl", trees, FORMATS["pairs"], pairs)
        if dataset.answers:  # Even with no rows, so that no earlier list is left standing.
            rows = (disagreement._asdict() for disagreement in dataset.disagreements)
            write_table(rows, Disagreement._fields, folder / f"{prefix}disagreements.csv")
        text = data_card(dataset, title or path.stem, files, written.left_out)
        (folder / card).write_text(text, "utf-8")
    report(f"Left out of {chosen.name}", written.left_out)
    return written


def _write_splits(
    dataset: Dataset, format: Format, folder: Path, written: Written
) -> dict[str, str]:
    """Give each split a file or folder, and return the names that Hugging Face can load."""
    folder.mkdir()
    files = {}
    for split in get_args(Split):
        if documents := [document for document in dataset.documents if document.split == split]:
            files[split] = split + (format.suffixes[0] if format.is_one_file else "")
            write_to(folder / files[split], documents, format, written)
    del written.left_out["splits"]  # The names hold them.
    return files if format.name in ("jsonl", "csv", "parquet", "pairs") else {}
