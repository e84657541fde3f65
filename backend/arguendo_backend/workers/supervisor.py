"""Start each worker when there is work for it, and again if it dies."""

import logging
import pickle
import subprocess
import sys
import time
from contextlib import suppress

from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Store, runs, suggestions
from arguendo_backend.workers import REPORTED

FIRST_PAUSE, LONGEST_PAUSE = 2, 300  # Seconds before a restart. The pause doubles in between.
TRAINING_CHECK_SECONDS = 5
log = logging.getLogger(__name__)


class Worker:
    def __init__(self, role: str, store: Store, settings: Settings) -> None:
        self.role, self.store, self.settings = role, store, settings
        self.process: subprocess.Popen[bytes] | None = None
        self._started = self._resume = self._pause = 0.0

    def startable(self) -> bool:
        return self.process is None and time.monotonic() >= self._resume

    def start(self) -> None:
        # -P keeps the working directory, and any code in it, off the module path.
        command = [sys.executable, "-P", "-m", "arguendo_backend.workers", self.role]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)
        self._started = time.monotonic()
        assert self.process.stdin
        pickle.dump(self.settings, self.process.stdin)

    def crashed(self) -> bool:
        """Notice the end of the process, and say whether it was a crash."""
        if self.process is None or (code := self.process.poll()) is None:
            return False
        self.stop()
        if code:
            cause = "was killed, perhaps for lack of memory" if code < 0 else "failed: see the log"
            then = (
                "Train again when that is put right" if self.role == "training" else "It restarts"
            )
            if code != REPORTED:
                self.store.report(self.role, f"The worker {cause}. {then}.")
            steady = time.monotonic() - self._started > LONGEST_PAUSE
            self._pause = min(max(FIRST_PAUSE, 0 if steady else self._pause * 2), LONGEST_PAUSE)
            self._resume = time.monotonic() + self._pause
        return code != 0

    def stop(self) -> None:
        if self.process:
            self.process.kill()  # Nothing is lost: its work is found again in the store.
            self.process.communicate()
            self.process = None


class Supervisor:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings = store, settings
        self.labels = Worker("labels", store, settings)
        self.objections = Worker("objections", store, settings)
        self.training = Worker("training", store, settings)
        self._next_check = 0.0

    def round(self) -> None:
        self.labels.crashed()
        self.objections.crashed()
        if self.training.crashed():  # Running it again would most likely crash again.
            for run in runs.unfinished(self.store)[:1]:
                now = time.time()
                runs.update(self.store, run["id"], started_at=now, finished_at=now)

        projects = Project.live(self.store)
        if self.labels.startable():
            self.labels.start()
        if self.objections.startable() and any(map(suggestions.to_complete, projects)):
            self.objections.start()
        if self.training.startable() and self._has_training(projects):
            self.training.start()

    def stop(self) -> None:
        for worker in self.labels, self.objections, self.training:
            with suppress(OSError):
                worker.stop()

    def _has_training(self, projects: list[Project]) -> bool:
        if time.monotonic() >= self._next_check:
            self._next_check = time.monotonic() + TRAINING_CHECK_SECONDS
            for project in projects:
                if not (
                    runs.unfinished(self.store, project) or runs.obstacle(project, self.settings)
                ):
                    runs.request(project)
        # `arguendo train --project` may be at it already.
        return bool(runs.unfinished(self.store)) and not self.store.is_locked("training")
