"""Losses, and the temperature that makes an adapter's probabilities honest."""

import math
from collections.abc import Callable, Sequence
from itertools import chain

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn.functional import cross_entropy

from arguendo.models.hardware import in_halves
from arguendo.tasks.base import NO_TARGET, Example

TEMPERATURES = (0.5, 10.0)
# A few dev examples that happen to be right must not make a model sure of itself.
PULL_TOWARD_ONE = 5.0
CHUNK = 64


def summed_loss(
    logits: Sequence[Tensor], examples: Sequence[Example], temperature: float = 1.0
) -> tuple[Tensor, int]:
    """Cross-entropy over all of the examples' choices, and how many those are."""
    losses = [
        cross_entropy(rows / temperature, torch.tensor(example.targets), reduction="sum")
        for rows, example in zip(logits, examples, strict=True)
    ]
    targets = chain.from_iterable(example.targets for example in examples)
    return torch.stack(losses).sum(), sum(target != NO_TARGET for target in targets)


@torch.no_grad()
def calibrate(
    logits_of: Callable[[Sequence[Example]], list[Tensor]], examples: Sequence[Example]
) -> tuple[float, float]:
    """The best temperature for these held-out examples, and their mean loss at it."""
    examples = sorted(examples, key=lambda example: example.size)
    chunks = (examples[first : first + CHUNK] for first in range(0, len(examples), CHUNK))
    logits = [rows for chunk in chunks for rows in in_halves(logits_of, chunk)]

    def penalised(log_temperature: float) -> float:
        loss, _ = summed_loss(logits, examples, math.exp(log_temperature))
        return float(loss) + PULL_TOWARD_ONE * log_temperature**2

    bounds = [math.log(bound) for bound in TEMPERATURES]
    found = minimize_scalar(penalised, bounds=bounds, method="bounded", options={"xatol": 0.01})
    temperature = round(math.exp(found.x), 3)
    loss, count = summed_loss(logits, examples, temperature)
    return temperature, float(loss) / max(count, 1)
