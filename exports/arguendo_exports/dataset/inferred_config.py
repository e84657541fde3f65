"""An export does not include its labelling config, but its results show most of it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from arguendo_exports.dataset.annotators import Json
from arguendo_label_config import load_template
from arguendo_label_config import vocabulary as words

_TAGS = {"labels": "Labels", "choices": "Choices", "textarea": "TextArea"}


class _Control(NamedTuple):
    kind: str
    name: str
    to_name: str
    per_region: bool


def infer_config(tasks: list[Json]) -> str:
    data = tasks[0]["data"] if tasks else {}
    texts = [key for key, value in data.items() if isinstance(value, str)]
    controls: dict[_Control, dict[str, None]] = defaultdict(dict)
    relations = dict.fromkeys(words.RELATIONS)
    for item in _items(tasks):
        kind, value = str(item.get("type")), item.get("value")
        if kind == "relation":
            relations |= dict.fromkeys(_strings(item.get("labels")))
        elif kind in _TAGS and isinstance(value, dict):
            per_region = kind != "labels" and "start" in value
            control = _Control(
                kind, str(item.get("from_name")), str(item.get("to_name")), per_region
            )
            controls[control] |= dict.fromkeys(_strings(value.get(kind)))
    if not controls:
        name = "pair" if "second" in data else "tree" if "claim" in data else "essay"
        return load_template(name).config

    if all(words.meaning_of(v, words.NO_ARGUMENTS) for seen in controls.values() for v in seen):
        controls[next(iter(controls))._replace(kind="labels", name="spans")] = {}

    view = Element("View")
    shown = {key: key for key in texts} | {c.to_name: _key(c.to_name, texts) for c in controls}
    for name, key in shown.items():
        SubElement(view, "Text", name=name, value=f"${key}")
    _add_options(SubElement(view, "Relations"), "Relation", list(relations))
    for (kind, name, to_name, per_region), seen in controls.items():
        tag = SubElement(view, _TAGS[kind], name=name, toName=to_name)
        tag.set("perRegion", str(per_region).lower())
        if kind == "choices":
            _add_options(tag, "Choice", _completed(list(seen), _question(name, list(seen), data)))
        elif kind == "labels":
            if f'<Labels name="{name}"' in load_template("essay").config:
                seen |= dict.fromkeys(words.SPANS)  # Beside ours, Claim is a label of its own.
            _add_options(tag, "Label", _completed(list(seen), words.SPANS))
    return tostring(view, encoding="unicode")


def _items(tasks: list[Json]) -> Iterator[Json]:
    for task in tasks:
        for labels in [*(task.get("annotations") or ()), *(task.get("predictions") or ())]:
            if isinstance(labels, dict):
                yield from labels.get("result") or ()


def _strings(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []


def _key(name: str, texts: list[str]) -> str:
    """The data key that a <Text> of this name shows, unless that is in doubt."""
    if name in texts:
        return name
    others = [key for key in texts if key not in ("id", "split")]
    return others[0] if len(others) == 1 else "text" if "text" in texts else name


def _question(name: str, seen: list[str], data: Json) -> words.Vocabulary:
    if "specific" in words.fold(name):
        return words.PAIR_SPECIFICITY if "second" in data else words.TREE_SPECIFICITY
    known = (words.VERDICTS, words.STANCES)
    return next((each for each in known if all(words.meaning_of(v, each) for v in seen)), {})


def _completed(seen: list[str], vocabulary: words.Vocabulary) -> list[str]:
    """In a small export, nobody may have chosen some answer that the question needs."""
    meant = {words.meaning_of(value, vocabulary) for value in seen}
    return [*seen, *(ours for ours in vocabulary if ours not in meant)]


def _add_options(parent: Element, tag: str, values: list[str]) -> None:
    for value in values:
        SubElement(parent, tag, value=value)
