"""Run the app under waitress."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from waitress import create_server

from arguendo.errors import ArguendoError
from arguendo_backend.service import Service
from arguendo_backend.settings import Settings
from arguendo_backend.web import access, create_app

THREADS = 64  # Each annotator who waits for a worker holds one, and health needs one to spare.


def listen(host: str, port: int, flag: str) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise ArguendoError(
            f"Cannot use port {port} of {host}: {reason}. Choose another with {flag}."
        ) from None


@contextmanager
def serving(settings: Settings) -> Iterator[Service]:
    """The whole backend, in the background. Leave the block only to end the process."""
    access.check_exposure(settings)
    with Service(settings) as service:
        server = create_server(
            create_app(service),
            sockets=[listen(settings.host, settings.port, "--port")],
            threads=THREADS,
            connection_limit=500,
            max_request_body_size=access.LARGEST_REQUEST,
        )
        service.store.address_file.write_text(settings.address)
        threading.Thread(target=server.run, daemon=True).start()
        yield service
