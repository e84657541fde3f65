"""What the tasks that compare a claim with an ancestor have in common."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from arguendo.document import Claim, Comparison, Tree, path_to


def comparisons(tree: Tree, edges_only: bool = False) -> Iterator[tuple[Comparison, Claim, Claim]]:
    """Each place for an answer, with the ancestor and the claim that it is about."""
    claims = tree.claims_by_id()
    for claim in tree.claims:
        if claim.parent is not None:
            yield claim, claims[claim.parent], claim
    for pair in [] if edges_only else tree.pairs:
        yield pair, claims[pair.ancestor], claims[pair.claim]


def count_answers(
    gold: Tree, predicted: Tree, field: Literal["stance", "more_specific"]
) -> Counter[str]:
    """Count the questions and the right answers at each distance, each question once."""
    claims = gold.claims_by_id()
    outcomes = {
        (ancestor.id, claim.id): getattr(given, field) == getattr(wanted, field)
        for (wanted, ancestor, claim), (given, _, _) in zip(
            comparisons(gold), comparisons(predicted), strict=True
        )
        if getattr(wanted, field) is not None
    }
    tally: Counter[str] = Counter()
    for (top, bottom), right in outcomes.items():
        distance = len(path_to(bottom, claims, top=top)) - 1
        tally.update(
            {"asked": 1, "right": right, f"asked {distance}": 1, f"right {distance}": right}
        )
    return tally


def accuracy_by_distance(tally: Counter[str]) -> dict[str, float]:
    distances = sorted(int(key.split()[1]) for key in +tally if key.startswith("asked "))
    return {
        "accuracy": tally["right"] / max(tally["asked"], 1),
        **{
            f"accuracy at distance {d}": tally[f"right {d}"] / tally[f"asked {d}"]
            for d in distances
        },
    }
