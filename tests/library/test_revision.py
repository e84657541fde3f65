import pytest

from arguendo import revision
from arguendo.tasks.sufficiency import objections, prompts
from arguendo.tasks.sufficiency.argument import Structure
from arguendo.tasks.sufficiency.verdict import Sufficiency
from recipes.written import parse_text

TEXT = parse_text("d", "I say [2 the tonic cures colds], as [1>2 mine went away]")
ANSWERS = {
    prompts.OBJECTION.instruction: "Most people recover within a week without any treatment.",
    prompts.EVIDENCE.instruction: "In a trial, those who took it recovered three days sooner.",
    prompts.NARROWER_CLAIM.instruction: "The tonic may ease some colds.",
}


@pytest.fixture
def revise(chat_server, monkeypatch):
    """Revises TEXT, while a function of a text's words gives its probability of sufficiency."""
    chat_server.answer = lambda body: ANSWERS[body["messages"][0]["content"]]
    encoder = chat_server.pipeline.models.encoder
    monkeypatch.setattr(encoder, "nli", lambda pairs: [{"contradiction": 0}] * len(pairs))
    monkeypatch.setattr(revision, "stances", lambda pairs, run: [{"pro": 1}] * len(pairs))
    monkeypatch.setattr(objections, "merit", lambda found, run: [1] * len(found))

    def run(chance):
        def judge(self, documents, run):
            for document in documents:
                (verdict,) = document.verdicts
                verdict.probability = chance(document.text)
                verdict.sufficient = verdict.probability > 0.5

        monkeypatch.setattr(Sufficiency, "_judge_by_adapter", judge)
        return revision.revise(chat_server.pipeline, [TEXT])[0]

    return run


def test_the_conclusion_is_kept_if_evidence_suffices(revise):
    result = revise(lambda text: 0.1 + 0.5 * ("trial" in text) + 0.3 * ("may" in text))
    assert result.before.spans == TEXT.spans
    assert result.after.text == (
        "I say the tonic cures colds, as mine went away. "
        "After all, in a trial, those who took it recovered three days sooner."
    )
    assert "After (sufficient, 0.60)" in result.describe()


def test_a_narrower_conclusion_takes_the_place_of_the_old_one(revise):
    after = revise(lambda text: 0.1 + 0.3 * ("trial" in text) + 0.3 * ("may" in text)).after
    assert after.text.startswith("I say the tonic may ease some colds, as mine went away. After")
    argument = Structure(after).argument(None)
    assert argument.conclusion == ANSWERS[prompts.NARROWER_CLAIM.instruction]
    assert argument.premises == ("Mine went away.", ANSWERS[prompts.EVIDENCE.instruction])


def test_a_premise_inside_the_conclusion_leaves_with_it():
    text = TEXT.model_copy(deep=True)
    text.spans[1].start, text.spans[1].end = text.spans[0].start, text.spans[0].start + 9
    rewritten = revision._rewritten(text, "2", "It may help.", None)
    assert Structure(rewritten).argument("2").prose == "It may help."


@pytest.mark.parametrize(
    ("sentence", "start"),
    [
        ("Keeping bees pays.", "k"),
        ("Ana keeps bees.", "A"),
        ("New York has bees.", "N"),
        ("I do.", "I"),
    ],
)
def test_only_a_name_keeps_its_capital_inside_a_sentence(sentence, start):
    assert revision._run_on(sentence, "Ana likes honey.") == start + sentence[1:]


def test_a_rewrite_that_is_no_better_is_not_shown(revise):
    assert "No rewrite was better." in revise(lambda text: 0.2).describe()


def test_a_generator_that_fails_midway_leaves_the_verdict_and_the_objection(revise, chat_server):
    objection = ANSWERS[prompts.OBJECTION.instruction]
    chat_server.answer = lambda body: 500 if "Doubt" in str(body) else objection
    result = revise(lambda text: 0.2)
    assert (result.before.verdicts[0].objection, result.after) == (objection, None)
    assert "HTTP 500" in result.before.warnings[0]


def test_a_draft_that_gives_in_to_the_objection_is_not_used(revise, chat_server):
    answer = chat_server.answer
    chat_server.answer = lambda body: answer(body).replace("sooner.", "sooner, but not by much.")
    assert revise(lambda text: 0.1 + 0.8 * ("trial" in text)).after is None
