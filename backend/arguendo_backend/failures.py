"""Turn a failure of background work into a line for the status page."""

import logging

from arguendo.errors import ArguendoError

log = logging.getLogger(__name__)


def explain(error: Exception) -> str:
    """Our own errors say what to do. Any other leaves its traceback in the log."""
    if isinstance(error, ArguendoError):
        return str(error)
    log.error("Unexpected failure", exc_info=error)
    return f"{type(error).__name__}: {error}"


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("arguendo_backend").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
