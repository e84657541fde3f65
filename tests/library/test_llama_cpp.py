"""The remote generator against a real llama.cpp server."""

import shutil
from dataclasses import replace

import pytest

from arguendo import ModelSettings
from arguendo.models.generator import GeneratorError, Prompt, Request
from arguendo.models.remote_generator import RemoteGenerator
from tests.library.llama_cpp import serving

pytestmark = [
    pytest.mark.real_models,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server on PATH"),
]

CAPITALS = Prompt(
    "Name the capital.", (("Italy", "Its capital is Rome."),), max_tokens=24, temperature=0.1
)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    with serving("HuggingFaceTB/SmolLM2-135M-Instruct", folder, key="secret") as url:
        yield url


def complete(url, prompt, questions, key="secret\n"):
    generator = RemoteGenerator(url, ModelSettings(generator_key=key))
    return generator.complete(prompt, [Request(question) for question in questions])


def test_answers_come_in_the_order_of_the_questions(url):
    france, japan = complete(url, CAPITALS, ["France", "Japan"])
    assert "Paris" in france
    assert "Tokyo" in japan


def test_a_cut_off_answer_is_dropped(url):
    assert complete(url, replace(CAPITALS, max_tokens=2), ["France"]) == [""]


def test_a_question_that_is_too_long_costs_only_its_own_answer(url):
    long, short = complete(url, CAPITALS, ["France and " * 3000, "France"])
    assert long == ""
    assert "Paris" in short


def test_a_wrong_key_is_named(url):
    with pytest.raises(GeneratorError, match=r"401.*ARGUENDO_GENERATOR_KEY"):
        complete(url, CAPITALS, ["France"], key="wrong")
