from pathlib import Path
from typing import Annotated

import typer

from arguendo import ModelSettings
from arguendo.names import TASK_NAMES
from arguendo_training.loop import TrainingSettings, train
from arguendo_training.progress import progress_bar
from recipes.mixes import MIXES, is_dev


def rebuild(
    corpora: Annotated[Path, typer.Argument(help="Holds the folders perspectrum and argotario.")],
    output: Annotated[Path, typer.Argument(help="Gets one adapter folder for each task.")],
    tasks: str = ",".join(MIXES),
) -> None:
    """Train starter adapters from the base model. Sufficiency needs the spans adapter."""
    for task in (name for name in TASK_NAMES if name in tasks.split(",")):
        mix = MIXES[task]
        documents = mix.documents(corpora)
        with progress_bar(task) as on_progress:
            report = train(
                task,
                [document for document in documents if not is_dev(document)],
                [document for document in documents if is_dev(document)],
                output / task,
                TrainingSettings(
                    epochs=mix.epochs,
                    batch_tokens=mix.batch_tokens,
                    on_large_encoder=mix.on_large_encoder,
                    from_scratch=True,
                ),
                ModelSettings(starters=output),
                on_progress=on_progress,
            )
        typer.echo(f"{task}: {report}")


typer.run(rebuild)
