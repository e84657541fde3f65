"""What a labelling config can hold, under which names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from arguendo.errors import ArguendoError
from arguendo.names import CONCLUSION, TASK_NAMES, TaskName, TemplateName
from arguendo_label_config import vocabulary as words
from arguendo_label_config.tags import DATA_KEY, Tag, match, read_tags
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


@dataclass(frozen=True)
class Schema:
    template: TemplateName  # The nearest of our templates.
    keys: Mapping[str, str]  # The part that a text plays (text, claim, path...) -> its data key.
    shown_keys: tuple[str, ...] = ()  # Label Studio refuses a task that lacks one of these.
    spans: Control | None = None
    relations: Control | None = None
    verdict: Control | None = None
    objection: Control | None = None
    checked: Control | None = None
    no_argument: Control | None = None
    stance: Control | None = None
    specificity: Control | None = None

    @staticmethod
    def parse(xml: str, label_map: Mapping[str, str] | None = None) -> "Schema":
        """Read a config. `label_map` says what a team's own names mean: {theirs: ours}."""
        tags = read_tags(xml, label_map or {})
        _check_meanings(tags)
        text = _text_schema(tags)
        schema = text if text and text.spans else _tree_schema(tags) or _pair_schema(tags) or text
        if schema is None:
            raise ArguendoError(_what_is_missing(tags))
        values = (tag.attributes.get("value", "") for tag in tags if tag.name)
        shown = dict.fromkeys(key for value in values for key in DATA_KEY.findall(value))
        return replace(schema, shown_keys=tuple(shown))

    @property
    def tasks(self) -> tuple[TaskName, ...]:
        """The tasks whose labels the config has a place for."""
        controls = {
            "spans": self.spans,
            "relations": self.relations,
            "sufficiency": self.verdict,
            "objections": self.objection,
            "stance": self.stance,
            "specificity": self.specificity,
        }
        return tuple(task for task in TASK_NAMES if controls[task])

    @property
    def holds_trees(self) -> bool:
        return self.template in ("tree", "pair")


def _text_schema(tags: Sequence[Tag]) -> Schema | None:
    keys = {tag.name: tag.options[0].saved for tag in tags if tag.kind == "text" and tag.options}
    controls = [tag for tag in tags if tag.to_name in keys]
    spans = _find(controls, "labels", words.SPANS, open_ended=True)
    controls = [
        tag for tag in controls if (tag.to_name == spans.to_name if spans else not tag.per_region)
    ]
    verdict = _find(controls, "choices", words.VERDICTS, words.SUFFICIENT, words.INSUFFICIENT)
    objection = _find_objection(controls, beside_verdict=verdict is not None)
    main = spans or verdict or objection
    if main is None:
        return None
    judgement = verdict or objection
    whole_text = [tag for tag in controls if not tag.per_region]
    per_region = [tag for tag in controls if tag.per_region]
    checked = spans and _find(
        [t for t in tags if t.name == spans.name], "labels", words.CHECKED_SPANS
    )
    if spans and checked:  # As a span label, the mark shows in the text. Its span is a conclusion.
        plain = {
            saved: ours for saved, ours in spans.meanings.items() if saved not in checked.meanings
        }
        spans = replace(spans, meanings=plain | dict.fromkeys(checked.meanings, CONCLUSION))
    return Schema(
        template="argument" if judgement and not judgement.per_region else "essay",
        keys={"text": keys[main.to_name]},
        spans=spans,
        relations=spans and _find(tags, "relations", words.RELATIONS, open_ended=True),
        verdict=verdict,
        objection=objection,
        checked=checked or _find(per_region, "choices", words.CHECKS),
        no_argument=_find(whole_text, "choices", words.NO_ARGUMENTS),
    )


def _tree_schema(tags: Sequence[Tag]) -> Schema | None:
    controls = [tag for tag in tags if not tag.per_region]
    stance = _find(controls, "choices", words.STANCES, "pro", "con")
    specificity = _find(controls, "choices", words.TREE_SPECIFICITY, "claim", "ancestor")
    keys = _text_keys(tags, words.TREE_TEXTS)
    if (stance or specificity) and {"claim", "ancestor"} <= keys.keys():
        return Schema("tree", keys, stance=stance, specificity=specificity)
    return None


def _pair_schema(tags: Sequence[Tag]) -> Schema | None:
    # "A or B" could ask anything, so the config has to mention specificity or map the choices.
    wording = fold(" ".join(value for tag in tags for value in tag.attributes.values()))
    controls = [t for t in tags if "specific" in wording or any(o.mapped for o in t.options)]
    specificity = _find(controls, "choices", words.PAIR_SPECIFICITY, "first", "second")
    keys = _text_keys(tags, words.PAIR_TEXTS)
    return Schema("pair", keys, specificity=specificity) if specificity and len(keys) == 2 else None


def _text_keys(tags: Sequence[Tag], vocabulary: Vocabulary) -> dict[str, str]:
    texts = (option for tag in tags if tag.kind == "text" for option in tag.options)
    return {part: key for key, part in match(texts, vocabulary).items()}


def _find(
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


def _find_objection(tags: Sequence[Tag], beside_verdict: bool) -> Control | None:
    """A box for notes must not be filled, so the tag has to say that it is for objections."""
    for attribute in ("name", "placeholder") if beside_verdict else ("name",):
        for tag in tags:
            said = fold(tag.attributes.get(attribute, ""))
            if tag.kind == "textarea" and (
                any(name in said for name in words.OBJECTION_NAMES)
                or any(fold(option.mapped or "") == "objection" for option in tag.options)
            ):
                return _control(tag, {}, tags)
    return None


def _control(tag: Tag, meanings: Mapping[str, str], tags: Sequence[Tag]) -> Control:
    shown_on = {name.strip() for name in tag.attributes.get("whenlabelvalue", "").split(",")}
    labels = (option for other in tags if other.kind == "labels" for option in other.options)
    only_on = frozenset(option.saved for option in labels if shown_on & {*option.names})
    return Control(tag.kind, tag.name, tag.to_name, meanings, tag.per_region, only_on)


def _check_meanings(tags: Sequence[Tag]) -> None:
    """Spans and links may be mapped to any name. For the rest, an unknown one is a typing error."""
    for tag in tags:
        for option in tag.options if tag.kind in words.CLOSED else ():
            if option.mapped and not meaning_of(option.mapped, words.CLOSED[tag.kind]):
                raise ArguendoError(
                    f"The label map says that {option.names[0]} means {option.mapped}. "
                    f"It can mean: {', '.join(words.CLOSED[tag.kind])}."
                )


def _what_is_missing(tags: Sequence[Tag]) -> str:
    def listed(*kinds: str) -> str:
        found = [option.names[0] for tag in tags if tag.kind in kinds for option in tag.options]
        return ", ".join(found) or "none"

    start = "The labelling config has nothing that Arguendo can fill."
    if listed("text") == "none":
        return (
            f'{start} It needs a <Text name="text" value="$text"/> whose task data holds the text '
            'itself. HyperText, Paragraphs and valueType="url" are not supported.'
        )
    return (
        f"{start} It needs one of these: <Labels> on a <Text>, with Premise or Conclusion; "
        "<Choices> with Sufficient and Insufficient; a <TextArea> named objection; "
        "the texts $claim and $parent, and <Choices> with Pro and Con or with Claim and Parent; "
        "the texts $first and $second, and <Choices> named specificity with First and Second. "
        f"Its texts are: {listed('text')}. Its labels and choices are: "
        f"{listed('labels', 'choices')}. A label map can say what your own names mean."
    )
