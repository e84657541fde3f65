import json

import pytest

from arguendo import ArguendoError
from arguendo.document import parse_document, path_to

SPAN = {"id": "a", "start": 0, "end": 2, "label": "Premise"}


def claims(*edges):
    return [{"id": id_, "parent": parent, "text": "x"} for id_, parent in edges]


def test_own_keys_and_a_null_conclusion_survive():
    record = {
        "id": "007",
        "text": "Hi",
        "spans": [{**SPAN, "mine": None}],
        "relations": [],
        "verdicts": [{"conclusion": None, "sufficient": False}],
        "source": {"page": 3},
    }
    assert json.loads(parse_document(record).model_dump_json()) == record


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({}, "text: Field required"),
        ({"text": "Hi \ud83d"}, "character 3 is half of a surrogate pair"),
        ({"text": "H", "spans": [SPAN]}, r"span a \(0-2\) is empty or outside"),
        ({"text": "Hi", "spans": [SPAN, SPAN]}, "more than one span has the id a"),
        ({"text": "Hi", "relations": [{"source": "a", "target": "b"}]}, "names the span a"),
        ({"text": "Hi", "verdicts": [{"conclusion": "c"}]}, "names the span c"),
        ({"claims": claims(("a", "b"))}, "claim a names the parent b"),
        ({"claims": claims(("c", "a"), ("a", "b"), ("b", "a"))}, "claims a, b form a cycle"),
        (
            {
                "claims": claims(("a", None), ("b", None)),
                "pairs": [{"ancestor": "a", "claim": "b"}],
            },
            "a is not an ancestor of b",
        ),
    ],
)
def test_a_broken_record_names_its_fault(record, message):
    with pytest.raises(ArguendoError, match=message):
        parse_document({"id": "d", **record})


def test_a_very_deep_tree_needs_no_recursion():
    chain = claims(("0", None), *((str(n + 1), str(n)) for n in range(5000)))
    by_id = parse_document({"id": "t", "claims": chain}).claims_by_id()
    assert len(path_to("5000", by_id)) == 5001
    assert [claim.id for claim in path_to("9", by_id, top="7")] == ["7", "8", "9"]


def test_the_credit_goes_with_the_labels():
    text = parse_document({"id": "d", "text": "Hi", "annotated_by": ["annotator-1"], "page": 3})
    assert text.unlabelled().model_extra == {"page": 3}
    assert text.annotated_by == ["annotator-1"]
