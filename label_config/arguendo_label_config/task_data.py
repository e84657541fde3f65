"""The data of a task: the texts that it shows, the user's keys, and what we keep out of sight."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from arguendo.document import Claim, Document
from arguendo.errors import ArguendoError, describe
from arguendo.limits import TOO_DEEP, is_too_deep
from arguendo_label_config.schema import Schema
from arguendo_label_config.vocabulary import SPLITS, meaning_of

Json = Mapping[str, Any]

HIDDEN = "arguendo"  # The data key for what no config shows.


class Hidden(BaseModel):
    claims: list[Claim] = []  # Theses that no task asks about, then the path down to the claim.
    ancestor: str | None = None
    claim_first: bool = False
    keys: dict[str, Any] = {}  # The user's keys whose names the config has taken.


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def pack(
    document: Document, schema: Schema, texts: Mapping[str, str], hidden: Hidden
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


class TaskData:
    """Reads what `pack` wrote, or what a team imported itself."""

    def __init__(self, data: object, schema: Schema) -> None:
        if not isinstance(data, Mapping):
            raise ArguendoError("The task has no data object.")
        if is_too_deep(data):
            raise ArguendoError(f"The task's data cannot be read: {TOO_DEEP}.")
        try:
            self.hidden = Hidden.model_validate(data.get(HIDDEN) or {})
        except ValidationError as error:
            raise ArguendoError(f"The task's `{HIDDEN}` is damaged: {describe(error)}") from None
        given = data.get(_id_key(schema))
        self.id = str(given) if isinstance(given, str | int) else None
        self.split = meaning_of(str(data.get("split")), SPLITS)
        self._data, self._schema = data, schema

    def shown(self, part: str) -> Any:
        return _lookup(self._data, self._schema.keys[part]) if part in self._schema.keys else None

    def text(self, part: str) -> str:
        key, value = self._schema.keys[part], self.shown(part)
        if value is None:
            filled = [name for name, given in self._data.items() if given is not None]
            raise ArguendoError(
                f"The task has no `{key}`, which the labelling config shows. "
                f"Its keys are: {', '.join(filled) or 'none'}."
            )
        if not isinstance(value, str | int | float):
            raise ArguendoError(f"The task's `{key}` is a {type(value).__name__}, not text.")
        return str(value)

    def own_keys(self, fields: Iterable[str], read: Iterable[str]) -> dict[str, Any]:
        """All but the parts that were `read`. A key named like one of our fields gets a prefix."""
        schema = self._schema
        ours = [HIDDEN, *(schema.keys[part] for part in read)]
        ours += [key for key in schema.shown_keys if _lookup(self._data, key) == ""]
        ours += [_id_key(schema)] if self.id is not None else []
        ours += ["split"] if self.split else []
        own, reserved = _without(self._data, ours) | self.hidden.keys, set(fields)
        return {f"data_{key}" if key in reserved else key: value for key, value in own.items()}


def _id_key(schema: Schema) -> str:
    return "tree_id" if schema.holds_trees else "id"


def _lookup(data: Any, key: str) -> Any:
    for step in key.split("."):
        data = data.get(step) if isinstance(data, Mapping) else None
    return data


def _place(data: dict[str, Any], key: str, value: str) -> None:
    outer, _, inner = key.partition(".")
    if inner:  # A copy, since the object may be the document's own.
        known = data.get(outer)
        data[outer] = dict(known) if isinstance(known, Mapping) else {}
        _place(data[outer], inner, value)
    else:
        data[key] = value


def _without(data: Json, keys: list[str]) -> dict[str, Any]:
    kept = {}
    for name, value in data.items():
        inner = [key.removeprefix(f"{name}.") for key in keys if key.startswith(f"{name}.")]
        if inner and isinstance(value, Mapping):
            if rest := _without(value, inner):
                kept[name] = rest
        elif name not in keys:
            kept[name] = value
    return kept
