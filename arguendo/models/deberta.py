"""DeBERTa's forward pass over the modules of transformers, without the work that nothing reads.

Only the relative positions that occur are projected, once for the whole batch. Attention is
fused. For a classifier, the last layer computes the first token alone.
"""

from collections.abc import Sequence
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


def run_layers(
    encoder: Any, layers: Sequence[Any], states: Tensor, mask: Tensor, first_only: bool = False
) -> Tensor:
    """Pass padded `states` through `layers`. `mask` is true at real tokens."""
    table = encoder.get_rel_embedding()
    rows = (encoder.get_rel_pos(states)[0].to(states.device) + len(table) // 2).clamp(
        0, len(table) - 1
    )
    lowest, highest = int(rows.min()), int(rows.max())
    positions, rows = table[None, lowest : highest + 1], rows - lowest
    padding = states.new_zeros(mask.shape).masked_fill(~mask, float("-inf"))[:, None, None]
    for layer in layers:
        queries = states[:, :1] if first_only and layer is layers[-1] else states
        attended = _attend(layer.attention.self, queries, states, positions, rows, padding)
        attended = layer.attention.output(attended, queries)
        states = layer.output(layer.intermediate(attended), attended)
    return states


def _attend(
    attention: Any,
    queries: Tensor,
    states: Tensor,
    positions: Tensor,
    rows: Tensor,
    padding: Tensor,
) -> Tensor:
    """Disentangled attention. `rows[i, j]` is the row of `positions` for query i and key j."""

    def by_head(projected: Tensor) -> Tensor:
        return torch.unflatten(projected, -1, (attention.num_attention_heads, -1)).transpose(1, 2)

    def against_positions(content: Tensor, projection: Any, index: Tensor) -> Tensor:
        table = by_head(projection(positions))[0] * scale
        scores = torch.einsum("bhtd,hpd->bhtp", content, table)
        return scores.gather(-1, index.expand(*scores.shape[:2], -1, -1))

    query = by_head(attention.query_proj(queries))
    key = by_head(attention.key_proj(states))
    value = by_head(attention.value_proj(states))
    scale = (3 * query.shape[-1]) ** -0.5
    rows = rows[: queries.shape[1]]
    bias = against_positions(query, attention.key_proj, rows) + padding
    bias += against_positions(key, attention.query_proj, rows.T).transpose(-1, -2)
    attended = scaled_dot_product_attention(query, key, value, attn_mask=bias, scale=scale)
    return attended.transpose(1, 2).flatten(2)
