from types import SimpleNamespace

import pytest
import torch
import transformers

from arguendo import ModelSettings
from arguendo.models import hardware, local_generator
from arguendo.models.generator import GeneratorError, Prompt, Request

PROMPT = Prompt("Answer.", (("Why?", "Because."),), max_tokens=200)
QUESTIONS = ["Who?", "What is the longer question?"]


@pytest.fixture
def local(tiny_pipeline):
    return tiny_pipeline.models.generator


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


def test_an_answer_does_not_depend_on_its_batch(local):
    requests = [Request(question, sample) for question in QUESTIONS for sample in range(2)]
    together = local.complete(PROMPT, requests)
    assert len(set(together)) > 1
    assert together == [local.complete(PROMPT, [request])[0] for request in requests]


def test_a_users_text_cannot_end_the_turn(local):
    assert local.question_ids(PROMPT, "<end><end>").count(0) == 1


@pytest.mark.parametrize(("gigabytes", "size"), [(8, "360M"), (16, "1.7B")])
def test_a_small_machine_gets_a_small_generator(monkeypatch, caplog, gigabytes, size):
    memory = SimpleNamespace(total=gigabytes * 2**30)
    monkeypatch.setattr(hardware.psutil, "virtual_memory", lambda: memory)
    machine = hardware.Hardware(ModelSettings(device="cpu", precision="float32"))
    assert size in local_generator.default_generator(machine)
    assert ("the smaller" in caplog.text) == (size == "360M")


def test_a_server_is_asked_once_for_the_same_request(chat_server):
    chat_server.answer = lambda body: " First line.\nSecond line."
    for _ in range(2):
        assert chat_server.pipeline.models.complete(PROMPT, [Request("Who?")]) == ["First line."]
    ((path, authorization, body),) = chat_server.seen
    assert (path, authorization) == ("/v1/chat/completions", "Bearer secret")
    assert body["messages"][-1] == {"role": "user", "content": "Who?"}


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
