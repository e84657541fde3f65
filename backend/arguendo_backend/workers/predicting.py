"""What the two predicting workers share."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import ClassVar

from arguendo.document import Document, Text
from arguendo.models.generator import GeneratorError
from arguendo.names import TaskName, with_prerequisites
from arguendo.settings import ModelSettings
from arguendo_backend.failures import explain
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Store, objections, suggestions, versions
from arguendo_backend.store.suggestions import Suggestion
from arguendo_backend.workers.memory import within_share
from arguendo_backend.workers.pool import open_pool
from arguendo_backend.workers.pool.annotating import PooledPipeline

REST_SECONDS = 30  # For a project whose work failed, so that it does not crowd out the others.
POLL_SECONDS = 0.01  # An annotator may be waiting, and a look takes microseconds.


class Predictor(ABC):
    role: ClassVar[str]

    def __init__(self, settings: Settings, models: ModelSettings | None = None) -> None:
        self.settings = settings
        self.store = Store(settings.home)
        self.models = within_share(models or ModelSettings(), self.role, settings)
        self.pipeline = PooledPipeline(open_pool(self.models, settings.ray_address))
        self._turns: dict[str, float] = {}  # When each project had, or may have, its next turn.

    @abstractmethod
    def urgent(self, project: Project) -> bool:
        """Do a step of the work that an annotator is waiting for, if there is any."""

    @abstractmethod
    def background(self, project: Project) -> bool:
        """Do a small step of the work ahead of the annotators, if there is any."""

    def run(self) -> None:
        self.store.report(self.role, None)  # Requests do not wait for a worker that is down.
        while True:
            seen, until = self.store.revision(), time.monotonic() + REST_SECONDS
            if not self.step():
                while self.store.revision() == seen and time.monotonic() < until:
                    time.sleep(POLL_SECONDS)

    def step(self) -> bool:
        """Waiting annotators come first, then queues about to run dry. Otherwise turns."""
        projects = sorted(
            Project.where(self.store), key=lambda p: (not _is_low(p), self._turns.get(p.key, 0))
        )
        now = time.monotonic()
        rested = [p for p in projects if not p.gone and self._turns.get(p.key, 0) <= now]
        for work, queue in (self.urgent, projects), (self.background, rested):
            for project in queue:
                try:
                    if not work(project):
                        continue
                except Exception as error:
                    project.report(self.role, explain(error))
                    self._turns[project.key] = time.monotonic() + REST_SECONDS
                    continue
                project.report(self.role, None)
                self._turns[project.key] = time.monotonic()
                return True
        return False

    def annotate(
        self, like: Suggestion, documents: Sequence[Document], tasks: Sequence[TaskName]
    ) -> list[Document]:
        """Run the models of the version that a suggestion is for, and note their pace."""
        adapters = versions.adapters(like.project, like.version)
        with suppress(GeneratorError):  # The tasks that need it say so, and do what they can.
            self.pipeline.load(tasks, adapters)
        started = time.monotonic()
        annotated = self.pipeline.annotate(
            documents, tasks=tasks, template=like.project.schema.template, adapters=adapters
        )
        self.store.record_pace(self.role, (time.monotonic() - started) / len(documents))
        return annotated

    def tasks(self, project: Project, slow: bool) -> list[TaskName]:
        """The quick or the slow tasks for a config."""
        needed = with_prerequisites(project.schema.tasks, project.schema.template)
        generated = ["objections", *(["sufficiency"] if self.models.verdict == "casa" else [])]
        return [task for task in needed if (task in generated) == slow]

    def lacks_slow_labels(self, suggestion: Suggestion) -> bool:
        """Whether it still needs the generator, once the known objections are filled in."""
        slow = self.tasks(suggestion.project, slow=True)
        if not (slow and isinstance(suggestion.document, Text)):
            return False
        return "sufficiency" in slow or bool(objections.reuse(suggestion, self.models))


def failures(
    work: Callable[[list[Suggestion]], None], batch: list[Suggestion]
) -> list[tuple[Suggestion, Exception]]:
    """Do the work. If the batch fails, each is tried alone, so that one fails only itself."""
    try:
        work(batch)
    except Exception as error:
        if len(batch) == 1:
            return [(batch[0], error)]
        return [failure for one in batch for failure in failures(work, [one])]
    return []


def _is_low(project: Project) -> bool:
    return bool(project.wiring) and suggestions.stocked(project) < suggestions.HEAD_START
