"""Find the tag that answers a question, and what its values mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from arguendo.names import CONCLUSION
from arguendo_label_config import vocabulary as words
from arguendo_label_config.tags import Tag, match
from arguendo_label_config.vocabulary import Vocabulary, fold, meaning_of


@dataclass(frozen=True)
class Control:
    """A tag that annotators answer with."""

    kind: str
    name: str
    to_name: str
    meanings: Mapping[str, str]  # The value that a result saves -> our name for it.
    per_region: bool = False
    only_on: frozenset[str] = frozenset()  # The span labels that show it; empty for all.

    def saved(self, ours: str) -> str | None:
        """The config's value for one of our names."""
        return next((saved for saved, meant in self.meanings.items() if meant == ours), None)

    def saved_label(self, label: str, vocabulary: Vocabulary) -> str | None:
        """The config's value for a label that may come from any corpus, or its nearest."""
        if exact := self.saved(label):
            return exact
        for saved, ours in self.meanings.items():
            if fold(label) and fold(label) in (fold(ours), fold(saved)):
                return saved
        return self.saved(meaning_of(label, vocabulary) or label)


def find(
    tags: Sequence[Tag], kind: str, vocabulary: Vocabulary, *needed: str, open_ended: bool = False
) -> Control | None:
    """The control that knows most of a vocabulary. An open-ended one keeps its other labels."""
    matches = [(tag, match(tag.options, vocabulary)) for tag in tags if tag.kind == kind]
    matches = [(tag, found) for tag, found in matches if found and {*needed} <= {*found.values()}]
    if not matches:
        return None
    tag, meanings = max(matches, key=lambda pair: len(pair[1]))
    if open_ended:
        for option in tag.options:
            meanings.setdefault(option.saved, option.mapped or option.names[0])
    return _control(tag, meanings, tags)


def find_spans(tags: Sequence[Tag]) -> tuple[Control | None, Control | None]:
    """The span labels, and the one among them that marks a conclusion's verdict as checked."""
    spans = find(tags, "labels", words.SPANS, open_ended=True)
    if spans is None:
        return None, None
    mark = find([tag for tag in tags if tag.name == spans.name], "labels", words.CHECKED_SPANS)
    marks = dict.fromkeys(mark.meanings if mark else (), CONCLUSION)
    plain = {saved: ours for saved, ours in spans.meanings.items() if saved not in marks}
    return replace(spans, meanings=plain | marks), mark  # Last, so that it is never suggested.


def find_objection(tags: Sequence[Tag], beside_verdict: bool) -> Control | None:
    """A box for notes must not be filled, so the tag has to say that it is for objections."""
    boxes = [tag for tag in tags if tag.kind == "textarea"]
    clues = [(box, box.options[0].mapped or "") for box in boxes]
    clues += [(box, box.name) for box in boxes]
    clues += [(box, box.attributes.get("placeholder", "")) for box in boxes if beside_verdict]
    for box, clue in clues:
        if any(name in fold(clue) for name in words.OBJECTION_NAMES):
            return _control(box, {}, tags)
    return None


def _control(tag: Tag, meanings: Mapping[str, str], tags: Sequence[Tag]) -> Control:
    shown_on = {name.strip() for name in tag.attributes.get("whenlabelvalue", "").split(",")}
    labels = (option for other in tags if other.kind == "labels" for option in other.options)
    only_on = frozenset(option.saved for option in labels if shown_on & {*option.names})
    return Control(tag.kind, tag.name, tag.to_name, meanings, tag.per_region, only_on)
