"""What a text generator is asked, whether it runs here or on a server."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from arguendo.errors import ArguendoError


class GeneratorError(ArguendoError):
    """The generator is unavailable. Labels that do not need it still arrive."""


@dataclass(frozen=True)
class Prompt:
    """An instruction with worked examples. Answers are one line long."""

    instruction: str
    examples: tuple[tuple[str, str], ...]
    max_tokens: int
    temperature: float = 0.7

    def messages(self, question: str) -> list[dict[str, str]]:
        turns = [("system", self.instruction)]
        for asked, answered in self.examples:
            turns += [("user", asked), ("assistant", answered)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", question)]]


@dataclass(frozen=True)
class Request:
    question: str
    sample: int = 0  # Requests that differ only in this get independent answers.

    def seed(self, base: int) -> int:
        """Seeded by content, so that an answer does not depend on what else is asked."""
        digest = hashlib.sha256(f"{base}/{self.sample}/{self.question}".encode()).digest()
        return int.from_bytes(digest[:4]) >> 1


class Generator(Protocol):
    def complete(
        self, prompt: Prompt, requests: Sequence[Request], adapter: Path | None = None
    ) -> list[str]:
        """One line for each request. An answer that was cut off is returned as empty."""
