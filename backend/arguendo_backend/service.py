"""The backend's life: one for a state folder, with its background threads and workers."""

import logging
import threading
from collections.abc import Callable
from types import TracebackType
from typing import Self

from filelock import FileLock, Timeout

from arguendo.errors import ArguendoError
from arguendo.settings import ModelSettings
from arguendo_backend.failures import explain
from arguendo_backend.settings import Settings
from arguendo_backend.store import Store
from arguendo_backend.store.tasks import Wanted
from arguendo_backend.studio.courier import Courier
from arguendo_backend.workers.supervisor import Supervisor

TICK = 0.5
log = logging.getLogger(__name__)


class Service:
    """Does the background work while it is entered."""

    def __init__(self, settings: Settings) -> None:
        ModelSettings()  # A mistyped variable should fail here, and not in a worker.
        self.settings = settings
        self.store = Store(settings.home)
        self.courier = Courier(self.store, settings)
        self.supervisor = Supervisor(self.store, settings)
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        self._lock = claim(self.store)
        self.store.execute(f"update tasks set wanted = {Wanted.SOON:d} where wanted > 0")
        self.store.execute("delete from problems")  # Those that last are reported again.
        self._supervising = self._repeat(self.supervisor.round)
        self._repeat(self.courier.round)
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._stopping.set()
        self._supervising.join()
        self.supervisor.stop()
        self._lock.release()

    def _repeat(self, chore: Callable[[], None]) -> threading.Thread:
        def loop() -> None:
            while not self._stopping.wait(TICK):
                try:
                    chore()
                except Exception as error:  # Not even the store took the report.
                    log.error("Background work failed. %s", explain(error))
                    self._stopping.wait(30)

        thread = threading.Thread(target=loop, daemon=True)
        thread.start()
        return thread


def claim(store: Store) -> FileLock:
    """Take the lock that allows one backend for a state folder."""
    lock = store.lock("backend")
    try:
        lock.acquire(timeout=1)  # `status` takes it for an instant.
    except Timeout:
        raise ArguendoError(
            f"Another backend is running on {store.home}. Stop it, or set ARGUENDO_HOME to "
            "another folder."
        ) from None
    return lock
