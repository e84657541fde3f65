"""The backend's peak memory with one project, with twenty, and while it trains."""

import shutil
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from arguendo import ModelSettings, Text
from arguendo_backend.store import Project, suggestions, versions
from arguendo_backend.workers import NICENESS
from arguendo_exports import read
from arguendo_label_config import load_template
from benchmarks.deployment import SPANS_AND_LINKS, deployed
from benchmarks.tables import print_table

PROCESSES = ["backend", *NICENESS]
ARGUMENT = "My uncle smoked all his life and is healthy. Therefore smoking is harmless."


def main(files: list[Path], projects: int = 20, learn_from: int = 30, until: float = 0.1) -> None:
    """With every model loaded, train on the files' labelled texts --until that share is done."""
    learning = list(read(files))[:learn_from]
    argument, rows = [Text(id="1", text=ARGUMENT)], []
    with deployed(window=1, candidates=1) as site:
        watch = Watch(site.process.pid)
        for number in range(1, projects + 1):
            # Only the first has objections: the generator is the same for all, and slow.
            config = load_template("argument").config if number == 1 else SPANS_AND_LINKS
            project = site.connect(config, argument)
            _give_own_adapters(project)
            site.until(partial(suggestions.ready, project))
            if number in (1, projects):
                rows.append(watch.row(f"{number} project{'s' * (number > 1)}"))
        learner = site.start_training(learning)
        site.until(lambda: site.training_progress(learner) >= until)
        rows.append(watch.row("and training"))
    print_table(["Peak resident GB", *PROCESSES, "At once"], *rows)


def _give_own_adapters(project: Project) -> None:
    adapters: versions.Manifest = {t: t for t in project.schema.tasks if t != "objections"}
    for task in adapters:
        shutil.copytree(ModelSettings().starters / task, versions.folder(project) / task)
    versions.create(project, adapters, "Copies of the starters")


class Watch:
    """Samples the backend and its workers. Pages that they share count for each of them."""

    def __init__(self, pid: int) -> None:
        self._backend = psutil.Process(pid)
        self._peaks: Counter[str] = Counter()
        threading.Thread(target=self._sample, daemon=True).start()

    def row(self, name: str) -> list[str]:
        """The peaks since the row before."""
        peaks, self._peaks = self._peaks, Counter()
        return [name, *(f"{peaks[process] / 2**30:.2f}" for process in [*PROCESSES, "all"])]

    def _sample(self) -> None:
        while self._backend.is_running():
            now: Counter[str] = Counter()
            with suppress(psutil.NoSuchProcess):
                for process in self._backend, *self._backend.children():
                    role = next((word for word in process.cmdline() if word in NICENESS), "backend")
                    now[role] += process.memory_info().rss
            self._peaks |= now + Counter(all=now.total())
            time.sleep(0.1)
