"""The default encoder and the starters, on plain cases that are not among their examples."""

import pytest

from arguendo import Claim, Text, Tree
from arguendo.tasks.base import Run
from arguendo.tasks.sufficiency.argument import Argument
from arguendo.tasks.sufficiency.drafts import denies_premise
from arguendo.tasks.sufficiency.objections import merit

pytestmark = pytest.mark.real_models


def annotate(real_pipeline, text, template="essay"):
    tasks = ["spans", "relations", "sufficiency"]
    return real_pipeline.annotate([Text(id="d", text=text)], tasks, template)[0]


def test_spans_and_links(real_pipeline):
    found = annotate(
        real_pipeline,
        "The village should repair its footbridge. Admittedly, the work is expensive. But the "
        "county will pay most of it. Also, children need the bridge to reach school.",
    )
    assert [(span.label, found.words(span)) for span in found.spans] == [
        ("Conclusion", "The village should repair its footbridge"),
        ("Premise", "the work is expensive"),
        ("Premise", "the county will pay most of it"),
        ("Premise", "children need the bridge to reach school"),
    ]
    assert [(link.source, link.label, link.target) for link in found.relations] == [
        ("s2", "attacks", "s1"),
        ("s3", "attacks", "s2"),
        ("s4", "supports", "s1"),
    ]


@pytest.mark.parametrize("text", ["Opening hours: 9 to 5.", "The ferry leaves from pier four."])
def test_a_notice_is_no_argument(real_pipeline, text):
    assert annotate(real_pipeline, text).spans == []


def test_offsets_survive_emoji_and_wrapping(real_pipeline):
    found = annotate(
        real_pipeline, "😀👩‍🚒 Vans  block\n  our lane, so the cafe\u0301 should move."
    )
    assert found.words(found.spans[-1]) == "the cafe\u0301 should move"


@pytest.mark.parametrize(
    ("text", "sufficient"),
    [
        (
            "Every parcel over two kilos needs a form and mine weighs five, so it needs a form.",
            True,
        ),
        ("My uncle has red hair and cheats at cards, so people with red hair are cheats.", False),
        ("Toddlers should sleep at noon.", False),
        ("Yes", False),
    ],
)
def test_verdicts(real_pipeline, text, sufficient):
    (verdict,) = annotate(real_pipeline, text, "argument").verdicts
    assert verdict.sufficient is sufficient


def test_stance_and_specificity(real_pipeline):
    replies = [
        "A helmet cuts the risk of a skull fracture in a crash by about half.",
        "Where helmets became compulsory, a third of teenagers gave up cycling altogether.",
    ]
    claims = [Claim(id=text, parent="0", text=text) for text in replies]
    tree = Tree(id="t", claims=[Claim(id="0", text="Helmets should be compulsory."), *claims])
    (found,) = real_pipeline.annotate([tree])
    assert [(c.stance, c.more_specific) for c in found.claims[1:]] == [("pro", True), ("con", True)]


def test_objections_are_told_from_agreement_and_denial(real_pipeline):
    run = Run(real_pipeline.models, [])
    argument = Argument(("The ferry is cheap.",), "We should take the ferry.")
    objection = "It takes nine hours and is often cancelled in winter storms."
    agreement = "The crossing is also comfortable and offers lovely views of the coast."
    good, bad = merit([(argument, objection), (argument, agreement)], run)
    assert good > bad == 0
    assert not denies_premise(objection, argument, run)
    assert denies_premise("The ferry is very expensive.", argument, run)
