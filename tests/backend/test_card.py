"""The backend's worker processes on a real card."""

import time

import pytest
import torch

from arguendo.document import parse_document
from arguendo_backend.service import Service
from arguendo_backend.store import Project, registry, runs, suggestions, tasks, versions
from arguendo_backend.web import create_app
from arguendo_backend.workers import training
from arguendo_label_config import to_tasks
from tests.backend.examples import KEY, api_task, config, debates, predict_call, stance, truth

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card")
MODELS = {"ARGUENDO_DEVICE": "cuda", "ARGUENDO_PRECISION": "auto", "ARGUENDO_GPU_MEMORY": "2"}


@pytest.fixture
def service(settings, tiny_env, monkeypatch):
    for name, value in (tiny_env | MODELS).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(training, "Studio", lambda settings: None)
    monkeypatch.setattr(training, "sync", lambda studio, project, sweep: project)
    settings.min_dev, settings.patience_unconnected = 10, 70
    with Service(settings) as running:
        monkeypatch.setattr(running.supervisor.training, "startable", lambda: False)
        yield running
    torch.cuda.set_per_process_memory_fraction(1.0)


def test_serving_and_training_share_a_card_under_one_cap(service):
    client, store = create_app(service).test_client(), service.store
    trees = registry.register(store, "4.1", config("tree"))
    for number, debate in enumerate(debates(), 1):
        (task,) = to_tasks(parse_document(debate), trees.schema)
        tasks.save(trees, [api_task(number, stance(truth(task)), data=task["data"])])
    runs.request(trees)
    answers = []

    def ask(activity, done):
        if len(answers) < 20:
            call = predict_call([api_task(len(answers) + 1)])
            answers.extend(client.post("/predict", json=call).json["results"])
            assert not suggestions.outstanding(Project.get(store, KEY), [len(answers)], True)
            assert store.rows("select * from problems") == []

    training.work_off(service.settings, ask)
    assert len(answers) == 20
    assert all("verdict" in {item["from_name"] for item in a["result"]} for a in answers)
    cap = torch.cuda.get_per_process_memory_fraction() * torch.cuda.mem_get_info()[1]
    assert cap == pytest.approx(0.2 * 2 * 2**30)
    assert "stance" in versions.adapters(trees, trees.reread().latest)

    deadline = time.monotonic() + 10
    while trees.reread().serving != trees.reread().latest and time.monotonic() < deadline:
        time.sleep(0.1)
    data = {"ancestor": "Build parks for the workers.", "claim": "Nobody would use them."}
    call = predict_call([api_task(100, data=data)], "tree") | {"project": trees.key}
    (answer,) = client.post("/predict", json=call).json["results"]
    assert answer["model_version"] == trees.reread().latest
    assert "stance" in {item["from_name"] for item in answer["result"]}
    assert store.rows("select * from problems") == []
