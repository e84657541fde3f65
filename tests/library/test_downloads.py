"""Where models come from: a hub of our own, the cache, and never code or pickles."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from werkzeug import Response

from arguendo import ArguendoError, Text
from arguendo.pipeline import Pipeline
from tests.servers import serving

ARGUMENT = "The bridge failed its test, so lorries should keep off it."


class Hub:
    """Serves one folder as any model. While `stalling`, it stops halfway through the weights."""

    def __init__(self, folder):
        self.folder, self.stalling = folder, True
        self.halfway, self.released = threading.Event(), threading.Event()

    def __call__(self, request):
        file = self.folder / request.path.rpartition("/")[2]
        headers = {"X-Repo-Commit": "c" * 40}
        if "/resolve/" not in request.path or not file.is_file():
            return Response(status=404, headers=headers | {"X-Error-Code": "EntryNotFound"})
        data = file.read_bytes()
        headers |= {"ETag": f'"{hashlib.sha256(data).hexdigest()}"', "Content-Length": len(data)}
        if self.stalling and file.suffix == ".safetensors" and request.method == "GET":
            return Response(self._half(data), headers=headers)
        return Response(data, headers=headers).make_conditional(request, True, len(data))

    def _half(self, data):
        yield data[: len(data) // 2]
        self.halfway.set()
        self.released.wait()


def test_a_killed_download_is_finished_later_and_then_needs_no_network(tiny_env, tmp_path):
    (tmp_path / "bridge.txt").write_text(ARGUMENT)
    hub = Hub(Path(tiny_env["ARGUENDO_ENCODER"]))
    with serving(hub) as (url, seen):
        variables = {name: value for name, value in os.environ.items() if name[:3] != "HF_"}
        variables |= tiny_env | {"ARGUENDO_ENCODER": "ours/tiny", "no_proxy": "127.0.0.1"}
        variables |= {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path / "cache")}
        command = [Path(sys.executable).with_name("arguendo"), "annotate", "--tasks", "spans"]
        command.append(tmp_path / "bridge.txt")

        with subprocess.Popen(command, env=variables) as first:
            while not hub.halfway.wait(0.1):
                assert first.poll() is None
            first.kill()
        hub.stalling = False
        hub.released.set()
        downloaded = subprocess.check_output(command, env=variables)
        assert json.loads(downloaded)["text"] == ARGUMENT

        seen.clear()  # What makes no request cannot hang on one.
        assert subprocess.check_output(command, env=variables) == downloaded
        assert [request.path for request in seen] == []


@pytest.fixture
def encoder(tiny_settings, tmp_path):
    return shutil.copytree(tiny_settings.encoder, tmp_path / "encoder")


def annotate(settings, encoder):
    pipeline = Pipeline(settings.model_copy(update={"encoder": str(encoder)}))
    return pipeline.annotate([Text(id="1", text=ARGUMENT)], ["spans"])


def test_pickled_weights_are_not_loaded(tiny_settings, encoder):
    torch.save(load_file(encoder / "model.safetensors"), encoder / "pytorch_model.bin")
    (encoder / "model.safetensors").unlink()
    with pytest.raises(ArguendoError, match="safetensors"):
        annotate(tiny_settings, encoder)


def test_a_models_own_code_is_not_run(tiny_settings, encoder):
    (encoder / "own.py").write_text("raise SystemExit('It ran.')")
    config = json.loads((encoder / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (encoder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ArguendoError, match="custom code"):
        annotate(tiny_settings, encoder)


def test_truncated_weights_name_the_model(tiny_settings, encoder):
    os.truncate(encoder / "model.safetensors", 1000)
    with pytest.raises(ArguendoError, match="Cannot load the model"):
        annotate(tiny_settings, encoder)
