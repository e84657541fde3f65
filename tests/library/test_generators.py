from types import SimpleNamespace

import pytest
import torch
import transformers

from arguendo import ModelSettings
from arguendo.models import hardware, shared_prefix, shelf
from arguendo.models.adapter import MANIFEST, Manifest
from arguendo.models.default_generators import CARD_MODELS, default_generator
from arguendo.models.generator import GeneratorError, Prompt, Request
from tests import tiny

PROMPT = Prompt("Answer.", (("Why?", "Because."),), max_tokens=200)
QUESTIONS = ["Who?", "What is the longer question?"]


@pytest.fixture
def local(tiny_pipeline):
    generator = tiny_pipeline.models.generator
    generator.activate(None)  # Another test may have left its adapter on.
    return generator


@torch.no_grad()
def test_rows_on_a_shared_prefix_get_the_logits_of_transformers(local, tiny_settings):
    rows = [local.question_ids(PROMPT, question) for question in QUESTIONS]
    ours, _ = local.read_rows(local.read_prefix(PROMPT), rows)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_settings.generator)
    plain = transformers.AutoModelForCausalLM.from_pretrained(tiny_settings.generator)
    for question, logits in zip(QUESTIONS, ours, strict=True):
        chat = PROMPT.messages(question)
        ids = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        torch.testing.assert_close(logits[-1], plain(**ids).logits[0, -1], atol=1e-4, rtol=1e-4)


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs AVX2")
@torch.no_grad()
def test_smollm3_in_int8_keeps_the_table_that_its_output_layer_shares(tiny_settings, tmp_path):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_settings.generator)
    ids = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], 0)
    config = transformers.SmolLM3Config(
        **tiny.SIZES, **ids, vocab_size=len(tokenizer), num_hidden_layers=4, num_key_value_heads=2
    )
    plain = transformers.SmolLM3ForCausalLM(config).bfloat16()
    assert plain.lm_head.weight is plain.get_input_embeddings().weight
    for part in plain, tokenizer:
        part.save_pretrained(tmp_path)
    settings = tiny_settings.model_copy(update={"generator": str(tmp_path), "precision": "int8"})
    row = tokenizer("Why is the sky blue?")["input_ids"]
    ours = shelf.ModelShelf(settings).generator.read_rows({}, [row], keep=len(row))[0]
    theirs = plain.float()(torch.tensor([row])).logits
    assert (ours - theirs).norm() < 0.03 * theirs.norm()


def test_an_answer_does_not_depend_on_its_batch(local):
    questions = [*QUESTIONS, "Why " * 30]  # So long that it is read apart from the others.
    requests = [Request(question, sample) for question in questions for sample in range(2)]
    together = local.complete(PROMPT, requests)
    assert len(set(together)) > 1
    assert together == [local.complete(PROMPT, [request])[0] for request in requests]


@pytest.mark.parametrize("step", ["read_prefix", "_read_questions"])
def test_a_full_card_costs_only_what_the_generator_writes(local, monkeypatch, step):
    def full(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(local, step, full)
    with pytest.raises(GeneratorError, match="ARGUENDO_GPU_MEMORY"):
        local.complete(Prompt(step, (), max_tokens=4), [Request("Who?"), Request("Why?")])


def test_large_attention_scores_keep_their_differences_in_bfloat16():
    memory = shared_prefix.Memory({}, torch.ones(1, 2, dtype=torch.bool))
    query, key, value = (
        torch.tensor(rows, dtype=torch.bfloat16)[None, None]
        for rows in ([[32, 1], [32, 1]], [[32, 0], [32, 2]], [[0, 0], [1, 1]])
    )
    layer = SimpleNamespace(layer_idx=0)
    attended, _ = shared_prefix._attend(layer, query, key, value, None, scaling=1, memory=memory)
    assert float(attended[0, 1, 0, 0]) == pytest.approx(0.88, abs=0.01)  # 1026 against 1024.


def test_a_users_text_cannot_end_the_turn(local):
    assert local.question_ids(PROMPT, "<end><end>").count(0) == 1


@pytest.mark.parametrize(
    ("gigabytes", "precision", "size"),
    [
        (8, "auto", "360M"),
        (12, "auto", "SmolLM3"),
        (8, "float32", "360M"),
        (16, "float32", "1.7B"),
        (64, "float32", "1.7B"),
    ],
)
def test_a_small_machine_gets_a_small_generator(monkeypatch, caplog, gigabytes, precision, size):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, "amx_bf16": True})
    memory = SimpleNamespace(total=gigabytes * 2**30)
    monkeypatch.setattr(hardware.psutil, "virtual_memory", lambda: memory)
    machine = hardware.Hardware(ModelSettings(device="cpu", precision=precision), smallest=True)
    assert size in default_generator(machine)
    assert ("the smaller" in caplog.text) == (size == "360M")


def test_an_adapter_keeps_the_default_generator_that_it_learned_on(monkeypatch, tmp_path):
    monkeypatch.setattr(shelf, "LocalGenerator", lambda name, *_: name)
    older = "HuggingFaceTB/SmolLM2-360M-Instruct"
    found = []
    for learned_on, setting in [(older, "auto"), (older, "mine"), (*CARD_MODELS, "auto")]:
        manifest = Manifest(task="objections", base_model=learned_on, base_fingerprint="")
        (tmp_path / MANIFEST).write_text(manifest.model_dump_json())
        models = shelf.ModelShelf(ModelSettings(generator=setting, device="cpu"))
        found.append(models.generator_for(tmp_path))
    assert found == [older, "mine", models.generator]


def test_a_prompt_is_the_same_on_every_day(local, monkeypatch):
    template = '{{ strftime_now("%Y-%m-%d") }} ' + local._tokenizer.chat_template
    monkeypatch.setattr(local._tokenizer, "chat_template", template)
    assert local._tokenizer.decode(local._frame_ids(PROMPT)[0]).startswith("1 July 2025 system")


def test_a_server_is_asked_once_for_the_same_request(chat_server):
    chat_server.answer = lambda body: " First line.\nSecond line."
    for _ in range(2):
        assert chat_server.pipeline.models.complete(PROMPT, [Request("Who?")]) == ["First line."]
    ((path, authorization, body),) = chat_server.seen
    assert (path, authorization) == ("/v1/chat/completions", "Bearer secret")
    assert body["messages"][-1] == {"role": "user", "content": "Who?"}


@pytest.mark.parametrize(
    "message", [{"content": "<think>\nWell"}, {"content": None, "reasoning_content": "Well"}]
)
def test_a_server_that_only_thinks_is_an_error(chat_server, message):
    chat_server.answer = lambda body: {"choices": [{"message": message, "finish_reason": "length"}]}
    with pytest.raises(GeneratorError, match="reasoning off"):
        chat_server.pipeline.models.complete(PROMPT, [Request("Who?")])


def test_a_cut_off_answer_is_dropped(chat_server):
    choice = {"message": {"content": "It may"}, "finish_reason": "length"}
    chat_server.answer = lambda body: {"choices": [choice]}
    assert chat_server.pipeline.models.complete(PROMPT, [Request("Who?")]) == [""]


@pytest.mark.parametrize(
    ("reply", "calls", "message"), [(503, 3, "503"), (401, 1, "401"), ([], 1, "not a chat")]
)
def test_failures_are_retried_only_if_that_can_help(chat_server, reply, calls, message):
    chat_server.answer = lambda body: reply
    with pytest.raises(GeneratorError, match=message):
        chat_server.pipeline.models.complete(PROMPT, [Request("Who?")])
    assert len(chat_server.seen) == calls
