"""The one encoder that all tasks share: an NLI model, and a LoRA adapter for each task."""

from collections.abc import Iterator, Sequence
from typing import Literal

import torch
import transformers
from cachetools import LRUCache
from peft import LoraConfig
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from arguendo.errors import ArguendoError
from arguendo.models import deberta
from arguendo.models.loading import load_checkpoint
from arguendo.models.lora import AdaptedModel, Adapter
from arguendo.models.tokens import TokenIds, Tokenizer
from arguendo.settings import ModelSettings

Level = Literal["token", "sequence"]

NLI_LABELS = ("entailment", "neutral", "contradiction")
ADAPTED_MODULES = ["query_proj", "key_proj", "value_proj", "dense"]


class Encoder(AdaptedModel):
    """Adapters change the upper half of the layers only.

    The lower half's states are therefore the same for every task and every epoch of training,
    and the most recent of them are kept.
    """

    def __init__(self, settings: ModelSettings) -> None:
        auto_class = transformers.AutoModelForSequenceClassification
        model, tokenizer = load_checkpoint(auto_class, settings.encoder, settings)
        labels = {label.lower(): row for row, label in model.config.id2label.items()}
        if not deberta.is_supported(model.config) or set(labels) != set(NLI_LABELS):
            raise ArguendoError(f"{settings.encoder} is not a three-way DeBERTa-v3 NLI model.")
        super().__init__(settings.encoder, model)
        self.tokenizer = Tokenizer(tokenizer, model.config.max_position_embeddings)
        self.nli_rows: dict[str, int] = labels
        self._layers = list(model.deberta.encoder.layer)
        self._shared_depth = len(self._layers) // 2
        self._shared_states = LRUCache[TokenIds, Tensor](50_000, getsizeof=len)
        # A processor is fastest while a batch fits its cache; a card wants to be filled.
        self._batch_tokens = 1024 if self.device.type == "cpu" else 16384

    def keep_states(self, tokens: int) -> None:
        """Make room for the lower half's states of at least this many tokens."""
        if tokens > self._shared_states.maxsize:
            self._shared_states = LRUCache(tokens, getsizeof=len)

    def lora_config(self, rank: int, level: Level) -> LoraConfig:
        return LoraConfig(
            task_type="TOKEN_CLS" if level == "token" else "SEQ_CLS",
            r=rank,
            lora_alpha=2 * rank,
            target_modules=ADAPTED_MODULES,
            layers_to_transform=list(range(self._shared_depth, len(self._layers))),
        )

    def run(
        self, inputs: Sequence[TokenIds], adapter: Adapter | None, level: Level
    ) -> list[Tensor]:
        """The head's output for each input, or for each of its tokens. No adapter means NLI."""
        self.activate(adapter)
        head = adapter.head if adapter and adapter.head else self.model.classifier
        outputs: dict[TokenIds, Tensor] = {}
        for batch in self._batches(inputs):
            states = pad_sequence(self._lower_states(batch), batch_first=True)
            upper = self._layers[self._shared_depth :]
            states = self._run_layers(upper, states, batch, first_only=level == "sequence")
            if level == "sequence":
                states = self.model.pooler(states)
            logits = head(states.to(head.weight.dtype)).float().cpu()
            for ids, row in zip(batch, logits, strict=True):
                outputs[ids] = row if level == "sequence" else row[1 : len(ids) - 1]
        return [outputs[ids] for ids in inputs]

    def nli(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """The probability of each of `NLI_LABELS`, for pairs of premise and hypothesis."""
        with torch.no_grad():
            logits = self.run([self.tokenizer.pair(*pair)[0] for pair in pairs], None, "sequence")
        return [
            {label: float(row.softmax(-1)[index]) for label, index in self.nli_rows.items()}
            for row in logits
        ]

    def _batches(self, inputs: Sequence[TokenIds]) -> Iterator[list[TokenIds]]:
        """Distinct inputs, grouped by length so that little is padding."""
        batch: list[TokenIds] = []
        for ids in sorted(dict.fromkeys(inputs), key=len):
            padded = (len(batch) + 1) * len(ids)
            wasted = padded - sum(map(len, batch)) - len(ids)
            if batch and (padded > self._batch_tokens or wasted > self._batch_tokens // 12):
                yield batch
                batch = []
            batch.append(ids)
        if batch:
            yield batch

    @torch.no_grad()
    def _lower_states(self, batch: Sequence[TokenIds]) -> list[Tensor]:
        known = {ids: self._shared_states[ids] for ids in batch if ids in self._shared_states}
        if missing := [ids for ids in batch if ids not in known]:
            padded = pad_sequence([torch.tensor(ids) for ids in missing], batch_first=True)
            states = self.model.deberta.embeddings(padded.to(self.device))
            states = self._run_layers(self._layers[: self._shared_depth], states, missing)
            for ids, row in zip(missing, states, strict=True):
                known[ids] = self._shared_states[ids] = row[: len(ids)].clone()
        return [known[ids] for ids in batch]

    def _run_layers(
        self,
        layers: Sequence[torch.nn.Module],
        states: Tensor,
        batch: Sequence[TokenIds],
        first_only: bool = False,
    ) -> Tensor:
        lengths = torch.tensor([len(ids) for ids in batch])
        mask = (torch.arange(states.shape[1]) < lengths[:, None]).to(self.device)
        return deberta.run_layers(self.model.deberta.encoder, layers, states, mask, first_only)
