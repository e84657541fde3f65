"""An encoder that tasks share: an NLI model, and a LoRA adapter for each task."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Literal

import torch
import transformers
from cachetools import LRUCache
from peft import LoraConfig
from torch import Tensor

from arguendo.batching import by_length
from arguendo.errors import ArguendoError
from arguendo.models import deberta
from arguendo.models.hardware import Hardware, in_halves
from arguendo.models.loading import load_checkpoint, place
from arguendo.models.lora import AdaptedModel, Adapter
from arguendo.models.tokens import TokenIds, Tokenizer
from arguendo.settings import ModelSettings

Level = Literal["token", "sequence"]

NLI_LABELS = ("entailment", "neutral", "contradiction")
ADAPTED_MODULES = ["query_proj", "key_proj", "value_proj", "dense"]
KEPT_POSITIONS = 6  # Adapters whose projected positions are kept, at 19 MB each in float32.
KEPT_STATE_BYTES = 100 * 2**20
STATES_A_TOKEN = 48  # A token of a batch takes about this many times the memory of its state.


class Encoder(AdaptedModel):
    """Adapters change the upper half of the layers only.

    The lower half's states are therefore the same for every task and every epoch of training,
    and the most recent of them are kept.
    """

    def __init__(self, name: str, settings: ModelSettings) -> None:
        self.hardware = Hardware(settings)
        auto_class = transformers.AutoModelForSequenceClassification
        checkpoint = load_checkpoint(auto_class, name)
        config = checkpoint.model.config
        self.nli_rows: dict[str, int] = {text.lower(): row for row, text in config.id2label.items()}
        if not deberta.is_supported(config) or set(self.nli_rows) != set(NLI_LABELS):
            raise ArguendoError(f"{name} is not a three-way DeBERTa-v3 NLI model.")
        place(checkpoint, self.hardware, in_int8=lambda layer: ".layer." in layer)
        super().__init__(checkpoint)
        self._window: int = config.max_position_embeddings
        self.tokenizer = Tokenizer(checkpoint.tokenizer, self._window)

        stack = self.model.deberta.encoder
        self._shared_depth = len(stack.layer) // 2
        self._lower = deberta.Layers(stack, stack.layer[: self._shared_depth], self._window)
        self._upper = deberta.Layers(stack, stack.layer[self._shared_depth :], self._window)
        self._upper_positions = LRUCache[Adapter | None, deberta.Positions](KEPT_POSITIONS)
        self._state_bytes: int = config.hidden_size * self.hardware.dtype.itemsize
        self._shared_states = LRUCache[TokenIds, Tensor](0)
        self.keep_states(KEPT_STATE_BYTES)

    def keep_states(self, size: int) -> None:
        """Make room for this many bytes of the lower half's states, or as suits a card."""
        tokens = size // self._state_bytes
        tokens = self.hardware.fitting(4 * self._state_bytes, tokens, at_most=10 * tokens)
        if tokens > self._shared_states.maxsize:
            self._shared_states = LRUCache(max(tokens, self._window), getsizeof=len)

    @property
    def kept_tokens(self) -> int:
        return int(self._shared_states.maxsize)

    def lora_config(self, rank: int, level: Level) -> LoraConfig:
        return LoraConfig(
            task_type="TOKEN_CLS" if level == "token" else "SEQ_CLS",
            r=rank,
            lora_alpha=2 * rank,
            target_modules=ADAPTED_MODULES,
            layers_to_transform=[*range(self._shared_depth, self.model.config.num_hidden_layers)],
        )

    def run(
        self, inputs: Sequence[TokenIds], adapter: Adapter | None, level: Level
    ) -> list[Tensor]:
        """The head's output for each input, or for each of its tokens. No adapter means NLI."""
        self.activate(adapter)
        outputs: dict[TokenIds, Tensor] = {}
        work = partial(self._run_batch, adapter, level)
        # A processor is fastest while a batch fits its cache; a card wants to be filled.
        most = self.hardware.fitting(STATES_A_TOKEN * self._state_bytes, 1024, at_most=65_536)
        for batch in by_length(inputs, most):
            # A gradient's memory is freed only by the step, so that is what must be halved.
            results = work(batch) if torch.is_grad_enabled() else in_halves(work, batch)
            outputs.update(zip(batch, results, strict=True))
        return [outputs[ids] for ids in inputs]

    def nli(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """The probability of each of `NLI_LABELS`, for pairs of premise and hypothesis."""
        with torch.no_grad():
            logits = self.run([self.tokenizer.pair(*pair)[0] for pair in pairs], None, "sequence")
        chances = (row.softmax(-1).tolist() for row in logits)
        return [{label: row[index] for label, index in self.nli_rows.items()} for row in chances]

    def _run_batch(
        self, adapter: Adapter | None, level: Level, batch: Sequence[TokenIds]
    ) -> list[Tensor]:
        lengths = [len(ids) for ids in batch]
        states = _padded(torch.cat(self._lower_states(batch)), lengths)
        positions = self._positions(adapter, max(lengths))
        states = self._upper.run(states, lengths, positions, first_only=level == "sequence")
        if level == "sequence":
            states = self.model.pooler(states)
        head = adapter.head if adapter and adapter.head else self.model.classifier
        rows = head(states.to(head.weight.dtype)).float().cpu().unbind()
        if level == "sequence":
            return list(rows)
        return [row[1 : length - 1] for row, length in zip(rows, lengths, strict=True)]

    def _positions(self, adapter: Adapter | None, length: int) -> deberta.Positions:
        if adapter and adapter.learning:
            return self._upper.positions(length)
        if adapter not in self._upper_positions:
            with torch.no_grad():
                self._upper_positions[adapter] = self._upper.positions(self._window)
        return self._upper_positions[adapter]

    @cached_property
    def _lower_positions(self) -> deberta.Positions:
        return self._lower.positions(self._window)

    @torch.no_grad()
    def _lower_states(self, batch: Sequence[TokenIds]) -> list[Tensor]:
        known = {ids: self._shared_states.get(ids) for ids in batch}
        if missing := [ids for ids, states in known.items() if states is None]:
            lengths = [len(ids) for ids in missing]
            tokens = torch.tensor([*chain.from_iterable(missing)], device=self.device)
            states = self.model.deberta.embeddings(_padded(tokens, lengths))
            states = self._lower.run(states, lengths, self._lower_positions)
            # Copies, so that one input's states do not keep its whole batch in memory.
            joined = states[_real(lengths, self.device)]
            copies = torch.ops.aten.split_with_sizes_copy(joined, lengths)
            for ids, row in zip(missing, copies, strict=True):
                known[ids] = self._shared_states[ids] = row
        return [row for ids in batch if (row := known[ids]) is not None]


def _real(lengths: Sequence[int], device: torch.device) -> Tensor:
    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)


def _padded(joined: Tensor, lengths: Sequence[int]) -> Tensor:
    """Like `pad_sequence`, but in one step on a card and not in one for each row."""
    padded = joined.new_zeros(len(lengths), max(lengths), *joined.shape[1:])
    padded[_real(lengths, joined.device)] = joined
    return padded
