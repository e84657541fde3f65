"""`up` and `serve`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from arguendo.errors import ArguendoError
from arguendo.names import TemplateName
from arguendo_backend.cli.options import read_options, with_options
from arguendo_backend.failures import start_logging
from arguendo_backend.settings import Settings
from arguendo_exports import ReadOptions, read

Port = Annotated[int | None, typer.Option(help="The backend's port: 9090 by default.")]


@with_options(reading=read_options)
def up(
    reading: ReadOptions,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Files or folders to annotate.")
    ] = None,
    template: Annotated[
        TemplateName | None, typer.Option(help="By default essay for texts, and tree for trees.")
    ] = None,
    keep_labels: Annotated[
        bool, typer.Option("--keep-labels", help="Even if that leaves nothing to annotate.")
    ] = False,
    port: Port = None,
    label_studio_port: Annotated[
        int | None, typer.Option(help="Label Studio's port: 8080 by default.")
    ] = None,
) -> None:
    """Start Label Studio and the backend, with a project for the files or with demo projects."""
    from arguendo_backend import quickstart
    from arguendo_backend.service import claim
    from arguendo_backend.store import Store
    from arguendo_backend.studio import launch
    from arguendo_backend.studio.client import Studio
    from arguendo_backend.web.server import listen, serving

    settings = Settings.load(port=port, label_studio_port=label_studio_port, host="127.0.0.1")
    plans: list[quickstart.Plan] = []
    if files:
        plans += quickstart.plan_files(files[0], list(read(files, reading)), template, keep_labels)
    store = Store(settings.home)
    claim(store).release()  # Fail now, and not after minutes of installing.
    with listen(settings.host, settings.port, "--port"):
        listen(settings.host, settings.label_studio_port, "--label-studio-port").close()

    with _until_interrupted():
        executable = settings.label_studio_executable or launch.install()
        login = launch.write_login(settings)
        settings = launch.settings_for(login, settings)
        typer.echo("Starting Label Studio. The first start takes a minute.")
        with launch.running(executable, store.home, login) as process, serving(settings) as service:
            studio = Studio(settings)
            quickstart.reconnect(service, studio)
            for plan in plans or quickstart.plan_demos(store):
                typer.echo(quickstart.carry_out(service, studio, plan))
            typer.echo("Preparing suggestions. The first run downloads the models, up to 8 GB.")
            quickstart.wait_for_suggestions(service, typer.echo)
            typer.echo(
                f"\n  Label Studio  {studio.url}\n"
                f"  E-mail        {login['EMAIL']}\n"
                f"  Password      {login['PASSWORD']}\n"
                f"  Status        {settings.address}\n\n"
                "Open a project and press Label All Tasks. Ctrl-C stops everything."
            )
            if store.value("select count(*) from problems"):
                typer.echo("Suggestions may be missing: the status page says why.")
            elif store.pace("objections") > settings.patience:
                typer.echo("If you outrun the generator, tasks come without their objections.")
            process.wait()
            raise ArguendoError(f"Label Studio stopped. See {store.home / launch.LOG}.")


def serve(
    host: Annotated[
        str | None, typer.Option(help="127.0.0.1 by default. Others need ARGUENDO_PASSWORD.")
    ] = None,
    port: Port = None,
) -> None:
    """Start the backend alone, for an existing Label Studio."""
    from arguendo_backend.web.server import serving

    settings = Settings.load(host=host, port=port)
    with _until_interrupted(), serving(settings):
        typer.echo(f"Serving on {settings.address}, which also shows the status.")
        if not settings.label_studio_token:
            typer.echo("With no ARGUENDO_LABEL_STUDIO_TOKEN, it suggests but does not learn.")
        threading.Event().wait()


@contextmanager
def _until_interrupted() -> Iterator[None]:
    """Unwind in order on Ctrl-C, and on a request to terminate."""
    start_logging()
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
