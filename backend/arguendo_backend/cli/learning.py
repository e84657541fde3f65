"""The commands that watch and steer the learning loop: status, train, rollback, freeze, backup."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from arguendo.errors import ArguendoError
from arguendo_backend.cli.projects import Name, open_project
from arguendo_backend.settings import Settings
from arguendo_backend.status import Status, ago
from arguendo_backend.store import Project, Row, Store, backups, runs, versions


def status(
    name: Annotated[str | None, typer.Argument(metavar="[PROJECT]", help="By default all.")] = None,
) -> None:
    """Show projects, versions and work."""
    settings = Settings.load()
    store = Store(settings.home)
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    state = "running" if store.is_locked("backend") else "stopped"
    console.print(f"The backend of {store.home} is {state}.")
    for problem in store.problems():
        console.print(f"Problem with {problem['source']}: {problem['message']}", style="red")
    for project in [Project.find(store, name)] if name else Project.where(store):
        _show(console, Status(project, settings), every_run=bool(name))


def _show(console: Console, status: Status, every_run: bool) -> None:
    project = status.project
    console.print(f"\nProject {project}: {status.state}", style="bold")
    for problem in project.store.problems(project.key):
        console.print(f"Problem with {problem['source']}: {problem['message']}", style="red")
    console.print(
        f"Progress: {status.progress}\nQueue: {status.queue}\nTraining: {status.training}"
    )

    for version in status.versions:
        role, reception = version["role"], version["reception"]
        console.print(
            f"Version {version['number']}{f' ({role})' if role else ''}: {version['note']}"
        )
        if reception.annotations:
            kept = ", ".join(f"{task} {reception.share_kept(task)}" for task in +reception.seen)
            console.print(f"  {reception.edits_per_task} edits a task. Kept unedited: {kept}")
    for task, points in status.curves.items():
        console.print(f"Curve of {task}: " + ", ".join(f"{y:.0%} at {x}" for x, y in points))
    for decision in status.decisions:
        if every_run or decision["run"] == status.decisions[-1]["run"]:
            console.print(f"Gate, {ago(decision['finished_at'])}, on {_describe(decision)}")
    for row in status.agreement:
        if row.value is not None:
            shown = "with" if row.suggested else "without"
            console.print(
                f"Agreement on {row.label}, {shown} suggestions: {row.measure} {row.value:.2f}"
            )
    for notice in status.notices:
        console.print(notice, style="yellow")


def train_project(project: str) -> None:
    """Train now, in this process, and say what the gate decided."""
    from arguendo_backend.workers.training import work_off

    found, settings = open_project(project)
    runs.request(found)
    run = runs.unfinished(found.store, found)[-1]["id"]
    with Progress(transient=True) as progress:
        bar = progress.add_task("Waiting to train", total=1)
        work_off(
            settings, lambda doing, done: progress.update(bar, description=doing, completed=done)
        )
    for problem in found.store.problems(found.key):
        if problem["source"] == "training":
            raise ArguendoError(problem["message"])
    for decision in runs.decisions(found):
        if decision["run"] == run:
            typer.echo(_describe(decision))


def _describe(decision: Row) -> str:
    outcome = "promoted" if decision["promoted"] else "not promoted"
    return f"{decision['task']}: {outcome}. {decision['reason']}"


def rollback(
    name: Name,
    version: Annotated[int | None, typer.Argument(help="By default the one before.")] = None,
) -> None:
    """Return to the models of an earlier version."""
    project, _ = open_project(name)
    number = versions.roll_back(project, version)
    typer.echo(
        f"Annotators get the models of version {number} as soon as its first tasks are ready."
    )
    if not project.frozen:
        typer.echo(f"`arguendo freeze {project.id}` keeps later training from replacing them.")


def freeze(
    name: Name, undo: Annotated[bool, typer.Option("--undo", help="Learn again.")] = False
) -> None:
    """Keep the present models: stop training and promotions."""
    project, _ = open_project(name)
    project.update(frozen=not undo)
    typer.echo(f"Project {project} {'learns again' if undo else 'is frozen'}.")


def backup(folder: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Copy the state folder, even while it is in use. The copy works as ARGUENDO_HOME."""
    backups.back_up(Store(Settings.load().home), folder)
    typer.echo(f"Copied to {folder}. To restore, set ARGUENDO_HOME to it.")
