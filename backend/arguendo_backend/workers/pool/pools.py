"""Run jobs here, or share them out among other processes."""

import logging
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol, TypeVar

from arguendo.errors import ArguendoError
from arguendo.pipeline import Pipeline
from arguendo.settings import ModelSettings

T = TypeVar("T")
Arguments = dict[str, Any]

ATTEMPTS = 3
MOST_THREADS = 2000  # They only wait, and start as they are needed.
log = logging.getLogger(__name__)


class LostError(Exception):
    """The process died, or its machine did."""


class Place(Protocol):
    """Another process with models of its own. It starts with its first job, and after a loss."""

    machine: str
    models: ModelSettings

    def run(self, job: Callable[..., T], arguments: Arguments) -> T: ...

    def stop(self) -> None: ...


class Pool(ABC):
    @property
    @abstractmethod
    def devices(self) -> list[str]:
        """One for each job that can run at a time."""

    @abstractmethod
    def run(self, job: Callable[..., T], **arguments: Any) -> T:
        """Call `job(pipeline, **arguments)`."""

    def map(self, job: Callable[..., T], calls: Iterable[Arguments]) -> Iterator[T]:
        """The results in order. Only a few calls are read ahead, so they may be endless."""
        return (self.run(job, **arguments) for arguments in calls)

    def close(self) -> None:  # noqa: B027
        """End the other processes, if there are any."""


class Alone(Pool):
    def __init__(self, models: ModelSettings) -> None:
        self._pipeline = Pipeline(models)

    @property
    def devices(self) -> list[str]:
        return [self._pipeline.models.settings.device]

    def run(self, job: Callable[..., T], **arguments: Any) -> T:
        return job(self._pipeline, **arguments)


class Spread(Pool):
    """Places may come and go. A job takes the first that is free, whose models are loaded."""

    def __init__(self, places: Callable[[], Sequence[Place]]) -> None:
        self._places = places
        self._used: set[Place] = set()
        self._busy: set[Place] = set()
        self._freed = threading.Condition()
        self._threads = ThreadPoolExecutor(MOST_THREADS)
        self._closed = False

    @property
    def devices(self) -> list[str]:
        return [place.models.device for place in self._places()]

    def run(self, job: Callable[..., T], **arguments: Any) -> T:
        suspects: list[str] = []
        while True:
            with self._free_place(suspects) as place:
                try:
                    return place.run(job, arguments)
                except LostError as error:
                    place.stop()
                    suspects.append(place.machine)
                    if len(suspects) == ATTEMPTS or self._closed:
                        raise ArguendoError(
                            f"{ATTEMPTS} workers died on the same job, perhaps for lack of "
                            f"memory. The last: {error}"
                        ) from None
                    log.warning("A worker died, and its job is run again. %s", error)

    def map(self, job: Callable[..., T], calls: Iterable[Arguments]) -> Iterator[T]:
        started: deque[Future[T]] = deque()
        try:
            for arguments in calls:
                started.append(self._threads.submit(partial(self.run, job, **arguments)))
                # Twice the places, so that one slow job does not leave the others idle.
                while len(started) >= 2 * len(self._places()):
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        finally:
            for future in started:
                future.cancel()

    def close(self) -> None:
        with self._freed:
            self._closed = True
            self._freed.notify_all()
        for place in self._used:
            place.stop()
        self._threads.shutdown(cancel_futures=True)

    @contextmanager
    def _free_place(self, suspects: Sequence[str]) -> Iterator[Place]:
        with self._freed:
            while not (place := self._choose(suspects)):
                self._freed.wait(5)  # A machine that joins wakes nobody.
            self._busy.add(place)
            self._used.add(place)
        try:
            yield place
        finally:
            with self._freed:
                self._busy.remove(place)
                self._freed.notify_all()

    def _choose(self, suspects: Sequence[str]) -> Place | None:
        if self._closed:
            raise ArguendoError("The workers were stopped.")
        places = self._places()
        trusted = [place for place in places if place.machine not in suspects] or places
        return next((place for place in trusted if place not in self._busy), None)
