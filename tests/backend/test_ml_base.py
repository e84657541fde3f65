"""Runs only where label-studio-ml is installed, which PyPI's release of it does not allow."""

import pytest

from tests.backend.examples import api_task, predict_call, setup_call


def test_the_official_runner_gets_our_versions_and_suggestions(tiny_env, tmp_path, monkeypatch):
    for name, value in {
        **tiny_env,
        "MODEL_DIR": str(tmp_path),
        "ARGUENDO_PATIENCE_UNCONNECTED": "0",
    }.items():
        monkeypatch.setenv(name, value)
    api = pytest.importorskip("label_studio_ml.api")
    from arguendo_backend import ml_base

    client = api.init_app(ml_base.ArguendoModel).test_client()
    version = client.post("/setup", json=setup_call()).json["model_version"]
    try:
        (answer,) = client.post("/predict", json=predict_call([api_task(1)])).json["results"]
    finally:
        ml_base._service().__exit__(None, None, None)
    assert answer["model_version"] == version
    assert "verdict" in {item["from_name"] for item in answer["result"]}
