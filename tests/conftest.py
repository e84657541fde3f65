from dataclasses import replace

import pytest


@pytest.fixture(scope="session")
def tiny_settings(tmp_path_factory):
    from tests import tiny

    return tiny.build(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_env(tiny_settings):
    from tests import tiny

    return tiny.variables(tiny_settings)


@pytest.fixture(scope="session")
def tiny_pipeline(tiny_settings):
    from arguendo.pipeline import Pipeline

    return Pipeline(tiny_settings)


@pytest.fixture(scope="session")
def real_pipeline():
    from arguendo.pipeline import Pipeline

    return Pipeline()


@pytest.fixture
def short_prompt(monkeypatch):
    """The tiny generator has a token for each byte, so the worked examples slow its training."""
    from arguendo.tasks.sufficiency import prompts

    monkeypatch.setattr(prompts, "OBJECTION", replace(prompts.OBJECTION, examples=()))
