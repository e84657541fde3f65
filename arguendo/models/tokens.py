"""Turn texts into the encoder's inputs: pairs, and overlapping windows over any length."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

import torch
from cachetools import LRUCache, cachedmethod
from torch import Tensor
from torch.nn.functional import embedding_bag

TokenIds = tuple[int, ...]
KEPT_TEXTS = 4096
KEPT_TOKENS = 500_000

# A line break inside a sentence is only wrapping.
PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|(?<=[.!?:\"”])[^\S\n]{0,8}\n")


@dataclass
class TokenizedText:
    """A text's tokens. A paragraph break is a token that covers no characters."""

    ids: list[int]
    starts: list[int]
    ends: list[int]

    def covering(self, start: int, end: int) -> range:
        """The tokens that overlap these characters."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))


class Tokenizer:
    def __init__(self, tokenizer: Any, window: int) -> None:
        self._backend = tokenizer.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._first: int = tokenizer.cls_token_id
        self.separator: int = tokenizer.sep_token_id
        self.room = window - 2
        # A claim is in several pairs, for each of several tasks.
        self._ids = lru_cache(KEPT_TEXTS)(lambda text: tuple(self._encode(text).ids[:window]))
        self._texts = LRUCache[str, TokenizedText](KEPT_TOKENS, lambda kept: len(kept.ids) + 1)

    def pair(self, first: str, second: str, *more: str) -> tuple[TokenIds, bool]:
        """One input for two texts, and whether they had to be shortened to fit.

        Any more follow the second, and share its half of the room.
        """
        a, b = self._ids(first), self._ids(second)
        for text in more:
            b = (*b, self.separator, *self._ids(text))
        room = self.room - 1
        kept_b = b[: max(room // 2, room - len(a))]
        kept_a = a[: room - len(kept_b)]
        return self.wrap([*kept_a, self.separator, *kept_b]), len(a) + len(b) > room

    @cachedmethod(lambda self: self._texts)
    def text(self, text: str) -> TokenizedText:
        tokens = TokenizedText([], [], [])
        breaks = [match.end() for match in PARAGRAPH_BREAK.finditer(text)]
        for start, end in zip([0, *breaks], [*breaks, len(text)], strict=True):
            encoding = self._encode(text[start:end].rstrip())
            pieces = list(zip(encoding.ids, encoding.offsets, strict=True))
            if tokens.ids and pieces:
                pieces.insert(0, (self.separator, (0, 0)))
            for token, (token_start, token_end) in pieces:
                tokens.ids.append(token)
                visible = text[start + token_start : start + token_end].lstrip()
                tokens.starts.append(start + token_end - len(visible))
                tokens.ends.append(start + token_end)
        return tokens

    def windows(self, length: int) -> list[range]:
        """The fewest equal windows that cover `length` tokens and overlap by a quarter."""
        if length <= self.room:
            return [range(length)]
        overlap = self.room // 4
        count = -(-(length - overlap) // (self.room - overlap))
        stride = -(-(length - overlap) // count)
        starts = range(0, length - overlap, stride)
        return [range(start, min(start + stride + overlap, length)) for start in starts]

    def wrap(self, ids: Sequence[int]) -> TokenIds:
        return (self._first, *ids, self.separator)

    def _encode(self, text: str) -> Any:
        return self._backend.encode(text, add_special_tokens=False)


def blend(windows: Sequence[range], outputs: Sequence[Tensor]) -> Tensor:
    """Join the windows' outputs. Each fades out toward its edges, so that there is no seam."""
    if len(outputs) == 1:
        return outputs[0]
    total = outputs[0].new_zeros(windows[-1].stop, outputs[0].shape[-1])
    weights = outputs[0].new_zeros(len(total), 1)
    for window, output in zip(windows, outputs, strict=True):
        rising = torch.arange(1, len(window) + 1, device=output.device)[:, None]
        weight = torch.minimum(rising, rising.flip(0))
        total[window.start : window.stop] += weight * output
        weights[window.start : window.stop] += weight
    return total / weights


def means(outputs: Tensor, groups: Sequence[Sequence[int]]) -> Tensor:
    """The mean output of each group of tokens."""
    tokens = torch.tensor([*chain.from_iterable(groups)])
    firsts = torch.tensor([*accumulate(map(len, groups[:-1]), initial=0)])
    return embedding_bag(tokens, outputs, firsts, mode="mean")
