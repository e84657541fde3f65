"""A chat model that runs in this process."""

from collections.abc import Sequence
from pathlib import Path

import psutil
import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from arguendo.errors import ArguendoError
from arguendo.models.generator import GeneratorError, Prompt, Request
from arguendo.models.loading import choose_device, choose_dtype, load_checkpoint
from arguendo.models.lora import AdaptedModel
from arguendo.models.shared_prefix import ATTENTION, KeysAndValues, Memory
from arguendo.settings import ModelSettings

# With their number of parameters. The first whose weights fit is the default.
CARD_MODELS = {"Qwen/Qwen2.5-7B-Instruct": 7.6e9}
SMALL_MODELS = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": 1.7e9,
    "HuggingFaceTB/SmolLM2-360M-Instruct": 0,
}
MEMORY_SHARE = 0.6
# Their attention is plain causal attention, which is all that `shared_prefix` computes.
ARCHITECTURES = ("llama", "qwen2", "qwen3")
QUESTION_MARK = "\ue000"  # Stands for the question while a chat template is filled in.
MAX_QUESTION_TOKENS = 1024
MIN_P = 0.1  # A token is drawn only if it is this likely, relative to the likeliest.


def default_generator(settings: ModelSettings) -> str:
    device = choose_device(settings)
    if device.type == "cuda":
        models = CARD_MODELS | SMALL_MODELS
        memory = torch.cuda.get_device_properties(device).total_memory
    else:
        models, memory = SMALL_MODELS, psutil.virtual_memory().total
    room = MEMORY_SHARE * memory / choose_dtype(settings).itemsize
    return next(name for name, parameters in models.items() if parameters <= room)


class LocalGenerator(AdaptedModel):
    def __init__(self, settings: ModelSettings) -> None:
        name = default_generator(settings) if settings.generator == "auto" else settings.generator
        try:
            model, self._tokenizer = load_checkpoint(
                transformers.AutoModelForCausalLM, name, settings
            )
        except ArguendoError as error:
            raise GeneratorError(str(error)) from error
        if model.config.model_type not in ARCHITECTURES or not self._tokenizer.chat_template:
            raise GeneratorError(
                f"{name} is not a Llama or Qwen chat model. "
                "Run it on an OpenAI-compatible server, and set ARGUENDO_GENERATOR_URL."
            )
        model.set_attn_implementation(ATTENTION)
        super().__init__(name, model)
        self._seed = settings.seed
        self._batch_rows = 32 if self.device.type == "cpu" else 64
        self._prefixes: dict[tuple[Prompt, Path | None], KeysAndValues] = {}

    @torch.no_grad()
    def complete(
        self, prompt: Prompt, requests: Sequence[Request], adapter: Path | None = None
    ) -> list[str]:
        self.activate(self.adapter(adapter, "objections") if adapter else None)
        questions = {request: self.question_ids(prompt, request.question) for request in requests}
        fitting = [request for request, ids in questions.items() if len(ids) <= MAX_QUESTION_TOKENS]
        fitting.sort(key=lambda request: (len(questions[request]), request.question))
        answers: dict[Request, str] = {}
        for first in range(0, len(fitting), self._batch_rows):
            batch = fitting[first : first + self._batch_rows]
            if (prompt, adapter) not in self._prefixes:
                self._prefixes = {k: v for k, v in self._prefixes.items() if k[0] != prompt}
                self._prefixes[prompt, adapter] = self.read_prefix(prompt)
            lines = self._sample(prompt, self._prefixes[prompt, adapter], batch, questions)
            answers.update(zip(batch, lines, strict=True))
        return [answers.get(request, "") for request in requests]

    def question_ids(self, prompt: Prompt, question: str) -> tuple[int, ...]:
        """What follows the shared prefix. Special tokens in a user's text stay text."""
        return (*self._encode(question, as_text=True), *self._encode(self._frame(prompt)[1]))

    def answer_ids(self, answer: str) -> tuple[int, ...]:
        return (*self._encode(answer, as_text=True), self._tokenizer.eos_token_id)

    def read_prefix(self, prompt: Prompt) -> KeysAndValues:
        return self.read_rows({}, [self._encode(self._frame(prompt)[0])])[1].own

    def read_rows(
        self, prefix: KeysAndValues, rows: Sequence[Sequence[int]], keep: int = 1
    ) -> tuple[Tensor, Memory]:
        """Read rows that continue the prefix. Gives the logits of their last `keep` tokens."""
        ids = pad_sequence([torch.tensor(row) for row in rows], True, -1, "left").to(self.device)
        memory = Memory(prefix, {}, ids >= 0)
        return self._forward(ids.clamp(min=0), memory, keep), memory

    def _sample(
        self,
        prompt: Prompt,
        prefix: KeysAndValues,
        requests: Sequence[Request],
        questions: dict[Request, tuple[int, ...]],
    ) -> list[str]:
        distinct = list(dict.fromkeys(questions[request] for request in requests))
        logits, memory = self.read_rows(prefix, distinct)
        copies = torch.tensor([distinct.index(questions[request]) for request in requests])
        memory.select(copies)
        logits = logits[copies]

        randomness = [torch.Generator().manual_seed(r.seed(self._seed)) for r in requests]
        written: list[list[int]] = [[] for _ in requests]
        answers = [""] * len(requests)
        rows = list(range(len(requests)))
        for _ in range(prompt.max_tokens):
            tokens = _draw(logits[:, -1], prompt.temperature, [randomness[row] for row in rows])
            unfinished = []
            for position, (row, token) in enumerate(zip(rows, tokens.tolist(), strict=True)):
                written[row].append(token)
                text = self._tokenizer.decode(written[row], skip_special_tokens=True).lstrip()
                if token == self._tokenizer.eos_token_id or "\n" in text:
                    answers[row] = text.partition("\n")[0].strip()
                else:
                    unfinished.append(position)
            if not unfinished:
                break
            if len(unfinished) < len(rows):
                memory.select(torch.tensor(unfinished))
                rows = [rows[position] for position in unfinished]
            memory.real = torch.nn.functional.pad(memory.real, (0, 1), value=True)
            logits = self._forward(tokens[unfinished, None], memory, keep=1)
        return answers

    def _forward(self, ids: Tensor, memory: Memory, keep: int) -> Tensor:
        positions = memory.prefix_length + (memory.real.cumsum(1) - 1).clamp(min=0)
        output = self.model(
            input_ids=ids,
            position_ids=positions[:, -ids.shape[1] :],
            use_cache=False,
            logits_to_keep=keep,
            memory=memory,
        )
        logits: Tensor = output.logits.float()
        return logits

    def _frame(self, prompt: Prompt) -> list[str]:
        """The filled chat template, before and after the question."""
        filled: str = self._tokenizer.apply_chat_template(
            prompt.messages(QUESTION_MARK),
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        return filled.split(QUESTION_MARK)

    def _encode(self, text: str, as_text: bool = False) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": as_text}
        return list(self._tokenizer(text, **options)["input_ids"])


def _draw(logits: Tensor, temperature: float, randomness: Sequence[torch.Generator]) -> Tensor:
    """One token a row, each from the row's own random stream."""
    odds = (logits - logits.amax(-1, keepdim=True)).exp()
    weights = odds.masked_fill(odds < MIN_P, 0).pow(1 / temperature).cumsum(-1)
    draws = torch.stack([torch.rand(1, generator=stream) for stream in randomness])
    return torch.searchsorted(weights, draws.to(logits.device) * weights[:, -1:], right=True)[:, 0]
