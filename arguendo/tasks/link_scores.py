"""Score every possible link between nearby spans, from the outputs of their tokens.

The head is linear, so the adapter is an ordinary token classifier. Its rows, averaged over a
span, are that span's preferences: for being a root, for each kind of position of the other end,
and a query and a key whose product says how well two spans fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor

from arguendo.models.tokens import TokenizedText, means

REACH = 30  # How many spans away a target may be.
OFFSETS = range(-5, 6)  # Farther targets share the outermost.
POSITIONS = [*(f"offset {offset}" for offset in OFFSETS), "same sentence", "same paragraph"]
FIT_SIZE = 32
LABEL_FIT_SIZE = 8
LEAD_IN = 3  # Tokens before a span, where "because" or "however" stands.
SENTENCE_ENDS = frozenset(".!?")


def output_names(labels: Sequence[str]) -> list[str]:
    names = ["root", *(f"{end} {name}" for end in ("source", "target") for name in POSITIONS)]
    for owner, size in [("link", FIT_SIZE), *((label, LABEL_FIT_SIZE) for label in labels)]:
        for end in ("source", "target"):
            names += [f"{owner} {end} {part}" for part in ("bias", *range(size))]
    return names


@dataclass
class Layout:
    """Where a text's spans are. A span chooses "root" (0), or a slot within reach and a label."""

    units: Sequence[range]
    sentences: Tensor
    paragraphs: Tensor

    @classmethod
    def of(
        cls, text: str, tokens: TokenizedText, separator: int, units: Sequence[range]
    ) -> "Layout":
        breaks = [token == separator for token in tokens.ids]
        stops = [text[end - 1 : end] in SENTENCE_ENDS for end in tokens.ends]
        sentences, paragraphs = (list(accumulate(marks, initial=0)) for marks in (stops, breaks))
        firsts = [unit.start for unit in units]
        return cls(units, torch.tensor(sentences)[firsts], torch.tensor(paragraphs)[firsts])

    @property
    def reach(self) -> int:
        return min(REACH, len(self.units) - 1)

    def choice(self, source: int, target: int, label: int, label_count: int) -> int | None:
        if not 0 < abs(target - source) <= self.reach:
            return None
        return 1 + (target - source + self.reach) * label_count + label

    def target(self, source: int, slot: int) -> int:
        return source + slot - self.reach

    def logits(self, outputs: Tensor) -> Tensor:
        """One row a span, and one column a choice."""
        spans = self._pool(outputs)
        root, as_source, as_target, fit, by_label = spans.tensor_split(
            list(accumulate([1, len(POSITIONS), len(POSITIONS), 2 * (1 + FIT_SIZE)])), dim=1
        )
        offsets = torch.arange(-self.reach, self.reach + 1)
        wanted = torch.arange(len(spans))[:, None] + offsets
        targets = wanted.clamp(0, len(spans) - 1)
        nearest = offsets.clamp(OFFSETS[0], OFFSETS[-1]) - OFFSETS[0]
        positions = torch.cat(
            [
                torch.eye(len(OFFSETS))[nearest].expand(len(spans), -1, -1),
                *((p[:, None] == p[targets])[..., None] for p in (self.sentences, self.paragraphs)),
            ],
            dim=-1,
        )
        placed = ((as_source[:, None] + as_target[targets]) * positions).sum(-1, keepdim=True)
        links = placed + _fit(fit, targets, FIT_SIZE) + _fit(by_label, targets, LABEL_FIT_SIZE)
        impossible = (wanted != targets) | (offsets == 0)
        return torch.cat([root, links.masked_fill(impossible[..., None], -1e4).flatten(1)], dim=1)

    def _pool(self, outputs: Tensor) -> Tensor:
        openings = [
            range(min(max(previous.stop, unit.start - LEAD_IN), unit.start), unit.start + 1)
            for unit, previous in zip(self.units, [range(0), *self.units], strict=False)
        ]
        return 0.7 * means(outputs, self.units) + 0.3 * means(outputs, openings)


def _fit(rows: Tensor, targets: Tensor, size: int) -> Tensor:
    """Both ends' biases and the product of query and key, for each group of rows."""
    source, target = torch.unflatten(rows, 1, (-1, 2, 1 + size)).unbind(2)
    source, target = source[:, None], target[targets]
    product = (source[..., 1:] * target[..., 1:]).sum(-1) * size**-0.5
    fit: Tensor = source[..., 0] + target[..., 0] + product
    return fit
