"""brat's standoff format: a `.txt` file, and its labels in an `.ann` file.

Spans and relations keep their `attributes` and `note`. A verdict is the attribute `Sufficiency` on
its conclusion, and an objection is a note that starts with "Objection: ".
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from arguendo.document import Relation, Span, Text
from arguendo.errors import ArguendoError
from arguendo_exports.losses import LeftOut, own_key
from arguendo_exports.source import Source, beside

HOLDS = {"spans", "gaps in spans", "relations", "verdicts", "objections"}
HOLDS |= {own_key("attributes"), own_key("note")}

_RANGE = r"\d{1,12} \d{1,12}"
_LINES = {
    "T": (rf"(\S+)\s+(\S+) ({_RANGE}(?:;{_RANGE})*)(?:\s(.*))?", "T1<tab>Premise 0 8<tab>words"),
    "R": (r"(\S+)\s+(\S+) \S+:(\S+) \S+:(\S+)\s*", "R1<tab>supports Arg1:T2 Arg2:T1"),
    "A": (r"\S+\s+(\S+) (\S+)(?: (\S+))?\s*", "A1<tab>Stance T1 For"),
    "#": (r"\S+\s+\S+ (\S+)(?:\s(.*))?", "#1<tab>AnnotatorNotes T1<tab>words"),
}
_UNREAD = {"E": "brat events", "N": "brat normalizations", "*": "brat equivalences"}
_SUFFICIENCY = "Sufficiency"
_VERDICTS = {"Sufficient": True, "Insufficient": False}
_OBJECTION = "Objection: "
_LINE_BREAKS = "\r\n"


def read(source: Source) -> Iterator[Text]:
    if not (text_file := beside(source.path, ".txt")):
        raise source.error(f"its text, {source.path.stem}.txt, is missing")
    text = replace(source, path=text_file).text(newline="")
    lines = _parse_lines(source)

    spans: dict[str, dict[str, Any]] = {}
    for number, (id, label, offsets, quoted) in lines["T"]:
        with source.at(number):
            if id in spans:
                raise ArguendoError(f"there are two spans {id}")
            spans[id] = {"id": id, "label": label, **_extent(offsets, quoted, text)}

    relations: dict[str, dict[str, Any]] = {}
    for number, (id, label, start, end) in lines["R"]:
        if id in relations:
            raise source.error(f"there are two relations {id}", number)
        if _are_known([start, end], spans, source, number):
            relations[id] = {"source": start, "target": end, "label": label}

    owners = spans | relations
    verdicts: dict[str, dict[str, Any]] = defaultdict(dict)
    for number, (name, id, value) in lines["A"]:
        if name == _SUFFICIENCY and value in _VERDICTS and id in spans:
            verdicts[id]["sufficient"] = _VERDICTS[value]
        elif _are_known([id], owners, source, number):
            owners[id].setdefault("attributes", {})[name] = value or True
    for number, (id, note) in lines["#"]:
        note = note.rstrip()
        if note.startswith(_OBJECTION) and id in spans:
            verdicts[id]["objection"] = note.removeprefix(_OBJECTION)
        elif _are_known([id], owners, source, number):
            owners[id]["note"] = f"{owners[id]['note']} {note}" if "note" in owners[id] else note

    yield Text.model_validate(
        {
            "id": source.id,
            "text": text,
            "spans": list(spans.values()),
            "relations": list(relations.values()),
            "verdicts": [{"conclusion": id, **verdict} for id, verdict in verdicts.items()],
        }
    )


def _parse_lines(source: Source) -> dict[str, list[tuple[int, tuple[str, ...]]]]:
    """The line numbers and fields of each kind of line."""
    parsed = defaultdict(list)
    for number, line in enumerate(source.text().split("\n"), 1):
        if not (line := line.lstrip()):
            continue
        kind = "A" if line[0] == "M" else line[0]  # Attributes were once called modifiers.
        if kind in _UNREAD and "\t" in line:
            source.left_out[_UNREAD[kind]] += 1
            continue
        pattern, example = _LINES.get(kind, _LINES["T"])
        if kind not in _LINES or not (match := re.fullmatch(pattern, line)):
            raise source.error(f"expected a brat line such as '{example}'", number)
        parsed[kind].append((number, match.groups("")))
    return parsed


def _are_known(ids: list[str], known: dict[str, Any], source: Source, line: int) -> bool:
    for id in ids:
        if id[0] in _UNREAD:
            source.left_out["labels on brat events"] += 1
            return False
        if id not in known:
            raise source.error(f"{id} does not exist", line)
    return True


def _extent(offsets: str, quoted: str, text: str) -> dict[str, Any]:
    pieces = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
    if not all(start < end <= len(text) for start, end in pieces):
        raise ArguendoError(f"{offsets} is empty or outside the text of {len(text)} characters")
    words = " ".join(text[start:end] for start, end in pieces)
    if quoted.strip() and quoted.split() != words.split():
        raise ArguendoError(
            f"the text at {offsets} is {words!r}, not {quoted.strip()!r}. "
            "Was the .txt file edited, or saved with other line ends?"
        )
    # brat has to cut a span at each line break. That does not make it discontinuous.
    joined: list[tuple[int, int]] = []
    for start, end in sorted(pieces):
        if joined and not text[joined[-1][1] : start].strip(_LINE_BREAKS):
            start, end = joined[-1][0], max(joined.pop()[1], end)
        joined.append((start, end))
    fragments = joined if len(joined) > 1 else None
    return {"start": joined[0][0], "end": joined[-1][1], "fragments": fragments}


def files(document: Text, left_out: LeftOut) -> dict[str, str]:
    def word(value: object) -> str:
        joined = "_".join(str(value).split()) or "_"
        left_out["spaces in labels"] += joined != str(value)
        return joined

    keep_ids = all(re.fullmatch(r"T[0-9]+", span.id) for span in document.spans)
    ids: dict[str, str] = {}
    owners: dict[str, Span | Relation] = {}
    lines = []
    for number, span in enumerate(document.spans, 1):
        if not (pieces := _pieces(span, document.text)):
            left_out["spans of nothing but line breaks"] += 1
            continue
        id = ids[span.id] = span.id if keep_ids else f"T{number}"
        owners[id] = span
        offsets = ";".join(f"{start} {end}" for start, end in pieces)
        words = " ".join(document.text[start:end] for start, end in pieces)
        lines.append(f"{id}\t{word(span.label)} {offsets}\t{words}")
    for number, link in enumerate(document.relations, 1):
        if link.source in ids and link.target in ids:
            owners[f"R{number}"] = link
            ends = f"Arg1:{ids[link.source]} Arg2:{ids[link.target]}"
            lines.append(f"R{number}\t{word(link.label)} {ends}")

    attributes, notes = [], []
    for id, owner in owners.items():
        attributes += [(name, id, value) for name, value in _attributes(owner).items()]
        notes += [(id, str(owner.note))] if hasattr(owner, "note") else []
    for verdict in document.verdicts:
        if verdict.conclusion not in ids:
            left_out["verdicts on a whole text"] += 1
            continue
        id = ids[verdict.conclusion]
        if verdict.sufficient is not None:
            value = "Sufficient" if verdict.sufficient else "Insufficient"
            attributes.append((_SUFFICIENCY, id, value))
        if verdict.objection is not None:
            notes.append((id, _OBJECTION + verdict.objection))

    for number, (name, id, value) in enumerate(attributes, 1):
        lines.append(f"A{number}\t{word(name)} {id}" + ("" if value is True else f" {word(value)}"))
    for number, (id, note) in enumerate(notes, 1):
        one_line, breaks = re.subn(f"[{_LINE_BREAKS}]+", " ", note)
        left_out["line breaks in notes"] += breaks
        lines.append(f"#{number}\tAnnotatorNotes {id}\t{one_line}")
    return {".ann": "".join(f"{line}\n" for line in lines), ".txt": document.text}


def _pieces(span: Span, text: str) -> list[tuple[int, int]]:
    line = re.compile(f"[^{_LINE_BREAKS}]+")
    return [match.span() for start, end in span.pieces for match in line.finditer(text, start, end)]


def _attributes(owner: Span | Relation) -> dict[str, Any]:
    attributes = getattr(owner, "attributes", {})
    return attributes if isinstance(attributes, dict) else {"attributes": attributes}
