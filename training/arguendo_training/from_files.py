"""Train every task that a set of documents has labels for."""

import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from arguendo import ArguendoError, Document
from arguendo.names import TaskName
from arguendo.tasks import TASKS
from arguendo_training.gold import labelled_for, with_depth_as_specificity
from arguendo_training.loop import Report, TrainingSettings, train
from arguendo_training.progress import progress_bar

DEV_SHARE = 0.1


def train_model(
    documents: Sequence[Document],
    output: Path,
    tasks: Sequence[TaskName] | None = None,
    settings: TrainingSettings | None = None,
    start: Mapping[TaskName, Path] | None = None,
) -> Iterator[tuple[TaskName, Report]]:
    """Write one adapter folder a task into `output`. Objections are trained only if named."""
    documents = [with_depth_as_specificity(d) for d in documents if d.split != "test"]
    if tasks is None:
        tasks = [name for name in TASKS if name != "objections" and labelled_for(name, documents)]
    if not tasks:
        raise ArguendoError("There are no labels to learn from, outside the test split.")
    if taken := [str(output / name) for name in tasks if (output / name).exists()]:
        raise ArguendoError(f"An adapter is never overwritten, and {', '.join(taken)} exists.")
    for name in tasks:
        training, dev = _hold_out(labelled_for(name, documents))
        with progress_bar(f"Training {name}") as on_progress:
            report = train(
                name,
                training,
                dev,
                output / name,
                settings,
                start=(start or {}).get(name),
                on_progress=on_progress,
            )
        yield name, report


def _hold_out(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """The documents' own dev split or, if they name none, a tenth of them."""
    if dev := [document for document in documents if document.split == "dev"]:
        return [document for document in documents if document.split != "dev"], dev
    shuffled = random.Random(0).sample(documents, len(documents))
    held_out = int(DEV_SHARE * len(shuffled))
    return shuffled[held_out:], shuffled[:held_out]
