"""Kialo's text export, with a claim on its number's line or indented below it.

A tree keeps its `title`. A claim keeps its links as `sources`, and one that only points to another
claim takes that claim's text and names it in `same_as`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from arguendo.document import Claim, Tree
from arguendo_exports.losses import LeftOut, own_key
from arguendo_exports.source import Source

HOLDS = {"stances", *map(own_key, ["title", "question", "sources", "same_as"])}

_TITLE = re.compile(r"^\s*Discussion\s(?:Title|Name):\s*(.*)", re.I | re.M)
_NUMBERED = re.compile(r"\s*(\d+(?:\.\d+)*)\.(?:\s+|$)(?:(Pro|Con|Thesis):)?(.*)", re.I)
_SOURCE = re.compile(r"\s*\[(\d+)\]\s+(.*)")
_SEE_CLAIM = re.compile(r"-> See (\d+(?:\.\d+)*)\.?")
_SEE_DEBATE = re.compile(r"-> See (discussion #\d+|[\d.]+ (of|in) discussion)")
_ESCAPE = r"\\(?P<escaped>[!-/:-@\[-`{-~])"
_LINK = r"\[(?P<words>(?:\\.|[^\]\\])*)\]\((?P<url>(?:\\.|[^)\\])*)\)"
_MARKUP = re.compile(rf"{_ESCAPE}|{_LINK}| ?\[(?P<footnote>\d+)\](?!\()")


@dataclass
class _Entry:
    line: int
    number: str
    label: str  # "pro", "con", "thesis" or nothing.
    lines: list[str] = field(default_factory=list)

    @property
    def markup(self) -> str:
        return "\n".join(line.strip() for line in self.lines if line.strip())


def read(source: Source) -> Iterator[Tree]:
    lines, footnotes = _without_sources(source.text().split("\n"))
    entries = _entries(lines, source)
    if not entries:
        raise source.error("found no numbered claims, such as '1.1. Pro: ...'")
    root, *_ = entries.values()
    keys: dict[str, Any] = {}
    if title := _TITLE.search("\n".join(lines[: root.line - 1])):
        keys["title"] = _plain(title[1].strip(), footnotes)[0]
    below = {entry.label for entry in entries.values() if _parent(entry.number) == root.number}
    if below and not root.label and below <= {"", "thesis"}:  # A question with several theses.
        question = _plain(entries.pop(root.number).markup, footnotes)[0]
        if question != keys.get("title"):
            keys["question"] = question
    yield Tree(id=source.id, claims=list(_claims(entries, footnotes, source)), **keys)


def _parent(number: str) -> str:
    return number.rpartition(".")[0]


def _without_sources(lines: list[str]) -> tuple[list[str], dict[str, str]]:
    for index in reversed(range(len(lines))):
        if lines[index].strip().lower() == "sources:":
            listed = [match for line in lines[index:] if (match := _SOURCE.match(line))]
            if listed and not any(_NUMBERED.match(line) for line in lines[index:]):
                return lines[:index], {match[1]: match[2].strip() for match in listed}
    return lines, {}


def _entries(lines: list[str], source: Source) -> dict[str, _Entry]:
    matches = [_NUMBERED.match(line) for line in lines]
    argued = {_parent(match[1]) for match in matches if match and match[2]}
    entries: dict[str, _Entry] = {}
    children: Counter[str] = Counter()
    current = None
    for index, (line, match) in enumerate(zip(lines, matches, strict=True), 1):
        if match:
            number, parent = match[1], _parent(match[1])
            # A claim's own text may hold a numbered list, so a bare number has to fit the tree.
            is_next = parent in entries and number == f"{parent}.{children[parent] + 1}"
            fits = not entries or (number not in entries and (is_next or number in argued))
            if fits or (match[2] and (parent or match[2].lower() == "thesis")):
                if number in entries:
                    raise source.error(f"there are two claims {number}", index)
                if parent and parent not in entries:
                    raise source.error(f"claim {number} has no parent {parent} above it", index)
                current = entries[number] = _Entry(index, number, (match[2] or "").lower())
                children[parent] += 1
                line = match[3]
        if current:
            current.lines.append(line)
    return entries


def _claims(
    entries: dict[str, _Entry], footnotes: dict[str, str], source: Source
) -> Iterator[Claim]:
    dropped = set()
    for number, entry in entries.items():
        original = _original(entry, entries, source)
        parent = _parent(number)
        if parent in dropped or _SEE_DEBATE.match(original.markup):
            dropped.add(number)
            source.left_out["links to other debates"] += 1
            continue
        text, sources = _plain(original.markup, footnotes)
        record: dict[str, Any] = {"id": number, "text": text}
        if parent in entries:
            record["parent"] = parent
            record["stance"] = entry.label if entry.label in ("pro", "con") else None
        if sources:
            record["sources"] = sources
        if original is not entry:
            record["same_as"] = original.number
        yield Claim(**record)


def _original(entry: _Entry, entries: dict[str, _Entry], source: Source) -> _Entry:
    """Follow links to the claim that has the text."""
    trail = {entry.number}
    while link := _SEE_CLAIM.fullmatch(entry.markup):
        if link[1] not in entries or link[1] in trail:
            raise source.error(f"the link to {link[1]} leads to no claim with text", entry.line)
        trail.add(link[1])
        entry = entries[link[1]]
    return entry


def _plain(markup: str, footnotes: dict[str, str]) -> tuple[str, list[str]]:
    """A claim's words, and the sources that it cites."""
    sources = []

    def unescape(text: str) -> str:
        return re.sub(_ESCAPE, r"\1", text)

    def replace(match: re.Match[str]) -> str:
        if match["url"] is not None:
            sources.append(unescape(match["url"]))
            return unescape(match["words"])
        if match["footnote"] in footnotes:
            sources.append(footnotes[match["footnote"]])
            return ""
        return match["escaped"] or match[0]

    return _MARKUP.sub(replace, markup), sources


def files(tree: Tree, left_out: LeftOut) -> dict[str, str]:
    children = defaultdict(list)
    for claim in tree.claims:
        children[claim.parent].append(claim)
    theses = children[None]
    keys = tree.model_extra or {}
    title = " ".join(str(keys.get("title") or (theses[0].text if theses else tree.id)).split())
    lines = [f"Discussion Title: {_escape(title)}", ""]
    if len(theses) == 1 and "question" not in keys:
        numbers = _number(children, [(theses[0], "1")])
    else:
        lines.append(f"1. {_escape(str(keys.get('question', title)))}")
        numbers = _number(children, [(each, f"1.{n}") for n, each in enumerate(theses, 1)])

    claims = tree.claims_by_id()
    footnotes: dict[str, int] = {}
    for id, number in numbers.items():
        claim = claims[id]
        label = f"{claim.stance.title()}: " if claim.stance in ("pro", "con") else ""
        if number == "1" and not any(child.stance in ("pro", "con") for child in children[id]):
            label = "Thesis: "  # Or else the claims below it would read as several theses.
        original = claims.get(getattr(claim, "same_as", ""))
        if original and original.text == claim.text and not hasattr(original, "same_as"):
            body = f"-> See {numbers[original.id]}."
        else:
            body = _escape(claim.text)
            for url in map(str, _listed(getattr(claim, "sources", []))):
                body += f" [{footnotes.setdefault(' '.join(url.split()), len(footnotes) + 1)}]"
        lines.append(f"{number}. {label}{body}")
        left_out["'neither' stances"] += claim.stance == "neither"
        left_out["claim ids"] += id != number
        left_out["spacing around lines of claims"] += _tidy(claim.text) != claim.text
    if footnotes:
        lines += ["", "Sources:", *(f"[{number}] {url}" for url, number in footnotes.items())]
    return {".txt": "\n".join(lines) + "\n"}


def _number(
    children: dict[str | None, list[Claim]], theses: list[tuple[Claim, str]]
) -> dict[str, str]:
    """Each claim's outline number, in reading order. Threads can be too deep for recursion."""
    numbers = {}
    stack = theses[::-1]
    while stack:
        claim, number = stack.pop()
        numbers[claim.id] = number
        stack += [(each, f"{number}.{n}") for n, each in enumerate(children[claim.id], 1)][::-1]
    return numbers


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _tidy(text: str) -> str:
    return "\n".join(line.strip() for line in re.split(r"[\r\n]", text) if line.strip())


def _escape(text: str) -> str:
    """Keep words from reading as a link, a footnote, a label or the start of another claim."""
    text = re.sub(r"[\\()\[\]<>]", r"\\\g<0>", _tidy(text))
    return re.sub(r"(?im)^(\d+(?=\.)|(?:Pro|Con|Thesis|Sources)(?=:))", r"\1\\", text)
