"""Label Studio's JSON export files, as a project."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from arguendo.errors import ArguendoError, describe
from arguendo.names import Split
from arguendo_exports.dataset.annotators import Json
from arguendo_exports.dataset.building import Dataset, build_dataset
from arguendo_exports.dataset.inferred_config import infer_config
from arguendo_exports.options import DatasetOptions
from arguendo_exports.source import Source
from arguendo_label_config import Schema


class _Labels(BaseModel):
    id: int | None = None
    result: list[Json] | None = None


class _Task(BaseModel):
    id: int | None = None
    data: Json
    split: Split | None = None
    annotations: list[_Labels] | None = None
    predictions: list[_Labels | int] | None = None


def read_exports(sources: list[Source], options: DatasetOptions) -> Dataset:
    # A task that is in several exports counts once, as the last one has it.
    tasks = {
        (task.get("project"), task.get("id") or object()): task
        for source in sources
        for task in _tasks(source)
    }
    first = sources[0]
    config = first.options.config
    xml = replace(first, path=config).text() if config else infer_config(list(tasks.values()))
    try:
        schema = Schema.parse(xml, first.options.label_map)
    except ArguendoError as error:
        if config:
            raise ArguendoError(f"{config}: {error}") from None
        raise first.error(
            "cannot tell what its labels mean. Give the project's labelling config with "
            "--export-config, and say what its names mean with --export-label THEIRS=OURS"
        ) from None
    with first.at():
        dataset = build_dataset(tasks.values(), schema, options)
    if dataset.problems:
        names = ", ".join(str(source.path) for source in sources)
        raise ArguendoError(f"{names}, {dataset.problems[0]}")
    return dataset


def _tasks(source: Source) -> Iterator[Json]:
    for place, task in source.json_objects():
        if "annotation_id" in task and "annotations" not in task:
            raise source.error(
                "this is a JSON-MIN export, which lacks relations. In Label Studio, export as JSON"
            )
        try:
            _Task.model_validate(task)
        except ValidationError as error:
            raise source.error(f"not a Label Studio task: {describe(error)}", place) from None
        yield task
