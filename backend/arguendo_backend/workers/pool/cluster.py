"""A Ray actor for each card of a cluster or, if it has none, for each of its machines."""

import logging
import os
import socket
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

import ray
import torch
from cachetools.func import ttl_cache
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from arguendo.errors import ArguendoError
from arguendo.pipeline import Pipeline
from arguendo.settings import ModelSettings
from arguendo_backend.workers.pool import parcels
from arguendo_backend.workers.pool.pools import Arguments, LostError

T = TypeVar("T")


class Cluster:
    def __init__(self, address: str, models: ModelSettings) -> None:
        self._models = models
        self._known: dict[tuple[str, str], RemotePlace] = {}
        if not ray.is_initialized():
            _connect(address)

    def places(self) -> list["RemotePlace"]:
        nodes = _living_nodes()
        device = self._models.device
        cards = [
            (node, f"cuda:{number}")
            for node in sorted(nodes)
            for number in range(int(nodes[node].get("GPU", 0)))
        ]
        machines = [(node, "cpu") for node in sorted(nodes) if nodes[node].get("CPU")]
        found = {"auto": cards or machines, "cpu": machines}.get(device, cards)
        if not found:
            raise ArguendoError(f"No machine of the Ray cluster offers the device {device}.")
        for node, device in set(found) - self._known.keys():
            models = self._models.model_copy(update={"device": device})
            place = RemotePlace(node, int(nodes[node].get("CPU", 1)), models)
            self._known.setdefault((node, device), place)
        return [self._known[key] for key in found]


@ttl_cache(ttl=2)
def _living_nodes() -> dict[str, dict[str, float]]:
    return {node["NodeID"]: node["Resources"] for node in ray.nodes() if node["Alive"]}


def _connect(address: str) -> None:
    try:
        head = urlsplit(f"//{address}")
        if not head.port:
            raise ValueError("it must be a host and a port, as in 10.0.0.1:6379")
        # Ray itself would try for a quarter of an hour.
        socket.create_connection((head.hostname, head.port), timeout=10).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        raise ArguendoError(
            f"Cannot use ARGUENDO_RAY_ADDRESS={address}: {str(error).rstrip('.')}. "
            "The head must be running, and this machine must have joined with `ray start`."
        ) from None


class RemotePlace:
    """Folders among a job's arguments are sent once. Its `output` and `on_progress` come back."""

    def __init__(self, machine: str, cores: int, models: ModelSettings) -> None:
        self.machine, self.cores, self.models = machine, cores, models
        self._actor: Any = None
        self._delivered: dict[Path, Path] = {}

    def run(self, job: Callable[..., T], arguments: Arguments) -> T:
        output, on_progress = arguments.get("output"), arguments.get("on_progress")
        try:
            actor = self._actor or self._start()
            # Those two are the actor's to fill in.
            own = dict.fromkeys(arguments.keys() & {"output", "on_progress"})
            answer = actor.run.remote(job, self._deliver(actor, arguments | own))
            while on_progress and not ray.wait([answer], timeout=1)[0]:
                on_progress(ray.get(actor.progress.remote()))
            result, written = ray.get(answer)
        except RayTaskError as error:
            raise error.cause from error
        except RayError as error:
            raise LostError(" ".join(str(error).split())[-300:]) from None
        if output and written:
            parcels.unpack(written, output)
        return cast(T, result)

    def stop(self) -> None:
        if actor := self._actor:
            self._actor, self._delivered = None, {}
            with suppress(RayError):
                ray.kill(actor)

    def _start(self) -> Any:
        # It reserves nothing, or a training run would keep annotators from the card that it is on.
        actor = (
            ray.remote(Resident)
            .options(
                num_cpus=0,
                max_concurrency=2,
                scheduling_strategy=NodeAffinitySchedulingStrategy(self.machine, soft=False),
                runtime_env={"env_vars": {"RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1"}},
            )
            .remote()
        )
        self._delivered = {}
        starters = self._deliver(actor, self.models.starters)
        models = self.models.model_copy(update={"starters": starters})
        ray.get(cast(Any, actor).start.remote(version("arguendo"), models, self.cores, _nice(0)))
        self._actor = actor
        return actor

    def _deliver(self, actor: Any, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._deliver(actor, each) for key, each in value.items()}
        if not isinstance(value, Path):
            return value
        if value not in self._delivered:  # An adapter never changes.
            self._delivered[value] = ray.get(actor.keep.remote(parcels.pack(value)))
        return self._delivered[value]


class Resident:
    """The actor. It holds the models, and nothing that could not be sent again."""

    def start(self, release: str, models: ModelSettings, cores: int, niceness: int) -> None:
        if release != (own := version("arguendo")):
            raise ArguendoError(f"{socket.gethostname()} has Arguendo {own}, and not {release}.")
        self._pipeline, self._done = Pipeline(models), 0.0
        # Priority and torch's threads belong to the calling thread, so all jobs get the same one.
        self._thread = ThreadPoolExecutor(1, initializer=_settle, initargs=(cores, niceness))

    def keep(self, parcel: parcels.Parcel) -> Path:
        return parcels.keep(parcel)

    def progress(self) -> float:
        return self._done

    def run(self, job: Callable[..., T], arguments: Arguments) -> tuple[T, parcels.Parcel]:
        self._done = 0.0
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch) / "output"
            own = {"output": output, "on_progress": partial(setattr, self, "_done")}
            filled = {name: own.get(name, value) for name, value in arguments.items()}
            result = self._thread.submit(job, self._pipeline, **filled).result()
            return result, parcels.pack(output)


def _settle(cores: int, niceness: int) -> None:
    torch.set_num_threads(cores)
    _nice(niceness)


def _nice(increment: int) -> int:
    return os.nice(increment) if hasattr(os, "nice") else 0
