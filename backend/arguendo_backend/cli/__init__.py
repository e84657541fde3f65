"""The `arguendo` command. Commands import what is heavy themselves, so that `--help` is quick."""

import sqlite3
import sys

import typer
from pydantic import ValidationError

from arguendo.errors import ArguendoError, describe
from arguendo_backend.cli import files, learning, models, projects, servers
from arguendo_backend.failures import explain

app = typer.Typer(
    help="Argument mining for Label Studio.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(servers.up)
app.command()(servers.serve)
app.command()(projects.connect)
app.command()(projects.disconnect)
app.command("import")(projects.import_files)
app.command()(projects.export)
app.command()(learning.status)
app.command()(learning.rollback)
app.command()(learning.freeze)
app.command()(learning.backup)
app.command()(files.convert)
app.command()(models.annotate)
app.command()(models.revise)
app.command()(models.train)
app.command()(models.evaluate)


def main() -> None:
    try:
        app()
    except ValidationError as error:
        sys.exit(f"Error: {describe(error)}")
    except (ArguendoError, OSError, sqlite3.DatabaseError) as error:
        sys.exit(f"Error: {explain(error)}")
