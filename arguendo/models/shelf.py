"""The models of one process, each loaded when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from cachetools import LRUCache

from arguendo.models.encoder import Encoder
from arguendo.models.generator import Generator, Prompt, Request
from arguendo.models.local_generator import LocalGenerator
from arguendo.models.remote_generator import RemoteGenerator
from arguendo.settings import ModelSettings

KEPT_ANSWERS = 20_000


class ModelShelf:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._answers = LRUCache[tuple[Prompt, Request, Path | None], str](KEPT_ANSWERS)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.settings)

    @cached_property
    def generator(self) -> Generator:
        if self.settings.generator_url:
            return RemoteGenerator(self.settings.generator_url, self.settings)
        return LocalGenerator(self.settings)

    def complete(
        self, prompt: Prompt, requests: Sequence[Request], adapter: Path | None = None
    ) -> list[str]:
        """The generator's answers. They are seeded, so one that was given before is reused."""
        answers = {request: self._answers.get((prompt, request, adapter)) for request in requests}
        if new := [request for request, answer in answers.items() if answer is None]:
            for request, answer in zip(
                new, self.generator.complete(prompt, new, adapter), strict=True
            ):
                answers[request] = self._answers[prompt, request, adapter] = answer
        return [answers[request] or "" for request in requests]
