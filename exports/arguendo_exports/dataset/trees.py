"""Trees put back together from their tasks."""

from collections.abc import Iterable

from arguendo.document import Claim, Comparison, Pair, Tree


class _Assembly:
    def __init__(self, first: Tree) -> None:
        self.first = first
        self.claims: dict[str, Claim] = {}
        self.pairs: dict[tuple[str, str], Pair] = {}
        self.annotators: dict[str, None] = {}

    def fits(self, piece: Tree) -> bool:
        """Two files may use one id for different trees. A label must stay with its own words."""
        both = ((claim, self.claims.get(claim.id, claim)) for claim in piece.claims)
        return all((new.parent, new.text) == (old.parent, old.text) for new, old in both)

    def add(self, piece: Tree) -> None:
        for claim in piece.claims:
            _fill(self.claims.setdefault(claim.id, claim.model_copy()), claim)
        for pair in piece.pairs:
            _fill(self.pairs.setdefault((pair.ancestor, pair.claim), pair.model_copy()), pair)
        self.annotators |= dict.fromkeys(getattr(piece, "annotated_by", ()))

    def tree(self, id: str) -> Tree:
        parts = {"id": id, "claims": [*self.claims.values()], "pairs": [*self.pairs.values()]}
        credit = {"annotated_by": [*self.annotators]} if self.annotators else {}
        return self.first.model_copy(update=parts | credit)


def assemble(pieces: Iterable[Tree]) -> list[Tree]:
    """Join the pieces that have one id. Each holds a path from a thesis down to one claim."""
    by_id: dict[str, list[_Assembly]] = {}
    for piece in pieces:
        versions = by_id.setdefault(piece.id, [])
        assembly = next((version for version in versions if version.fits(piece)), None)
        if assembly is None:
            versions.append(assembly := _Assembly(piece))
        assembly.add(piece)
    return [
        assembly.tree(id if number == 1 else f"{id}-{number}")
        for id, versions in by_id.items()
        for number, assembly in enumerate(versions, 1)
    ]


def _fill(labels: Comparison, given: Comparison) -> None:
    for field in Comparison.model_fields:
        if (value := getattr(given, field)) is not None:
            setattr(labels, field, value)
