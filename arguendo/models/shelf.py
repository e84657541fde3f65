"""The models of one process, each loaded when it is first needed."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from cachetools import LRUCache

from arguendo.models.adapter import Manifest
from arguendo.models.default_generators import default_generator, fitting_generators
from arguendo.models.encoder import Encoder
from arguendo.models.generator import Generator, Prompt, Request
from arguendo.models.hardware import Hardware
from arguendo.models.local_generator import LocalGenerator
from arguendo.models.lora import MOST_LOADED
from arguendo.models.remote_generator import RemoteGenerator
from arguendo.settings import ModelSettings

KEPT_ANSWERS = 20_000


class ModelShelf:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._answers = LRUCache[tuple[Prompt, Request, Path | None], str](KEPT_ANSWERS)
        self._generators: dict[str, LocalGenerator] = {}
        self._manifest = lru_cache(MOST_LOADED)(Manifest.read)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.settings.encoder, self.settings)

    @cached_property
    def large_encoder(self) -> Encoder:
        return Encoder(self.settings.large_encoder, self.settings)

    def encoder_for(self, adapter: Path) -> Encoder:
        return self.large_encoder if self._manifest(adapter).on_large_encoder else self.encoder

    @cached_property
    def generator(self) -> Generator:
        if self.settings.generator_url:
            return RemoteGenerator(self.settings.generator_url, self.settings)
        name = self.settings.generator
        return self._local(default_generator(self._generator_hardware) if name == "auto" else name)

    def generator_for(self, adapter: Path | None) -> Generator:
        """An adapter keeps the generator that it learned on, though `auto` now means another."""
        if adapter and self.settings.generator == "auto" and not self.settings.generator_url:
            name = self._manifest(adapter).base_model
            if name in fitting_generators(self._generator_hardware):
                return self._local(name)
        return self.generator

    def complete(
        self, prompt: Prompt, requests: Sequence[Request], adapter: Path | None = None
    ) -> list[str]:
        """The generator's answers. They are seeded, so one that was given before is reused."""
        answers = {request: self._answers.get((prompt, request, adapter)) for request in requests}
        if new := [request for request, answer in answers.items() if answer is None]:
            written = self.generator_for(adapter).complete(prompt, new, adapter)
            for request, answer in zip(new, written, strict=True):
                answers[request] = self._answers[prompt, request, adapter] = answer
        return [answers[request] or "" for request in requests]

    def _local(self, name: str) -> LocalGenerator:
        if name not in self._generators:
            self._generators[name] = LocalGenerator(
                name, self._generator_hardware, self.settings.seed
            )
        return self._generators[name]

    @cached_property
    def _generator_hardware(self) -> Hardware:
        return Hardware(self.settings, smallest=True)
