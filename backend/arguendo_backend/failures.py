"""Turn a failure into a line for the user."""

import logging
import sqlite3

from arguendo.errors import ArguendoError
from arguendo_backend.store.database import advise

log = logging.getLogger(__name__)


def explain(error: Exception) -> str:
    """Our own errors and the disk's say what to do. Any other leaves its traceback in the log."""
    if isinstance(error, ArguendoError | OSError):
        return str(error)
    if isinstance(error, sqlite3.DatabaseError):
        return f"Cannot use the store: {advise(error)}"
    log.error("Unexpected failure", exc_info=error)
    return f"{type(error).__name__}: {error}"


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("arguendo_backend").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
