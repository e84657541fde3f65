"""xAIF, as OVA saves it: an AIF graph, its text as HTML with highlights, and a layout."""

import html
import json
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser

from arguendo.document import Document, Text
from arguendo_exports.formats import aif
from arguendo_exports.formats.aif import Extents, Graph, Json
from arguendo_exports.losses import LeftOut
from arguendo_exports.outline import outline
from arguendo_exports.source import Source

HOLDS = aif.HOLDS


class _Highlights(HTMLParser):
    """The plain text, and where each highlighted node is in it."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.text = ""
        self.extents: Extents = {}
        self._open: list[tuple[str, int]] = []
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br" or (tag in ("p", "div") and self.text):
            self.text += "\n"
        elif tag == "span":
            self._open.append(((dict(attrs).get("id") or "").removeprefix("node"), len(self.text)))

    def handle_endtag(self, tag: str) -> None:
        if tag == "span" and self._open:
            id, start = self._open.pop()
            if words := self.text[start:].strip():
                start = self.text.index(words, start)
                self.extents[id] = (start, start + len(words))

    def handle_data(self, data: str) -> None:
        self.text += data


def read(source: Source) -> Iterator[Document]:
    for place, record in source.json_objects():
        markup = record.get("text")
        page = _Highlights(str((markup.get("txt") if isinstance(markup, dict) else markup) or ""))
        with source.at(place):
            graph = Graph.model_validate(record.get("AIF", record.get("aif")))
            document = aif.to_document(
                graph, page.text, _of_statements(graph, page.extents), source
            )
        yield document


def _of_statements(graph: Graph, extents: Extents) -> Extents:
    """A highlight usually marks a locution, which leads to its statement through a YA-node."""
    types = {node.nodeID: node.type for node in graph.nodes}
    anchors = {edge.toID: edge.fromID for edge in graph.edges if types.get(edge.toID) == "YA"}
    found = {id: extent for id, extent in extents.items() if types.get(id) == "I"}
    for edge in graph.edges:
        if (locution := anchors.get(edge.fromID)) in extents and types.get(edge.toID) == "I":
            found.setdefault(edge.toID, extents[locution])
    return found


def files(document: Document, left_out: LeftOut) -> dict[str, str]:
    graph = aif.to_graph(document)
    unused = ("schemefulfillments", "descriptorfulfillments", "participants")
    record = {
        "AIF": graph | {name: [] for name in unused},
        "text": _markup(document) if isinstance(document, Text) else "",
        "dialog": False,
        "OVA": {"firstname": "", "surname": "", "url": "", **_layout(document, graph)},
    }
    return {".json": json.dumps(record, ensure_ascii=False, indent=1) + "\n"}


def _markup(document: Text) -> str:
    parts, end = [], 0
    for number, span in sorted(enumerate(document.spans, 1), key=lambda pair: pair[1].start):
        if span.start >= end:
            before, words = document.text[end : span.start], document.text[span.start : span.end]
            opening = f'<span id="node{number}" class="highlighted">'
            parts += [html.escape(before), opening, html.escape(words), "</span>"]
            end = span.end
    return "".join([*parts, html.escape(document.text[end:])]).replace("\n", "<br>")


def _layout(document: Document, graph: Json) -> Json:
    """Conclusions on top, and each scheme node halfway between its two statements."""
    depths = {row.id: row.depth for row in outline(document) if not row.repeated}
    filled: Counter[int] = Counter()
    places = {}
    for node in (node for node in graph["nodes"] if node["type"] == "I"):
        depth = depths[node["arguendo"]["id"]]
        filled[depth] += 1
        places[node["nodeID"]] = (260 * filled[depth], 100 + 240 * depth)
    for into, out in zip(graph["edges"][::2], graph["edges"][1::2], strict=True):
        (x1, y1), (x2, y2) = places[into["fromID"]], places[out["toID"]]
        places[into["toID"]] = ((x1 + x2) // 2, (y1 + y2) // 2)
    shown = {"visible": True}
    return {
        "nodes": [
            {"nodeID": id, **shown, "x": x, "y": y, "timestamp": ""}
            for id, (x, y) in places.items()
        ],
        "edges": [{"fromID": e["fromID"], "toID": e["toID"], **shown} for e in graph["edges"]],
    }
