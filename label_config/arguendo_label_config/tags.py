"""The tags of a labelling config, and which of their options mean what."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from arguendo.errors import ArguendoError
from arguendo.limits import LONGEST_CONFIG, MOST_TAGS, TOO_DEEP, is_too_deep
from arguendo_label_config.vocabulary import CLOSED, YES_AND_NO, Vocabulary, fold, meaning_of

DATA_KEY = re.compile(r"\$([\w.]*\w)")


@dataclass(frozen=True)
class Option:
    """A label, a choice or a text."""

    saved: str  # What stands for it in a result or in a task's data.
    names: tuple[str, ...]
    mapped: str | None  # What the team says that it means.


@dataclass(frozen=True)
class Tag:
    kind: str
    attributes: Mapping[str, str]
    options: tuple[Option, ...]

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    @property
    def to_name(self) -> str:
        return self.attributes.get("toname", "").split(",")[0]

    @property
    def per_region(self) -> bool:
        return self.attributes.get("perregion", "").lower() == "true"


def read_tags(xml: str, label_map: Mapping[str, str]) -> list[Tag]:
    """Every tag in order. Like Label Studio, this ignores the case of tags and attributes."""
    if len(xml) > LONGEST_CONFIG or xml.count("<") > 2 * MOST_TAGS:
        raise ArguendoError(
            f"A labelling config may have {LONGEST_CONFIG:,} characters and {MOST_TAGS:,} tags."
        )
    try:
        root = ElementTree.fromstring(xml.strip(), forbid_dtd=True)
    except DefusedXmlException:
        raise ArguendoError("The labelling config may not declare a DTD or entities.") from None
    except (ParseError, UnicodeError) as error:
        raise ArguendoError(f"The labelling config is not valid XML: {error}.") from None
    if is_too_deep(root, iter):
        raise ArguendoError(f"The labelling config cannot be read: {TOO_DEEP}.")

    folded_map = {theirs.casefold(): ours for theirs, ours in label_map.items()}
    tags = [_read_tag(element, folded_map) for element in root.iter()]
    known = {
        spelling
        for tag in tags
        for option in tag.options
        for spelling in _map_keys(tag.kind, tag.name, option.names)
    }
    if unknown := [theirs for theirs in label_map if theirs.casefold() not in known]:
        raise ArguendoError(
            f"The label map names {', '.join(unknown)}, which the labelling config does not have."
        )
    for tag in tags:
        _check_meanings(tag)
    return tags


def match(options: Iterable[Option], vocabulary: Vocabulary) -> dict[str, str]:
    """Saved value -> our name. The team's map comes first, then each name's best match."""
    options = list(options)
    found = {
        option.saved: ours
        for option in options
        if option.mapped and (ours := meaning_of(option.mapped, vocabulary))
    }
    for ours, spellings in vocabulary.items():
        candidates = (
            option.saved
            for spelling in spellings.split()
            for option in options
            if not option.mapped and option.saved not in found
            if spelling in map(fold, option.names)
        )
        if ours not in found.values() and (saved := next(candidates, None)):
            found[saved] = ours
    return found


def _read_tag(element: Element, label_map: Mapping[str, str]) -> Tag:
    kind, attributes = element.tag.lower(), _attributes(element)
    name = attributes.get("name", "")

    def option(saved: str, *names: str) -> Option:
        mapped = (label_map[key] for key in _map_keys(kind, name, names) if key in label_map)
        return Option(saved, names, next(mapped, None) or _yes_or_no(name, names[0]))

    options = []
    if kind == "text":
        key = DATA_KEY.fullmatch(attributes.get("value", "").strip())
        if key and attributes.get("valuetype", "text").lower() == "text":
            options.append(option(key[1], key[0], name))
    elif kind == "textarea":
        options.append(option(name, name))
    elif kind in ("labels", "choices", "relations"):
        for child in element.iter():
            given = _attributes(child)
            if child.tag.lower() == kind.removesuffix("s") and (value := given.get("value")):
                saved = given.get("alias") or value
                options.append(option(saved, value, saved))
    return Tag(kind, attributes, tuple(options))


def _check_meanings(tag: Tag) -> None:
    """Spans and links may be mapped to any name. For the rest, an unknown one is a typing error."""
    for option in tag.options if tag.kind in CLOSED else ():
        if option.mapped and not meaning_of(option.mapped, CLOSED[tag.kind]):
            raise ArguendoError(
                f"The label map says that {option.names[0]} means {option.mapped}. "
                f"It can mean: {', '.join(CLOSED[tag.kind])}."
            )


def _attributes(element: Element) -> dict[str, str]:
    return {key.lower(): value for key, value in element.attrib.items()}


def _map_keys(kind: str, tag_name: str, names: tuple[str, ...]) -> list[str]:
    """How a label map may name an option: `Yes`, or `verdict.Yes` where two controls have one."""
    if kind == "text":  # Only as `$key`, since a text and a label are often called the same.
        names = names[:1]
    return [f"{prefix}{name}".casefold() for prefix in (f"{tag_name}.", "") for name in names]


def _yes_or_no(tag_name: str, value: str) -> str | None:
    for questions, (yes, no) in YES_AND_NO.items():
        if fold(tag_name) in questions.split():
            return {"yes": yes, "true": yes, "no": no, "false": no}.get(fold(value))
    return None
