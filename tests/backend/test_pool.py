"""Sharing jobs out, with threads standing in for workers where processes are not the point."""

import itertools
import multiprocessing
import socket
import subprocess
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
import torch

from arguendo import ArguendoError, ModelSettings, Text
from arguendo.models import hardware
from arguendo.models.default_generators import default_generator
from arguendo.names import with_prerequisites
from arguendo_backend.store import suggestions, tasks
from arguendo_backend.workers import NICENESS
from arguendo_backend.workers import pool as pools
from arguendo_backend.workers.memory import within_share
from arguendo_backend.workers.pool.annotating import PooledPipeline
from arguendo_backend.workers.pool.pools import LostError, Spread
from arguendo_backend.workers.supervisor import Worker
from tests.backend.examples import api_task, argument, choice

TEXTS = [Text(id=str(number), text=argument(number)) for number in range(8)]


class Place:
    def __init__(self, machine="one", device="cpu", pipeline=None, dead=False):
        self.machine, self.models = machine, ModelSettings(device=device)
        self.pipeline, self.dead, self.calls = pipeline, dead, []

    def run(self, job, arguments):
        self.calls.append(arguments)
        if self.dead:
            raise LostError("It is gone.")
        return job(self.pipeline, **arguments)

    def stop(self):
        pass


def spread(*places):
    return closing(Spread(lambda: places))


def test_endless_work_is_done_at_once_in_order_and_read_only_a_little_ahead():
    together, numbers = threading.Barrier(3, timeout=60), itertools.count()

    def job(pipeline, number):
        if number < 3:
            together.wait()
        return number

    with spread(Place(), Place(), Place()) as pool:
        results = pool.map(job, ({"number": number} for number in numbers))
        assert list(itertools.islice(results, 50)) == list(range(50))
    assert next(numbers) <= 56


def test_a_job_leaves_a_machine_that_died_under_it():
    dead = [Place("one", dead=True) for _ in range(8)]
    with spread(*dead, Place("two")) as pool:
        assert pool.run(lambda pipeline: "done") == "done"


def test_a_job_that_kills_every_worker_is_given_up():
    with spread(Place(dead=True)) as pool, pytest.raises(ArguendoError, match="3 workers died"):
        pool.run(print)


@pytest.mark.parametrize(
    ("devices", "batches"), [(["cpu"], 10), (["cuda:0"], 1), (["cuda:0", "cuda:1"], 2)]
)
def test_a_card_gets_large_batches_and_every_card_gets_one(devices, batches, monkeypatch):
    texts = [Text(id="1", text="a" * 3900)] * 100
    places = [Place(device=device) for device in devices]
    monkeypatch.setattr("arguendo.pipeline.Pipeline.annotate", lambda _, documents, **o: documents)
    with spread(*places) as pool:
        assert PooledPipeline(pool).annotate(texts, [], "essay", {}) == texts
    assert sum(len(place.calls) for place in places) == batches


@pytest.mark.parametrize(
    ("device", "training", "used"),
    [
        ("auto", False, ["cuda:0", "cuda:1"]),
        ("auto", True, ["cuda:1"]),
        ("cuda:1", False, ["cuda:1"]),
        ("cpu", False, ["cpu"]),
    ],
)
def test_each_card_gets_a_worker(device, training, used, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert pools.open_pool(ModelSettings(device=device), None, training).devices == used


def test_the_work_of_a_cards_process_survives_it(tiny_settings, tiny_pipeline, monkeypatch):
    monkeypatch.setattr(pools, "cards", lambda models: ["cpu", "cpu"])

    def with_a_death():
        yield from TEXTS[:2]  # The second closes the first batch.
        while not (started := multiprocessing.active_children()):
            threading.Event().wait(0.01)
        started[0].kill()
        yield from TEXTS[2:]

    with closing(pools.open_pool(tiny_settings, None)) as pool:
        labelled = list(PooledPipeline(pool).stream(with_a_death(), 1, ["spans"], "essay", {}))
    assert labelled == [tiny_pipeline.annotate([text], ["spans"])[0] for text in TEXTS]


def test_the_objections_of_several_tasks_are_written_at_once(
    project, labeller, objector, tiny_pipeline
):
    tasks.save(project, [api_task(number) for number in range(1, 5)])
    while labeller.step():
        pass
    assert len(suggestions.to_complete(project, limit=9)) > 1
    with spread(Place(device="cuda:0", pipeline=tiny_pipeline)) as pool:
        objector.pipeline = PooledPipeline(pool)
        assert objector.step()
    assert suggestions.to_complete(project) == []
    assert project.value("select count(*) from objections") > 1


@pytest.mark.parametrize("train_objections", [False, True])
def test_the_workers_stay_under_one_cap_together(settings, train_objections):
    settings.train_objections = train_objections
    caps = [within_share(ModelSettings(gpu_memory=20), role, settings) for role in NICENESS]
    assert sum(cap.gpu_memory for cap in caps) == pytest.approx(20)


@pytest.mark.parametrize(("limit", "size"), [(8 * 2**30, "360M"), ("max", "SmolLM3")])
def test_a_small_container_gets_a_smaller_generator_and_is_told(
    limit, size, tmp_path, monkeypatch, caplog
):
    (tmp_path / "memory.max").write_text(f"{limit}\n")
    monkeypatch.setattr(hardware, "CONTAINER_LIMIT", tmp_path / "memory.max")
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=32 * 2**30))
    assert size in default_generator(
        hardware.Hardware(ModelSettings(device="cpu", precision="bfloat16"))
    )
    assert ("With 8 GB of memory" in caplog.text) == (size == "360M")


def test_a_worker_that_cannot_start_says_why(store, settings):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        settings.ray_address = f"127.0.0.1:{unused.getsockname()[1]}"
        worker = Worker("labels", store, settings)
        worker.start()
        worker.process.wait()
    assert worker.crashed()
    assert "The head must be running" in store.problems()[0]["message"]


@pytest.mark.parametrize("command", ["--help", "status"])
def test_quick_commands_import_no_torch(command, project):
    tasks.save(project, [api_task(1, [choice("verdict", "Sufficient")], [])])
    program = "from arguendo_backend.cli import main; main()"
    arguments = [sys.executable, "-X", "importtime", "-c", program, *command.split()]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "ray"}


@pytest.mark.parametrize(
    ("asked", "template", "needed"),
    [
        (["objections"], "essay", ["spans", "relations", "sufficiency", "objections"]),
        (["sufficiency"], "argument", ["spans", "sufficiency"]),
        (["specificity", "relations"], "argument", ["spans", "relations", "specificity"]),
        (["stance"], "tree", ["stance"]),
    ],
)
def test_a_task_brings_those_whose_labels_it_reads(asked, template, needed):
    assert with_prerequisites(asked, template) == needed
