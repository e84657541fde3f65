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
