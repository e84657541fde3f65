"""What each starter learns from, and for how long."""

import random
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from arguendo import Claim, Document, Text, Tree, Verdict
from arguendo.names import TaskName
from recipes import corpora, written

T = TypeVar("T")

DEV_SHARE = 0.08


@dataclass
class Mix:
    documents: Callable[[Path], Sequence[Document]]
    epochs: int
    batch_tokens: int = 800
    on_large_encoder: bool = False


def is_dev(document: Document) -> bool:
    """The same for every task. Neighbouring lines stay together, as they may be near twins."""
    source, _, number = document.id.partition(":")
    group = int(number) // 6 if source.startswith(("verdicts", "passages")) else number
    return zlib.crc32(f"{source}:{group}".encode()) % 100 < 100 * DEV_SHARE


def _spans(_: Path) -> list[Text]:
    return [*written.texts("texts-*.txt"), *_some(written.texts("verdicts-*.txt"), 600)]


def _relations(_: Path) -> list[Text]:
    return [*written.texts("texts-*.txt"), *_some(written.texts("verdicts-*.txt"), 150)]


def _sufficiency(root: Path) -> list[Text]:
    arguments = written.texts("verdicts-*.txt")
    real = list(corpora.argotario(root))
    sound, unsound = ([t for t in real if t.verdicts[0].sufficient is v] for v in (True, False))
    bare = [_conclusion_alone(text) for text in _some(arguments, 40)]
    return [
        *(_as_suggested(text) if number % 3 else text for number, text in enumerate(arguments)),
        *bare,
        *written.texts("passages-*.txt"),
        *map(_in_doubt, written.texts("expert-*.txt")),
        *_some(sound, 250),
        *_some(unsound, 250),
    ]


def _stance(root: Path) -> list[Tree]:
    trees = written.trees()
    real = _some((tree for tree in corpora.perspectrum(root) if 3 < len(tree.claims) < 9), 160)
    return [*(_with_stray_claim(tree, trees) for tree in trees), *real]


def _specificity(_: Path) -> list[Tree]:
    return _some(written.trees(), 90)


def _conclusion_alone(text: Text) -> Text:
    """With no premises, nothing suffices."""
    conclusion = next(span for span in text.spans if span.id == text.verdicts[0].conclusion)
    return Text(
        id=text.id, text=text.text, spans=[conclusion], verdicts=[Verdict(sufficient=False)]
    )


def _as_suggested(text: Text) -> Text:
    """Spans with scores are a model's, and the verdict then reads the words between them too."""
    return text.model_copy(
        update={"spans": [s.model_copy(update={"score": 1}) for s in text.spans]}
    )


def _in_doubt(text: Text) -> Text:
    """Only an expert could be sure of this verdict, so it is taught as a vote of two to one."""
    (verdict,) = text.verdicts
    dissent = Verdict(sufficient=not verdict.sufficient)
    return text.model_copy(update={"verdicts": [verdict, verdict, dissent]})


def _with_stray_claim(tree: Tree, trees: Sequence[Tree]) -> Tree:
    """A claim from another debate is neither for nor against."""
    randomness = random.Random(tree.id)
    stray = randomness.choice(randomness.choice([t for t in trees if t is not tree]).claims)
    parent = randomness.choice(tree.claims)
    claim = Claim(id="stray", parent=parent.id, text=stray.text, stance="neither")
    return Tree(id=tree.id, claims=[*tree.claims, claim])


def _some(items: Iterable[T], count: int) -> list[T]:
    pool = list(items)
    return random.Random(0).sample(pool, min(count, len(pool)))


MIXES: dict[TaskName, Mix] = {
    "spans": Mix(_spans, epochs=2, batch_tokens=600),
    "relations": Mix(_relations, epochs=2, batch_tokens=600),
    "sufficiency": Mix(_sufficiency, epochs=2, on_large_encoder=True),
    "stance": Mix(_stance, epochs=2),
    "specificity": Mix(_specificity, epochs=1),
}
