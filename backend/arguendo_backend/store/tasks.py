"""Our copy of a project's tasks, with their annotations and predictions."""

import json
import time
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any

from arguendo.document import Document, Text
from arguendo.errors import ArguendoError
from arguendo.limits import LONGEST_TASK, check_tree
from arguendo_backend.store import reception, splits
from arguendo_backend.store.database import Row, digest
from arguendo_backend.store.projects import Project
from arguendo_exports.splits import split_of
from arguendo_label_config import read_task, task_key

# Some bulk actions of Label Studio change the counts and leave the time as it was.
STAMPED = ("updated_at", "total_annotations", "cancelled_annotations", "total_predictions")
KEPT = ("id", "project", "data", "annotations", "predictions")
OPEN = "touched = 0 and problem is null"  # Tasks that the queue may take.
LISTED = "project = :project and id in (select value from json_each(:ids))"


class Wanted(IntEnum):
    """How urgently a task needs suggestions, apart from any place in the queue."""

    NO = 0
    SOON = 1
    NOW = 2  # An annotator is waiting.


def stamp(task: Row) -> str:
    return digest([task[field] for field in STAMPED])


def save(project: Project, tasks: Iterable[Row]) -> None:
    """Store whole tasks from Label Studio's API."""
    with project.store.transaction():
        for task in tasks:
            known = _known(project, task["id"])
            # Skips are annotations to Label Studio, but not labels.
            answers = {a["id"]: a["result"] for a in task["annotations"] if not a["was_cancelled"]}
            labels = digest(answers) if answers else None
            state: Row = {
                "stamp": stamp(task),
                "touched": bool(task["annotations"]),
                "labels": labels,
            }
            state["reception"] = list(reception.tally(task, project.schema))
            if labels != known.get("labels"):
                state["labels_changed_at"] = time.time()
            _write(project, {field: task[field] for field in KEPT}, known, state)
            _index_predictions(project, task)


def notice(project: Project, tasks: Iterable[Row]) -> None:
    """Store the data of tasks that a request carries. Their annotations come only from the API."""
    with project.store.transaction():
        for task in tasks:
            known = _known(project, task["id"])
            blank = {"id": task["id"], "project": project.id, "annotations": [], "predictions": []}
            body = known.get("body", blank) | {"data": task["data"]}
            if body != known.get("body"):
                _write(project, body, known, {})


def reread(project: Project) -> None:
    """Read every task again, under a new config."""
    for row in project.rows("select id from tasks where project = :project"):
        known = _known(project, row["id"])
        _write(project, known["body"], known, {})


def delete(project: Project, ids: Iterable[int]) -> None:
    if not (listed := list(ids)):
        return
    with project.store.transaction():
        splits.hand_over(project, listed)
        for table in "tasks", "predictions", "suggestions", "sketches":
            column = "id" if table == "tasks" else "task"
            project.execute(
                f"""delete from {table} where project = :project
                and {column} in (select value from json_each(:ids))""",
                ids=listed,
            )


def want(project: Project, ids: Iterable[int], how: Wanted) -> None:
    sql = f"update tasks set wanted = max(wanted, {how:d}) where {LISTED} and problem is null"
    project.execute(sql, ids=list(ids))


def stop_waiting(project: Project, ids: Iterable[int]) -> None:
    """Tasks that got no answer in time are still completed, without the hurry."""
    sql = f"update tasks set wanted = min(wanted, {Wanted.SOON:d}) where {LISTED}"
    project.execute(sql, ids=list(ids))


def stamps(project: Project, ids: Iterable[int]) -> dict[int, str | None]:
    rows = project.rows(f"select id, stamp from tasks where {LISTED}", ids=list(ids))
    return {row["id"]: row["stamp"] for row in rows}


def newest(project: Project) -> int:
    return int(project.value("select max(id) from tasks where project = :project") or 0)


def ids_between(project: Project, after: int, last: int) -> set[int]:
    sql = "select id from tasks where project = :project and id > :after and id <= :last"
    return {row["id"] for row in project.rows(sql, after=after, last=last)}


def column(project: Project, name: str) -> set[Any]:
    return {row[name] for row in project.rows(f"select {name} from tasks where project = :project")}


def count(project: Project, condition: str = "true", up_to: int = -1, **values: Any) -> int:
    found = f"select 1 from tasks where project = :project and {condition} limit {up_to}"
    return int(project.value(f"select count(*) from ({found})", **values))


def bodies(project: Project, condition: str = "true") -> Iterator[Row]:
    """Whole tasks, each with its `split`."""
    sql = f"select body, split from tasks where project = ? and {condition} order by id"
    rows = project.store.db.execute(sql, [project.key])
    return (json.loads(body) | {"split": split} for body, split in rows)


def _known(project: Project, id_: int) -> Row:
    rows = project.rows("select * from tasks where project = :project and id = :id", id=id_)
    return rows[0] | {"body": json.loads(rows[0]["body"])} if rows else {}


def _read(project: Project, body: Row, known: Row) -> Row:
    document = read_task(body, project.schema)
    _check_size(document)
    words, split = splits.wording_of(document), known.get("split")
    if not split or known["body"]["data"].get("split") != body["data"].get("split"):
        split = splits.inherited(project, document, body["id"], moved=bool(split)) or split_of(
            document
        )
    if words != known.get("wording") or not known["stamp"]:
        splits.index(project, body["id"], document)
    identity = task_key(body["data"], project.schema)
    return {"identity": identity, "wording": words, "split": split, "problem": None}


def _check_size(document: Document) -> None:
    parts = [document] if isinstance(document, Text) else document.claims
    if sum(len(part.text) for part in parts) > LONGEST_TASK:
        raise ArguendoError(f"It has over {LONGEST_TASK:,} characters. Cut it into shorter tasks.")
    if not isinstance(document, Text):
        check_tree(document)


def _write(project: Project, body: Row, known: Row, state: Row) -> None:
    try:
        read = _read(project, body, known)
    except ArguendoError as error:
        read = {"problem": str(error)}
    key = {"project": project.key, "id": body["id"]}
    project.store.put("tasks", key, {"body": body, **read, **state})
    if known and known["body"]["data"] != body["data"]:
        project.execute(
            "delete from suggestions where version in (:serving, :latest) and task = :id",
            id=body["id"],
        )


def _index_predictions(project: Project, task: Row) -> None:
    parents = {annotation["parent_prediction"] for annotation in task["annotations"]}
    project.execute("delete from predictions where project = :project and task = :t", t=task["id"])
    for prediction in task["predictions"]:
        project.execute(
            "insert into predictions values (:project, :task, :id, :version, :in_use)",
            task=task["id"],
            id=prediction["id"],
            version=prediction["model_version"],
            in_use=prediction["id"] in parents or bool(task.get("draft_exists")),
        )
