"""Carry tasks in and suggestions out, for every project."""

import math
import time
from collections import defaultdict

from arguendo_backend.failures import explain
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Store
from arguendo_backend.studio import publishing
from arguendo_backend.studio.client import Studio
from arguendo_backend.studio.sync import fetch_project, sync
from arguendo_backend.studio.wiring import Wiring

SYNC_SECONDS = 30
SWEEP_SECONDS = 600
YIELD_SECONDS = 1  # After a Submit, Label Studio should serve the next task before it serves us.


class Courier:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store = store
        self.settings = settings
        self.studio = Studio(settings) if settings.label_studio_token else None
        self._changed: dict[str, float] = {}  # When each is to be synced.
        self._failing: set[str] = set()
        self._shown: dict[str, str] = {}  # The version that Label Studio is known to show.
        self._last: dict[tuple[str, str], float] = defaultdict(lambda: -math.inf)

    def wake(self, key: str) -> None:
        """Sync this project soon."""
        self._changed.setdefault(key, time.monotonic() + YIELD_SECONDS)

    def round(self) -> None:
        for project in Project.where(self.store):
            try:
                self._visit(project)
            except Exception as error:
                self._failing.add(project.key)
                self._shown.pop(project.key, None)
                project.report("Label Studio", explain(error))

    def _visit(self, project: Project) -> None:
        publishing.advance(project, self.settings)
        if not self.studio:
            return
        routine = self._due(project, "sync", SYNC_SECONDS)
        if routine or time.monotonic() >= self._changed.get(project.key, math.inf):
            self._changed.pop(project.key, None)
            sweep = self._due(project, "sweep", SWEEP_SECONDS)
            project = sync(self.studio, project, sweep)
            if project.wiring and sweep:
                publishing.prune(self.studio, project, self.settings)
            self._failing.discard(project.key)
        # Without a recent sync we cannot tell what Label Studio already holds.
        if project.key in self._failing:
            return
        if project.wiring:
            if routine or self._shown.get(project.key) != project.serving:
                self._align(self.studio, project)
            self._shown[project.key] = project.serving
            publishing.publish(self.studio, project)
        project.report("Label Studio", None)

    def _align(self, studio: Studio, project: Project) -> None:
        with self.store.lock("wiring"):  # `connect` or `disconnect` may be halfway.
            Wiring(studio, self.settings, self.store, fetch_project(studio, project)).align()

    def _due(self, project: Project, chore: str, seconds: float) -> bool:
        if due := time.monotonic() - self._last[project.key, chore] >= seconds:
            self._last[project.key, chore] = time.monotonic()
        return due
