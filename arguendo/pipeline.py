"""Run tasks over documents."""

from collections.abc import Collection, Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import TypeVar

import torch

from arguendo.document import Document, full_text
from arguendo.errors import ArguendoError
from arguendo.language import foreign_language
from arguendo.models.shelf import ModelShelf
from arguendo.names import TASK_NAMES, TaskName, TemplateName
from arguendo.settings import ModelSettings
from arguendo.tasks import TASKS
from arguendo.tasks.base import EncoderTask, Run

D = TypeVar("D", bound=Document)


class Pipeline:
    """Holds the models, and nothing about any document."""

    def __init__(self, settings: ModelSettings | None = None) -> None:
        self.models = ModelShelf(settings or ModelSettings())

    def annotate(
        self,
        documents: Iterable[D],
        tasks: Collection[TaskName] = TASK_NAMES,
        template: TemplateName = "essay",
        adapters: Mapping[TaskName, Path] | None = None,
    ) -> list[D]:
        """Copies with new labels for `tasks`. The labels of other tasks are kept, and used.

        A task that `adapters` does not name uses its starter.
        """
        if unknown := set(tasks) - set(TASK_NAMES):
            raise ArguendoError(
                f"There is no task {min(unknown)}. Choose from {', '.join(TASK_NAMES)}."
            )
        run = Run(self.models, tasks, template, adapters or {})
        copies = [deepcopy(document) for document in documents]
        readable = [_check_readable(document) for document in copies]
        for task in (task for task in TASKS.values() if task.name in tasks):
            batch = []
            for document, can_be_read in zip(copies, readable, strict=True):
                if isinstance(document, task.kind):
                    task.clear(document)
                    if can_be_read:
                        batch.append(document)
            if batch:
                with torch.no_grad():
                    task.annotate(batch, run)
        return copies

    def load(self, tasks: Collection[TaskName] = TASK_NAMES) -> None:
        """Download and load now what these tasks would need on first use."""
        run = Run(self.models, tasks)
        for name in tasks:
            if isinstance(TASKS[name], EncoderTask):
                run.adapter(name)
        by_casa = "sufficiency" in tasks and self.models.settings.verdict == "casa"
        if by_casa or "objections" in tasks:
            _ = self.models.generator


def _check_readable(document: Document) -> bool:
    """Whether the models can read this. If not, the document says why."""
    content = full_text(document).strip()
    if not content:
        document.warn("The text is empty, so it has no suggestions.")
    elif language := foreign_language(content):
        document.warn(f"The models read English, and this looks like '{language}': no suggestions.")
    else:
        return True
    return False
