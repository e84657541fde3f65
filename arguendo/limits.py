"""The sizes beyond which input is refused. Each is far above real use: see docs/limits.md."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from arguendo.document import Claim, Tree
from arguendo.errors import ArguendoError

DEEPEST_NESTING = 100  # Of JSON and XML.
LONGEST_CONFIG = 1_000_000  # Characters.
MOST_TAGS = 5000
LONGEST_TASK = 200_000  # Characters. A longer one would keep every annotator waiting.
# Each task and each claim pair carries its path, so their size grows faster than the tree's.
MOST_CLAIMS = 100_000
DEEPEST_CLAIM = 200
LONGEST_PATHS = 100_000_000  # Characters, over all claims.

TOO_DEEP = f"it is nested more than {DEEPEST_NESTING} deep"


def _members(value: Any) -> Iterable[Any]:
    values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return (member for member in values if isinstance(member, dict | list))


def is_too_deep(value: Any, children: Callable[[Any], Iterable[Any]] = _members) -> bool:
    level = [value]
    for _ in range(DEEPEST_NESTING):
        if not (level := [child for parent in level for child in children(parent)]):
            return False
    return True


def path_sizes(tree: Tree) -> Iterator[tuple[Claim, int, int]]:
    """Each claim, its depth below its thesis, and the characters of the path down to it."""
    below = defaultdict(list)
    for claim in tree.claims:
        below[claim.parent].append(claim)
    stack = [(thesis, 0, len(thesis.text)) for thesis in below[None]]
    while stack:
        claim, depth, size = stack.pop()
        yield claim, depth, size
        stack += [(child, depth + 1, size + len(child.text)) for child in below[claim.id]]


def check_tree(tree: Tree) -> None:
    """Refuse a tree that is too large to be cut into tasks."""
    _, depths, sizes = zip(*path_sizes(tree), (None, 0, 0), strict=True)
    for found, limit, what in [
        (len(tree.claims), MOST_CLAIMS, "claims"),
        (max(depths), DEEPEST_CLAIM, "levels of replies"),
        (sum(sizes), LONGEST_PATHS, "characters in the paths to its claims"),
    ]:
        if found > limit:
            raise ArguendoError(
                f"The tree {tree.id} has {found:,} {what}, and the limit is {limit:,}. "
                "Cut it into smaller trees."
            )
