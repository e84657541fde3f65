"""Claim pairs at any distance along a path, as in Durmus, Ladhak and Cardie (2019).

One JSON object a line. A label that nobody gave for that very pair is marked as derived.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from arguendo.document import Claim, Comparison, Provenance, Specificity, Stance, Tree, path_to
from arguendo.limits import DEEPEST_CLAIM, path_sizes
from arguendo_exports.formats.jsonl import write_lines
from arguendo_exports.losses import LeftOut
from arguendo_exports.splits import split_of, stable_hash


def write(trees: Iterable[Tree], path: Path, left_out: LeftOut) -> None:
    write_lines((row for tree in trees for row in pairs_of(_shallow(tree, left_out))), path)


def _shallow(tree: Tree, left_out: LeftOut) -> Tree:
    """The pairs of a path grow with the cube of its length."""
    deep = {claim.id for claim, depth, _ in path_sizes(tree) if depth > DEEPEST_CLAIM}
    left_out[f"pairs of claims over {DEEPEST_CLAIM} replies deep"] += len(deep)
    return tree.model_copy(update={"claims": [c for c in tree.claims if c.id not in deep]})


def pairs_of(tree: Tree) -> Iterator[dict[str, Any]]:
    claims = tree.claims_by_id()
    given = {(pair.ancestor, pair.claim): pair for pair in tree.pairs}
    split = split_of(tree)
    credit = tree.model_dump(include={"annotated_by"})
    for claim in tree.claims:
        path = path_to(claim.id, claims)
        for index, ancestor in enumerate(path[:-1]):
            steps = path[index + 1 :]
            labels = given.get((ancestor.id, claim.id), claim if len(steps) == 1 else Comparison())
            yield {
                "tree": tree.id,
                "split": split,
                "ancestor_id": ancestor.id,
                "claim_id": claim.id,
                **credit,
                "distance": len(steps),
                "ancestor": ancestor.text,
                "claim": claim.text,
                "between": [step.text for step in steps[:-1]],
                **_stance(labels, steps),
                **_specificity(labels, steps, ancestor, f"{tree.id} {ancestor.id} {claim.id}"),
            }


def _stance(labels: Comparison, steps: list[Claim]) -> dict[str, Any]:
    stance: Stance | None = labels.stance
    origin = _origin(labels.stance_provenance)
    if stance is None:
        stances = [step.stance for step in steps]
        known = set(stances) <= {"pro", "con"}
        stance = ("con" if stances.count("con") % 2 else "pro") if known else None
        origin = _derived(step.stance_provenance for step in steps)
    return {"stance": stance, "stance_origin": origin if stance else None}


def _specificity(
    labels: Comparison, steps: list[Claim], ancestor: Claim, key: str
) -> dict[str, Any]:
    deeper: Specificity | None = labels.more_specific
    origin = _origin(labels.specificity_provenance)
    if deeper is None:
        # Depth implies specificity, unless an annotator said otherwise of a step on the way.
        deeper = True if all(step.more_specific in (True, None) for step in steps) else None
        origin = "derived"
    # A fixed coin decides the order, so that position does not give the answer away.
    swapped = bool(stable_hash(key) % 2)
    first, second = (steps[-1], ancestor) if swapped else (ancestor, steps[-1])
    answer = deeper if not isinstance(deeper, bool) else "first" if deeper == swapped else "second"
    return {
        "first": first.text,
        "second": second.text,
        "more_specific": answer,
        "specificity_origin": origin if answer else None,
    }


def _origin(provenance: Provenance | None) -> str:
    return provenance.origin if provenance else "given"


def _derived(steps: Iterable[Provenance | None]) -> str:
    """What follows from a model's guess is still a model's guess."""
    return "derived from predicted" if "predicted" in map(_origin, steps) else "derived"
