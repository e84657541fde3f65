"""What annotators did with the suggestions. Counted as tasks arrive, so the status is quick."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from arguendo.errors import ArguendoError
from arguendo_backend.store.database import Row
from arguendo_backend.store.projects import Project
from arguendo_label_config import (
    Schema,
    count_edits,
    read_annotation,
    read_prediction,
    shown_prediction,
)
from arguendo_label_config.labels import labels_of


@dataclass
class Reception:
    """Of one version. Suggested labels are counted by task."""

    annotations: int = 0
    edits: int = 0
    seen: Counter[str] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)

    def share_kept(self, task: str) -> str:
        return f"{self.kept[task] / self.seen[task]:.0%}" if self.seen[task] else "–"

    @property
    def edits_per_task(self) -> str:
        return f"{self.edits / self.annotations:.1f}" if self.annotations else "–"


def tally(task: Row, schema: Schema) -> Iterator[Row]:
    """The counts of each annotation that started from suggestions."""
    for annotation in task["annotations"]:
        shown = shown_prediction(task, annotation)
        if not (shown and shown["result"]) or annotation["was_cancelled"]:
            continue
        with suppress(ArguendoError):  # The export reports a damaged annotation.
            suggested = labels_of(read_prediction(task, shown, schema), schema)
            answered = list(labels_of(read_annotation(task, annotation, schema), schema))
            # A verdict that nobody opened was neither kept nor refused.
            unseen = Counter(label.task for label in answered if label.origin == "predicted")
            yield {
                "version": shown["model_version"],
                "edits": (count_edits(task, annotation, schema) or Counter()).total(),
                "seen": Counter(label.task for label in suggested) - unseen,
                "kept": Counter(label.task for label in answered if label.origin == "accepted"),
            }


def by_version(project: Project) -> dict[str, Reception]:
    totals: dict[str, Reception] = defaultdict(Reception)
    sql = "select reception from tasks where project = :project and labels is not null"
    for row in project.rows(sql):
        for counts in json.loads(row["reception"]):
            total = totals[counts["version"]]
            total.annotations += 1
            total.edits += counts["edits"]
            total.seen.update(counts["seen"])
            total.kept.update(counts["kept"])
    return totals
