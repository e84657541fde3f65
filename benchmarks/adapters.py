"""Train adapters for a benchmark, into a scratch folder or one that is kept."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from arguendo import Document
from arguendo.names import TaskName
from arguendo_training.from_files import train_model
from arguendo_training.loop import TrainingSettings

Keep = Annotated[Path | None, typer.Option(help="Keeps the adapters, and reuses those it has.")]


@contextmanager
def trained(
    documents: Sequence[Document],
    tasks: Sequence[TaskName],
    epochs: int | None,
    keep: Path | None = None,
    **options: Any,
) -> Iterator[dict[TaskName, Path]]:
    """Adapters that continue from the starters. With no documents, the starters themselves."""
    with tempfile.TemporaryDirectory() as scratch:
        adapters = {task: (keep or Path(scratch)) / task for task in tasks if documents}
        if missing := [task for task, folder in adapters.items() if not folder.exists()]:
            settings = TrainingSettings(epochs=epochs, **options)
            for task, report in train_model(documents, keep or Path(scratch), missing, settings):
                print(f"{task}: {report.describe()}", flush=True)
        yield adapters
