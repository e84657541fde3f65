"""The commands that take a project in and out: connect, disconnect, import and export."""

from dataclasses import replace
from typing import Annotated

import typer

from arguendo.errors import ArguendoError
from arguendo.names import Split, TemplateName
from arguendo_backend import datasets
from arguendo_backend.cli.options import (
    Files,
    Output,
    Overwrite,
    To,
    dataset_options,
    label_map,
    read_options,
    with_options,
)
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Store
from arguendo_backend.studio import projects
from arguendo_backend.studio.client import Studio
from arguendo_backend.studio.importing import import_documents
from arguendo_backend.studio.sync import fetch_project, sync
from arguendo_backend.studio.wiring import Change, Wiring
from arguendo_exports import DatasetOptions, ReadOptions, read
from arguendo_exports.dataset import write_dataset

Name = Annotated[
    str, typer.Argument(metavar="PROJECT", help="Its number or title.", show_default=False)
]


def open_project(name: str) -> tuple[Project, Settings]:
    settings = Settings.load()
    return Project.find(Store(settings.home), name), settings


def connect(
    name: Name,
    template: Annotated[
        TemplateName | None, typer.Option(help="Create the project, unless it exists.")
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="THEIRS=OURS", help="What a label of your config means. Repeatable."),
    ] = None,
    backend_url: Annotated[
        str | None, typer.Option(help="The backend's address, as Label Studio sees it.")
    ] = None,
    overlap: Annotated[
        float | None, typer.Option(min=0, max=1, help="The share of tasks annotated twice.")
    ] = None,
    blind: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The share shown without suggestions: 0.1 at first."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the changes.")] = False,
) -> None:
    """Create a project from a template, or attach to one, and wire it to the running backend."""
    settings = Settings.load(backend_url=backend_url)
    studio, store = Studio(settings), Store(settings.home)
    meanings = label_map("--label", label) if label else None
    remote = projects.find(studio, name)
    if remote is None:
        if template is None:
            raise ArguendoError(f"No project has the title {name!r}. --template creates it.")
        if dry_run:
            typer.echo(f"Would create “{name}” from the {template} template, and connect it.")
            return
        remote = projects.create(studio, name, template)
        typer.echo(f"Created project {remote['id']} from the {template} template.")

    wiring = Wiring(studio, settings, store, remote)
    if dry_run:
        _list(wiring.preview(meanings, overlap), "Would: ")
        return
    project, changes = wiring.connect(meanings, overlap)
    if blind is not None:
        project.update(blind_share=blind)
    _list(changes)
    typer.echo(f"Project {project} gets suggestions for {', '.join(project.schema.tasks)}.")
    typer.echo(f"{studio.url}/projects/{project.id}/data")


def disconnect(name: Name) -> None:
    """Restore what `connect` changed. Tasks, annotations and what was learned all stay."""
    project, settings = open_project(name)
    studio = Studio(settings)
    _list(Wiring(studio, settings, project.store, fetch_project(studio, project)).disconnect())


@with_options(reading=read_options)
def import_files(
    name: Name,
    files: Files,
    reading: ReadOptions,
    split: Annotated[Split | None, typer.Option(help="Put every document in this split.")] = None,
    ignore_labels: Annotated[
        bool, typer.Option("--ignore-labels", help="Leave the files' labels out, to annotate anew.")
    ] = False,
) -> None:
    """Add tasks to a project, with their labels if they have any."""
    project, settings = open_project(name)
    documents = (d.model_copy(update={"split": split or d.split}) for d in read(files, reading))
    if ignore_labels:
        documents = (document.unlabelled() for document in documents)
    typer.echo(import_documents(Studio(settings), project, documents))


@with_options(choosing=dataset_options)
def export(
    name: Name,
    choosing: DatasetOptions,
    to: To = None,
    output: Output = None,
    overwrite: Overwrite = False,
    remember: Annotated[
        bool,
        typer.Option("--remember", help="Use these filters for training and later exports too."),
    ] = False,
    offline: Annotated[
        bool, typer.Option("--offline", help="Write what was last synced, without Label Studio.")
    ] = False,
) -> None:
    """Write a project's human labels as a data set, with splits and a data card."""
    project, settings = open_project(name)
    try:
        project = project if offline else sync(Studio(settings), project, sweep=True)
    except ArguendoError as error:
        raise ArguendoError(f"{error} --offline exports what was last synced.") from None
    dataset = datasets.build(
        replace(project, filters={}) if remember else project,
        options=choosing,
        url=settings.label_studio_url,
    )
    written = write_dataset(dataset, to, output, overwrite, project.title)
    if remember:
        datasets.remember(project, choosing)
    if output:
        typer.echo(f"Wrote {written.documents:,} documents to {output}.", err=True)


def _list(changes: list[Change], prefix: str = "") -> None:
    typer.echo("\n".join(prefix + change.description for change in changes) or "Nothing to change.")
