"""DeBERTa's forward pass over the modules of transformers, without the work that nothing reads.

The relative positions are projected apart from the tokens, so that a caller can keep them.
Attention is fused. For a classifier, the last layer computes the first token alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


def is_supported(config: Any) -> bool:
    """Whether this is the architecture of DeBERTa-v3, in any size."""
    return bool(
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not getattr(config, "conv_kernel_size", 0)
    )


@dataclass
class Positions:
    """Each layer's keys and queries of the relative positions, from the row `first` on."""

    first: int
    by_layer: list[tuple[Tensor, Tensor]]  # Each is [heads, positions, size].


class Layers:
    """Some consecutive layers, for inputs of up to `window` tokens."""

    def __init__(self, encoder: Any, layers: Sequence[Any], window: int) -> None:
        self._layers = layers
        self._table = encoder.get_rel_embedding()
        # The row of the table for query i and key j.
        rows = encoder.get_rel_pos(torch.empty(1, window, 0))[0] + len(self._table) // 2
        rows = rows.clamp(0, len(self._table) - 1)
        self._rows = rows.to(self._table.device)
        self._lowest, self._highest = rows[0].tolist(), rows[:, 0].tolist()

    def positions(self, length: int) -> Positions:
        """Those that occur in inputs of up to this length, under the adapter that is active."""
        used = self._used_rows(length)
        table = self._table[None, used.start : used.stop]
        attentions = [layer.attention.self for layer in self._layers]
        by_layer = [
            (_by_head(a, a.key_proj, table)[0], _by_head(a, a.query_proj, table)[0])
            for a in attentions
        ]
        scale = _scale(by_layer[0][0])
        return Positions(used.start, [(keys * scale, asks * scale) for keys, asks in by_layer])

    def run(
        self, states: Tensor, lengths: Sequence[int], positions: Positions, first_only: bool = False
    ) -> Tensor:
        """Pass a padded batch through the layers."""
        length = states.shape[1]
        used = self._used_rows(length)
        rows = self._rows[:length, :length] - used.start
        part = slice(used.start - positions.first, used.stop - positions.first)
        beyond = torch.arange(length) >= torch.tensor(lengths)[:, None]
        padding = torch.where(beyond, -torch.inf, 0)[:, None, None].to(states)
        for layer, (keys, asks) in zip(self._layers, positions.by_layer, strict=True):
            queries = states[:, :1] if first_only and layer is self._layers[-1] else states
            attended = _attend(
                layer.attention.self, queries, states, keys[:, part], asks[:, part], rows, padding
            )
            attended = layer.attention.output(attended, queries)
            states = layer.output(layer.intermediate(attended), attended)
        return states

    def _used_rows(self, length: int) -> range:
        return range(self._lowest[length - 1], self._highest[length - 1] + 1)


def _attend(
    attention: Any,
    queries: Tensor,
    states: Tensor,
    position_keys: Tensor,
    position_queries: Tensor,
    rows: Tensor,
    padding: Tensor,
) -> Tensor:
    """Disentangled attention: content to content, content to position, and position to content."""
    query = _by_head(attention, attention.query_proj, queries)
    key = _by_head(attention, attention.key_proj, states)
    value = _by_head(attention, attention.value_proj, states)
    rows = rows[: queries.shape[1]]
    bias = _against(query, position_keys, rows).add_(padding)
    bias += _against(key, position_queries, rows.T.contiguous()).transpose(-1, -2)
    attended = scaled_dot_product_attention(query, key, value, attn_mask=bias, scale=_scale(query))
    return attended.transpose(1, 2).flatten(2)


def _against(content: Tensor, positions: Tensor, rows: Tensor) -> Tensor:
    scores = torch.einsum("bhtd,hpd->bhtp", content, positions)
    return scores.gather(-1, rows.expand(*scores.shape[:2], -1, -1))


def _by_head(attention: Any, projection: Any, states: Tensor) -> Tensor:
    heads = (attention.num_attention_heads, -1)
    return torch.unflatten(projection(states), -1, heads).transpose(1, 2)


def _scale(by_head: Tensor) -> float:
    return float((3 * by_head.shape[-1]) ** -0.5)
