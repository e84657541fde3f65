"""The commands that run models on files: `annotate`, `revise`, `train` and `evaluate`."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arguendo import ArguendoError, Document, ModelSettings, Text
from arguendo.document import size
from arguendo.names import TASK_NAMES, StanceModel, TaskName, TemplateName, with_prerequisites
from arguendo_backend.cli.options import Files, Output, Overwrite, To, read_options, with_options
from arguendo_backend.settings import Settings
from arguendo_exports import ReadOptions, read, write

if TYPE_CHECKING:
    from arguendo_backend.workers.pool import Pool

Template = Annotated[
    TemplateName,
    typer.Option(help="With `argument`, a text has one conclusion and one verdict."),
]
Tasks = Annotated[
    str | None, typer.Option(metavar="A,B", help=f"Some of: {', '.join(TASK_NAMES)}.")
]
Model = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Adapters from `train`. Other tasks use their starters."),
]


@with_options(reading=read_options)
def annotate(
    files: Files,
    reading: ReadOptions,
    template: Template = "essay",
    tasks: Tasks = None,
    model: Model = None,
    to: To = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Predict labels, ignoring those in the input. JSON Lines on standard output by default."""
    # Labels in the input are ignored, so those that a task reads are predicted too.
    names, adapters = with_prerequisites(_task_names(tasks), template), _adapters(model)

    def documents() -> Iterator[Document]:
        return (document.unlabelled() for document in read(files, reading))

    count = total = 0
    for document in documents():  # A bad file fails now, not an hour in.
        count, total = count + 1, total + size(document)

    def predictions() -> Iterator[Document]:
        from arguendo_backend.workers.pool.annotating import PooledPipeline
        from arguendo_training.progress import progress_bar

        with _pool() as pool, progress_bar("Annotating") as on_progress:
            labelled = PooledPipeline(pool).stream(documents(), total, names, template, adapters)
            for done, document in enumerate(labelled, start=1):
                _show_warnings(document)
                yield document
                on_progress(done / count)

    write(predictions(), to, output, overwrite)


@with_options(reading=read_options)
def revise(
    files: Files,
    reading: ReadOptions,
    model: Model = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Rewrite each insufficient argument to meet its objection, and judge it again."""
    adapters = _adapters(model)
    texts = [document for document in read(files, reading) if isinstance(document, Text)]
    if not texts:
        raise ArguendoError("These files hold no texts, and a tree cannot be revised.")
    from arguendo import revision
    from arguendo.pipeline import Pipeline

    pipeline = Pipeline()
    for text in texts:
        (result,) = revision.revise(pipeline, [text], adapters)
        _show_warnings(result.before)
        typer.echo(result.model_dump_json() if as_json else result.describe())


@with_options(reading=read_options)
def train(
    reading: ReadOptions,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Gets a folder a task.")
    ] = None,
    project: Annotated[
        str | None, typer.Option(help="Learn from this project's corrections instead.")
    ] = None,
    tasks: Tasks = None,
    model: Model = None,
    epochs: Annotated[int | None, typer.Option(help="By default, from the amount of data.")] = None,
    learning_rate: float | None = None,
    seed: int = 0,
    stance_model: Annotated[
        StanceModel | None, typer.Option(help="By default, that of --model, or parity.")
    ] = None,
) -> None:
    """Fine-tune adapters on labelled files, or on a project."""
    if project:
        if files or output or tasks or model or epochs or learning_rate or seed or stance_model:
            raise ArguendoError("--project takes no files and no other options.")
        from arguendo_backend.cli.learning import train_project

        return train_project(project)
    if not files or not output:
        raise ArguendoError("Give labelled files and -o DIR, or --project.")
    names, adapters = _task_names(tasks) if tasks else None, _adapters(model)
    documents = list(read(files, reading))
    from arguendo_training.from_files import train_model, train_on
    from arguendo_training.loop import TrainingSettings

    given = {
        "epochs": epochs,
        "learning_rate": learning_rate,
        "seed": seed,
        "stance_model": stance_model,
    }
    settings = TrainingSettings.model_validate({k: v for k, v in given.items() if v is not None})
    stdout = sys.stdout
    with _pool(training=True) as pool:
        trainer = partial(pool.run, train_on)
        for name, report in train_model(documents, output, names, settings, adapters, trainer):
            typer.echo(f"{output / name}: {report.describe()}", stdout)
    return None


@with_options(reading=read_options)
def evaluate(
    files: Files,
    reading: ReadOptions,
    template: Template = "essay",
    tasks: Tasks = None,
    model: Model = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score predictions against labelled files. Objections are scored only if named."""
    names = [name for name in _task_names(tasks) if tasks or name != "objections"]
    adapters, documents = _adapters(model), list(read(files, reading))
    from arguendo.pipeline import Pipeline
    from arguendo_training import evaluation
    from arguendo_training.gold import trusted

    scores = evaluation.evaluate(Pipeline(), trusted(documents), names, template, adapters)
    if not scores:
        raise ArguendoError(f"These files hold no labels of {', '.join(names)}.")
    if as_json:
        typer.echo(json.dumps({name: found.model_dump() for name, found in scores.items()}))
        return
    for name, found in scores.items():
        typer.echo(f"{name}, {found.count:,} documents")
        for measure in found.details:
            typer.echo(f"  {measure:<36}{found.describe(measure)}")


def _task_names(listed: str | None) -> list[TaskName]:
    if not listed:
        return list(TASK_NAMES)
    wanted = {name.strip().lower() for name in listed.split(",")}
    if unknown := wanted - set(TASK_NAMES):
        raise ArguendoError(
            f"There is no task '{min(unknown)}'. Choose from {', '.join(TASK_NAMES)}."
        )
    return [name for name in TASK_NAMES if name in wanted]


def _adapters(model: Path | None) -> dict[TaskName, Path]:
    if model is None:
        return {}
    if adapters := {name: model / name for name in TASK_NAMES if (model / name).is_dir()}:
        return adapters
    raise ArguendoError(f"{model} holds no adapters. Give the folder that `train -o` was given.")


@contextmanager
def _pool(training: bool = False) -> Iterator["Pool"]:
    from arguendo_backend.workers.pool import open_pool

    address = Settings().ray_address
    # Ray prints its notices, which would end up among the records.
    with (
        redirect_stdout(sys.stderr),
        closing(open_pool(ModelSettings(), address, training)) as pool,
    ):
        yield pool


def _show_warnings(document: Document) -> None:
    for warning in document.warnings or ():
        typer.echo(f"{document.id}: {warning}", err=True)
