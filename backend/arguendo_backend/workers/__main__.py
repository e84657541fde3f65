"""The start of a worker process. Its settings arrive on standard input, unseen by other users."""

import os
import pickle
import signal
import sys
import threading

from arguendo_backend.workers import NICENESS, REPORTED


def exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # Returns when the pipe closes, even if the parent is killed.
    os._exit(0)


def main(role: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    if hasattr(os, "nice"):
        os.nice(NICENESS[role])  # Before torch starts the threads that inherit it.
    settings = pickle.load(sys.stdin.buffer)
    threading.Thread(target=exit_with_parent, daemon=True).start()

    from arguendo.errors import ArguendoError
    from arguendo_backend.failures import start_logging
    from arguendo_backend.store import Store
    from arguendo_backend.workers.labels import Labeller
    from arguendo_backend.workers.objections import Objector
    from arguendo_backend.workers.training import work_off

    start_logging()
    try:
        if role == "training":
            work_off(settings)
        else:
            (Labeller if role == "labels" else Objector)(settings).run()
    except ArguendoError as error:  # Such as a cluster that is not there.
        Store(settings.home).report(role, str(error))
        sys.exit(REPORTED)


if __name__ == "__main__":
    main(sys.argv[1])
