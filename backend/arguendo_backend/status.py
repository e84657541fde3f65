"""How a project stands, for the status page and `arguendo status`."""

import json
import time
from dataclasses import dataclass
from functools import cached_property

from arguendo_backend import datasets
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Row, reception, runs, suggestions, tasks, versions
from arguendo_exports.dataset.agreement import Agreement, measure_agreement

NOTICES = 10


@dataclass
class Status:
    project: Project
    settings: Settings

    @property
    def state(self) -> str:
        if self.project.gone:
            return "no longer in Label Studio"
        return "connected" if self.project.wiring else "not connected: answers when asked"

    @cached_property
    def annotated(self) -> tuple[int, int]:
        """How many tasks are, and of how many."""
        return tasks.count(self.project, runs.LABELLED), tasks.count(self.project)

    @property
    def progress(self) -> str:
        return "{:,} of {:,} tasks annotated".format(*self.annotated)

    @property
    def queue(self) -> str:
        project, store = self.project, self.project.store
        unlabelled, incomplete = suggestions.backlog(project)
        parts = []
        if project.wiring:
            ready = suggestions.ready(project)
            window = tasks.count(project, tasks.OPEN, up_to=self.settings.window)
            unlabelled += max(window - ready - suggestions.preparing(project), 0)
            parts.append(f"{ready:,} ready")
        if waiting := unlabelled + incomplete:
            parts.append(f"{waiting:,} in preparation")
            slow = store.pace("objections") if project.schema.objection else 0
            if seconds := unlabelled * store.pace("labels") + waiting * slow:
                parts.append(f"{_duration(seconds)} left")
        return ", ".join(parts) or "nothing waiting"

    @cached_property
    def run(self) -> Row | None:
        """The training that waits or is under way."""
        return next(iter(runs.unfinished(self.project.store, self.project)), None)

    @property
    def training(self) -> str:
        if run := self.run:
            return (
                f"{run['activity']}: {run['progress']:.0%}"
                if run["started_at"]
                else "Waiting to start."
            )
        return runs.obstacle(self.project, self.settings) or "About to start."

    @cached_property
    def versions(self) -> list[Row]:
        """Newest first, each with its `role` and `reception`."""
        roles = {self.project.latest: "preparing", self.project.serving: "serving"}
        receptions = reception.by_version(self.project)
        return [
            row | {"role": roles.get(row["name"], ""), "reception": receptions[row["name"]]}
            for row in reversed(versions.history(self.project))
        ]

    @cached_property
    def decisions(self) -> list[Row]:
        return runs.decisions(self.project)

    @property
    def curves(self) -> dict[str, list[tuple[int, float]]]:
        """For each task, the held-out score of what served after learning from so many tasks."""
        curves: dict[str, list[tuple[int, float]]] = {}
        for decision in self.decisions:
            if decision["candidate_score"] is not None:
                points = curves.setdefault(decision["task"], [(0, decision["serving_score"])])
                winner = "candidate_score" if decision["promoted"] else "serving_score"
                points.append((decision["learned_from"], decision[winner]))
        return curves

    @cached_property
    def agreement(self) -> list[Agreement]:
        shared = tasks.bodies(
            self.project, f"{runs.LABELLED} and json_array_length(body, '$.annotations') > 1"
        )
        return measure_agreement(datasets.build(self.project, shared).answers)

    @property
    def notices(self) -> list[str]:
        """Tasks that could not be read, and what the models left out of others."""
        rows = self.project.rows(
            f"""select id, json_array(problem) as messages from tasks
            where project = :project and problem is not null
            union all select task, json_extract(document, '$.warnings') as messages from suggestions
            where version = :serving and messages is not null limit {NOTICES + 1}"""
        )
        lines = [f"Task {row['id']}: {' '.join(json.loads(row['messages']))}" for row in rows]
        return [*lines[:NOTICES], "…and more."] if len(lines) > NOTICES else lines


def ago(moment: float) -> str:
    return f"{_duration(time.time() - moment).removeprefix('about ')} ago"


def _duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 7200:
        return f"about {seconds / 60:.0f} min"
    hours = seconds / 3600
    return f"about {hours:.0f} h" if hours < 48 else f"about {hours / 24:.0f} days"
