"""Ten times the tasks: CPU time and peak memory."""

import json
import multiprocessing
import random
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from arguendo_backend import datasets
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Row, Store, registry, suggestions, versions
from arguendo_backend.studio import publishing
from arguendo_backend.studio.client import PAGE, Studio, project_key
from arguendo_backend.studio.sync import sync
from arguendo_exports.dataset import write_dataset
from benchmarks.deployment import SPANS_AND_LINKS
from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds

MOMENT = "2027-01-01T00:00:00Z"
REMOTE = {"id": 1, "created_at": MOMENT, "title": "Growth", "label_config": SPANS_AND_LINKS}
ANNOTATED_EVERY = 10


def main(count: int = 10_000) -> None:
    """The backend's own work on a project of --count tasks, and of ten times as many.

    A tenth are annotated. Label Studio is simulated, so its share is left out.
    """
    steps: dict[str, Callable[[Project, Studio], float]] = {
        "First sync": _sweep,
        "Comparing every task": _sweep,
        "Routine sync": _routine,
        "Promotion": _promote,
        "Export": _export,
    }
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in steps}
    for size in count, 10 * count:
        with tempfile.TemporaryDirectory() as home:
            registry.register(Store(Path(home)), project_key(REMOTE), SPANS_AND_LINKS)
            for name, step in steps.items():
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                    results[name].append(fresh.submit(_measure, step, Path(home), size).result())
    rows = [
        [name, *(f"{s:.3g} s, {mb:.0f} MB" for s, mb in both), f"{both[1][0] / both[0][0]:.1f}"]
        for name, both in results.items()
    ]
    print_table(["", f"{count:,} tasks", f"{10 * count:,} tasks", "Times the time"], *rows)


class SimulatedStudio(Studio):
    """Makes up its tasks as they are asked for, and so holds none."""

    def __init__(self, size: int) -> None:
        self.size, self.clock = size, datetime.now(UTC)

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        return REMOTE | {"task_number": self.size} if path.startswith("projects") else []

    def list_tasks(
        self, project: int, fields: Sequence[str], since: str | None = None
    ) -> Iterator[list[Row]]:
        for start in range(0, 0 if since else self.size, PAGE):
            yield [_stamp(number + 1) for number in range(start, min(start + PAGE, self.size))]

    def fetch_tasks(self, project: int, ids: Sequence[int], drafts: bool) -> Iterator[list[Row]]:
        for start in range(0, len(ids), 100):
            yield json.loads(json.dumps([_task(number) for number in ids[start : start + 100]]))


def _stamp(number: int) -> Row:
    annotations = int(number % ANNOTATED_EVERY == 0)
    counts = {"total_annotations": annotations, "cancelled_annotations": 0, "total_predictions": 0}
    return {"id": number, "updated_at": MOMENT, **counts}


def _task(number: int) -> Row:
    street, people, year, cost = random.Random(number).sample(range(2000, 100_000), 4)
    premise = f"Last year {people} people took bus {number} from street {street} to the school"
    text = f"{premise}, so the town should spend {cost} dollars on line {year} this summer."
    span = {"start": 0, "end": len(premise), "labels": ["Premise"]}
    result = [{"id": "a", "from_name": "unit", "to_name": "text", "type": "labels", "value": span}]
    answer = {"id": number, "result": result, "completed_by": 1, "created_at": MOMENT}
    answer |= {"was_cancelled": False, "parent_prediction": None}
    task: Row = _stamp(number) | {"project": 1, "data": {"text": text}, "predictions": []}
    return task | {"annotations": [answer] * task["total_annotations"]}


def _measure(
    step: Callable[[Project, Studio], float], home: Path, size: int
) -> tuple[float, float]:
    (project,) = Project.where(Store(home))
    seconds = step(project, SimulatedStudio(size))
    # Linux's own figure, since `getrusage` starts from the parent's peak.
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return seconds, int(kilobytes[0]) / 2**10


def _sweep(project: Project, studio: Studio) -> float:
    return cpu_seconds(lambda: sync(studio, project, sweep=True))


def _routine(project: Project, studio: Studio) -> float:
    return cpu_seconds(lambda: sync(studio, project))


def _promote(project: Project, studio: Studio) -> float:
    """From a new version until annotators have it, with the models loaded."""
    from arguendo_backend.workers.labels import Labeller

    settings = Settings.load(home=project.store.home, label_studio_token="simulated")
    labeller = Labeller(settings)
    labeller.pipeline.load(project.schema.tasks, {})
    project.update(wiring={"url": "simulated"})

    def promote() -> None:
        version = versions.create(project, {}, "Promoted")
        while project.reread().serving != version:
            if not labeller.step() and not suggestions.preparing(project):
                raise SystemExit(f"Stuck: {project.store.problems(project.key)}")
            publishing.publish(studio, project.reread())
            publishing.advance(project.reread(), settings)

    return cpu_seconds(promote)


def _export(project: Project, studio: Studio) -> float:
    output = project.store.home / "export"
    return cpu_seconds(lambda: write_dataset(datasets.build(project), "jsonl", output, False, ""))
