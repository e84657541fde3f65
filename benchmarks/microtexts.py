"""The starters on the 112 English microtexts (Peldszus and Stede 2015)."""

from pathlib import Path

from defusedxml import ElementTree

from arguendo import Relation, Span, Text
from arguendo.names import ATTACKS, CONCLUSION, PREMISE, SUPPORTS
from arguendo.pipeline import Pipeline
from arguendo_training.evaluation import score
from benchmarks.tables import print_table


def main(folder: Path) -> None:
    """Score spans and links, as shipped, on the folder of English XML files."""
    gold = [_read(path) for path in sorted(folder.glob("*.xml"))]
    pipeline = Pipeline()
    predicted = pipeline.annotate(gold, ["spans", "relations"], "argument")
    on_gold_spans = pipeline.annotate(gold, ["relations"], "argument")

    spans = score("spans", gold, predicted)
    measures = [measure for measure in spans.details if "half" in measure]
    print_table(["Spans", "Arguendo"], *([m, spans.describe(m)] for m in measures))

    def links(documents: list[Text]) -> str:
        return score("relations", gold, documents).describe("F1 at half overlap")

    print_table(
        ["Links, labelled F1", "Arguendo", "Every premise supports the conclusion"],
        *(
            [name, links(documents), links([_as_star(document) for document in documents])]
            for name, documents in (("Predicted spans", predicted), ("Gold spans", on_gold_spans))
        ),
    )


def _as_star(document: Text) -> Text:
    centre = next(span.id for span in document.spans if span.label == CONCLUSION)
    links = [Relation(source=s.id, target=centre) for s in document.spans if s.id != centre]
    return document.model_copy(update={"relations": links})


def _read(path: Path) -> Text:
    """The central claim is the Conclusion.

    An undercutter attacks the source of the link that it is aimed at. A premise that joins
    another's link gets that link's target and label.
    """
    graph = ElementTree.parse(path).getroot()
    edges = {edge.attrib["id"]: edge.attrib for edge in graph.iter("edge")}
    units = {edge["src"]: edge["trg"] for edge in edges.values() if edge["type"] == "seg"}

    def resolve(edge: dict[str, str]) -> tuple[str, str]:
        if edge["type"] == "add":
            return resolve(edges[edge["trg"]])
        if edge["type"] == "und":
            return edges[edge["trg"]]["src"], ATTACKS
        return edge["trg"], ATTACKS if edge["type"] == "reb" else SUPPORTS

    links = {edge["src"]: resolve(edge) for edge in edges.values() if edge["type"] != "seg"}
    text, spans = "", []
    for segment in graph.iter("edu"):
        unit, start = units[segment.attrib["id"]], len(text)
        text += f"{segment.text} "
        label = PREMISE if unit in links else CONCLUSION
        spans.append(Span(id=unit, start=start, end=len(text) - 1, label=label))
    relations = [Relation(source=s, target=t, label=label) for s, (t, label) in links.items()]
    return Text(id=path.stem, text=text, spans=spans, relations=relations)
