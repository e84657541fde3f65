"""One suite over every task, on tiny models."""

import pytest
import torch
import transformers
from peft import PeftModel

from arguendo import ArguendoError, Claim, Pair, Span, Tree
from arguendo.models.adapter import AdapterFiles
from arguendo.tasks import TASKS
from arguendo.tasks.base import Example
from arguendo_training import learners
from arguendo_training.collapse import UNFIT_SCALE, Levelling, contrasted
from arguendo_training.evaluation import evaluate
from arguendo_training.loop import TrainingSettings, train
from benchmarks.plain import load_in_plain_peft
from recipes.written import parse_text

ENCODER_TASKS = ["spans", "relations", "sufficiency", "stance", "specificity"]
THINGS = ["cars", "dogs", "taxes", "phones", "trains", "exams"]
TEXTS = [
    parse_text(f"{thing} {number}", line)
    for thing in THINGS
    for number, line in enumerate(
        [
            f"[1>2 The {thing} are very bad], so [2 we should ban them]. | yes",
            f"[1 We should keep the {thing}], but [2!1 no]. [3>1 I like 1234]. | no | Tastes vary.",
        ]
    )
]
TREES = [
    Tree(
        id=thing,
        claims=[
            Claim(id="1", text=f"Ban {thing}."),
            Claim(id="2", parent="1", text="Yes, they are bad.", stance="pro", more_specific=True),
            Claim(
                id="3", parent="1", text="No, I own 1234 of them.", stance="con", more_specific=True
            ),
        ],
    )
    for thing in THINGS
]
DOCUMENTS = [*TEXTS, *TREES]
EAGER = TrainingSettings(epochs=30, learning_rate=8e-3)
BRIEF = TrainingSettings(epochs=1)


@pytest.fixture(scope="module", params=ENCODER_TASKS)
def learned(request, tiny_settings, tmp_path_factory):
    output = tmp_path_factory.mktemp("adapters") / request.param
    train(request.param, DOCUMENTS, [], output, EAGER, tiny_settings)
    return request.param, output


def test_a_task_learns_its_examples(learned, tiny_pipeline):
    task, folder = learned
    documents = [text.model_copy(update={"relations": []}) for text in TEXTS]
    documents = documents if task == "spans" else DOCUMENTS
    scores = evaluate(tiny_pipeline, documents, [task], adapters={task: folder})[task]
    untrained = evaluate(tiny_pipeline, documents, [task])[task]
    assert scores.headline > 0.8 > untrained.headline


@torch.no_grad()
def test_an_adapter_gives_the_same_logits_in_plain_peft(learned, tiny_pipeline, tiny_settings):
    task, folder = learned
    encoder, level = tiny_pipeline.models.encoder, TASKS[task].level
    ids, _ = encoder.tokenizer.pair("Cars are loud.", "Ban them.")
    (ours,) = encoder.run([ids], encoder.adapter(folder, task), level)
    theirs = load_in_plain_peft(folder, tiny_settings.encoder)(torch.tensor([ids])).logits[0]
    torch.testing.assert_close(
        ours, theirs[1:-1] if level == "token" else theirs, atol=1e-3, rtol=0
    )


def test_training_continues_from_the_adapter_given(learned, tiny_pipeline, tiny_settings, tmp_path):
    task, folder = learned
    idle = TrainingSettings(epochs=1, learning_rate=1e-12)
    train(task, DOCUMENTS, DOCUMENTS, tmp_path / task, idle, tiny_settings, start=folder)
    before, after = (AdapterFiles.read(path) for path in (folder, tmp_path / task))
    torch.testing.assert_close(after.weights, before.weights)
    assert after.manifest.temperature != 1


def test_an_adapter_stays_on_the_encoder_that_it_began_on(tiny_pipeline, tmp_path):
    large = EAGER.model_copy(update={"from_scratch": True, "on_large_encoder": True})
    train("sufficiency", TEXTS, [], tmp_path / "a", large, tiny_pipeline)
    train("sufficiency", TEXTS, [], tmp_path / "b", BRIEF, tiny_pipeline, start=tmp_path / "a")
    models = tiny_pipeline.models
    fingerprint = AdapterFiles.read(tmp_path / "b").manifest.base_fingerprint
    assert models.encoder.fingerprint != fingerprint == models.large_encoder.fingerprint
    adapters = {"sufficiency": tmp_path / "b"}
    scores = evaluate(tiny_pipeline, TEXTS, ["sufficiency"], adapters=adapters)
    assert scores["sufficiency"].headline > 0.8


def test_a_head_that_is_sure_and_wrong_is_levelled_to_the_labels_shares():
    torch.manual_seed(0)
    head, states = torch.nn.Linear(8, 2), 20 * torch.randn(400, 8)
    examples = [Example([()], [int(number % 4 > 0)], torch.stack) for number in range(400)]
    levelling = Levelling.fit([[row] for row in head(states).detach()], examples)
    assert levelling.scale < UNFIT_SCALE
    levelling.apply(head)
    chances = head(states).softmax(-1)[:, 1]
    assert chances.mean().item() == pytest.approx(0.75, abs=0.02)
    assert chances.std() < 0.08


def test_an_adapter_that_its_new_labels_contradict_starts_unsure(tiny_pipeline, tmp_path):
    train("stance", TREES, [], tmp_path / "a", EAGER, tiny_pipeline)
    mixed = [tree.model_copy(deep=True) for tree in TREES]
    for tree in mixed[::2]:
        tree.claims[1].stance, tree.claims[2].stance = "con", "pro"
    idle = TrainingSettings(epochs=1, learning_rate=1e-12)
    train("stance", mixed, [], tmp_path / "b", idle, tiny_pipeline, start=tmp_path / "a")
    before, after = (AdapterFiles.read(tmp_path / n).weights["classifier.weight"] for n in "ab")
    assert after.norm() < UNFIT_SCALE * before.norm()


def test_a_step_follows_the_contrasts_of_a_batch_and_little_of_its_mean():
    logits = torch.tensor([[1.0, 2.0], [3.0, 5.0]], requires_grad=True)
    seen = torch.cat(contrasted(list(logits.split(1))))
    assert torch.equal(seen, logits)
    for direction, share in ([[1.0, 0], [-1, 0]], 1), ([[1.0, 0], [1, 0]], 0.1):
        (gradient,) = torch.autograd.grad(seen, logits, torch.tensor(direction), retain_graph=True)
        torch.testing.assert_close(gradient, share * torch.tensor(direction))


def test_the_same_seed_gives_the_same_adapter(tiny_settings, tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        settings = TrainingSettings(epochs=1, seed=seed, from_scratch=True)
        train("stance", TREES, [], tmp_path / name, settings, tiny_settings)
    a, b, c = ((tmp_path / name / "adapter_model.safetensors").read_bytes() for name in "abc")
    assert a == b != c


def test_training_stops_when_the_dev_loss_stops_falling(tiny_settings, tmp_path):
    contrary = [tree.model_copy(deep=True) for tree in TREES]
    for tree in contrary:
        tree.claims[1].stance, tree.claims[2].stance = "con", "pro"
    report = train("stance", TREES, contrary, tmp_path / "a", EAGER, tiny_settings)
    assert report.kept_epoch + 2 == report.epochs < EAGER.epochs


@pytest.mark.parametrize("model", ["pair", "flat", "hierarchical"])
def test_a_path_model_learns_far_stances_from_edges(tiny_pipeline, tiny_settings, tmp_path, model):
    trees = [tree.model_copy(deep=True) for tree in TREES[:2]]
    for tree in trees:
        tree.claims.append(Claim(id="4", parent="3", text="You own none at all.", stance="con"))
    settings = EAGER.model_copy(update={"stance_model": model})
    train("stance", trees, [], tmp_path / "a", settings, tiny_pipeline)
    asked = trees[0].unlabelled().model_copy(update={"pairs": [Pair(ancestor="1", claim="4")]})
    (found,) = tiny_pipeline.annotate([asked], ["stance"], adapters={"stance": tmp_path / "a"})
    answers = [*found.claims[1:], *found.pairs]
    assert [answer.stance for answer in answers] == ["pro", "con", "con", "pro"]
    train("stance", trees, [], tmp_path / "b", BRIEF, tiny_pipeline, start=tmp_path / "a")
    assert AdapterFiles.read(tmp_path / "b").manifest.stance_model == model
    plain = load_in_plain_peft(tmp_path / "a", tiny_settings.encoder)
    assert all(weight.any() for name, weight in plain.named_parameters() if "lora_B" in name)


def test_a_step_that_runs_out_of_memory_is_taken_in_halves(tiny_pipeline, tmp_path, monkeypatch):
    train("stance", TREES, [], tmp_path / "whole", BRIEF, tiny_pipeline)
    logits = learners.EncoderLearner.logits

    def cramped(learner, batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return logits(learner, batch)

    monkeypatch.setattr(learners.EncoderLearner, "logits", cramped)
    train("stance", TREES, [], tmp_path / "halves", BRIEF, tiny_pipeline)
    whole, halves = (AdapterFiles.read(tmp_path / name).weights for name in ("whole", "halves"))
    torch.testing.assert_close(halves, whole, atol=1e-4, rtol=1e-2)


def test_new_span_labels_are_learned(tiny_pipeline, tiny_settings, tmp_path):
    texts = [text.model_copy(deep=True) for text in TEXTS]
    for span in (span for text in texts for span in text.spans):
        span.label = {"Premise": "Evidence", "Conclusion": "MajorClaim"}[span.label]
    train("spans", texts, [], tmp_path / "a", EAGER, tiny_settings)
    (found,) = tiny_pipeline.annotate(texts[:1], ["spans"], adapters={"spans": tmp_path / "a"})
    assert [span.label for span in found.spans] == ["Evidence", "MajorClaim"]


@pytest.mark.usefixtures("short_prompt")
def test_the_generator_learns_objections(tiny_pipeline, tiny_settings, tmp_path):
    def dev_loss(name, rate):
        settings = TrainingSettings(epochs=2, learning_rate=rate)
        return train("objections", TEXTS, TEXTS, tmp_path / name, settings, tiny_settings).dev_loss

    assert dev_loss("trained", 1e-2) < dev_loss("idle", 1e-12) - 0.1
    base = transformers.AutoModelForCausalLM.from_pretrained(tiny_settings.generator)
    plain = PeftModel.from_pretrained(base, tmp_path / "trained")
    assert all(weight.any() for name, weight in plain.named_parameters() if "lora_B" in name)
    adapters = {"objections": tmp_path / "trained"}
    scores = evaluate(tiny_pipeline, TEXTS[:2], ["objections"], adapters=adapters)
    assert scores["objections"].count == 1


def overlapping():
    extra = Span(id="x", start=4, end=8, label="Premise")
    return [TEXTS[0].model_copy(update={"spans": [*TEXTS[0].spans, extra]}), *TEXTS]


@pytest.mark.parametrize(
    ("task", "documents", "message"),
    [
        ("spans", TEXTS[:2], "at least 4 labelled examples, and there are 2"),
        ("stance", TEXTS, "there are 0"),
        ("sufficiency", TEXTS[::2], "the same label"),
        ("spans", overlapping(), "Spans 1 and x of document cars 0 overlap"),
    ],
)
def test_unusable_data_leaves_nothing(tiny_settings, tmp_path, task, documents, message):
    with pytest.raises(ArguendoError, match=message):
        train(task, documents, [], tmp_path / "a", BRIEF, tiny_settings)
    assert list(tmp_path.iterdir()) == []


def test_a_nan_loss_leaves_nothing(tiny_settings, tmp_path, monkeypatch):
    logits = learners.EncoderLearner.logits
    monkeypatch.setattr(
        learners.EncoderLearner, "logits", lambda *given: [r * torch.nan for r in logits(*given)]
    )
    with pytest.raises(ArguendoError, match="NaN"):
        train("stance", TREES, [], tmp_path / "a", BRIEF, tiny_settings)
    assert list(tmp_path.iterdir()) == []


def test_a_conclusion_under_a_major_claim_stays_a_label():
    text = parse_text("d", "[1 Ban cars]. [2>1 They harm us], as [3>2 they stink].")
    assert TASKS["spans"].labels([text]) == ["Conclusion", "Premise"]
    text.spans[0].label = "MajorClaim"
    assert TASKS["spans"].labels([text]) == ["Conclusion", "MajorClaim", "Premise"]


def test_a_blank_text_teaches_nothing(tiny_settings, tmp_path):
    documents = [*TEXTS, parse_text("blank", " ")]
    assert train("spans", documents, [], tmp_path / "a", BRIEF, tiny_settings).examples == len(
        TEXTS
    )
