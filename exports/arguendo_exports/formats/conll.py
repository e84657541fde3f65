"""One token a line: its number, itself, its BIO tag, and links as `target's number:label`.

Comments hold each document's id and exact text. Plain "token tag" files are read too.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from arguendo.document import Span, Text
from arguendo.errors import ArguendoError
from arguendo_exports.losses import LeftOut
from arguendo_exports.source import Source

HOLDS = {"spans", "relations", "splits"}

_COMMENT = re.compile(r"#\s*(newdoc)?\s*(?:(\w+) = (.*))?")
_TAG = re.compile(r"O|([BIESLU])-([^:]+)(:.*)?")
_LINK = re.compile(r"(\d+):([^|]+)")


class _Token(NamedTuple):
    line: int
    number: str
    word: str
    tag: re.Match[str]
    links: list[tuple[str, str]]
    after_gap: bool


@dataclass
class _Block:
    line: int
    marked: bool = False  # Without a mark, the next empty line ends the document.
    keys: dict[str, str] = field(default_factory=dict)
    tokens: list[_Token] = field(default_factory=list)


def read(source: Source) -> Iterator[Text]:
    blocks = (block for block in _blocks(source) if block.tokens or "text" in block.keys)
    for number, block in enumerate(blocks, 1):
        yield _document(block, f"{source.id}-{number}", source)


def _blocks(source: Source) -> Iterator[_Block]:
    block, gap = _Block(1), False
    with source.open() as file:
        for number, line in enumerate(map(str.strip, file), 1):
            comment = _COMMENT.fullmatch(line)
            starts = line.startswith("-DOCSTART-") or bool(comment and comment[1])
            if starts or (not line and not block.marked):
                yield block
                block = _Block(number, marked=starts)
            if comment and comment[2] and block.marked and not block.tokens:
                block.keys[comment[2]] = _unquoted(comment[3])
            elif line and not starts and not comment:
                with source.at(number):
                    block.tokens += _token(line, number, gap)
            gap = not line
    yield block


def _unquoted(value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except json.JSONDecodeError:
        return value


def _token(line: str, number: int, after_gap: bool) -> list[_Token]:
    cells = line.split()
    index = cells.pop(0) if len(cells) > 2 and cells[0].isdecimal() else ""
    # Other tags, such as chunks, come before ours.
    tags = [(at, tag) for at, cell in enumerate(cells) if at and (tag := _TAG.fullmatch(cell))]
    if not tags and line.startswith("#"):
        return []
    if not tags:
        raise ArguendoError("expected a token and a tag such as O, B-Premise or I-Premise")
    at, tag = tags[-1]
    links = _LINK.findall("|".join(cells[at + 1 :]))
    return [_Token(number, index, cells[0], tag, links, after_gap)]


def _document(block: _Block, fallback_id: str, source: Source) -> Text:
    spelled = "".join(("\n" if t.after_gap else " ") + t.word for t in block.tokens).strip()
    text = block.keys.get("text", spelled)
    spans: list[dict[str, Any]] = []
    span_at: dict[str, str] = {}
    links = []
    end, inside = 0, None
    for token in block.tokens:
        if (start := text.find(token.word, end)) < 0:
            raise source.error(f"the token {token.word!r} is not in the text above", token.line)
        end = start + len(token.word)
        position, label, rest = token.tag.groups()
        if label and (position in "BSU" or label != inside):
            spans.append({"id": f"s{len(spans) + 1}", "start": start, "label": unquote(label)})
            source.left_out["parts of tags after a colon"] += bool(rest)
        if label:
            spans[-1]["end"] = end
            span_at[token.number] = spans[-1]["id"]
        inside = label if position in ("B", "I") else None
        links += [(token, target, label) for target, label in token.links]

    relations = []
    for token, target, label in links:
        if token.number not in span_at or target not in span_at:
            raise source.error(f"the link to token {target} does not join two spans", token.line)
        ends = {"source": span_at[token.number], "target": span_at[target]}
        relations.append({**ends, "label": unquote(label)})
    keys = {"id": block.keys.get("id", fallback_id), "split": block.keys.get("split")}
    with source.at(block.line):
        return Text.model_validate({**keys, "text": text, "spans": spans, "relations": relations})


def write(documents: Iterable[Text], path: Path, left_out: LeftOut) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for document in documents:
            file.writelines(f"{line}\n" for line in _lines(document, left_out))


def _lines(document: Text, left_out: LeftOut) -> Iterator[str]:
    yield f"# newdoc id = {json.dumps(document.id, ensure_ascii=False)}"
    if document.split:
        yield f"# split = {document.split}"
    yield f"# text = {json.dumps(document.text, ensure_ascii=False)}"

    rows: list[tuple[str, str, Span | None, bool]] = []  # Word, tag, the span it opens, a gap.
    first_token: dict[str, int] = {}
    end = 0
    for start, stop, span in _stretches(document, left_out):
        for index, (at, word) in enumerate(_tokens(document.text, start, stop)):
            opens = span if index == 0 else None
            tag = f"{'B' if opens else 'I'}-{_escaped(span.label)}" if span else "O"
            gap = bool(rows) and "\n" in document.text[end:at] and not tag.startswith("I")
            rows.append((word, tag, opens, gap))
            end = at + len(word)
            if opens:
                first_token[opens.id] = len(rows)

    links = defaultdict(list)
    for link in document.relations:
        if link.source in first_token and link.target in first_token:
            links[link.source].append(f"{first_token[link.target]}:{_escaped(link.label)}")
        else:
            left_out["links to those spans"] += 1
    for number, (word, tag, opens, gap) in enumerate(rows, 1):
        if gap:
            yield ""
        yield f"{number}\t{word}\t{tag}\t{'|'.join(links[opens.id] if opens else ()) or '_'}"
    yield ""


def _stretches(document: Text, left_out: LeftOut) -> Iterator[tuple[int, int, Span | None]]:
    """The whole text, cut at the edges of spans."""
    end = 0
    for span in sorted(document.spans, key=lambda span: (span.start, -span.end)):
        words = document.text[span.start : span.end]
        if span.start < end or not words.strip():
            left_out["overlapping or blank spans"] += 1
            continue
        left_out["spaces at the edges of spans"] += words != words.strip()
        yield end, span.start, None
        yield span.start, span.end, span
        end = span.end
    yield end, len(document.text), None


def _tokens(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Words and punctuation marks. `\\w` alone would cut words at their combining accents."""
    marks = {c for c in set(text[start:end]) if unicodedata.category(c).startswith("P")}
    pattern = re.compile(rf"[^\s{re.escape(''.join(sorted(marks)))}]+|\S")
    return ((match.start(), match[0]) for match in pattern.finditer(text, start, end))


def _escaped(label: str) -> str:
    return re.sub(r"[\s:|%]", lambda match: quote(match[0], safe=""), label) or "_"
