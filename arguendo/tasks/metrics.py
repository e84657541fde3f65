"""Scores from tallies, which add up over documents and so can be resampled."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from arguendo.document import Span


def count_matches(name: str, gold: int, predicted: int, matched: int) -> Counter[str]:
    return Counter({f"size {name}": gold + predicted, f"matched {name}": matched})


def f1(tally: Counter[str], name: str) -> float:
    return 2 * tally[f"matched {name}"] / max(tally[f"size {name}"], 1)


def f1_by_suffix(tally: Counter[str], prefix: str) -> dict[str, float]:
    """The F1 of everything that was counted under a name that starts with `prefix`."""
    start = f"size {prefix}"
    suffixes = sorted(key.removeprefix(start) for key in +tally if key.startswith(start))
    return {suffix: f1(tally, prefix + suffix) for suffix in suffixes}


def mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)


def align(gold: Sequence[Span], predicted: Sequence[Span], overlap: float) -> dict[str, Span]:
    """Each predicted span's gold span, one to one, if they share `overlap` of the longer."""
    aligned: dict[str, Span] = {}
    ordered = sorted(predicted, key=lambda span: span.start)
    starts = [span.start for span in ordered]
    for wanted in gold:
        earliest = wanted.end - (wanted.end - wanted.start) / overlap
        for span in ordered[bisect_left(starts, earliest) : bisect_left(starts, wanted.end)]:
            shared = min(span.end, wanted.end) - max(span.start, wanted.start)
            longer = max(span.end - span.start, wanted.end - wanted.start)
            if span.id not in aligned and shared >= overlap * longer:
                aligned[span.id] = wanted
                break
    return aligned
