"""Texts, trees and their labels: what every package speaks, and one line of the JSONL record."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from arguendo.errors import HALF_A_PAIR, ArguendoError, describe
from arguendo.names import SUPPORTS, Split

Stance = Literal["pro", "con", "neither"]
Specificity = bool | Literal["equal"]
Origin = Literal["manual", "edited", "accepted", "predicted", "derived"]


def _check_characters(text: str) -> str:
    """JSON can hold half of an emoji, which no file or tokenizer can."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"character {error.start} is half of a surrogate pair") from None
    return text


Prose = Annotated[str, AfterValidator(_check_characters)]


class Record(BaseModel):
    """Carries a user's own keys through, and leaves our unset ones out of the output."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)
    written_when_null: ClassVar[frozenset[str]] = frozenset()

    @model_serializer(mode="wrap")
    def _omit_unset(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        kept = self.written_when_null.union(self.model_extra or ())
        return {k: v for k, v in serialize(self).items() if v is not None or k in kept}


class Provenance(Record):
    """Where a label came from. `accepted` is a suggestion that was submitted unedited."""

    origin: Origin
    model_version: str | None = None


class Span(Record):
    """A stretch of text. Offsets count code points, end exclusive."""

    id: str
    start: int = Field(ge=0)
    end: int
    label: str
    fragments: list[tuple[int, int]] | None = None  # The pieces of a discontinuous span.
    score: float | None = None
    provenance: Provenance | None = None

    @property
    def pieces(self) -> list[tuple[int, int]]:
        return self.fragments or [(self.start, self.end)]


class Relation(Record):
    source: str
    target: str
    label: str = SUPPORTS
    score: float | None = None
    provenance: Provenance | None = None


class Verdict(Record):
    """Whether a conclusion's premises suffice. Without a conclusion, it is about the whole text."""

    written_when_null = frozenset({"conclusion"})

    conclusion: str | None = None
    sufficient: bool | None = None
    probability: float | None = Field(default=None, ge=0, le=1)  # Of being sufficient.
    objection: str | None = None
    trace: dict[str, Any] | None = None
    provenance: Provenance | None = None
    objection_provenance: Provenance | None = None
    objection_outdated: bool | None = None  # Its premises were changed after it was written.


class Comparison(Record):
    """How a claim stands to an ancestor. A score is the confidence in the label given."""

    stance: Stance | None = None
    more_specific: Specificity | None = None
    stance_score: float | None = None
    specificity_score: float | None = None
    stance_provenance: Provenance | None = None
    specificity_provenance: Provenance | None = None


class Claim(Comparison):
    """A node of a tree. Its labels are relative to its parent."""

    id: str
    parent: str | None = None
    text: Prose


class Pair(Comparison):
    """The labels of a claim relative to an ancestor at any distance."""

    ancestor: str
    claim: str


class BaseDocument(Record):
    id: str
    split: Split | None = None
    warnings: list[str] | None = None  # What the models left out or shortened, and why.

    def warn(self, message: str) -> None:
        if message not in (self.warnings or ()):
            self.warnings = [*(self.warnings or ()), message]

    def _without_labels(self, blank: Mapping[str, Any]) -> Self:
        """The credit for the labels goes with them."""
        copy = self.model_copy(update={**blank, "warnings": None})
        (copy.model_extra or {}).pop("annotated_by", None)
        return copy


class Text(BaseDocument):
    text: Prose
    spans: list[Span] = []
    relations: list[Relation] = []
    verdicts: list[Verdict] = []
    # False says "not an argument", which an empty list of spans alone does not.
    argumentative: bool | None = None

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        ids = _unique_ids("span", (span.id for span in self.spans))
        for span in self.spans:
            for start, end in [(span.start, span.end), *(span.fragments or ())]:
                if not 0 <= start < end <= len(self.text):
                    raise ValueError(
                        f"span {span.id} ({start}-{end}) is empty or outside "
                        f"the text of {len(self.text)} characters"
                    )
        for relation in self.relations:
            _check_known("a relation", "span", (relation.source, relation.target), ids)
        _check_known("a verdict", "span", (verdict.conclusion for verdict in self.verdicts), ids)
        return self

    def words(self, span: Span) -> str:
        """The text that a span covers."""
        return " ".join(self.text[start:end] for start, end in span.pieces)

    def drop_spans(self, ids: Collection[str]) -> None:
        """Their links and verdicts go too, but a sole verdict becomes that of the whole text."""
        self.spans = [span for span in self.spans if span.id not in ids]
        self.relations = [r for r in self.relations if r.source not in ids and r.target not in ids]
        if len(self.verdicts) == 1 and self.verdicts[0].conclusion in ids:
            self.verdicts[0].conclusion = None
        self.verdicts = [verdict for verdict in self.verdicts if verdict.conclusion not in ids]

    def unlabelled(self) -> Self:
        empty: dict[str, Any] = {"spans": [], "relations": [], "verdicts": []}
        return self._without_labels({**empty, "argumentative": None})


class Tree(BaseDocument):
    """Claims under one or more theses. A thesis is a claim without a parent."""

    claims: list[Claim]
    pairs: list[Pair] = []

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        ids = _unique_ids("claim", (claim.id for claim in self.claims))
        for claim in self.claims:
            _check_known(f"claim {claim.id}", "parent", [claim.parent], ids)
        _check_acyclic({claim.id: claim.parent for claim in self.claims})
        claims = self.claims_by_id()
        for pair in self.pairs:
            _check_known("a pair", "claim", (pair.ancestor, pair.claim), ids)
            if pair.ancestor not in (above.id for above in path_to(pair.claim, claims)[:-1]):
                raise ValueError(f"claim {pair.ancestor} is not an ancestor of {pair.claim}")
        return self

    @property
    def answers(self) -> list[Comparison]:
        """Everything that can hold a stance or a specificity."""
        return [*self.claims, *self.pairs]

    def claims_by_id(self) -> dict[str, Claim]:
        return {claim.id: claim for claim in self.claims}

    def unlabelled(self) -> Self:
        """The same claims and pairs, with no answers."""
        blank = dict.fromkeys(Comparison.model_fields)
        return self._without_labels(
            {
                "claims": [claim.model_copy(update=blank) for claim in self.claims],
                "pairs": [pair.model_copy(update=blank) for pair in self.pairs],
            }
        )


Document = Text | Tree


def parse_document(record: Mapping[str, Any]) -> Document:
    """Validate one record. A record with `claims` is a tree."""
    try:
        return (Tree if "claims" in record else Text).model_validate(record)
    except ValidationError as error:
        raise ArguendoError(describe(error)) from None
    except UnicodeEncodeError:  # From pydantic, as it quotes the id.
        raise ArguendoError(HALF_A_PAIR) from None


def full_text(document: Document) -> str:
    if isinstance(document, Text):
        return document.text
    return " ".join(claim.text for claim in document.claims)


def size(document: Document) -> int:
    """Roughly how much work it is, in characters."""
    return len(document.model_dump_json())


def path_to(claim_id: str, claims: Mapping[str, Claim], top: str | None = None) -> list[Claim]:
    """The claims from the thesis, or from the ancestor `top`, down to this one."""
    path = [claims[claim_id]]
    while (parent := path[-1].parent) is not None and path[-1].id != top:
        path.append(claims[parent])
    return path[::-1]


def _unique_ids(kind: str, ids: Iterable[str]) -> set[str]:
    counts = Counter(ids)
    if repeated := [id_ for id_, count in counts.items() if count > 1]:
        raise ValueError(f"more than one {kind} has the id {', '.join(repeated)}")
    return set(counts)


def _check_known(owner: str, kind: str, named: Iterable[str | None], known: set[str]) -> None:
    for id_ in named:
        if id_ is not None and id_ not in known:
            raise ValueError(f"{owner} names the {kind} {id_}, which does not exist")


def _check_acyclic(parents: Mapping[str, str | None]) -> None:
    rooted: set[str] = set()
    for start in parents:
        trail: dict[str, int] = {}
        current: str | None = start
        while current is not None and current not in rooted:
            if current in trail:
                cycle = list(trail)[trail[current] :]
                raise ValueError(f"claims {', '.join(cycle)} form a cycle of parents")
            trail[current] = len(trail)
            current = parents[current]
        rooted.update(trail)
