"""An argument as an outline: each statement, and below it those that argue about it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from arguendo.document import Document, Text


class Row(NamedTuple):
    id: str
    depth: int
    link: str | None  # How it stands to the statement above it.
    repeated: bool = False  # Links may meet or loop. What lies below is given the first time only.


def outline(document: Document) -> Iterator[Row]:
    """Every span or claim, depth first. Threads can be too deep for recursion."""
    links: list[tuple[str, str, str | None]]
    if isinstance(document, Text):
        ids = [span.id for span in sorted(document.spans, key=lambda span: span.start)]
        order = {id: index for index, id in enumerate(ids)}
        relations = sorted(document.relations, key=lambda link: order[link.source])
        links = [(link.source, link.target, link.label) for link in relations]
    else:
        ids = [claim.id for claim in document.claims]
        links = [(c.id, c.parent, c.stance) for c in document.claims if c.parent is not None]
    below = defaultdict(list)
    for source, target, label in links:
        below[target].append((source, label))
    serving = {source for source, _, _ in links}

    seen = set()
    for top in sorted(ids, key=lambda id: id in serving):
        stack = [] if top in seen else [Row(top, 0, None)]
        while stack:
            row = stack.pop()
            yield row._replace(repeated=row.id in seen)
            if row.id not in seen:
                seen.add(row.id)
                stack += [Row(id, row.depth + 1, label) for id, label in reversed(below[row.id])]
