"""Read the model-labelled examples. `examples/README.md` explains their markup."""

import re
from collections.abc import Iterator
from pathlib import Path

from arguendo import Claim, Relation, Span, Text, Tree, Verdict
from arguendo.names import ATTACKS, CONCLUSION, PREMISE, SUPPORTS

FOLDER = Path(__file__).parent / "examples"
UNIT = re.compile(r"\[(?P<id>\d+)(?:(?P<sign>[>!])(?P<target>\d+))? (?P<words>[^\[\]]+)\]")


def texts(pattern: str) -> list[Text]:
    return [
        parse_text(f"{path.stem}:{number}", line)
        for path in sorted(FOLDER.glob(pattern))
        for number, line in enumerate(path.read_text("utf-8").splitlines(), start=1)
        if line
    ]


def trees() -> list[Tree]:
    return [
        Tree(id=f"{path.stem}:{number}", claims=list(_claims(block)))
        for path in sorted(FOLDER.glob("trees-*.txt"))
        for number, block in enumerate(path.read_text("utf-8").strip().split("\n\n"), start=1)
    ]


def parse_text(id_: str, line: str) -> Text:
    marked, *judgement = line.split(" | ")
    marked = re.sub(" ?¶ ?", "\n\n", marked)
    text, done = "", 0
    spans, relations = [], []
    for unit in UNIT.finditer(marked):
        text += marked[done : unit.start()]
        end = len(text) + len(unit["words"])
        spans.append(Span(id=unit["id"], start=len(text), end=end, label=CONCLUSION))
        text, done = text + unit["words"], unit.end()
        if unit["target"]:
            label = SUPPORTS if unit["sign"] == ">" else ATTACKS
            relations.append(Relation(source=unit["id"], target=unit["target"], label=label))
    sources = {link.source for link in relations}
    supported = {link.target for link in relations if link.label == SUPPORTS}
    for span in spans:
        if span.id in sources - supported:
            span.label = PREMISE
    verdicts = []
    if judgement:
        answer, objection = [*judgement, None][:2]
        root = next((span.id for span in spans if span.id not in sources), None)
        verdicts.append(Verdict(conclusion=root, sufficient=answer == "yes", objection=objection))
    return Text(
        id=id_,
        text=text + marked[done:],
        spans=spans,
        relations=relations,
        verdicts=verdicts,
        argumentative=bool(spans or verdicts),
    )


def _claims(block: str) -> Iterator[Claim]:
    thesis, *lines = block.strip().splitlines()
    yield Claim(id="0", text=thesis)
    path = ["0"]
    for number, line in enumerate(lines, start=1):
        sign, text = line.lstrip().split(" ", 1)
        path[line.index(sign) :] = [str(number)]
        stance = "pro" if sign == "+" else "con"
        yield Claim(id=path[-1], parent=path[-2], text=text, stance=stance, more_specific=True)
