"""Keep a classifier that has everything to learn from giving one answer to every input.

Under a head that is sure and wrong, the quickest way to lower the loss is to ignore the input. So
are steps that chase the share of each label in a small batch. The encoder then takes epochs to
recover. An adapter that already fits its data is better left alone: it would only learn the skew of
a sample that was chosen by doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from arguendo.tasks.base import Example
from arguendo_training.calibration import summed_loss

UNFIT_SCALE = 0.4
COMMON_DAMPING = 0.9


@dataclass
class Levelling:
    """The scale and the shift that make a head only as sure as some examples bear out."""

    scale: float
    shift: Tensor

    @classmethod
    def fit(cls, outputs: Sequence[Sequence[Tensor]], examples: Sequence[Example]) -> Self:
        scale, shift = nn.Parameter(torch.ones(())), nn.Parameter(torch.zeros_like(outputs[0][0]))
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
        return cls(scale.item(), shift.detach())

    def apply(self, head: nn.Linear) -> None:
        head.weight.data.mul_(self.scale)
        head.bias.data.mul_(self.scale).add_(self.shift.to(head.bias))


def contrasted(logits: list[Tensor]) -> list[Tensor]:
    """The same values, with gradients that follow what tells the batch's examples apart."""
    mean = torch.cat(logits).mean(0)
    return [rows - COMMON_DAMPING * (mean - mean.detach()) for rows in logits]
