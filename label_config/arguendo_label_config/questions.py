"""A tree as tasks that each ask about a claim and one of its ancestors, and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from arguendo.document import Claim, Comparison, Pair, Tree, parse_document, path_to
from arguendo_label_config.schema import Schema
from arguendo_label_config.task_data import Hidden, Json, TaskData, digest, pack


@dataclass(frozen=True)
class Question:
    """What a tree or pair task asks: how a claim stands to an ancestor."""

    tree: Tree
    ancestor: str
    claim: str
    claim_first: bool

    def answer_in(self, tree: Tree) -> Comparison:
        """The claim or pair of a tree that holds the answer."""
        return answers_of(tree).get((self.ancestor, self.claim), Comparison())

    def sides(self) -> dict[str, bool]:
        """For each text that can be chosen as the more specific, whether it is the claim."""
        first = self.claim_first
        return {"claim": True, "ancestor": False, "first": first, "second": not first}


def answers_of(tree: Tree) -> dict[tuple[str, str], Comparison]:
    """The labels for each (ancestor, claim) that a tree asks about: its edges and its pairs."""
    answers: dict[tuple[str, str], Comparison] = {
        (claim.parent, claim.id): claim for claim in tree.claims if claim.parent is not None
    }
    for pair in tree.pairs:
        known = answers.get((pair.ancestor, pair.claim))
        given = {key: value for key, value in pair if value is not None}
        answers[pair.ancestor, pair.claim] = known.model_copy(update=given) if known else pair
    return answers


def tree_data(tree: Tree, schema: Schema) -> Iterator[tuple[dict[str, Any], Question]]:
    """Each task carries its whole path, so the tree can be put together from any of them."""
    shuffled = schema.template == "pair"
    order = list(answers_of(tree))
    if shuffled:  # In tree order, the claim that recurs would be the parent.
        order.sort(key=lambda ids: digest("order", tree.id, *ids))

    claims = tree.unlabelled().claims_by_id()
    involved = {id_ for ids in order for id_ in ids}
    lone_theses = [claim for claim in claims.values() if claim.id not in involved]
    for ancestor, claim in order:
        path = path_to(claim, claims)
        at = [step.id for step in path].index(ancestor)
        claim_first = shuffled and int(digest(tree.id, ancestor, claim), 16) % 2 == 1
        first, second = (path[-1], path[at]) if claim_first else (path[at], path[-1])
        texts = {
            "path": _lines(path[:at]),
            "ancestor": path[at].text,
            "between": _lines(path[at + 1 : -1]),
            "claim": path[-1].text,
            "first": first.text,
            "second": second.text,
        }
        hidden = Hidden(claims=[*lone_theses, *path], ancestor=ancestor, claim_first=claim_first)
        yield pack(tree, schema, texts, hidden), Question(tree, ancestor, claim, claim_first)
        lone_theses = []


def read_question(task: Json, schema: Schema) -> Question:
    data = TaskData(task.get("data"), schema)
    hidden = data.hidden
    if schema.template == "tree":
        parts = ["ancestor", "claim"]
    else:
        parts = ["second", "first"] if hidden.claim_first else ["first", "second"]
    above, below = map(data.text, parts)

    if hidden.claims and hidden.ancestor is not None:
        ancestor, claim = hidden.ancestor, hidden.claims[-1]
        shown = {ancestor: above, claim.id: below}  # They may have been corrected since.
        claims = [c.model_copy(update={"text": shown.get(c.id, c.text)}) for c in hidden.claims]
        record = data.own_keys(Tree.model_fields, schema.keys)
    else:  # A row that the team imported itself: its keys describe the claim.
        ancestor, own = digest(above), data.own_keys(Claim.model_fields, parts)
        claim = Claim(id=digest(above, below), parent=ancestor, text=below, **own)
        claims, record = [Claim(id=ancestor, text=above), claim], {}

    thesis = str(data.shown("path") or "").partition("\n")[0] or above
    record |= {
        "id": data.id or digest(thesis),
        "split": data.split,
        "claims": claims,
        "pairs": [] if claim.parent == ancestor else [Pair(ancestor=ancestor, claim=claim.id)],
    }
    return Question(cast(Tree, parse_document(record)), ancestor, claim.id, hidden.claim_first)


def _lines(claims: list[Claim]) -> str:
    """One claim a line, which is how the template tells them apart."""
    return "\n".join(" ".join(claim.text.split()) for claim in claims)
