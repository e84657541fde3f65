"""Attention for a batch whose rows all continue one prompt.

The prompt's keys and values are held once, and each row's own are written in place. A plain cache
copies all of them for every row and every new token, which on a CPU costs more than the weights do.
"""

from collections.abc import Sequence
from typing import Any, Self

import torch
import transformers
from torch import Tensor
from torch.nn.functional import pad

ATTENTION = "arguendo_shared_prefix"

KeysAndValues = dict[int, tuple[Tensor, Tensor]]  # By layer; each is [rows, heads, tokens, size].


class Memory:
    """What a batch has read so far: the shared prefix, and each row's own left-padded tokens."""

    def __init__(self, prefix: KeysAndValues, real: Tensor) -> None:
        self.prefix = prefix
        self.read: KeysAndValues = {}
        self.real = real  # [rows, own tokens]; false at padding.
        self.hidden = ~(real[:, None] & real.new_ones(real.shape[1], real.shape[1]).tril())
        self._written: Tensor | None = None  # [layers, 2, rows, heads, room, size]

    @property
    def positions(self) -> Tensor:
        """Those of the tokens that are being read."""
        prefix_length = self.prefix[0][0].shape[2] if self.prefix else 0
        return prefix_length + (self.real.cumsum(1) - 1).clamp(min=0)[:, -self.hidden.shape[1] :]

    @classmethod
    def branch(cls, parts: Sequence[Self], rows: Tensor, more_tokens: int) -> Self:
        """Go on with copies of these rows of the parts, with room for what they will write."""
        length = max(part.real.shape[1] for part in parts)
        gaps = [length - part.real.shape[1] for part in parts]
        real = torch.cat([pad(part.real, (gap, 0)) for part, gap in zip(parts, gaps, strict=True)])
        memory = cls(parts[0].prefix, real[rows])
        layers, keys = len(parts[0].read), parts[0].read[0][0]
        _, heads, _, size = keys.shape
        memory._written = keys.new_empty(layers, 2, len(rows), heads, length + more_tokens, size)
        for layer in range(layers):
            pairs = (torch.stack(part.read.pop(layer)) for part in parts)
            padded = [pad(pair, (0, 0, gap, 0)) for pair, gap in zip(pairs, gaps, strict=True)]
            memory._written[layer, :, :, :, :length] = torch.cat(padded, dim=1)[:, rows]
        return memory

    def advance(self, unfinished: Sequence[int]) -> list[int]:
        """Expect one more token in these rows. Gives their new order: the last fill the gaps."""
        assert self._written is not None
        order = list(range(len(unfinished)))
        gaps = sorted(set(order) - set(unfinished))
        if moved := list(unfinished[len(order) - len(gaps) :]):
            so_far = self._written[..., : self.real.shape[1], :]
            so_far[:, :, gaps], self.real[gaps] = so_far[:, :, moved], self.real[moved]
            for gap, row in zip(gaps, moved, strict=True):
                order[gap] = row
        self.real = pad(self.real[: len(order)], (0, 1), value=True)
        self.hidden = ~self.real[:, None]
        return order

    def add(self, layer: int, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """Keep the new tokens' keys and values, and give all of the rows' own."""
        if self._written is None:
            self.read[layer] = (key, value)
            return key, value
        keys, values = self._written[layer, :, : len(self.real), :, : self.real.shape[1]]
        keys[:, :, -1:], values[:, :, -1:] = key, value
        return keys, values


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    scaling: float,
    memory: Memory,
    **_: Any,
) -> tuple[Tensor, None]:
    key, value = memory.add(module.layer_idx, key, value)
    seen = key.shape[2]
    # Several queries may share a key. Qwen's scores are too large for half precision.
    query = query.unflatten(1, (key.shape[1], -1)).float() * scaling
    scores = torch.einsum("rhgqd,rhkd->rhgqk", query, key.float())
    scores = scores.masked_fill(memory.hidden[:, None, None], torch.finfo(scores.dtype).min)
    nothing = (key[:1, :, :0], value[:1, :, :0])
    shared_key, shared_value = memory.prefix.get(module.layer_idx, nothing)
    shared_scores = torch.einsum("rhgqd,hkd->rhgqk", query, shared_key[0].float())
    weights = torch.cat([scores, shared_scores], dim=-1).softmax(-1).to(value.dtype)
    attended = torch.einsum("rhgqk,rhkd->rhgqd", weights[..., :seen], value)
    attended = attended + torch.einsum("rhgqk,hkd->rhgqd", weights[..., seen:], shared_value[0])
    return attended.flatten(1, 2).transpose(1, 2), None


transformers.AttentionInterface.register(ATTENTION, _attend)
