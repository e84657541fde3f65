from graphlib import TopologicalSorter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arguendo import ArguendoError, Claim, Pair, Text, Tree
from arguendo.document import parse_document
from arguendo.tasks.stance import _along

QUICK = ["spans", "relations", "sufficiency", "stance", "specificity"]
SENTENCE = "Cars pollute our air, so the town should ban them. "


def chain(*texts, **more):
    claims = [
        Claim(id=str(n), parent=str(n - 1) if n else None, text=text)
        for n, text in enumerate(texts)
    ]
    return Tree(id="t", claims=claims, **more)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(noise=st.text(max_size=40), template=st.sampled_from(["essay", "argument"]))
def test_any_text_gets_a_valid_structure(tiny_pipeline, noise, template):
    text = Text(id="d", text=SENTENCE + noise + SENTENCE)
    (found,) = tiny_pipeline.annotate([text], QUICK, template)
    assert parse_document(found.model_dump()) == found
    assert all(first.end <= second.start for first, second in pairwise(found.spans))
    assert all(found.words(span) == found.words(span).strip() for span in found.spans)
    TopologicalSorter({link.source: [link.target] for link in found.relations}).prepare()
    conclusions = [span.id for span in found.spans if span.label == "Conclusion"]
    assert [verdict.conclusion for verdict in found.verdicts] == conclusions
    if template == "argument" and not found.warnings:
        assert len(conclusions) == 1


@pytest.mark.parametrize("text", ["?", "\u200b", "a", "😀", "\x00"])
def test_a_text_without_words_does_not_fail(tiny_pipeline, text):
    (found,) = tiny_pipeline.annotate([Text(id="d", text=text)], QUICK, "argument")
    assert len(found.verdicts) == 1


def test_a_text_beyond_the_window_is_read_to_its_end(tiny_pipeline):
    (found,) = tiny_pipeline.annotate([Text(id="d", text=SENTENCE * 40)], ["spans", "relations"])
    assert found.spans[-1].end > len(SENTENCE) * 39
    assert found.spans[-2].id in {link.source for link in found.relations}
    assert found.warnings is None


def test_unreadable_texts_say_why_and_spare_their_batch(tiny_pipeline):
    texts = [" \n", "Die Autos verschmutzen unsere Luft, also sollten wir sie verbieten.", SENTENCE]
    empty, german, english = tiny_pipeline.annotate([Text(id="d", text=t) for t in texts], QUICK)
    assert (empty.spans, german.spans) == ([], [])
    assert "empty" in empty.warnings[0]
    assert "'de'" in german.warnings[0]
    assert english.spans


def test_corrected_spans_are_kept_and_the_input_is_untouched(tiny_pipeline):
    spans = [
        {"id": "p", "start": 0, "end": 20, "label": "Premise"},
        {"id": "c", "start": 25, "end": 49, "label": "Conclusion"},
    ]
    text = Text(id="d", text=SENTENCE, spans=spans, source="mine")
    (found,) = tiny_pipeline.annotate([text], ["relations", "sufficiency"])
    assert (found.spans, found.source) == (text.spans, "mine")
    assert [(link.source, link.target) for link in found.relations] == [("p", "c")]
    assert [verdict.conclusion for verdict in found.verdicts] == ["c"]
    assert text.relations == text.verdicts == []


def test_every_claim_but_the_thesis_and_every_pair_is_labelled(tiny_pipeline):
    tree = chain(
        "Ban cars.", "They are loud.", "Not all are.", pairs=[Pair(ancestor="0", claim="2")]
    )
    (found,) = tiny_pipeline.annotate([tree], QUICK)
    assert found.claims[0].stance is found.claims[0].more_specific is None
    for answer in [*found.claims[1:], *found.pairs]:
        assert answer.stance in ("pro", "con", "neither")
        assert answer.more_specific in (True, False, "equal")


def test_two_cons_make_a_pro_with_less_confidence():
    assert _along([[0.1, 0.9, 0.0], [0.2, 0.8, 0.0]]) == pytest.approx([0.74, 0.26, 0.0])


@pytest.mark.parametrize("other", ["Buses in our town are late.", "Tea is good.", "Ban cars."])
def test_swapping_a_pair_swaps_its_specificity(tiny_pipeline, other):
    trees = [chain("Ban cars.", other), chain(other, "Ban cars.")]
    one, two = (tree.claims[1] for tree in tiny_pipeline.annotate(trees, ["specificity"]))
    assert {one.more_specific, two.more_specific} in ({True, False}, {"equal"})
    assert one.specificity_score == two.specificity_score


def test_a_shortened_claim_is_reported(tiny_pipeline):
    (found,) = tiny_pipeline.annotate([chain("Ban cars.", SENTENCE * 20)], ["stance"])
    assert "only the first part" in found.warnings[0]


def test_an_unknown_task_is_refused(tiny_pipeline):
    with pytest.raises(ArguendoError, match="no task links"):
        tiny_pipeline.annotate([], ["links"])
