"""Each fault mends itself, or the status says what to do."""

import resource
import shutil
import sqlite3
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from arguendo import Text
from arguendo.errors import ArguendoError
from arguendo.models.adapter import WEIGHTS, AdapterFiles
from arguendo_backend import answering
from arguendo_backend.failures import explain
from arguendo_backend.store import Store, backups, database, suggestions, tasks, versions
from arguendo_exports.dataset import Dataset, write_dataset
from tests.backend.examples import EVENT_PROJECT, api_task, argument, predict_call, setup_call


@contextmanager
def no_room(beyond):
    """The system refuses to write past this many bytes of any file, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (beyond, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_full_store_keeps_answering_and_resumes(client, project, store, work, monkeypatch):
    monkeypatch.setattr(answering, "DEADLINE", 0)
    tasks.save(project, [api_task(1)])
    call = predict_call([api_task(number) for number in range(2, 300)])
    with no_room(store.path.with_name("arguendo.db-wal").stat().st_size):
        refused = client.post("/predict", json=call)
        event = {"action": "ANNOTATION_CREATED", "project": EVENT_PROJECT}
        assert client.post("/webhook", json=event).status_code == 200
        assert client.post("/setup", json=setup_call()).status_code == 200
    assert refused.status_code == 503
    assert "Make room" in refused.json["error"]
    assert (tasks.count(project), store.value("pragma integrity_check")) == (1, "ok")

    assert client.post("/predict", json=predict_call([api_task(2)])).status_code == 200
    work()
    assert suggestions.count(project, "s.complete") == 2


def test_the_status_names_a_full_disk_without_writing(client, monkeypatch):
    assert "is full" not in client.get("/").text
    monkeypatch.setattr(database.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert "is full" in client.get("/").text


def test_an_adapter_is_not_half_written_to_a_full_disk(tiny_settings, tmp_path):
    adapter = AdapterFiles.read(tiny_settings.starters / "stance")
    with no_room(4096), pytest.raises(OSError):
        adapter.write(tmp_path / "adapters" / "stance")
    assert files_in(tmp_path / "adapters") == {}


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_an_export_to_a_full_disk_leaves_the_last_one(format, tmp_path):
    def texts(count):
        made = [Text(id=str(n), text=argument(n), split="train") for n in range(count)]
        return Dataset(documents=made)

    write_dataset(texts(2), format, tmp_path / "corpus")
    before = files_in(tmp_path)
    with no_room(4096), pytest.raises(OSError):
        write_dataset(texts(2000), format, tmp_path / "corpus", overwrite=True)
    assert files_in(tmp_path) == before


def test_a_backup_to_a_full_disk_is_not_left_to_be_trusted(project, store, tmp_path):
    with no_room(4096), pytest.raises(sqlite3.OperationalError) as failure:
        backups.back_up(store, tmp_path / "backups" / "monday")
    assert "Make room" in explain(failure.value)
    assert files_in(tmp_path / "backups") == {}


def test_a_damaged_store_says_what_to_do(tmp_path):
    (tmp_path / "arguendo.db").write_bytes(b"not a database" * 100)
    with pytest.raises(ArguendoError, match="Restore a backup"):
        Store(tmp_path)


@pytest.mark.parametrize("file", [WEIGHTS, "adapter_config.json", "arguendo.json"])
def test_a_damaged_adapter_is_named_and_a_rollback_mends_it(project, work, tiny_settings, file):
    folder = versions.folder(project) / "spans-damaged"
    shutil.copytree(tiny_settings.starters / "spans", folder)
    (folder / file).write_bytes((folder / file).read_bytes()[:-20])
    versions.serve(project, versions.create(project, {"spans": folder.name}, "Trained"))
    tasks.save(project, [api_task(1)])
    work()
    (problem,) = project.store.problems(project.key)
    assert "spans-damaged" in problem["message"] and "arguendo rollback" in problem["message"]

    versions.roll_back(project)
    versions.serve(project, project.latest)
    tasks.want(project, [1], tasks.Wanted.NOW)
    work()
    assert suggestions.count(project, "s.document is not null") == 1
    assert project.store.problems(project.key) == []


def test_nobody_waits_for_a_worker_that_is_down(client, store, monkeypatch):
    store.report("labels", "The worker was killed.")
    monkeypatch.setattr(answering.time, "sleep", pytest.fail)
    assert client.post("/predict", json=predict_call([api_task(1)])).json["results"] == [[]]


def test_a_restarted_worker_is_up_before_it_has_work(labeller, store, monkeypatch):
    store.report("labels", "The worker was killed.")
    monkeypatch.setattr(labeller, "step", sys.exit)
    with pytest.raises(SystemExit):
        labeller.run()
    assert store.problems() == []


def test_one_bad_text_costs_no_other_its_objections(objector, monkeypatch):
    batch = [SimpleNamespace(version=1, task={"id": n}, save=lambda: None) for n in (1, 2, 3)]
    written = []

    def write(part):
        if batch[1] in part:
            raise ArguendoError("Too long.")
        written.extend(suggestion.task["id"] for suggestion in part)

    monkeypatch.setattr(objector, "_write", write)
    with pytest.raises(ArguendoError, match="Task 2 got no objections"):
        objector._complete(batch)
    assert written == [1, 3] and all(suggestion.complete for suggestion in batch)
