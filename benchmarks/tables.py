"""Print results."""

from collections.abc import Sequence

import numpy as np


def accuracy(outcomes: Sequence[bool]) -> str:
    """With its 95% bootstrap interval."""
    if not outcomes:
        return ""
    resampled = np.random.default_rng(0).choice(outcomes, (1000, len(outcomes))).mean(axis=1)
    low, high = 100 * np.percentile(resampled, [2.5, 97.5])
    return f"{100 * np.mean(outcomes):.1f} ({low:.1f} to {high:.1f})"


def print_table(header: Sequence[str], *rows: Sequence[str]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join([*row, *[""] * (len(header) - len(row))]), "|")
    print(flush=True)
