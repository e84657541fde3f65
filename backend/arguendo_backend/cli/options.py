"""The options of every command that reads or writes files.

A command takes a whole group of options as one argument:

    @with_options(reading=read_options)
    def count(files: Files, reading: ReadOptions) -> None: ...
"""

import inspect
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from arguendo.errors import ArguendoError
from arguendo_exports import DatasetOptions, ReadOptions
from arguendo_exports.formats import READABLE, WRITABLE

Command = Callable[..., None]

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE", help="Files or folders.", show_default=False)
]
To = Annotated[
    str | None,
    typer.Option(
        "--to", metavar="FORMAT", help=f"{', '.join(WRITABLE)}. By default the output's suffix."
    ),
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file or folder to write.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]


def _reading(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel="Reading files")


def _selecting(name: str, help: str, **more: Any) -> Any:
    return typer.Option(name, help=help, rich_help_panel="Choosing annotations", **more)


def label_map(option: str, pairs: list[str]) -> dict[str, str]:
    meanings = {}
    for pair in pairs:
        theirs, _, ours = (part.strip() for part in pair.rpartition("="))
        if not (theirs and ours):
            raise ArguendoError(f"{option} takes THEIRS=OURS, as in Grund=Premise, not {pair!r}.")
        meanings[theirs] = ours
    return meanings


def read_options(
    from_format: Annotated[
        str | None, _reading("--from", "FORMAT", f"{', '.join(READABLE)}. Detected by default.")
    ] = None,
    text_column: Annotated[
        str | None, _reading("--text-column", "NAME", "The column or key that holds the text.")
    ] = None,
    encoding: Annotated[
        str | None, _reading("--encoding", "NAME", "For files that are not UTF-8, as in cp1252.")
    ] = None,
    export_config: Annotated[
        Path | None,
        _reading("--export-config", "XML", "The labelling config behind a Label Studio export."),
    ] = None,
    export_label: Annotated[
        list[str] | None,
        _reading("--export-label", "THEIRS=OURS", "What a name in that config means. Repeatable."),
    ] = None,
) -> ReadOptions:
    meanings = label_map("--export-label", export_label or [])
    encoding = encoding or ReadOptions.encoding
    return ReadOptions(from_format, text_column, encoding, export_config, meanings)


def dataset_options(
    since: Annotated[
        datetime | None,
        _selecting("--since", "Only those made from then on (UTC).", metavar="DATE"),
    ] = None,
    until: Annotated[
        datetime | None, _selecting("--until", "Only those made before then (UTC).", metavar="DATE")
    ] = None,
    annotator: Annotated[
        list[str] | None, _selecting("--annotator", "Only this user id or e-mail. Repeatable.")
    ] = None,
    exclude_annotator: Annotated[
        list[str] | None, _selecting("--exclude-annotator", "Not this user. Repeatable.")
    ] = None,
    adjudicator: Annotated[
        str | None, _selecting("--adjudicator", "The user whose annotation wins over the majority.")
    ] = None,
    every_annotation: Annotated[
        bool, _selecting("--every-annotation", "Keep each annotator's labels instead of merging.")
    ] = False,
    include_predictions: Annotated[
        bool, _selecting("--include-predictions", "Add model output, marked as such.")
    ] = False,
    real_names: Annotated[
        bool, _selecting("--real-names", "Name annotators instead of using pseudonyms.")
    ] = False,
) -> DatasetOptions:
    return DatasetOptions(
        since=since,
        until=until,
        annotators=annotator or (),
        exclude_annotators=exclude_annotator or (),
        adjudicator=adjudicator,
        every_annotation=every_annotation,
        include_predictions=include_predictions,
        real_names=real_names,
    )


def with_options(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Show Typer each group's options in place of the command's argument of that name."""
    options = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            built = {
                name: group(**{option: given.pop(option) for option in options[name]})
                for name, group in groups.items()
            }
            command(**given, **built)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        parameters = [*own, *(option for group in options.values() for option in group.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
