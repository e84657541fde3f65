"""Documents, and an annotator who works on results as Label Studio's editor does."""

from copy import deepcopy

from arguendo.document import parse_document
from arguendo_label_config import (
    TEMPLATE_NAMES,
    Schema,
    count_edits,
    load_template,
    read_annotation,
    to_result,
    to_tasks,
)

SCHEMAS = {name: Schema.parse(load_template(name).config) for name in TEMPLATE_NAMES}


def text_with(text, spans, **fields):
    """`spans` maps ids to words. An id that starts with c is a conclusion."""
    listed = [
        {
            "id": id_,
            "start": text.index(words),
            "end": text.index(words) + len(words),
            "label": "Conclusion" if id_.startswith("c") else "Premise",
        }
        for id_, words in spans.items()
    ]
    return parse_document({"id": "d1", "text": text, "spans": listed, **fields})


def essay():
    return text_with(
        "Buses are full, so we need trams. Trams cost more. Ann likes rail, so everyone does.",
        {
            "p1": "Buses are full",
            "c1": "we need trams",
            "p2": "Trams cost more",
            "p3": "Ann likes rail",
            "c2": "everyone does",
        },
        relations=[
            {"source": "p1", "target": "c1"},
            {"source": "p2", "target": "c1", "label": "attacks"},
            {"source": "p3", "target": "c2"},
        ],
        verdicts=[
            {"conclusion": "c1", "sufficient": False, "objection": "More buses would do."},
            {"conclusion": "c2", "sufficient": False, "objection": "Ann is one person."},
        ],
    )


def argument():
    return text_with(
        "Buses are full and slow, so we need trams.",
        {"p1": "Buses are full", "c1": "we need trams"},
        verdicts=[{"conclusion": "c1", "sufficient": False, "objection": "More buses would do."}],
    )


def tree():
    claims = [
        {"id": "0", "text": "Nobody answered this thesis."},
        {"id": "1", "text": "Build trams.", "author": "ann"},
        {"id": "2", "parent": "1", "text": "They cost\ntoo much.", "stance": "con"},
        {"id": "3", "parent": "2", "text": "Ours cost a billion.", "stance": "pro"},
    ]
    claims[2]["more_specific"] = claims[3]["more_specific"] = True
    pairs = [{"ancestor": "1", "claim": "3", "stance": "con", "more_specific": False}]
    record = {"id": "t1", "split": "dev", "topic": "transport", "path": "mine"}
    return parse_document({**record, "claims": claims, "pairs": pairs})


class Editor:
    """A task that is open with a document's labels as its prediction."""

    def __init__(self, document, schema, index=0):
        self.schema = SCHEMAS.get(schema) if isinstance(schema, str) else schema
        self.task = {"id": 5, "data": to_tasks(document, self.schema)[index]["data"]}
        suggested = to_result(document, self.schema, self.task)
        self.task["predictions"] = [
            {"id": 11, "model_version": "v1", "result": []},
            {"id": 12, "model_version": "v2", "result": suggested},
        ]
        self.result = deepcopy(suggested)
        for item in self.result:
            item |= {} if item["type"] == "relation" else {"origin": "prediction"}
        self.annotation = {"parent_prediction": 12, "prediction": {}, "result": self.result}

    def change(self, control, region=None, **value):
        for item in self.result:
            if item.get("from_name") == control and item.get("id") == region:
                item["value"] |= value
            if "value" in item and item.get("id") == region:
                item["origin"] = "prediction-changed"

    def delete(self, region):
        ends = ("id", "from_id", "to_id")
        self.result[:] = [item for item in self.result if region not in map(item.get, ends)]

    def draw(self, region, start, end, label="Premise"):
        value = {"start": start, "end": end, "text": "not to be trusted", "labels": [label]}
        control = {"from_name": self.schema.spans.name, "type": "labels"}
        self.result.append({"id": region, **control, "value": value, "origin": "manual"})

    def link(self, source, target, direction="right"):
        ends = {"from_id": source, "to_id": target}
        self.result.append({"type": "relation", **ends, "direction": direction})

    def link_from(self, source):
        return next(item for item in self.result if item.get("from_id") == source)

    def submit(self):
        return read_annotation(self.task, self.annotation, self.schema)

    def edits(self):
        return count_edits(self.task, self.annotation, self.schema)
