"""A process for each card of this machine."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar

import torch

from arguendo.pipeline import Pipeline
from arguendo.settings import ModelSettings
from arguendo_backend.workers.pool.pools import Arguments, LostError

T = TypeVar("T")
_pipeline: Pipeline  # In a card's process.


def cards(models: ModelSettings) -> list[str]:
    """The cards that the settings allow. CUDA_VISIBLE_DEVICES hides others."""
    if models.device not in ("auto", "cuda"):
        return []
    return [f"cuda:{number}" for number in range(torch.cuda.device_count())]


class Card:
    machine = "this"

    def __init__(self, models: ModelSettings) -> None:
        self.models = models
        self._process: ProcessPoolExecutor | None = None

    def run(self, job: Callable[..., T], arguments: Arguments) -> T:
        self._process = self._process or ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), _start, (self.models,)
        )
        try:
            return self._process.submit(_call, job, arguments).result()
        except BrokenExecutor:
            raise LostError(f"It ran on {self.models.device}.") from None

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.shutdown(wait=False)


def _start(models: ModelSettings) -> None:
    global _pipeline
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _pipeline = Pipeline(models)


def _call(job: Callable[..., T], arguments: Arguments) -> T:
    return job(_pipeline, **arguments)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)
