"""What a labelling config can hold, under which names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from arguendo.errors import ArguendoError
from arguendo.names import TASK_NAMES, TaskName, TemplateName
from arguendo_label_config import vocabulary as words
from arguendo_label_config.controls import Control, find, find_objection, find_spans
from arguendo_label_config.tags import DATA_KEY, Option, Tag, match, read_tags
from arguendo_label_config.vocabulary import Vocabulary, fold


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
    texts = _texts(tags)
    controls = [tag for tag in tags if tag.to_name in texts]
    spans, mark = find_spans(controls)
    controls = [
        tag for tag in controls if (tag.to_name == spans.to_name if spans else not tag.per_region)
    ]
    verdict = find(controls, "choices", words.VERDICTS, words.SUFFICIENT, words.INSUFFICIENT)
    objection = find_objection(controls, beside_verdict=verdict is not None)
    judgement = verdict or objection
    main = spans or judgement
    if main is None:
        return None
    return Schema(
        template="argument" if judgement and not judgement.per_region else "essay",
        keys={"text": texts[main.to_name].saved},
        spans=spans,
        relations=spans and find(tags, "relations", words.RELATIONS, open_ended=True),
        verdict=verdict,
        objection=objection,
        checked=mark or find([t for t in controls if t.per_region], "choices", words.CHECKS),
        no_argument=find([t for t in controls if not t.per_region], "choices", words.NO_ARGUMENTS),
    )


def _tree_schema(tags: Sequence[Tag]) -> Schema | None:
    controls = [tag for tag in tags if not tag.per_region]
    stance = find(controls, "choices", words.STANCES, "pro", "con")
    texts = _texts(tags)
    parts = _parts(texts, words.TREE_TEXTS)
    context = (parts.get("path"), parts.get("between"))
    compared = [text for text in texts.values() if text not in context]
    if len(compared) == 2 and not {"claim", "ancestor"} <= parts.keys():
        upper, lower = compared
        if "ancestor" in parts:
            parts["claim"] = lower if parts["ancestor"] == upper else upper
        elif "claim" in parts and parts["claim"].mapped:
            parts["ancestor"] = upper if parts["claim"] == lower else lower
        elif stance and texts.get(stance.to_name) == lower:
            parts |= {"ancestor": upper, "claim": lower}
    if not {"claim", "ancestor"} <= parts.keys():
        return None
    vocabulary = _naming(parts, words.TREE_SPECIFICITY)
    specificity = find(controls, "choices", vocabulary, "claim", "ancestor")
    if not (stance or specificity):
        return None
    return Schema("tree", _keys(parts), stance=stance, specificity=specificity)


def _pair_schema(tags: Sequence[Tag]) -> Schema | None:
    texts = _texts(tags)
    parts = _parts(texts, words.PAIR_TEXTS)
    if not parts and len(texts) == 2:
        parts = dict(zip(words.PAIR_TEXTS, texts.values(), strict=True))
    # "A or B" could ask anything, so the config has to mention specificity or map the choices.
    wording = fold(" ".join(value for tag in tags for value in tag.attributes.values()))
    controls = [t for t in tags if "specific" in wording or any(o.mapped for o in t.options)]
    vocabulary = _naming(parts, words.PAIR_SPECIFICITY)
    specificity = find(controls, "choices", vocabulary, "first", "second")
    if specificity is None or len(parts) < 2:
        return None
    return Schema("pair", _keys(parts), specificity=specificity)


def _texts(tags: Sequence[Tag]) -> dict[str, Option]:
    return {tag.name: tag.options[0] for tag in tags if tag.kind == "text" and tag.options}


def _parts(texts: Mapping[str, Option], vocabulary: Vocabulary) -> dict[str, Option]:
    by_key = {text.saved: text for text in texts.values()}
    return {part: by_key[key] for key, part in match(texts.values(), vocabulary).items()}


def _keys(parts: Mapping[str, Option]) -> dict[str, str]:
    return {part: text.saved for part, text in parts.items()}


def _naming(parts: Mapping[str, Option], vocabulary: Vocabulary) -> Vocabulary:
    """A choice that is called like one of the texts means that text, whatever else it may mean."""
    called = {part: [fold(name) for name in text.names] for part, text in parts.items()}
    taken = {name for names in called.values() for name in names}
    return {
        ours: " ".join([*called.get(ours, ()), *(s for s in spellings.split() if s not in taken)])
        for ours, spellings in vocabulary.items()
    }


def _what_is_missing(tags: Sequence[Tag]) -> str:
    def listed(*kinds: str) -> str:
        found = [option.names[0] for tag in tags if tag.kind in kinds for option in tag.options]
        return ", ".join(found) or "none"

    start = "The labelling config has nothing that Arguendo can fill."
    if not _texts(tags):
        return (
            f'{start} It needs a <Text name="text" value="$text"/> whose task data holds the text '
            'itself. HyperText, Paragraphs and valueType="url" are not supported.'
        )
    return (
        f"{start} It needs one of these: <Labels> on a <Text>, with Premise or Conclusion; "
        "<Choices> with Sufficient and Insufficient; a <TextArea> named objection; "
        "the texts $claim and $parent, and <Choices> with Pro and Con or with Claim and Parent; "
        "two texts, and <Choices> named specificity with First and Second. "
        f"Its texts are: {listed('text')}. Its labels and choices are: "
        f"{listed('labels', 'choices')}. A label map can say what your own names mean."
    )
