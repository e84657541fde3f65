"""What the models have suggested, and what they should do next.

A task of a connected project is sampled and gets the quick labels, is chosen for the queue, is
completed with objections, and is published. A task that Label Studio asks for skips the queue.
"""

import json
import random
import time
from dataclasses import dataclass

from arguendo.document import Document, parse_document
from arguendo.names import Split
from arguendo_backend.store.database import Row
from arguendo_backend.store.projects import Project
from arguendo_backend.store.tasks import OPEN, Wanted
from arguendo_label_config import to_result

HEAD_START = 2  # Tasks that a version has ready before annotators get it.
RETRY_SECONDS = 120  # After the models failed, or a prediction that we sent did not turn up.

# In these fragments `t` is a task and `s` is its suggestion.
JOINED = "suggestions s cross join tasks t on t.project = s.project and t.id = s.task"
HELD = "exists (select 1 from predictions p where p.version = {} and p.task = t.id)"
DELIVERED = f"(coalesce(s.sent_at, 0) > :now - {RETRY_SECONDS} or {HELD.format('s.version')})"
PENDING = f"s.document is not null and not {DELIVERED}"
QUEUED = "s.version = :latest and s.position is not null and not t.touched"
ASKED_FOR = "s.version = :serving and t.wanted > 0"
INCOMPLETE = f"""s.version in (:serving, :latest) and not (s.complete or t.blind)
    and ({QUEUED} or {ASKED_FOR}) and {PENDING}"""
LACKING = f"""t.project = :project and t.problem is null and not exists (
    select 1 from suggestions s where s.version = :version and s.task = t.id
    and (s.document is not null or s.made_at > :now - {RETRY_SECONDS}))"""
LOT = "t.id * 2654435761 % 4294967296"  # Shuffles the ids, and has an index.
UNSEEN = f"{LACKING} and t.touched = 0 and not {HELD.format(':version')}"


@dataclass
class Suggestion:
    project: Project
    version: str
    task: Row
    document: Document | None = None
    uncertainty: float = 0
    complete: bool = False
    position: int | None = None
    blind: bool = False
    split: Split = "train"

    def prediction(self) -> Row:
        """As Label Studio takes it. The stream serves the lowest score first."""
        if self.position is None:
            score = 1 - self.uncertainty / 2
        else:
            score = self.position / (self.position + 1000) / 2
        result = []
        if self.document and not self.blind:
            result = to_result(self.document, self.project.schema, self.task)
        return {"result": result, "score": score, "model_version": self.version}

    def save(self) -> None:
        """Record a new document. Work on a task or a version that changed meanwhile is dropped."""
        project = self.project
        with project.store.transaction():
            body = project.value(
                """select body from tasks join projects on key = project where project = :project
                and id = :id and :version in (serving, latest)""",
                id=self.task["id"],
                version=self.version,
            )
            if body and json.loads(body)["data"] == self.task["data"]:
                made = {
                    "project": project.key,
                    "document": self.document and self.document.model_dump(mode="json"),
                    "uncertainty": self.uncertainty,
                    "complete": self.complete,
                    "made_at": time.time(),
                }
                project.store.put("suggestions", self._key, made)

    def enqueue(self, blind: bool) -> None:
        with self.project.store.transaction():
            self._update({"position": self.project.positions}, {"blind": blind})
            self.project.update(positions=self.project.positions + 1)

    def mark_sent(self) -> None:
        with self.project.store.transaction():
            self._update({"sent_at": time.time()}, {"wanted": Wanted.NO})

    @property
    def _key(self) -> Row:
        return {"version": self.version, "task": self.task["id"]}

    def _update(self, own: Row, of_task: Row) -> None:
        store = self.project.store
        store.update("suggestions", self._key, own)
        store.update("tasks", {"project": self.project.key, "id": self.task["id"]}, of_task)


def to_label(project: Project, how: Wanted, limit: int) -> list[Suggestion]:
    """Tasks that were asked for and have no quick labels yet."""
    rest = f"{LACKING} and t.wanted > 0 and t.wanted = {how:d} order by t.id"
    return _blank(project, project.serving, rest, limit)


def sample(project: Project, limit: int) -> list[Suggestion]:
    """Unscored tasks at random, after those of the outgoing queue, whose objections may keep."""
    outgoing = "select task from suggestions where version = :serving and position is not null"
    if found := _blank(project, project.latest, f"{UNSEEN} and t.id in ({outgoing})", limit):
        return found
    for start in random.getrandbits(32), 0:
        rest = f"{UNSEEN} and {LOT} >= {start} order by {LOT}"
        if found := _blank(project, project.latest, rest, limit):
            break
    return found


def candidates(project: Project) -> list[Suggestion]:
    rest = f"s.version = :latest and s.position is null and not t.touched and {PENDING}"
    return _stored(project, f"{rest} order by s.made_at desc limit 500")


def recently_queued(project: Project) -> list[Suggestion]:
    rest = "s.version in (:serving, :latest) and s.position is not null"
    return _stored(project, f"{rest} order by s.position desc limit 50")


def to_complete(project: Project, how: Wanted = Wanted.NO, limit: int = 1) -> list[Suggestion]:
    """The next suggestions that lack their objections."""
    rest = f"{INCOMPLETE} and t.wanted >= {how:d}"
    return _stored(project, f"{rest} order by s.position nulls last, t.id limit {limit}")


def to_publish(project: Project, limit: int) -> list[Suggestion]:
    """The queue up to its first incomplete task, then what was asked for and came too late."""
    queued = _stored(project, f"{QUEUED} and {PENDING} order by s.position limit {limit}")
    ready = next((i for i, suggestion in enumerate(queued) if not suggestion.complete), limit)
    late = f"{ASKED_FOR} and t.wanted < {Wanted.NOW:d} and s.complete and not ({QUEUED})"
    return queued[:ready] + _stored(project, f"{late} and {PENDING} limit {limit}")


def for_tasks(project: Project, ids: list[int], unsent: bool) -> list[Suggestion]:
    rest = "s.version = :serving and s.task in (select value from json_each(:ids))"
    usable = PENDING if unsent else "s.document is not null"
    return _stored(project, f"{rest} and {usable}", ids=ids)


def outstanding(project: Project, ids: list[int], complete: bool) -> int:
    """How many of these tasks the models have yet to label, or to complete."""
    return int(
        project.value(
            """select count(*) from tasks t left join suggestions s
            on s.version = :serving and s.task = t.id where t.project = :project
            and t.id in (select value from json_each(:ids)) and t.problem is null
            and (s.task is null
                or :complete and s.document is not null and not (s.complete or t.blind))""",
            ids=ids,
            complete=complete,
        )
    )


def following(project: Project, after: int, limit: int) -> list[int]:
    """The tasks that Label Studio serves next in its default order."""
    rows = project.rows(
        f"""select id from tasks where project = :project and {OPEN}
        and id > :after order by id limit :limit""",
        after=after,
        limit=limit,
    )
    return [row["id"] for row in rows]


def ready(project: Project) -> int:
    """How many tasks wait in Label Studio with a prediction of the latest version."""
    return int(
        project.value(
            f"""select count(*) from (
                select task from predictions where version = :latest union select task
                from suggestions where version = :latest and sent_at > :now - {RETRY_SECONDS}
            ) cross join tasks t on t.project = :project and t.id = task where not t.touched"""
        )
    )


def preparing(project: Project) -> int:
    """How many tasks have a place in the queue and are not published yet."""
    return count(project, f"{QUEUED} and {PENDING}")


def scored(project: Project) -> int:
    return count(project, "s.version = :latest and s.document is not null")


def chosen(project: Project) -> int:
    return count(project, "s.version = :latest and s.position is not null")


def stocked(project: Project) -> int:
    """How many tasks of the queue are complete, whether published or about to be."""
    return count(project, f"{QUEUED} and (s.complete or t.blind)")


def backlog(project: Project) -> tuple[int, int]:
    """How many tasks are due for the quick labels, and how many for objections."""
    unlabelled = project.value(
        f"select count(*) from tasks t where {LACKING} and t.wanted > 0", version=project.serving
    )
    return unlabelled, count(project, INCOMPLETE)


def count(project: Project, condition: str) -> int:
    return int(project.value(f"select count(*) from {JOINED} where {condition}"))


def _blank(project: Project, version: str, rest: str, limit: int) -> list[Suggestion]:
    rows = project.rows(
        f"""select body from tasks where project = :project
        and id in (select id from tasks t where {rest} limit {limit})""",
        version=version,
    )
    return [Suggestion(project, version, json.loads(row["body"])) for row in rows]


def _stored(project: Project, rest: str, **values: object) -> list[Suggestion]:
    rows = project.rows(f"select s.*, body, blind, split from {JOINED} where {rest}", **values)
    return [
        Suggestion(
            project,
            row["version"],
            json.loads(row["body"]),
            row["document"] and parse_document(json.loads(row["document"])),
            row["uncertainty"],
            bool(row["complete"] or row["blind"]),
            row["position"],
            bool(row["blind"]),
            row["split"],
        )
        for row in rows
    ]
