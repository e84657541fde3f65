"""Attention for a batch whose rows all continue one prompt.

The prompt's keys and values are held once. A plain cache copies them for every row, and again
for every new token, which on a CPU costs about as much as the model's weights do.
"""

from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor

ATTENTION = "arguendo_shared_prefix"

KeysAndValues = dict[int, tuple[Tensor, Tensor]]  # By layer; each is [rows, heads, tokens, size].


@dataclass
class Memory:
    """What a batch has read so far: the shared prefix, and each row's own left-padded tokens."""

    prefix: KeysAndValues
    own: KeysAndValues
    real: Tensor  # [rows, own tokens]; false at padding.

    @property
    def prefix_length(self) -> int:
        return self.prefix[0][0].shape[2] if self.prefix else 0

    def select(self, rows: Tensor) -> None:
        self.own = {layer: (k[rows], v[rows]) for layer, (k, v) in self.own.items()}
        self.real = self.real[rows]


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
    layer = module.layer_idx
    if layer in memory.own:
        key, value = (
            torch.cat(p, dim=2) for p in zip(memory.own[layer], (key, value), strict=True)
        )
    memory.own[layer] = (key, value)

    new, seen = query.shape[2], key.shape[2]
    query = query.unflatten(1, (key.shape[1], -1)) * scaling  # Several queries may share a key.
    causal = torch.ones(new, seen, dtype=torch.bool, device=key.device).tril(seen - new)
    visible = causal & memory.real[:, None, None, None]
    scores = torch.einsum("rhgqd,rhkd->rhgqk", query, key)
    scores = scores.masked_fill(~visible, torch.finfo(scores.dtype).min)
    shared_key, shared_value = memory.prefix.get(layer, (key[:1, :, :0], value[:1, :, :0]))
    shared_scores = torch.einsum("rhgqd,hkd->rhgqk", query, shared_key[0])
    weights = torch.cat([scores, shared_scores], dim=-1).float().softmax(-1).to(value.dtype)
    attended = torch.einsum("rhgqk,rhkd->rhgqd", weights[..., :seen], value)
    attended = attended + torch.einsum("rhgqk,hkd->rhgqd", weights[..., seen:], shared_value[0])
    return attended.flatten(1, 2).transpose(1, 2), None


transformers.AttentionInterface.register(ATTENTION, _attend)
