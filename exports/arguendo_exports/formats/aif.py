"""The Argument Interchange Format, as AIFdb's JSON.

An I-node is a span or a claim. What AIF has no place for, such as offsets, goes under `arguendo`.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints

from arguendo.document import Document, Relation, Span, Text, Tree
from arguendo.errors import ArguendoError
from arguendo.names import ATTACKS, CONCLUSION, PREMISE, SUPPORTS
from arguendo_exports.losses import LeftOut
from arguendo_exports.source import Source, beside
from arguendo_label_config.vocabulary import RELATIONS, meaning_of

Json = dict[str, Any]
Extents = dict[str, tuple[int, int]]

HOLDS = {"spans", "gaps in spans", "relations", "stances"}

_LABELS = {"RA": SUPPORTS, "CA": ATTACKS, "MA": "rephrases", "PA": "is preferred to"}
_SCHEMES = {
    "RA": "Default Inference",
    "CA": "Default Conflict",
    "MA": "Default Rephrase",
    "PA": "Default Preference",
}
_STANCES = {SUPPORTS: "pro", ATTACKS: "con"}
_TYPES = {label: type for type, label in _LABELS.items()}
_DIALOGUE = {"L", "YA", "TA"}


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Node(_Part):
    nodeID: str
    type: Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True)]
    text: str = ""
    arguendo: Json = {}


class _Edge(_Part):
    fromID: str
    toID: str


class Graph(_Part):
    nodes: list[_Node]
    edges: list[_Edge]
    arguendo: Json = {}


def read(source: Source) -> Iterator[Document]:
    text_file = beside(source.path, ".txt")
    text = replace(source, path=text_file).text(newline="") if text_file else ""
    for place, record in source.json_objects():
        with source.at(place):
            graph = Graph.model_validate(record)
            document = to_document(graph, graph.arguendo.get("text", text), {}, source)
        yield document


def to_document(graph: Graph, text: str, extents: Extents, source: Source) -> Document:
    """`extents` says where in the text some of the statements are."""
    statements = [node for node in graph.nodes if node.type == "I"]
    ids = {node.nodeID: str(node.arguendo.get("id", node.nodeID)) for node in statements}
    links = [
        Relation(source=ids[start], target=ids[end], label=label)
        for start, end, label in _links(graph, source.left_out)
    ]
    id = graph.arguendo.get("id", source.id)
    if graph.arguendo.get("tree"):
        stances = {link.source: {"stance": _STANCES.get(link.label)} for link in links}
        claims = [
            {**stances.get(ids[n.nodeID], {}), "id": ids[n.nodeID], "text": n.text, **n.arguendo}
            for n in statements
        ]
        return Tree.model_validate({"id": id, "claims": claims})

    supported = {link.target for link in links if link.label == SUPPORTS}
    serving = {link.source for link in links} - supported
    spans = []
    for node in statements:
        label = PREMISE if ids[node.nodeID] in serving else CONCLUSION
        fields = {"id": ids[node.nodeID], "label": label, **node.arguendo}
        if "start" not in fields:
            text, extent = _locate(node, text, extents, source.left_out)
            fields["start"], fields["end"] = extent
        spans.append(Span.model_validate(fields))
    return Text(id=id, text=text, spans=spans, relations=links)


def _links(graph: Graph, left_out: LeftOut) -> Iterator[tuple[str, str, str]]:
    types = {node.nodeID: node.type for node in graph.nodes}
    into, out_of = defaultdict(list), defaultdict(list)
    for edge in graph.edges:
        if missing := {edge.fromID, edge.toID} - types.keys():
            raise ArguendoError(f"an edge names the node {min(missing)}, which does not exist")
        if types[edge.fromID] == "I":
            into[edge.toID].append(edge.fromID)
        out_of[edge.fromID].append(edge.toID)
    for node in graph.nodes:
        if node.type not in _LABELS:
            kind = "dialogue" if node.type in _DIALOGUE else repr(node.type)
            left_out[f"{kind} nodes"] += node.type != "I"
            continue
        label = node.arguendo.get("label", _LABELS[node.type])
        left_out["names of schemes"] += node.text not in ("", node.type, _SCHEMES[node.type])
        for target in out_of[node.nodeID]:
            on_link = types[target] != "I"
            left_out["links to links, which now end at those links' premises"] += on_link
            for end in into[target] if on_link else [target]:
                yield from ((start, end, label) for start in into[node.nodeID])


def _locate(
    node: _Node, text: str, extents: Extents, left_out: LeftOut
) -> tuple[str, tuple[int, int]]:
    """Where a statement is. One that the text lacks is added to its end."""
    words = node.text.strip()
    if extent := extents.get(node.nodeID):
        left_out["rewordings of spans"] += text[slice(*extent)] != words
        return text, extent
    if not words:
        raise ArguendoError(f"the I-node {node.nodeID} has no text")
    start = text.find(words)
    while (start, start + len(words)) in extents.values():
        start = text.find(words, start + 1)
    if start < 0:
        text += f"\n{words}" if text else words
        start = len(text) - len(words)
    extents[node.nodeID] = (start, start + len(words))
    return text, extents[node.nodeID]


def files(document: Document, left_out: LeftOut) -> dict[str, str]:
    graph = to_graph(document)
    if isinstance(document, Text):
        graph["arguendo"]["text"] = document.text
    return {".json": json.dumps(graph, ensure_ascii=False, indent=1) + "\n"}


def to_graph(document: Document) -> Json:
    """The I-nodes come first, in the order of the spans or claims."""
    nodes: list[Json] = []

    def add(type: str, text: str, ours: Json) -> str:
        node = {"nodeID": str(len(nodes) + 1), "text": text, "type": type}
        nodes.append({**node, "arguendo": ours} if ours else node)
        return node["nodeID"]

    ids = {}
    if isinstance(document, Text):
        for span in document.spans:
            ours = span.model_dump(include={"id", "start", "end", "label", "fragments"})
            ids[span.id] = add("I", document.words(span), ours)
        links = [(link.source, link.target, link.label) for link in document.relations]
    else:
        links = []
        for claim in document.claims:
            ours = claim.model_dump(include={"id", "parent"})
            if claim.parent is not None and claim.stance in ("pro", "con"):
                links.append(
                    (claim.id, claim.parent, SUPPORTS if claim.stance == "pro" else ATTACKS)
                )
            elif claim.stance:
                ours["stance"] = claim.stance
            ids[claim.id] = add("I", claim.text, ours)

    ends = []
    for start, end, label in links:
        type = _type_of(label)
        scheme = add(type, _SCHEMES[type], {} if label == _LABELS[type] else {"label": label})
        ends += [(ids[start], scheme), (scheme, ids[end])]
    edges = [
        {"edgeID": str(number), "fromID": start, "toID": end, "formEdgeID": None}
        for number, (start, end) in enumerate(ends, 1)
    ]
    about = {"id": document.id, **({"tree": True} if isinstance(document, Tree) else {})}
    return {"nodes": nodes, "edges": edges, "locutions": [], "arguendo": about}


def _type_of(label: str) -> str:
    return _TYPES.get(meaning_of(label, RELATIONS) or label, "RA")
