"""Texts that share most of their runs of three words, found without comparing each with all."""

import re
import unicodedata
import zlib
from functools import cached_property
from hashlib import blake2b

LIKENESS = 0.7  # Of the runs that either text has, the share that both have.
_BANDS, _ROWS = 16, 4  # Two texts of that likeness share a key 99 times in 100.


class Sketch:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def runs(self) -> set[int]:
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", self.text).casefold())
        runs = zip(words, words[1:], words[2:], strict=False)
        return {zlib.crc32(" ".join(run).encode()) for run in runs}

    @cached_property
    def keys(self) -> list[int]:
        """MinHash bands: a near-copy most likely has one of them too. Stores keep them."""
        import numpy as np  # Most commands never get here, and start sooner without it.

        if not self.runs:
            return []
        least = np.outer(np.fromiter(self.runs, "<u8"), np.array(_FACTORS, "<u8")).min(axis=0)
        return [_hash(band.tobytes()) >> 1 for band in least.reshape(_BANDS, _ROWS)]

    def is_like(self, text: str) -> bool:
        other = Sketch(text).runs
        return len(self.runs & other) >= LIKENESS * len(self.runs | other)


def _hash(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest())


_FACTORS = [_hash(bytes([number])) | 1 for number in range(_BANDS * _ROWS)]
