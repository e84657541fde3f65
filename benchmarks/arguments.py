"""The sets of arguments that people have labelled, each found by its file's name."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from arguendo import ArguendoError, Text, Verdict
from recipes import corpora
from recipes.mixes import MIXES

Labelled = Iterator[tuple[str, bool]]  # A text, and whether it is sufficient.


def load(folder: Path, name: str, sample: int | None = None) -> list[Text]:
    """The set in a fixed random order, so that a smaller sample is part of a larger one."""
    file_name, read = SETS[name]
    if not (path := next(folder.rglob(file_name), None)):
        raise ArguendoError(f"{name} is read from {file_name}, which is not under {folder}.")
    texts = [
        Text(id=f"{name}:{number}", text=text, verdicts=[Verdict(sufficient=sufficient)])
        for number, (text, sufficient) in enumerate(read(path))
    ]
    return random.Random(0).sample(texts, len(texts))[:sample]


def balanced(texts: Sequence[Text]) -> list[Text]:
    """Sufficient and insufficient ones in turn, until either kind runs out."""
    sides = ([t for t in texts if t.verdicts[0].sufficient is side] for side in (True, False))
    return [text for pair in zip(*sides, strict=False) for text in pair]


def with_probabilities(gold: Sequence[Text], probabilities: Sequence[float]) -> list[Text]:
    """What a method would have predicted, in the form that is scored."""
    return [
        Text(id=text.id, text=text.text, verdicts=[Verdict(sufficient=p > 0.5, probability=p)])
        for text, p in zip(gold, probabilities, strict=True)
    ]


def tab_rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("latin-1").split("\n") if line]


def _casa(path: Path) -> Labelled:
    for row in json.loads(path.read_bytes()):
        yield row["text"], row["reference"] == "Valid"


def _mafalda(path: Path) -> Labelled:
    for row in map(json.loads, path.read_bytes().splitlines()):
        yield row["text"], all(label == "nothing" for _, _, label in row["labels"])


def _cocolofa(path: Path) -> Labelled:
    for article in json.loads(path.read_bytes()):
        for row in article["comments"]:
            yield row["comment"], row["fallacy"] == "none"


def _argotario(path: Path) -> Labelled:
    """Those that the starter's recipe leaves out, in equal shares."""
    root = path.parents[1]
    seen = {text.text for text in MIXES["sufficiency"].documents(root) if isinstance(text, Text)}
    unseen = [text for text in corpora.argotario(root) if text.text not in seen]
    random.Random(0).shuffle(unseen)
    for text in balanced(unseen):
        yield text.text, bool(text.verdicts[0].sufficient)


def _paragraphs(path: Path) -> Labelled:
    for _, _, text, annotation in tab_rows(path)[1:]:
        yield text, annotation != "insufficient"


SETS: dict[str, tuple[str, Callable[[Path], Labelled]]] = {
    "LFD": ("Bigbench-LFD.json", _casa),
    "Climate": ("Climate.json", _casa),
    "MAFALDA": ("gold_standard_dataset.jsonl", _mafalda),
    "CoCoLoFa": ("test.json", _cocolofa),
    "Argotario": ("arguments-en-2018-01-15.tsv", _argotario),
    "Essays": ("data-tokenized.tsv", _paragraphs),
}
