"""The split that a new task gets. It keeps it for life."""

import json
from contextlib import suppress
from functools import lru_cache

from arguendo.document import Document, Text, full_text
from arguendo.errors import ArguendoError
from arguendo.names import Split
from arguendo_backend.store.database import digest
from arguendo_backend.store.projects import Project
from arguendo_exports.near_copies import Sketch
from arguendo_exports.splits import wording
from arguendo_label_config import read_task

_sketch = lru_cache(1)(Sketch)  # A new task is looked up and then indexed.


def wording_of(document: Document) -> str:
    return digest(wording(document))


def inherited(
    project: Project, document: Document, task: int | None = None, moved: bool = False
) -> Split | None:
    """That of a duplicate in the project or, for a text that states none, of a near-copy.

    A task that was `moved` follows earlier duplicates only, or none of them could ever move.
    """
    split: Split | None = project.value(
        """select split from tasks where project = :project and wording = :words
        and id is not :task and (id < :task or not :moved) order by id limit 1""",
        words=wording_of(document),
        task=task,
        moved=moved,
    )
    if split or document.split or not isinstance(document, Text):
        return split
    sketch = _sketch(document.text)
    for row in project.rows(
        """select body, split from tasks where project = :project and id in (select task from
        sketches where project = :project and key in (select value from json_each(:keys)))
        and id is not :task order by id""",
        keys=sketch.keys,
        task=task,
    ):
        with suppress(ArguendoError):  # It may not fit the config any more.
            if sketch.is_like(full_text(read_task(json.loads(row["body"]), project.schema))):
                split = row["split"]
                break
    return split


def index(project: Project, task: int, document: Document) -> None:
    """Let later near-copies find this task."""
    if isinstance(document, Text):
        project.execute(
            "insert or ignore into sketches select :project, value, :task from json_each(:keys)",
            task=task,
            keys=_sketch(document.text).keys,
        )


def hand_over(project: Project, leaving: list[int]) -> None:
    """Let near-copies find a duplicate that stays, in place of each task that is deleted."""
    project.execute(
        """with leaving as (select value from json_each(:ids))
        update sketches set task = coalesce((
            select min(heir.id) from tasks as gone join tasks as heir using (project, wording)
            where project = :project and gone.id = task and heir.id not in leaving
        ), task) where project = :project and task in leaving""",
        ids=leaving,
    )
