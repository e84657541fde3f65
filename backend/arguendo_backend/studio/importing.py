"""Add documents to a project as tasks: all of them or none, and none twice."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from arguendo.document import Document, Text
from arguendo_backend.store import Project, Row, splits, tasks
from arguendo_backend.studio.client import Studio
from arguendo_backend.studio.sync import sync
from arguendo_exports.splits import FirstSplits
from arguendo_label_config import left_out, task_key, to_tasks


@dataclass
class Imported:
    added: int = 0
    labelled: int = 0
    known: int = 0
    left_out: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        added = "Added 1 task" if self.added == 1 else f"Added {self.added:,} tasks"
        if self.labelled:
            added += f", {self.labelled:,} of them with labels"
        if self.known:
            added += f", skipped {self.known:,} already there"
        lost = [f"The config has no place for {n:,} {x} labels." for x, n in self.left_out.items()]
        return " ".join([f"{added}.", *lost])


def import_documents(studio: Studio, project: Project, documents: Iterable[Document]) -> Imported:
    with project.store.lock(f"import-{project.key}"):
        project = sync(studio, project, sweep=True)
        seen = tasks.column(project, "identity")
        imported, firsts = Imported(), FirstSplits()
        new: list[Row] = []
        for document in documents:
            imported.left_out.update(left_out(document, project.schema))
            copied = splits.inherited(project, document) if isinstance(document, Text) else None
            placed = firsts.stated(document.model_copy(update={"split": document.split or copied}))
            for task in to_tasks(placed, project.schema):
                identity = task_key(task["data"], project.schema)
                if identity in seen:
                    imported.known += 1
                else:
                    seen.add(identity)
                    new.append(task)
        if new:  # One request is one transaction of Label Studio's.
            studio.call("POST", f"projects/{project.id}/import", new, timeout=None)
        imported.added, imported.labelled = len(new), sum("annotations" in task for task in new)
        return imported
