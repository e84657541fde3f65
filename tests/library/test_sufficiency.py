import pytest

from arguendo.tasks.sufficiency import casa, drafts, objections
from arguendo.tasks.sufficiency.argument import Argument, Structure
from arguendo.tasks.sufficiency.negation import negate
from arguendo.tasks.sufficiency.verdict import Sufficiency
from arguendo_training.loop import TrainingSettings, train
from recipes.mixes import _as_suggested, _in_doubt
from recipes.written import parse_text

NATURAL = Argument(("Honey is natural.",), "Honey is safe for babies.")
WEAK = "[1>2 Honey is natural], so [2 honey is safe for babies]. | no"
GOOD = "Spores that grow in an infant's gut can come straight from the hive."
DENIAL = "Nearly every jar in the shops is only coloured sugar syrup from a large factory."


@pytest.mark.parametrize(
    ("sentence", "negated"),
    [
        ("Tom is a doctor", "Tom is not a doctor."),
        ("You shouldn’t trust him.", "You should trust him."),
        ("It won't rain.", "It will rain."),
        ("She doesn't smoke.", "She does smoke."),
        ("All swans are white.", "Not all swans are white."),
        ("No dogs can fly.", "Some dogs can fly."),
        ("Some birds can swim.", "No birds can swim."),
        ("Nobody likes taxes.", "Somebody likes taxes."),
        ("We must leave.", "We need not leave."),
        ("You mustn't park here.", "You may park here."),
        ("It might snow.", "It cannot snow."),
        ("He can't swim.", "He can swim."),
        ("The bus is always late.", "The bus is not always late."),
        ("The bus is never late.", "The bus is sometimes late."),
        ("It may not work.", "It is not true that it may not work."),
        ("Most cats are shy.", "It is not true that most cats are shy."),
        ("Some cats are not shy.", "It is not true that some cats are not shy."),
        ("If it rains we will stay.", "It is not true that if it rains we will stay."),
        ("Maria has a dog.", "It is not true that Maria has a dog."),
        ("It is not true that tea helps.", "Tea helps."),
    ],
)
def test_negation(sentence, negated):
    assert negate(sentence) == negated


def test_an_argument_holds_its_own_side_only():
    text = parse_text(
        "d",
        "[1 Ban cars]. [2!1 Shops lose], as [3>2 drivers stay away], but [4!2 walkers spend more]. "
        "[5>1 Air improves], since [6>5 soot falls]. [7 Plant trees].",
    )
    structure = Structure(text)
    assert structure.argument("1").premises == (
        "Walkers spend more.",
        "Air improves.",
        "Soot falls.",
    )
    assert structure.argument("5") == Argument(("Soot falls.",), "Air improves.")
    assert structure.argument("7").premises == ()


@pytest.mark.parametrize(
    ("votes", "sufficient"),
    [
        ([(0.9, 0.05), (0.5, 0.4), (0.0, 1.0)], True),
        ([(0.4, 0.0), (0.4, 0.0), (0.1, 0.6)], False),  # Two neutral votes abstain.
        ([(0.9, 0.1), (0.3, 0.6)], True),  # A tie goes to the larger sum.
    ],
)
def test_the_vote(votes, sufficient):
    situations = [
        casa.Situation(nli={"entailment": e, "contradiction": c, "neutral": 1 - e - c})
        for e, c in votes
    ]
    test = casa.PremiseTest(premise="", others=[], negated_premise="", situations=situations)
    assert (test.probability > 0.5) is sufficient


def test_thirty_premises_cost_no_more_than_three(chat_server):
    chat_server.answer = lambda body: "Nothing happens."
    argument = Argument(tuple(f"Witness {n} saw it." for n in range(30)), "It happened.")
    (trace,) = casa.assess([argument], chat_server.pipeline.models)
    assert len(chat_server.seen) <= casa.MOST_TESTS * 3 * 2 * casa.DRAWS
    assert sum(test.premise.count("Witness") for test in trace.tests) == 30
    assert 0 <= trace.probability <= 1


def test_casa_gives_the_verdict_when_it_is_selected(chat_server):
    chat_server.answer = lambda body: "A baby falls ill."
    chat_server.pipeline.models.settings.verdict = "casa"
    (found,) = chat_server.pipeline.annotate([parse_text("d", WEAK)], ["sufficiency"])
    trace = casa.Trace.model_validate(found.verdicts[0].trace)
    assert found.verdicts[0].probability == pytest.approx(trace.probability, abs=1e-4)
    assert trace.tests[0].negated_premise == "Honey is not natural."
    assert [situation.text for situation in trace.tests[0].situations] == ["A baby falls ill."] * 3


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Honey isn't safe for babies.",
        "Honey is natural and safe for a baby.",
        "Just because honey is natural, it doesn't necessarily mean it's inherently safe.",
        "Even if your old grandmother swears that it is natural, honey may not be safe for babies.",
        "Even if it is true that honey is natural, it may be wrong to say it is safe for babies.",
        "Spores that grow in an infant's gut can",
        "Spores grow. They reach the gut. Infants fall ill.",
        "The argument commits a naturalistic fallacy about food.",
        "The evidence says little about spores, toxins or infants.",
        f"Spores grow {'and grow ' * 100}in an infant's gut.",
    ],
)
def test_a_bad_objection_is_not_well_formed(text):
    assert drafts.is_well_formed(GOOD, NATURAL)
    assert not drafts.is_well_formed(text, NATURAL)


def test_the_best_candidate_is_kept_and_only_for_an_insufficient_verdict(chat_server, monkeypatch):
    drawn = iter(["Some bees feed on poisonous flowers.", GOOD, DENIAL])
    chat_server.answer = lambda body: next(drawn)
    monkeypatch.setattr(objections, "merit", lambda found, run: [len(t) for _, t in found])
    monkeypatch.setattr(objections, "denies_premise", lambda text, *_: "sugar" in text)
    texts = [parse_text("d", WEAK), parse_text("d", WEAK.replace("| no", "| yes"))]
    found = chat_server.pipeline.annotate(texts, ["objections"])
    assert [text.verdicts[0].objection for text in found] == [GOOD, None]


@pytest.mark.parametrize("nonsense", ["!!! ???", "bee bee bee bee.", "\ud83d", "<html>" * 999])
def test_nonsense_gives_no_objection_after_bounded_draws(chat_server, nonsense):
    chat_server.answer = lambda body: nonsense
    (found,) = chat_server.pipeline.annotate([parse_text("d", WEAK)], ["objections"])
    assert found.verdicts[0].objection is None
    assert found.warnings == [objections.NO_GOOD_DRAFT]
    assert len(chat_server.seen) == objections.ROUNDS * objections.DRAWS_A_ROUND


def test_a_generator_that_is_down_leaves_the_other_labels(chat_server):
    chat_server.answer = lambda body: 500
    text = parse_text("d", WEAK)
    (found,) = chat_server.pipeline.annotate([text], ["objections"])
    assert (found.spans, found.verdicts) == (text.spans, text.verdicts)
    assert "HTTP 500" in found.warnings[0]


def test_a_claim_is_a_conclusion_too():
    text = parse_text("d", WEAK).model_copy(update={"relations": [], "verdicts": []})
    text.spans[1].label = "Claim"
    assert Structure(text).argument(None) == NATURAL


@pytest.mark.parametrize("answer", [503, "", "\ud83d ???"])
def test_casa_leaves_a_verdict_whatever_the_generator_does(chat_server, answer):
    chat_server.answer = lambda body: answer
    chat_server.pipeline.models.settings.verdict = "casa"
    text = parse_text("d", WEAK)
    (found,) = chat_server.pipeline.annotate([text], ["sufficiency"])
    assert found.spans == text.spans
    assert 0 <= found.verdicts[0].probability <= 1
    assert len(chat_server.seen) <= 3 * 2 * casa.DRAWS


@pytest.mark.parametrize("method", ["adapter", "casa"])
def test_a_conclusion_without_premises_is_insufficient(chat_server, method):
    chat_server.pipeline.models.settings.verdict = method
    (found,) = chat_server.pipeline.annotate([parse_text("d", "[1 Ban cars].")], ["sufficiency"])
    assert found.verdicts[0].sufficient is False
    assert not chat_server.seen


def test_a_question_gets_no_objection(chat_server):
    text = parse_text("d", "[1 Should cars be banned]? | no")
    (found,) = chat_server.pipeline.annotate([text], ["objections"])
    assert found.verdicts[0].objection is None
    assert not chat_server.seen


def test_the_words_between_spans_count_until_a_person_marks_the_spans():
    text = parse_text("d", "For instance, [1>2 my aunt won]. So [2 lotteries pay], right?")
    assert Structure(text).passage() is None
    for span in text.spans:
        span.score = 0.9
    assert Structure(text).passage() == "For instance, my aunt won. So ..., right?"


def test_the_generator_reads_the_text_until_a_person_marks_the_spans(chat_server):
    text = parse_text("d", f"Trust me, {WEAK}")
    chat_server.pipeline.annotate([text, _as_suggested(text)], ["objections"])
    assert {body["messages"][-1]["content"] for _, _, body in chat_server.seen} == {
        "Honey is natural. So Honey is safe for babies.",
        text.text,
    }


@pytest.mark.parametrize("learns_from_suggestions", [False, True])
def test_an_adapter_is_served_what_it_learned_from(
    tiny_pipeline, tmp_path, learns_from_suggestions
):
    texts = [parse_text("d", WEAK.replace("| no", answer)) for answer in ["| no", "| yes"] * 2]
    documents = list(map(_as_suggested, texts)) if learns_from_suggestions else texts
    folder = tmp_path / "sufficiency"
    train("sufficiency", documents, [], folder, TrainingSettings(epochs=1), tiny_pipeline)
    marked, suggested = tiny_pipeline.annotate(
        [texts[0], _as_suggested(texts[0])], ["sufficiency"], adapters={"sufficiency": folder}
    )
    assert (marked.verdicts != suggested.verdicts) is learns_from_suggestions


def test_a_passage_of_expert_knowledge_is_taught_as_doubtful(tiny_pipeline):
    text = _in_doubt(parse_text("d", WEAK))
    examples = Sufficiency().examples(text, [], tiny_pipeline.models.encoder.tokenizer)
    assert [example.targets for example in examples] == [[0], [0], [1]]
