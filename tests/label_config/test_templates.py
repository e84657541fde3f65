from xml.etree import ElementTree

import pytest

from arguendo.errors import ArguendoError
from arguendo_label_config import TEMPLATE_NAMES, Schema, load_template
from tests.label_config.samples import SCHEMAS


@pytest.mark.parametrize(
    ("name", "tasks"),
    [
        ("argument", ("spans", "sufficiency", "objections")),
        ("essay", ("spans", "relations", "sufficiency", "objections")),
        ("tree", ("stance", "specificity")),
        ("pair", ("specificity",)),
    ],
)
def test_a_template_is_recognised_as_itself(name, tasks):
    assert (SCHEMAS[name].template, SCHEMAS[name].tasks) == (name, tasks)


@pytest.mark.parametrize("name", TEMPLATE_NAMES)
def test_every_answer_has_a_key_of_its_own_that_the_guidelines_give(name):
    template = load_template(name)
    tags = ElementTree.fromstring(template.config).iter()
    keys = [tag.attrib["hotkey"] for tag in tags if tag.tag in ("Label", "Choice")]
    assert len(set(keys)) == len(keys)
    assert "u" not in keys  # The editor's own key for unselecting.
    assert all(f"<b>{key}</b>" in template.guidelines for key in keys)


@pytest.mark.parametrize("name", TEMPLATE_NAMES)
def test_styles_are_filled_in_and_survive_label_studios_escaping(name):
    for style in ElementTree.fromstring(load_template(name).config).iter("Style"):
        assert ".arguendo" in style.text
        assert not set("<>&$") & set(style.text)


def test_further_span_labels_are_added_as_text():
    config = load_template("essay", ["MajorClaim", "premise", 'a "<b>"']).config
    labels = list(Schema.parse(config).spans.meanings)
    assert labels == ["Premise", "Conclusion", "MajorClaim", 'a "<b>"', "Checked conclusion"]


def test_an_unknown_template_names_the_known_ones():
    with pytest.raises(ArguendoError, match="argument, essay, tree, pair"):
        load_template("../essay")
