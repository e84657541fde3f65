"""A version names one adapter for each task, never changes, and is what Label Studio sees."""

import json
import secrets
import shutil
import time
from pathlib import Path

from arguendo.errors import ArguendoError
from arguendo.names import TaskName
from arguendo_backend.store.database import Row
from arguendo_backend.store.projects import Project

KEPT = 10  # The adapters of older versions are deleted.
Manifest = dict[TaskName, str]  # Folders are relative, so that the state folder can move.


def create(project: Project, adapters: Manifest, note: str) -> str:
    """Add a version. Annotators get it when its first tasks are ready."""
    with project.store.transaction():
        number = project.value("select count(*) + 1 from versions where project = :project")
        # After a restore, Label Studio may hold predictions of another version with this number.
        name = f"arguendo-v{number}-{secrets.token_hex(3)}"
        row = {"project": project.key, "number": number, "adapters": adapters}
        project.store.put(
            "versions", {"name": name}, row | {"note": note, "created_at": time.time()}
        )
        project.update(latest=name)
    return name


def serve(project: Project, name: str) -> None:
    """Report this version from now on, and forget what older ones suggested."""
    older = """select name from versions where project = :project
        and number < (select number from versions where name = :serving)"""
    with project.store.transaction():
        project.update(serving=name)
        project.execute(
            f"update versions set retired_at = :now where retired_at is null and name in ({older})"
        )
        project.execute(f"delete from suggestions where version in ({older})")


def manifest(project: Project, name: str) -> Manifest:
    return dict(json.loads(project.value("select adapters from versions where name = :n", n=name)))


def adapters(project: Project, name: str) -> dict[TaskName, Path]:
    return {task: folder(project) / place for task, place in manifest(project, name).items()}


def folder(project: Project) -> Path:
    return project.store.home / "adapters" / project.key


def history(project: Project) -> list[Row]:
    """Every version, oldest first, with whether its adapters are still `kept`."""
    rows = project.rows("select * from versions where project = :project order by number")
    return [
        row | {"kept": all(path.is_dir() for path in adapters(project, row["name"]).values())}
        for row in rows
    ]


def roll_back(project: Project, number: int | None = None) -> int:
    """Return to a version's adapters: by default, those in use before the present ones."""
    past = history(project)
    if number is None:
        # A rollback repeats older adapters, and a second one should go further back, not undo it.
        number = next(v["number"] for v in past if v["adapters"] == past[-1]["adapters"]) - 1
        if not number:
            raise ArguendoError(f"Project {project} has the starter models: nothing is older.")
    kept = {version["number"]: version for version in past if version["kept"]}
    if number not in kept:
        listed = ", ".join(map(str, kept))
        raise ArguendoError(f"Project {project} has no version {number}. It keeps {listed}.")
    create(project, manifest(project, kept[number]["name"]), f"Rolled back to version {number}")
    return number


def prune(project: Project) -> None:
    """Delete the adapters that no recent version names. Call with the training lock held."""
    names = [version["name"] for version in history(project)[-KEPT:]] + [project.serving]
    needed = {path for name in names for path in adapters(project, name).values()}
    for path in set(folder(project).glob("*")) - needed:
        shutil.rmtree(path)
