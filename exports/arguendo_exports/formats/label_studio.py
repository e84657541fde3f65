"""Label Studio's full JSON export, and the files that it imports."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from arguendo.document import Document, Text, parse_document
from arguendo.errors import ArguendoError
from arguendo_exports.dataset.annotators import Json
from arguendo_exports.dataset.export_files import read_exports
from arguendo_exports.losses import LeftOut, contents, logger
from arguendo_exports.source import Source
from arguendo_exports.splits import FirstSplits
from arguendo_exports.spool import spooled
from arguendo_label_config import Schema, load_template, to_tasks
from arguendo_label_config import left_out as without_a_place

_NEVER_HELD = {"provenance marks", "traces", "warnings"}


def read(source: Source) -> Iterator[Document]:
    """Tasks that nobody has annotated are kept, so that they can be imported or predicted."""
    dataset = read_exports([source], replace(source.options.dataset, include_unlabelled=True))
    source.left_out.update(dataset.left_out)
    if not dataset.options.every_annotation:
        source.left_out["minority and tied labels, which --dataset lists"] += len(
            dataset.disagreements
        )
    yield from dataset.documents


def write(documents: Iterable[Document], path: Path, left_out: LeftOut) -> None:
    templates: set[str] = set()
    labels: dict[str, None] = {}
    splits = FirstSplits()

    def records() -> Iterator[Json]:
        for document in documents:
            templates.add(_template_for(document))
            if isinstance(document, Text):
                labels.update(dict.fromkeys(span.label for span in document.spans))
            yield splits.stated(document).model_dump()

    with spooled(records(), path.parent) as spool, path.open("w", encoding="utf-8") as file:
        if "tree" in templates and len(templates) > 1:
            raise ArguendoError("a Label Studio project holds texts or trees: convert them apart")
        name = min(templates, default="essay")
        schema = Schema.parse(load_template(name, labels).config)
        separator = "\n"
        file.write("[")
        for document in map(parse_document, spool):
            left_out.update(thing for thing in contents(document) if thing in _NEVER_HELD)
            left_out.update(
                {f"{k} labels": n for k, n in without_a_place(document, schema).items()}
            )
            tasks = to_tasks(document, schema)
            left_out["trees of nothing but theses"] += not tasks
            for task in tasks:
                file.write(separator + json.dumps(task, ensure_ascii=False))
                separator = ",\n"
        file.write("\n]\n")
    with_labels = f", with the labels {', '.join(labels)}" if labels else ""
    logger.warning("The tasks are for a project like the %s template%s.", name, with_labels)


def _template_for(document: Document) -> str:
    if not isinstance(document, Text):
        return "tree"
    on_whole_text = any(verdict.conclusion is None for verdict in document.verdicts)
    return "argument" if on_whole_text else "essay"
