"""Cut a stream of items into batches by their size."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import NamedTuple, TypeVar

T = TypeVar("T")
S = TypeVar("S", bound=Sized)


class Load(NamedTuple):
    """What a batch would hold with one more item."""

    items: int
    total: int
    last: int

    @property
    def padded(self) -> int:
        """The total, if the items are in order of size and are all padded to the last."""
        return self.items * self.last


def batches(
    items: Iterable[T], size: Callable[[T], int], fits: Callable[[Load], bool]
) -> Iterator[list[T]]:
    """Each takes the next items while they fit, and one at least."""
    batch: list[T] = []
    total = 0
    for item in items:
        own = size(item)
        if batch and not fits(Load(len(batch) + 1, total + own, own)):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += own
    if batch:
        yield batch


def by_length(inputs: Iterable[S], most: int) -> Iterator[list[S]]:
    """The distinct inputs, grouped so that little of a batch's `most` tokens is padding."""
    ordered = sorted(dict.fromkeys(inputs), key=len)
    return batches(ordered, len, lambda load: load.padded <= min(most, load.total + most // 12))
