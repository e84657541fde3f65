"""A chat model that runs in this process."""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from arguendo.batching import batches, by_length
from arguendo.errors import ArguendoError
from arguendo.models.generator import GeneratorError, Prompt, Request
from arguendo.models.hardware import Hardware, in_halves
from arguendo.models.loading import Checkpoint, load_checkpoint, place
from arguendo.models.lora import AdaptedModel
from arguendo.models.shared_prefix import ATTENTION, KeysAndValues, Memory

# Their attention is plain causal attention, which is all that `shared_prefix` computes.
ARCHITECTURES = ("llama", "qwen2", "qwen3", "smollm3")
QUESTION_MARK = "\ue000"  # Stands for the question while a chat template is filled in.
# Some chat templates state today's date, and answers would change with it.
FIXED_DAY = "{% macro strftime_now(format) %}1 July 2025{% endmacro %}"
MAX_QUESTION_TOKENS = 1024
KEPT_BYTES = 1200 * 2**20  # Of a batch's keys and values, on a processor.
WORKING_STATES = 32  # While a token is read, it takes about this many times its state.
MIN_P = 0.1  # A token is drawn only if it is this likely, relative to the likeliest.


def _load(name: str, hardware: Hardware) -> Checkpoint:
    checkpoint = load_checkpoint(transformers.AutoModelForCausalLM, name)
    is_chat = checkpoint.tokenizer.chat_template
    if checkpoint.model.config.model_type not in ARCHITECTURES or not is_chat:
        raise ArguendoError(
            f"{name} is not a Llama, Qwen or SmolLM chat model. "
            "Run it on an OpenAI-compatible server, and set ARGUENDO_GENERATOR_URL."
        )
    place(checkpoint, hardware, in_int8=lambda name: True)
    checkpoint.model.set_attn_implementation(ATTENTION)
    return checkpoint


class LocalGenerator(AdaptedModel):
    def __init__(self, name: str, hardware: Hardware, seed: int) -> None:
        self._hardware = hardware
        try:
            checkpoint = _load(name, hardware)
        except ArguendoError as error:
            raise GeneratorError(str(error)) from error
        super().__init__(checkpoint)
        self._tokenizer = checkpoint.tokenizer
        self._seed = seed
        self._frame = cache(self._frame_ids)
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
        most = self._tokens_kept()
        for batch in batches(
            fitting,
            lambda request: len(questions[request]) + prompt.max_tokens,
            lambda load: load.padded <= most,
        ):
            try:
                written = in_halves(partial(self._sample, prompt, adapter, questions), batch)
            except ArguendoError as error:
                raise GeneratorError(str(error)) from error
            answers.update(zip(batch, written, strict=True))
        return [answers.get(request, "") for request in requests]

    def question_ids(self, prompt: Prompt, question: str) -> tuple[int, ...]:
        """What follows the shared prefix. Special tokens in a user's text stay text."""
        return (*self._encode(question, as_text=True), *self._frame(prompt)[1])

    def answer_ids(self, answer: str) -> tuple[int, ...]:
        return (*self._encode(answer, as_text=True), self._tokenizer.eos_token_id)

    def read_prefix(self, prompt: Prompt) -> KeysAndValues:
        return self.read_rows({}, [self._frame(prompt)[0]])[1].read

    def read_rows(
        self, prefix: KeysAndValues, rows: Sequence[Sequence[int]], keep: int = 1
    ) -> tuple[Tensor, Memory]:
        """Read rows that continue the prefix. Gives the logits of their last `keep` tokens."""
        ids = pad_sequence([torch.tensor(row) for row in rows], True, -1, "left").to(self.device)
        memory = Memory(prefix, ids >= 0)
        return self._forward(ids.clamp(min=0), memory, keep), memory

    def _tokens_kept(self) -> int:
        """How many tokens' keys and values a batch may hold."""
        config = self.model.config
        key_size = config.hidden_size * config.num_key_value_heads // config.num_attention_heads
        token_bytes = 2 * config.num_hidden_layers * key_size * self._hardware.dtype.itemsize
        return self._hardware.fitting(2 * token_bytes, KEPT_BYTES // token_bytes, at_most=131_072)

    def _read_questions(
        self, prefix: KeysAndValues, asked: Sequence[tuple[int, ...]], more_tokens: int
    ) -> tuple[Tensor, Memory]:
        """A few at a time and each once, but the answers are then written all together."""
        state_bytes = self.model.config.hidden_size * self._hardware.dtype.itemsize
        most = self._hardware.fitting(WORKING_STATES * state_bytes, on_cpu=512, at_most=16_384)
        parts = list(by_length(asked, most))
        logits, memories = zip(*(self.read_rows(prefix, part) for part in parts), strict=True)
        rows = {question: row for row, question in enumerate(chain.from_iterable(parts))}
        copies = torch.tensor([rows[question] for question in asked], device=self.device)
        return torch.cat(logits)[copies], Memory.branch(memories, copies, more_tokens)

    def _sample(
        self,
        prompt: Prompt,
        adapter: Path | None,
        questions: dict[Request, tuple[int, ...]],
        requests: Sequence[Request],
    ) -> list[str]:
        if (prompt, adapter) not in self._prefixes:
            self._prefixes = {k: v for k, v in self._prefixes.items() if k[0] != prompt}
            self._prefixes[prompt, adapter] = self.read_prefix(prompt)
        prefix, asked = self._prefixes[prompt, adapter], [questions[r] for r in requests]
        logits, memory = self._read_questions(prefix, asked, prompt.max_tokens)
        streams = [torch.Generator().manual_seed(request.seed(self._seed)) for request in requests]
        chances = torch.stack([torch.rand(prompt.max_tokens, generator=s) for s in streams], dim=1)
        written: list[list[int]] = [[] for _ in requests]
        answers = [""] * len(requests)
        rows = list(range(len(requests)))
        for step, chance in enumerate(chances, start=1):
            tokens = _draw(logits[:, -1], prompt.temperature, chance[rows])
            unfinished = []
            for position, (row, token) in enumerate(zip(rows, tokens.tolist(), strict=True)):
                written[row].append(token)
                if token in self._line_ends and (line := self._line(written[row])) is not None:
                    answers[row] = line
                else:
                    unfinished.append(position)
            if not unfinished or step == prompt.max_tokens:
                break
            order = memory.advance(unfinished)
            rows = [rows[position] for position in order]
            logits = self._forward(tokens[order, None], memory, keep=1)
        return answers

    def _line(self, tokens: Sequence[int]) -> str | None:
        """The answer, if it has ended."""
        text: str = self._tokenizer.backend_tokenizer.decode(tokens).lstrip()
        ended = tokens[-1] == self._tokenizer.eos_token_id or "\n" in text
        return text.partition("\n")[0].strip() if ended else None

    @cached_property
    def _line_ends(self) -> set[int]:
        vocabulary = [[token] for token in range(len(self._tokenizer))]
        texts = self._tokenizer.backend_tokenizer.decode_batch(vocabulary)
        return {self._tokenizer.eos_token_id, *(n for n, text in enumerate(texts) if "\n" in text)}

    def _forward(self, ids: Tensor, memory: Memory, keep: int) -> Tensor:
        output = self.model(
            input_ids=ids,
            position_ids=memory.positions,
            use_cache=False,
            logits_to_keep=keep,
            memory=memory,
        )
        logits: Tensor = output.logits.float()
        return logits

    def _frame_ids(self, prompt: Prompt) -> list[list[int]]:
        """The filled chat template, before and after the question."""
        filled: str = self._tokenizer.apply_chat_template(
            prompt.messages(QUESTION_MARK),
            chat_template=FIXED_DAY + self._tokenizer.get_chat_template(),
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        return [self._encode(part) for part in filled.split(QUESTION_MARK)]

    def _encode(self, text: str, as_text: bool = False) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": as_text}
        return list(self._tokenizer(text, **options)["input_ids"])


def _draw(logits: Tensor, temperature: float, chances: Tensor) -> Tensor:
    """One token a row, picked by the row's own random number."""
    odds = (logits - logits.amax(-1, keepdim=True)).exp()
    weights = odds.masked_fill(odds < MIN_P, 0).pow(1 / temperature).cumsum(-1)
    points = chances[:, None].to(logits.device) * weights[:, -1:]
    return torch.searchsorted(weights, points, right=True)[:, 0]
