"""`convert`."""

from dataclasses import replace
from typing import Annotated

import typer

from arguendo_backend.cli.options import (
    Files,
    Output,
    Overwrite,
    To,
    dataset_options,
    read_options,
    with_options,
)
from arguendo_exports import DatasetOptions, ReadOptions, read, write


@with_options(reading=read_options, choosing=dataset_options)
def convert(
    files: Files,
    reading: ReadOptions,
    choosing: DatasetOptions,
    to: To = None,
    output: Output = None,
    overwrite: Overwrite = False,
    dataset: Annotated[
        bool,
        typer.Option("--dataset", help="Add splits, a data card, claim pairs and disagreements."),
    ] = False,
) -> None:
    """Convert files to another format, by default JSON Lines on standard output."""
    reading = replace(reading, dataset=choosing)
    if dataset:
        from arguendo_exports.dataset import read_dataset, write_dataset

        written = write_dataset(read_dataset(files, reading), to, output, overwrite)
    else:
        written = write(read(files, reading), to, output, overwrite)
    if output:
        typer.echo(f"Wrote {written} to {output}.", err=True)
