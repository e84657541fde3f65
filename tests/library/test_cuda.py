"""What only a real card can show."""

import os
import subprocess
import sys

import pytest
import torch

from arguendo.models.generator import Prompt, Request
from arguendo.pipeline import Pipeline
from arguendo_training.evaluation import evaluate
from arguendo_training.loop import train
from tests.training.test_loop import BRIEF, DOCUMENTS, EAGER, ENCODER_TASKS, TEXTS, TREES

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card")
PAIRS = [(f"It rains {'hard ' * number}.", "The road is wet.") for number in range(20)]
PROMPT = Prompt("Answer.", (("Why?", "Because."),), max_tokens=200)
REQUESTS = [Request(question, n) for question in ("Who?", "What else is there?") for n in range(3)]


@pytest.fixture
def on_card(tiny_settings):
    def pipeline(precision="auto", **more):
        changes = {"device": "cuda", "precision": precision, **more}
        return Pipeline(tiny_settings.model_copy(update=changes))

    yield pipeline
    torch.cuda.set_per_process_memory_fraction(1.0)


@pytest.mark.parametrize(
    ("precision", "gap"), [("float32", 1e-4), ("float16", 0.005), ("bfloat16", 0.03)]
)
def test_a_card_gives_the_processors_probabilities(on_card, tiny_pipeline, precision, gap):
    expected = [pytest.approx(row, abs=gap) for row in tiny_pipeline.models.encoder.nli(PAIRS)]
    assert on_card(precision).models.encoder.nli(PAIRS) == expected


def test_a_card_writes_the_processors_answers(on_card, tiny_pipeline):
    expected = tiny_pipeline.models.complete(PROMPT, REQUESTS)
    assert any(expected)
    assert on_card("float32").models.complete(PROMPT, REQUESTS) == expected


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
@pytest.mark.parametrize("task", ENCODER_TASKS)
def test_what_a_card_learns_serves_a_processor(on_card, tiny_pipeline, tmp_path, task, precision):
    train(task, DOCUMENTS, DOCUMENTS, tmp_path / task, EAGER, on_card(precision))
    unlinked = [text.model_copy(update={"relations": []}) for text in TEXTS]
    documents = unlinked if task == "spans" else DOCUMENTS
    scores = evaluate(tiny_pipeline, documents, [task], adapters={task: tmp_path / task})
    assert scores[task].headline > 0.8


@pytest.mark.parametrize("task", ["objections", "stance"])
def test_the_generator_and_the_path_reader_learn_on_a_card(on_card, tmp_path, task):
    pipeline, settings = on_card(), BRIEF.model_copy(update={"stance_model": "hierarchical"})
    assert train(task, DOCUMENTS, DOCUMENTS, tmp_path / task, settings, pipeline).dev_loss > 0
    scores = evaluate(pipeline, [*TEXTS[:2], *TREES], [task], adapters={task: tmp_path / task})
    assert scores[task].count


def test_batches_that_exceed_the_cap_are_halved(on_card, monkeypatch):
    inputs = [(1, *[10 + n % 500, 10 + n // 500] * 60, 2) for n in range(3000)]
    with torch.no_grad():
        expected = on_card("float32").models.encoder.run(inputs, None, "sequence")
        torch.cuda.empty_cache()
        encoder = on_card("float32", gpu_memory=0.5).models.encoder
        monkeypatch.setattr(encoder.hardware, "fitting", lambda *_, **__: 10**9)
        failures = torch.cuda.memory_stats()["num_ooms"]
        torch.testing.assert_close(encoder.run(inputs, None, "sequence"), expected)
    assert torch.cuda.memory_stats()["num_ooms"] > failures


def test_what_a_large_batch_took_goes_back_to_the_card(on_card):
    torch.empty(2**31, dtype=torch.uint8, device="cuda")
    on_card().annotate(TEXTS[:1], ["spans"])
    assert torch.cuda.memory_reserved() < 2**30


def test_a_cap_below_the_models_says_what_to_do(tiny_env):
    # A process of its own: here, memory that other tests have freed would still be within reach.
    variables = os.environ | tiny_env | {"ARGUENDO_DEVICE": "cuda", "ARGUENDO_GPU_MEMORY": "1e-6"}
    command = [sys.executable, "-c", "from arguendo.pipeline import Pipeline; Pipeline().load()"]
    ended = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert "raise ARGUENDO_GPU_MEMORY" in ended.stderr
