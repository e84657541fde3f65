import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arguendo.document import Relation, Span, Text, Verdict
from arguendo.errors import ArguendoError
from arguendo_label_config import read_for_models, read_prediction, to_result
from tests.label_config.samples import SCHEMAS, Editor, argument, essay, text_with, tree


def result_of(text, template="essay"):
    return to_result(text, SCHEMAS[template], {"data": {"text": text.text}})


def test_a_verdict_shares_its_conclusions_region():
    items = [item for item in result_of(essay()) if item.get("id") == "c1"]
    assert [item["type"] for item in items] == ["labels", "choices", "textarea"]
    assert {(item["value"]["start"], item["value"]["end"]) for item in items} == {(19, 32)}
    assert items[2]["value"]["text"] == ["More buses would do."]


def test_an_arguments_verdict_needs_no_region():
    text = argument()
    text.spans, text.verdicts[0].conclusion = [], None
    assert [item["value"] for item in result_of(text, "argument")] == [
        {"choices": ["Insufficient"]},
        {"text": ["More buses would do."]},
    ]


def test_the_checked_mark_is_never_suggested():
    editor = Editor(essay(), "essay")
    editor.change("unit", "c1", labels=["Checked conclusion"])
    assert "Checked" not in str(result_of(editor.submit()))


@pytest.mark.parametrize("change", [{"label": "Aside"}, {"end": 999}])
def test_a_span_that_does_not_fit_takes_its_links_and_verdict_along(change):
    text = essay()
    text.spans[1] = text.spans[1].model_copy(update=change)
    result = result_of(text)
    assert "c1" not in str(result)
    assert [item["from_id"] for item in result if item["type"] == "relation"] == ["p3"]


def test_ids_that_the_editor_would_merge_are_replaced_and_restored():
    text = text_with("It rains, so stay.", {"p#1": "It rains", "p#2": "stay"})
    text.relations = [Relation(source="p#1", target="p#2")]
    editor = Editor(text, "essay")
    first, second, link = editor.result
    assert (link["from_id"], link["to_id"]) == (first["id"], second["id"])
    assert "#" not in first["id"] + second["id"]
    assert [(r.source, r.target) for r in editor.submit().relations] == [("p#1", "p#2")]


@pytest.mark.parametrize(("score", "sent"), [(1.2, 1), (-1, 0), (float("nan"), None), (0.5, 0.5)])
def test_scores_are_between_zero_and_one(score, sent):
    text = essay()
    text.spans[0].score = score
    assert result_of(text)[0].get("score") == sent


def test_a_verdicts_score_is_the_confidence_in_its_choice():
    text = argument()
    text.verdicts[0].probability = 0.08
    editor = Editor(text, "argument")
    assert editor.result[2]["score"] == 0.92
    (verdict,) = read_prediction(editor.task, editor.task["predictions"][1], editor.schema).verdicts
    assert verdict.probability == 0.08
    assert (verdict.provenance.origin, verdict.provenance.model_version) == ("predicted", "v2")
    assert editor.submit().verdicts[0].probability is None


def test_a_text_without_labels_gets_an_empty_result():
    assert result_of(Text(id="none", text="Closed on Mondays.")) == []


def test_labels_for_another_text_or_kind_are_refused():
    with pytest.raises(ArguendoError, match="another text"):
        to_result(essay(), SCHEMAS["essay"], {"data": {"text": "Something else."}})
    with pytest.raises(ArguendoError, match=r"t1 is a tree.*tree or pair"):
        to_result(tree(), SCHEMAS["essay"], {"data": {"text": "Something else."}})


def test_models_get_only_the_claims_that_a_task_asks_about():
    editor = Editor(tree(), "tree", index=1)
    small = read_for_models(editor.task, editor.schema)
    assert [(claim.id, claim.parent) for claim in small.claims] == [("2", None), ("3", "2")]
    small.claims[1].stance = "neither"
    (item,) = to_result(small, editor.schema, editor.task)
    assert item["value"] == {"choices": ["Neither"]}


@st.composite
def labelled_texts(draw):
    text = draw(st.text(min_size=1, max_size=30))
    spans = []
    for id_ in draw(st.lists(st.text(min_size=1, max_size=4), unique=True, max_size=4)):
        start = draw(st.integers(0, len(text) - 1))
        end = draw(st.integers(start + 1, len(text)))
        spans.append(Span(id=id_, start=start, end=end, label="Conclusion"))
    spans.sort(key=lambda span: span.start)
    return Text(
        id="d",
        text=text,
        spans=spans,
        relations=[Relation(source=span.id, target=spans[0].id) for span in spans[1:]],
        verdicts=[Verdict(conclusion=span.id, sufficient=draw(st.booleans())) for span in spans],
    )


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(labelled_texts())
def test_any_text_survives_an_untouched_submit(text):
    editor = Editor(text, "essay")
    for item in editor.result:
        if item["type"] == "labels":
            assert item["value"]["text"] == text.text[item["value"]["start"] : item["value"]["end"]]
    unmarked = {field: {"__all__": {"provenance"}} for field in ("spans", "relations", "verdicts")}
    assert editor.submit().model_dump(exclude=unmarked) == text.model_dump()
    assert editor.edits() == {}
