import pytest

from arguendo.errors import ArguendoError
from arguendo_label_config import Schema, read_task, to_result, to_tasks
from tests.label_config.samples import Editor, argument, essay, tree

BODY = '<Text name="body" value="$content"/>'


def options(kind, name, *values, to="body", extra=""):
    children = "".join(f'<{kind[:-1]} value="{value}"/>' for value in values)
    return f'<{kind} name="{name}" toName="{to}" {extra}>{children}</{kind}>'


def texts(*keys):
    return "".join(f'<Text name="{key}" value="${key}"/>' for key in keys)


def parse(*tags, label_map=None):
    return Schema.parse(f"<View>{''.join(tags)}</View>", label_map)


def test_a_teams_own_names_are_written_and_read():
    schema = parse(
        BODY,
        options("Labels", "parts", "EVIDENCE", "claim"),
        '<Relations><Relation value="Support"/><Relation value="Attack"/></Relations>',
        options("Choices", "ok", "sufficient", "Not sufficient", extra='perRegion="true"'),
        '<TextArea name="counter_argument" toName="body" perRegion="true"/>',
    )
    editor = Editor(essay(), schema)
    assert editor.task["data"]["content"] == essay().text
    assert editor.result[0]["value"]["labels"] == ["EVIDENCE"]
    assert (editor.result[0]["from_name"], editor.result[0]["to_name"]) == ("parts", "body")
    assert editor.link_from("p2")["labels"] == ["Attack"]
    read = editor.submit()
    assert [span.label for span in read.spans] == [span.label for span in essay().spans]
    assert [link.label for link in read.relations] == ["supports", "attacks", "supports"]
    assert [verdict.objection for verdict in read.verdicts] == [
        verdict.objection for verdict in essay().verdicts
    ]


@pytest.mark.parametrize(
    ("labels", "meanings"),
    [
        (["MajorClaim", "Claim", "Premise"], ["MajorClaim", "Conclusion", "Premise"]),
        (["Claim", "Conclusion", "Evidence"], ["Claim", "Conclusion", "Premise"]),
        (["Evidence", "premise", "Example"], ["Evidence", "Premise", "Example"]),
    ],
)
def test_further_span_labels_pass_through(labels, meanings):
    schema = parse(BODY, options("Labels", "parts", *labels))
    assert schema.spans.meanings == dict(zip(labels, meanings, strict=True))


def test_an_alias_is_what_results_hold():
    schema = parse(
        BODY,
        '<Labels name="l" toName="body"><Label value="Premise" alias="P"/>'
        '<Label value="Die These" alias="claim"/></Labels>',
    )
    editor = Editor(argument(), schema)
    assert [item["value"]["labels"] for item in editor.result] == [["P"], ["claim"]]
    assert [span.label for span in editor.submit().spans] == ["Premise", "Conclusion"]


def test_a_label_map_wins_over_synonyms():
    schema = parse(
        BODY,
        options("Labels", "parts", "Claim", "These", "Grund", "Beleg"),
        options("Choices", "good", "Yes", "No"),
        options("Choices", "legible", "Yes", "No"),
        '<TextArea name="why" toName="body"/>',
        label_map={
            "these": "conclusion",
            "Grund": "Premise",
            "Beleg": "Premise",
            "why": "objection",
            "good.Yes": "sufficient",
            "good.No": "insufficient",
        },
    )
    assert schema.spans.meanings == {
        "These": "Conclusion",
        "Grund": "Premise",
        "Beleg": "Premise",
        "Claim": "Claim",
    }
    assert (schema.verdict.name, schema.objection.name) == ("good", "why")


@pytest.mark.parametrize(("name", "no"), [("sufficient", "No"), ("is_insufficient", "Yes")])
def test_yes_and_no_take_their_meaning_from_the_controls_name(name, no):
    schema = parse(BODY, options("Choices", name, "Yes", "No"))
    assert schema.template == "argument"
    assert [item["value"] for item in Editor(argument(), schema).result] == [{"choices": [no]}]


def test_a_box_for_notes_is_left_alone():
    schema = parse(BODY, options("Labels", "l", "Claim"), '<TextArea name="notes" toName="body"/>')
    assert schema.tasks == ("spans",)


@pytest.mark.parametrize(
    ("keys", "label_map", "ancestor", "claim"),
    [
        (("parent", "claim"), None, "parent", "claim"),
        (("child", "topic"), None, "topic", "child"),
        (("above", "below"), None, "above", "below"),
        (("claim", "reply"), None, "claim", "reply"),
        (("x", "y"), {"$x": "claim"}, "y", "x"),
    ],
)
def test_the_texts_of_a_tree_config_are_told_apart(keys, label_map, ancestor, claim):
    schema = parse(
        texts("path", *keys),
        options("Choices", "side", "PRO", "Con", to=keys[1]),
        options("Choices", "narrower", ancestor.title(), claim.title(), to=keys[1]),
        label_map=label_map,
    )
    editor = Editor(tree(), schema)
    assert editor.task["data"][ancestor] == "Build trams."
    assert [item["value"]["choices"] for item in editor.result] == [["Con"], [claim.title()]]


def test_two_texts_make_a_pair_only_if_the_question_is_specificity():
    shown = texts("one", "other")
    schema = parse(shown, options("Choices", "specific", "A", "B", to="one"))
    assert schema.keys == {"first": "one", "second": "other"}
    with pytest.raises(ArguendoError, match="nothing that Arguendo can fill"):
        parse(shown, options("Choices", "convincing", "A", "B", to="one"))


def test_nested_and_further_data_keys():
    schema = parse(
        '<Text name="title" value="$title"/><Text name="body" value="$post.body"/>',
        options("Labels", "l", "Claim"),
    )
    (task,) = to_tasks(argument().unlabelled(), schema)
    assert task["data"] == {"post": {"body": argument().text}, "id": "d1", "title": ""}
    assert read_task(task, schema) == argument().unlabelled()
    theirs = read_task({"data": {"post": {"body": "Hi.", "by": "Ann"}}}, schema)
    assert theirs.model_extra == {"post": {"by": "Ann"}}


def test_a_verdict_goes_only_where_the_config_shows_it():
    shown_on = 'perRegion="true" whenLabelValue="MajorClaim"'
    schema = parse(
        BODY,
        options("Labels", "l", "Premise", "Claim", "MajorClaim"),
        options("Choices", "v", "Sufficient", "Insufficient", extra=shown_on),
    )
    text = essay()
    text.spans[1].label = "MajorClaim"
    result = to_result(text, schema, {"data": {"content": text.text}})
    assert [item["id"] for item in result if item["type"] == "choices"] == ["c1"]


@pytest.mark.parametrize(
    ("xml", "label_map", "message"),
    [
        ("<View><Text></View>", None, "not valid XML.*line 1"),
        ('<!DOCTYPE v [<!ENTITY a "aa">]><View>&a;</View>', None, "entities"),
        ('<View><Image name="i" value="$i"/></View>', None, "needs a <Text"),
        ('<View><Text name="t" value="$t" valueType="url"/></View>', None, "url"),
        (f"<View>{BODY}{options('Labels', 'l', 'PER')}</View>", None, "Premise.*are: PER"),
        (f"<View>{BODY}{options('Labels', 'l', 'PER')}</View>", {"ORG": "Premise"}, "names ORG"),
        (f"<View>{BODY}{options('Choices', 'c', 'Ok')}</View>", {"Ok": "fine"}, "can mean: suff"),
    ],
)
def test_an_unusable_config_names_the_cause(xml, label_map, message):
    with pytest.raises(ArguendoError, match=message):
        Schema.parse(xml, label_map)
