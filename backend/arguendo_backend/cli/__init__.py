"""The `arguendo` command. Commands import what is heavy themselves, so that `--help` is quick."""

import sys

import typer
from pydantic import ValidationError

from arguendo.errors import ArguendoError, describe
from arguendo_backend.cli import files

app = typer.Typer(
    help="Argument mining for Label Studio.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(files.convert)


def main() -> None:
    try:
        app()
    except ValidationError as error:
        sys.exit(f"Error: {describe(error)}")
    except (ArguendoError, OSError) as error:
        sys.exit(f"Error: {error}")
