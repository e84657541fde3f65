"""Train every task that a set of documents has labels for."""

import logging
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from arguendo import ArguendoError, Document
from arguendo.names import TaskName
from arguendo.pipeline import Pipeline
from arguendo.tasks import TASKS
from arguendo_exports.splits import wording
from arguendo_training.gold import labelled_for, trusted
from arguendo_training.learners import TooLittleDataError
from arguendo_training.loop import Report, TrainingSettings, train
from arguendo_training.progress import progress_bar

DEV_SHARE = 0.1
logger = logging.getLogger(__name__)


def train_model(
    documents: Sequence[Document],
    output: Path,
    tasks: Sequence[TaskName] | None = None,
    settings: TrainingSettings | None = None,
    start: Mapping[TaskName, Path] | None = None,
    trainer: Callable[..., Report] | None = None,
) -> Iterator[tuple[TaskName, Report]]:
    """Write one adapter folder a task into `output`. Objections are trained only if named.

    A `trainer` runs `train_on` elsewhere, on a pipeline of its own.
    """
    documents = trusted(document for document in documents if document.split != "test")
    found = [name for name in TASKS if name != "objections" and labelled_for(name, documents)]
    if not (names := tasks or found):
        raise ArguendoError("There are no labels to learn from, outside the test split.")
    if taken := [str(output / name) for name in names if (output / name).exists()]:
        raise ArguendoError(
            f"An adapter is never overwritten, and {', '.join(taken)} exists. "
            "Choose another folder, or other tasks."
        )
    trainer, skipped = trainer or partial(train_on, Pipeline()), 0
    for name in names:
        training, dev = _hold_out(labelled_for(name, documents))
        earlier = (start or {}).get(name)
        try:
            with progress_bar(f"Training {name}") as show:
                report = trainer(
                    task=name,
                    documents=training,
                    dev_documents=dev,
                    output=output / name,
                    settings=settings,
                    start=earlier,
                    on_progress=show,
                )
        except TooLittleDataError as error:
            skipped += 1
            if tasks or skipped == len(names):
                raise
            logger.warning("Not trained: %s", error)
        else:
            yield name, report


def train_on(pipeline: Pipeline, **arguments: Any) -> Report:
    return train(models=pipeline, **arguments)


def _hold_out(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """The documents' own dev split or, if they name none, a tenth of them. Twins stay together."""
    if dev := [document for document in documents if document.split == "dev"]:
        return [document for document in documents if document.split != "dev"], dev
    shuffled = random.Random(0).sample(documents, len(documents))
    distinct = list(dict.fromkeys(map(wording, shuffled)))
    held_out = set(distinct[: int(DEV_SHARE * len(distinct))])
    return (
        [document for document in shuffled if wording(document) not in held_out],
        [document for document in shuffled if wording(document) in held_out],
    )
