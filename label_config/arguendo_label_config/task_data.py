"""Documents as the data of Label Studio tasks, and back."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast

from pydantic import BaseModel, ValidationError

from arguendo.document import (
    Claim,
    Comparison,
    Document,
    Pair,
    Text,
    Tree,
    parse_document,
    path_to,
)
from arguendo.errors import ArguendoError, describe
from arguendo_label_config.schema import Schema

Json = Mapping[str, Any]

HIDDEN = "arguendo"  # The data key for what no config shows.
_SPLITS = {"train": "train", "dev": "dev", "val": "dev", "validation": "dev", "test": "test"}


class _Hidden(BaseModel):
    claims: list[Claim] = []  # Theses that no task asks about, then the path down to the claim.
    ancestor: str | None = None
    claim_first: bool = False
    keys: dict[str, Any] = {}  # The user's keys whose names the config has taken.


@dataclass(frozen=True)
class Question:
    """What a tree or pair task asks: how the last claim of a small tree stands to an ancestor."""

    tree: Tree
    ancestor: str
    claim: str
    claim_first: bool

    def answer_in(self, tree: Tree) -> Comparison:
        """The claim or pair of a tree that holds the answer."""
        claim = tree.claims_by_id().get(self.claim)
        if claim and claim.parent == self.ancestor:
            return claim
        asked = (self.ancestor, self.claim)
        return next((p for p in tree.pairs if (p.ancestor, p.claim) == asked), Comparison())

    def sides(self) -> dict[str, bool]:
        """For each text that can be chosen as the more specific, whether it is the claim."""
        first = self.claim_first
        return {"claim": True, "ancestor": False, "first": first, "second": not first}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def text_data(text: Text, schema: Schema) -> dict[str, Any]:
    return _data(text, schema, {"text": text.text}, _Hidden())


def answers_of(tree: Tree) -> dict[tuple[str, str], Comparison]:
    """The labels for each (ancestor, claim) that a tree asks about: its edges and its pairs."""
    answers: dict[tuple[str, str], Comparison] = {
        (claim.parent, claim.id): claim for claim in tree.claims if claim.parent is not None
    }
    for pair in tree.pairs:
        given = {key: value for key, value in pair if value is not None}
        known = answers.get((pair.ancestor, pair.claim), pair)
        answers[pair.ancestor, pair.claim] = known.model_copy(update=given)
    return answers


def tree_data(tree: Tree, schema: Schema) -> Iterator[tuple[dict[str, Any], Question]]:
    order = list(answers_of(tree))
    if schema.template == "pair":  # In tree order, the claim that recurs would be the parent.
        order.sort(key=lambda ids: digest("order", tree.id, *ids))

    claims = tree.unlabelled().claims_by_id()
    involved = {id_ for ids in order for id_ in ids}
    lone_theses = [claim for claim in claims.values() if claim.id not in involved]
    for ancestor, claim in order:
        path = path_to(claim, claims)
        at = path.index(claims[ancestor])
        claim_first = schema.template == "pair" and int(digest(tree.id, ancestor, claim), 16) % 2
        first, second = (path[-1], path[at]) if claim_first else (path[at], path[-1])
        texts = {
            "path": _lines(path[:at]),
            "ancestor": path[at].text,
            "between": _lines(path[at + 1 : -1]),
            "claim": path[-1].text,
            "first": first.text,
            "second": second.text,
        }
        hidden = _Hidden(
            claims=[*lone_theses, *path], ancestor=ancestor, claim_first=bool(claim_first)
        )
        question = Question(tree, ancestor, claim, hidden.claim_first)
        yield _data(tree, schema, texts, hidden), question
        lone_theses = []


def task_key(data: Json, schema: Schema) -> str:
    """The identity of a task: the same for the same text under the same id."""
    hidden = _hidden(data)
    texts = [_lookup(data, schema.keys[part]) for part in sorted(schema.keys)]
    claims = [hidden.ancestor, *(claim.id for claim in hidden.claims[-1:])]
    return digest(_given_id(data, schema), claims, texts)


def read_task(task: Json, schema: Schema) -> Document:
    """The unlabelled document of a task. A tree holds the whole path, and its claim comes last."""
    if schema.holds_trees:
        return read_question(task, schema).tree
    data = _data_of(task)
    text = _text(data, schema, "text")
    fallback = f"task-{task['id']}" if task.get("id") is not None else digest(text)
    record = {"id": _given_id(data, schema) or fallback, "text": text, "split": _split(data)}
    taken = [*Text.model_fields, "claims"]
    return parse_document({**_own_keys(data, schema, taken), **record})


def read_question(task: Json, schema: Schema) -> Question:
    data = _data_of(task)
    hidden = _hidden(data)
    parts = ["ancestor", "claim"] if schema.template == "tree" else ["first", "second"]
    above, below = (_text(data, schema, p) for p in parts[:: -1 if hidden.claim_first else 1])

    if hidden.claims and hidden.ancestor is not None:
        ancestor, claim = hidden.ancestor, hidden.claims[-1]
        shown = {ancestor: above, claim.id: below}  # They may have been corrected since.
        claims = [c.model_copy(update={"text": shown.get(c.id, c.text)}) for c in hidden.claims]
        record = _own_keys(data, schema, Tree.model_fields)
    else:  # A row that the team imported itself: its keys describe the claim.
        ancestor = digest(above)
        own = _own_keys(data, schema, Claim.model_fields)
        claim = Claim(id=digest(above, below), parent=ancestor, text=below, **own)
        claims, record = [Claim(id=ancestor, text=above), claim], {}

    record |= {
        "id": _given_id(data, schema) or claims[0].id,
        "split": _split(data),
        "claims": claims,
        "pairs": [] if claim.parent == ancestor else [Pair(ancestor=ancestor, claim=claim.id)],
    }
    return Question(cast(Tree, parse_document(record)), ancestor, claim.id, hidden.claim_first)


def read_for_models(task: Json, schema: Schema) -> Document:
    """Like `read_task`, without the claims above the ancestor: labelling those is wasted work."""
    if not schema.holds_trees:
        return read_task(task, schema)
    question = read_question(task, schema)
    path = path_to(question.claim, question.tree.claims_by_id())
    top, *rest = path[[claim.id for claim in path].index(question.ancestor) :]
    claims = [top.model_copy(update={"parent": None}), *rest]
    return question.tree.model_copy(update={"claims": claims})


def _lines(claims: list[Claim]) -> str:
    """One claim a line, which is how the template tells them apart."""
    return "\n".join(" ".join(claim.text.split()) for claim in claims)


def _id_key(schema: Schema) -> str:
    return "tree_id" if schema.holds_trees else "id"


def _data(
    document: Document, schema: Schema, texts: Mapping[str, str], hidden: _Hidden
) -> dict[str, Any]:
    """The user's keys stay at the top, where Label Studio can filter by them."""
    data: dict[str, Any] = {}
    for part, key in schema.keys.items():
        _place(data, key, texts[part])
    data.setdefault(_id_key(schema), document.id)
    if document.split:
        data.setdefault("split", document.split)
    for key, value in (document.model_extra or {}).items():
        (hidden.keys if key in data or key == HIDDEN else data)[key] = value
    for key in schema.shown_keys:
        if _lookup(data, key) is None:
            _place(data, key, "")
    if kept := {key: value for key, value in hidden.model_dump(mode="json").items() if value}:
        data[HIDDEN] = kept
    return data


def _own_keys(data: Json, schema: Schema, taken: Iterable[str]) -> dict[str, Any]:
    """The user's keys. One that is named like a field of ours gets the prefix `data_`."""
    ours = {HIDDEN, *(key.split(".")[0] for key in schema.keys.values())}
    ours.update(key for key in schema.shown_keys if data.get(key) == "")
    ours.update([_id_key(schema)] if _given_id(data, schema) else [])
    ours.update(["split"] if _split(data) else [])
    own = {key: value for key, value in data.items() if key not in ours} | _hidden(data).keys
    reserved = set(taken)
    return {f"data_{key}" if key in reserved else key: value for key, value in own.items()}


def _data_of(task: Json) -> Json:
    data = task.get("data") if isinstance(task, Mapping) else None
    if not isinstance(data, Mapping):
        raise ArguendoError("The task has no data object.")
    return data


def _hidden(data: Json) -> _Hidden:
    try:
        return _Hidden.model_validate(data.get(HIDDEN) or {})
    except ValidationError as error:
        raise ArguendoError(f"The task's `{HIDDEN}` data is damaged: {describe(error)}") from None


def _given_id(data: Json, schema: Schema) -> str | None:
    given = data.get(_id_key(schema))
    return str(given) if isinstance(given, str | int) else None


def _split(data: Json) -> str | None:
    return _SPLITS.get(str(data.get("split")).strip().lower())


def _text(data: Json, schema: Schema, part: str) -> str:
    key = schema.keys[part]
    value = _lookup(data, key)
    if value is None:
        raise ArguendoError(
            f"The task has no `{key}`, which the labelling config shows. "
            f"Its keys are: {', '.join(data) or 'none'}."
        )
    if not isinstance(value, str | int | float):
        raise ArguendoError(f"The task's `{key}` is a {type(value).__name__}, not text.")
    return str(value)


def _lookup(data: Any, key: str) -> Any:
    for step in key.split("."):
        data = data.get(step) if isinstance(data, Mapping) else None
    return data


def _place(data: dict[str, Any], key: str, value: str) -> None:
    *outer, last = key.split(".")
    for step in outer:
        data = data.setdefault(step, {})
    data[last] = value
