"""Arguendo under label-studio-ml's own runner, which you install yourself.

from label_studio_ml.api import init_app
from arguendo_backend.ml_base import ArguendoModel

app = init_app(ArguendoModel)
"""

import threading
from functools import cache
from typing import Any

from flask import request
from label_studio_ml.model import LabelStudioMLBase

from arguendo_backend.failures import start_logging
from arguendo_backend.service import Service
from arguendo_backend.settings import Settings
from arguendo_backend.web import protocol

_starting = threading.Lock()


@cache
def _service() -> Service:
    """Started by the first call, so that a runner that forks does it in the right process."""
    start_logging()
    return Service(Settings.load()).__enter__()


class ArguendoModel(LabelStudioMLBase):  # type: ignore[misc]
    """The runner makes one for every call, and drops the half of the project's key that tells two
    Label Studios apart. So each method reads the call itself."""

    def setup(self) -> None:
        with _starting:
            self.service = _service()
        if request.path == "/setup":
            self.set("model_version", protocol.setup(self.service, request.json).serving)

    def predict(self, tasks: list[Any], context: Any = None, **params: Any) -> list[Any]:
        return protocol.predict(self.service, request.json)

    def fit(self, event: str, data: dict[str, Any], **params: Any) -> None:
        protocol.webhook(self.service, {**data, "action": event})
