"""The worker that trains a project's adapters, and promotes those that pass the gate."""

import logging
import secrets
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from arguendo.document import Document
from arguendo.models.adapter import Manifest
from arguendo.names import TaskName
from arguendo.settings import ModelSettings
from arguendo_backend import datasets
from arguendo_backend.failures import explain
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Row, Store, runs, tasks, versions
from arguendo_backend.studio.client import Studio, UnreachableError
from arguendo_backend.studio.sync import sync
from arguendo_backend.workers.memory import within_share
from arguendo_backend.workers.pool import Pool, open_pool
from arguendo_exports.dataset.answers import saw_suggestions
from arguendo_training.gate import Decision
from arguendo_training.retraining import Material, retrain

log = logging.getLogger(__name__)
Progress = Callable[[str, float], None]


def work_off(settings: Settings, show: Progress = lambda activity, done: None) -> None:
    """Do every unfinished run, one at a time on a machine. An interrupted one starts again."""
    store = Store(settings.home)
    with store.lock("training"):
        while unfinished := runs.unfinished(store):
            number, project = unfinished[0]["id"], Project.get(store, unfinished[0]["project"])
            assert project
            runs.update(store, number, started_at=time.time())
            try:
                with suppress(UnreachableError):  # What was last synced is worth learning too.
                    project = sync(Studio(settings), project, sweep=True)
                # Again, or the labels that the sweep brought would count as new.
                runs.update(store, number, started_at=time.time())
                Run(number, project, settings, show).finish()
                project.report("training", None)
                store.report("training", None)
            except Exception as error:
                project.report("training", explain(error))
                runs.update(store, number, finished_at=time.time())
            versions.prune(project.reread())


class Run:
    def __init__(self, number: int, project: Project, settings: Settings, show: Progress) -> None:
        self.number, self.project, self.settings, self.show = number, project, settings, show
        self.models = within_share(ModelSettings(), "training", settings)
        self.names = [
            task
            for task in project.schema.tasks
            if task != "objections" or settings.train_objections
        ]
        self.learning = self._labelled(runs.training_tasks(project, settings))
        held_out = self._labelled(runs.exam_tasks(project, settings))
        blind = [t for t in held_out if not any(saw_suggestions(t, a) for a in t["annotations"])]
        self.material = Material.gather(
            project.schema, self.learning, held_out, blind, self._documents, settings.min_dev
        )

    def finish(self) -> None:
        """Nothing changes until the last step, which is one transaction."""
        project = self.project
        folders = {task: f"{task}-{secrets.token_hex(4)}" for task in self.names}
        with closing(open_pool(self.models, self.settings.ray_address, training=True)) as pool:
            decisions = {
                task: self._attempt(pool, task, versions.folder(project) / folders[task])
                for task in self.names
            }
        with project.store.transaction():
            now = project.reread()
            passed = {task: folders[task] for task in self.names if decisions[task].promote}
            overtaken = now.frozen or now.latest != project.latest
            if passed and not overtaken:
                adapters = versions.manifest(project, project.latest) | passed
                note = f"Learned {', '.join(passed)} from {len(self.learning)} tasks"
                versions.create(now, adapters, note)
                log.info("Project %s: %s.", project, note)
            for task, decision in decisions.items():
                self._record(task, decision, passed.get(task), overtaken)
            runs.update(project.store, self.number, finished_at=time.time(), progress=1)

    def _attempt(self, pool: Pool, task: TaskName, folder: Path) -> Decision:
        self._progress(task, 0)
        return pool.run(
            retrain,
            task=task,
            material=self.material,
            serving=versions.adapters(self.project, self.project.latest),
            output=folder,
            on_progress=partial(self._progress, task),
        )

    def _documents(self, chosen: list[Row]) -> list[Document]:
        return datasets.build(self.project, chosen).documents

    def _progress(self, task: TaskName, fraction: float) -> None:
        activity, done = f"Training {task}", (self.names.index(task) + fraction) / len(self.names)
        runs.update(self.project.store, self.number, activity=activity, progress=done)
        self.show(activity, done)

    def _labelled(self, condition: str) -> list[Row]:
        return list(tasks.bodies(self.project, f"{runs.LABELLED} and {condition}"))

    def _record(self, task: str, decision: Decision, folder: str | None, overtaken: bool) -> None:
        held = " Not promoted: the project was frozen or its version changed meanwhile."
        adapter = versions.folder(self.project) / folder if folder else None
        row = {
            "project": self.project.key,
            "folder": folder,
            "base_model": adapter and Manifest.read(adapter).base_model,
            "documents": [task["id"] for task in self.learning],
            "serving_score": decision.serving_score,
            "candidate_score": decision.candidate_score,
            "promoted": decision.promote and not overtaken,
            "reason": decision.reason + (held if decision.promote and overtaken else ""),
        }
        self.project.store.put("decisions", {"run": self.number, "task": task}, row)
