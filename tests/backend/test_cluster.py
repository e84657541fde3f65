"""Predicting and training on a real Ray cluster give what they give in this process."""

import os
import shutil
import signal
from contextlib import closing

import pytest
from typer.testing import CliRunner

from arguendo import ArguendoError, ModelSettings, Text
from arguendo.document import parse_document
from arguendo_backend.cli import app
from arguendo_backend.store import registry, runs, suggestions, tasks, versions
from arguendo_backend.workers import training
from arguendo_backend.workers.labels import Labeller
from arguendo_backend.workers.pool import annotating, open_pool
from arguendo_backend.workers.pool.parcels import pack
from arguendo_label_config import to_tasks
from tests.backend.examples import api_task, argument, config, debates, stance, truth
from tests.backend.nodes import two_nodes


@pytest.fixture(scope="module")
def cluster():
    with two_nodes() as started:
        yield started


@pytest.fixture(autouse=True)
def models(tiny_env, tiny_settings, tmp_path, monkeypatch):
    """The adapters have relative paths, under which the nodes find nothing."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_settings.starters, "starters")
    for name, value in (tiny_env | {"ARGUENDO_STARTERS": "starters"}).items():
        monkeypatch.setenv(name, value)
    return ModelSettings()


def test_the_commands_train_and_annotate_there(cluster, tmp_path):
    address, home, _ = cluster
    records = [parse_document(debate) for debate in debates()][:24]
    for tree in records:
        tree.claims[1].stance = "pro" if "Yes" in tree.claims[1].text else "con"
    (tmp_path / "gold.jsonl").write_text("\n".join(tree.model_dump_json() for tree in records))

    def run(command, address=""):
        variables = {"ARGUENDO_RAY_ADDRESS": address}
        return CliRunner().invoke(app, command, env=variables, catch_exceptions=False).stdout

    run("train gold.jsonl --epochs 1 -o here")
    assert run("train gold.jsonl --epochs 1 -o there", address).startswith("there")
    weights = "stance/adapter_model.safetensors"
    assert pack(tmp_path / "there")[weights] == pack(tmp_path / "here")[weights]
    annotate = "annotate gold.jsonl --model there"
    assert run(annotate, address) == run(annotate) != run("annotate gold.jsonl")
    cached = [pack(folder) for folder in (home / "cache/arguendo/adapters").iterdir()]
    assert cached.count(pack(tmp_path / "there/stance")) == 1


def test_the_backend_learns_and_predicts_there(cluster, store, settings, monkeypatch):
    monkeypatch.setattr(training, "Studio", lambda settings: None)
    monkeypatch.setattr(training, "sync", lambda studio, project, sweep: project)
    settings.min_dev = 10
    project = registry.register(store, "3.1", config("tree"))
    for number, debate in enumerate(debates(), 1):
        (task,) = to_tasks(parse_document(debate), project.schema)
        answers = [stance(truth(task))] if number <= 50 else []
        tasks.save(project, [api_task(number, *answers, data=task["data"])])
    runs.request(project)
    there = settings.model_copy(update={"ray_address": cluster[0]})
    training.work_off(there)
    project = project.reread()
    assert store.problems(project.key) == []
    assert versions.adapters(project, project.latest)["stance"].is_dir()
    versions.serve(project, project.latest)
    unlabelled = list(range(51, 57))
    tasks.want(project, unlabelled, tasks.Wanted.SOON)

    def suggested(settings):
        store.execute("delete from suggestions")
        labeller = Labeller(settings)
        with closing(labeller.pipeline.pool):
            assert labeller.step()
        return {s.task["id"]: s.document for s in suggestions.for_tasks(project, unlabelled, False)}

    here = suggested(settings)
    assert len(here) == 6
    assert suggested(there) == here


def test_nothing_is_lost_with_a_worker_or_a_node(cluster, models, tiny_pipeline, monkeypatch):
    address, _, kill_second_node = cluster
    monkeypatch.setattr(annotating, "BATCH_CHARACTERS", 1)
    texts = [Text(id=str(number), text=argument(number)) for number in range(30)]
    names = ["spans", "sufficiency"]
    with closing(open_pool(models, address)) as pool:
        workers = set(pool.map(lambda pipeline: os.getpid(), [{}] * 4))
        assert len(workers) == 2

        def with_deaths():
            for text in texts:
                if text.id == "10":
                    os.kill(min(workers), signal.SIGKILL)
                if text.id == "20":
                    kill_second_node()
                yield text

        stream = annotating.PooledPipeline(pool).stream(with_deaths(), 10**6, names, "essay", {})
        assert list(stream) == [tiny_pipeline.annotate([text], names)[0] for text in texts]
        with pytest.raises(ArguendoError, match=r"^There is no task links"):
            annotating.PooledPipeline(pool).annotate(texts[:1], ["links"], "essay", {})
