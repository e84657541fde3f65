"""Run tasks over documents."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import TypeVar

import torch

from arguendo.batching import batches
from arguendo.document import Document, Tree, full_text
from arguendo.errors import ArguendoError
from arguendo.language import foreign_language
from arguendo.models.hardware import release_spare_memory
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
        chosen = [task for task in TASKS.values() if task.name in tasks]
        for chunk in self._chunks(copies):
            readable = [_check_readable(document) for document in chunk]
            for task in chosen:
                batch = []
                for document, can_be_read in zip(chunk, readable, strict=True):
                    if isinstance(document, task.kind):
                        task.clear(document)
                        if can_be_read:
                            batch.append(document)
                if batch:
                    with torch.no_grad():
                        task.annotate(batch, run)
        release_spare_memory()
        return copies

    def load(
        self,
        tasks: Collection[TaskName] = TASK_NAMES,
        adapters: Mapping[TaskName, Path] | None = None,
    ) -> None:
        """Download and load now what these tasks would need on first use."""
        run = Run(self.models, tasks, adapters=adapters or {})
        for name in tasks:
            if isinstance(TASKS[name], EncoderTask):
                run.adapter(name)
        if "sufficiency" in tasks and self.models.settings.verdict == "casa":
            self.models.generator_for(None)
        if "objections" in tasks:
            self.models.generator_for(run.adapters.get("objections"))

    def _chunks(self, documents: Iterable[D]) -> Iterator[list[D]]:
        """So few documents that each task still finds the states that the one before it made."""
        return batches(
            documents, _tokens_read, lambda load: load.total <= self.models.encoder.kept_tokens
        )


def _tokens_read(document: Document) -> int:
    """A claim is read about four times, and a token has about four characters."""
    return len(full_text(document)) // (1 if isinstance(document, Tree) else 3)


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
