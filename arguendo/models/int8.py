"""Linear layers in 8-bit integers, for x86 processors that lack bfloat16.

A few channels of a transformer's states are far larger than the rest, and plain rounding loses
the rest. Two changes that leave the product as it was prevent that. Each channel is scaled by how
much the weights make of it, and a Hadamard matrix spreads what still stands out over its
neighbours. Each token has a step of its own, so no result depends on the rest of the batch.
"""

import math
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

from arguendo.models.allocator import discard

ROTATED_TOGETHER = 32
ROWS_AT_ONCE = 128  # Of weights, so that converting them stays in the cache.
LEVELS, INPUT_ZERO = 127, 128
POINTWISE = ([1, 1], [0, 0], [1, 1], 1)  # Stride, padding, dilation and groups.


class Int8Matrix:
    """Runs as a 1-by-1 convolution: on AVX2, oneDNN's matrix product repacks on every call."""

    def __init__(self, weight: Tensor) -> None:
        pieces = weight.split(ROWS_AT_ONCE)
        squares = torch.stack([piece.float().square().sum(0) for piece in pieces])
        self._importance = squares.sum(0).sqrt().clamp(min=1e-3).sqrt()  # Half to each side.
        rounded = (_round_weights(_rotate(piece / self._importance)) for piece in pieces)
        levels, self._steps = map(torch.cat, zip(*rounded, strict=True))
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._packed = torch.ops.onednn.qconv_prepack(
            levels[:, :, None, None], self._steps, 1.0, INPUT_ZERO, *POINTWISE, None
        )

    def times(self, inputs: Tensor) -> Tensor:
        """`inputs @ weight.T`"""
        rows = _rotate(inputs.flatten(0, -2) * self._importance)
        steps = _step(rows)
        levels = rows.div_(steps).add_(INPUT_ZERO + 0.5).to(torch.uint8)
        image: Tensor = torch.ops.onednn.qconv_pointwise(
            *(levels[None, None].permute(0, 3, 1, 2), 1.0, INPUT_ZERO),
            *(self._packed, self._steps, self._zeros, None, *POINTWISE),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        # Detached, or autograd would take it for a view and refuse changes in place.
        return image[0, :, 0].T.mul_(steps).view(*inputs.shape[:-1], -1).detach()


class Int8Linear(nn.Linear):
    """Frozen, but gradients pass through it, and peft adapts it like any linear layer."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear.in_features, linear.out_features, bias=False, device="meta")
        self.weight = nn.Parameter(torch.empty(0), requires_grad=False)  # peft asks it for a dtype.
        self.bias = linear.bias
        self.matrix = Int8Matrix(linear.weight)

    @cached_property
    def transposed(self) -> Int8Matrix:
        return Int8Matrix(self.matrix.times(torch.eye(self.in_features)))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _Product.apply(inputs, self)
        return outputs


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        outputs = layer.matrix.times(inputs)
        return outputs if layer.bias is None else outputs.add_(layer.bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed.times(gradient), None


def quantize(model: nn.Module, chosen: Callable[[str], bool]) -> None:
    """Replace the linear layers whose names are chosen. They must share no weights."""
    for name in [name for name, layer in model.named_modules() if isinstance(layer, nn.Linear)]:
        if chosen(name):
            linear: Any = model.get_submodule(name)
            model.set_submodule(name, Int8Linear(linear))
            discard(linear.weight)


def _round_weights(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Their levels, and each row's step.

    AVX2 adds the products of two neighbours in 16 bits, so their sum must fit in a byte too.
    """
    steps = torch.maximum(_step(rows), _step(rows[:, 0:-1:2] + rows[:, 1::2]))
    return rows.div_(steps).round_().to(torch.int8), steps[:, 0]


def _step(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1, True), -rows.amin(1, True)).clamp_(min=1e-30) / LEVELS


def _rotate(rows: Tensor) -> Tensor:
    rotation = _rotation(math.gcd(rows.shape[1], ROTATED_TOGETHER))
    return (rows.reshape(-1, len(rotation)) @ rotation).view(rows.shape)


@cache
def _rotation(size: int) -> Tensor:
    return torch.tensor(hadamard(size), dtype=torch.float32) / math.sqrt(size)
