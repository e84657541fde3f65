"""A generator on any OpenAI-compatible server."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx

from arguendo.models.generator import GeneratorError, Prompt, Request
from arguendo.settings import ModelSettings

CONCURRENT_REQUESTS = 8
RETRY_PAUSES = (0.5, 2.0)
TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}


class RemoteGenerator:
    def __init__(self, url: str, settings: ModelSettings) -> None:
        key = settings.generator_key.get_secret_value().strip() if settings.generator_key else ""
        self._settings = settings
        self._client = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=settings.generator_timeout,
        )

    def complete(
        self, prompt: Prompt, requests: Sequence[Request], adapter: Path | None = None
    ) -> list[str]:
        if adapter:
            raise GeneratorError(f"{adapter} needs a local generator, but a server is configured.")
        with ThreadPoolExecutor(CONCURRENT_REQUESTS) as pool:
            return list(pool.map(partial(self._answer, prompt), requests))

    def _answer(self, prompt: Prompt, request: Request) -> str:
        response = self._post(
            {
                "model": self._settings.generator,
                "messages": prompt.messages(request.question),
                "max_tokens": prompt.max_tokens,
                "temperature": prompt.temperature,
                "seed": request.seed(self._settings.seed),
            }
        )
        if _is_too_long(response):
            return ""
        try:
            choice = response.json()["choices"][0]
            line, ended, _ = (choice["message"]["content"] or "").lstrip().partition("\n")
            if line.startswith("<think>") or (not line and _has_reasoned(choice["message"])):
                raise GeneratorError(
                    "The generator thinks before it answers, which leaves no room for the answer. "
                    "Turn its reasoning off on the server."
                )
            is_whole = ended or choice.get("finish_reason") != "length"
            # JSON can hold half of an emoji, which no tokenizer can.
            return str(line).strip().encode(errors="ignore").decode() if is_whole else ""
        except (ValueError, LookupError, TypeError, AttributeError):
            raise GeneratorError("The generator's answer is not a chat completion.") from None

    def _post(self, body: dict[str, object]) -> httpx.Response:
        for pause in (0, *RETRY_PAUSES):
            time.sleep(pause)
            try:
                response = self._client.post("chat/completions", json=body)
            except httpx.HTTPError as error:
                problem = f"{type(error).__name__}: {error}"
                continue
            if response.is_success or _is_too_long(response):
                return response
            problem = f"HTTP {response.status_code}"
            if response.status_code not in TRANSIENT_STATUSES:
                break
        raise GeneratorError(
            f"The generator at {self._client.base_url.netloc.decode()} failed ({problem}). "
            "Check ARGUENDO_GENERATOR_URL, ARGUENDO_GENERATOR and ARGUENDO_GENERATOR_KEY."
        )


def _has_reasoned(message: dict[str, object]) -> bool:
    return bool(message.get("reasoning_content") or message.get("reasoning"))


def _is_too_long(response: httpx.Response) -> bool:
    """llama.cpp, vLLM and OpenAI all refuse such a question with a word about their context."""
    return response.status_code == httpx.codes.BAD_REQUEST and "context" in response.text
