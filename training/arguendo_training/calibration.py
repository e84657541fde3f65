"""Losses, and what makes an adapter's probabilities honest before and after training."""

import math
from collections.abc import Callable, Sequence
from itertools import chain

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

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


def level_head(
    head: nn.Linear, outputs: Sequence[Sequence[Tensor]], examples: Sequence[Example]
) -> None:
    """Scale and shift the head that gave these outputs, so that they fit the examples best.

    A head that is sure and wrong would teach the layers below it to ignore their input, as that
    is the quickest way to lower the loss. They then take epochs to recover.
    """
    scale, shift = nn.Parameter(torch.ones(())), nn.Parameter(torch.zeros(head.out_features))
    optimizer = torch.optim.LBFGS([scale, shift], line_search_fn="strong_wolfe")

    def penalised() -> Tensor:
        optimizer.zero_grad()
        logits = [
            example.read([scale * row + shift for row in own])
            for example, own in zip(examples, outputs, strict=True)
        ]
        loss = summed_loss(logits, examples)[0] + (scale - 1).square() + shift.square().sum()
        torch.autograd.backward(loss)
        return loss

    optimizer.step(penalised)
    head.weight.data.mul_(scale.item())
    head.bias.data.mul_(scale.item()).add_(shift.detach().to(head.bias))


@torch.no_grad()
def calibrate(
    logits_of: Callable[[Sequence[Example]], list[Tensor]], examples: Sequence[Example]
) -> tuple[float, float]:
    """The best temperature for these held-out examples, and their mean loss at it."""
    examples = sorted(examples, key=lambda example: example.size)
    chunks = (examples[first : first + CHUNK] for first in range(0, len(examples), CHUNK))
    logits = [rows for chunk in chunks for rows in logits_of(chunk)]

    def penalised(log_temperature: float) -> float:
        loss, _ = summed_loss(logits, examples, math.exp(log_temperature))
        return float(loss) + PULL_TOWARD_ONE * log_temperature**2

    bounds = [math.log(bound) for bound in TEMPERATURES]
    found = minimize_scalar(penalised, bounds=bounds, method="bounded", options={"xatol": 0.01})
    temperature = round(math.exp(found.x), 3)
    loss, count = summed_loss(logits, examples, temperature)
    return temperature, float(loss) / max(count, 1)
