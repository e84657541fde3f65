import sqlite3
from pathlib import Path

import pytest

from arguendo.errors import ArguendoError
from arguendo_backend import datasets
from arguendo_backend.service import claim
from arguendo_backend.store import (
    Project,
    Store,
    backups,
    database,
    migrations,
    registry,
    runs,
    tasks,
    versions,
)
from arguendo_backend.studio.client import project_key
from arguendo_backend.studio.sync import sync
from benchmarks.growth import REMOTE, SimulatedStudio
from tests.backend.examples import KEY, api_task, argument, choice, config
from tests.exports.samples import near_copies

SUFFICIENT = [choice("verdict", "Sufficient")]


def train(project, name):
    (versions.folder(project) / name).mkdir(parents=True)
    return versions.create(project, {"spans": name}, "Trained")


def in_split(number, split, *results):
    return api_task(number, *results, data={"text": argument(number), "split": split})


def test_a_store_of_format_1_opens(tmp_path):
    dump = Path(__file__).with_name("format-1.sql").read_text()
    sqlite3.connect(tmp_path / "arguendo.db").executescript(dump).connection.close()
    (document,) = datasets.build(Project.find(Store(tmp_path), "3")).documents
    assert document.verdicts[0].sufficient is True


def test_a_migration_is_applied_whole_or_not_at_all(project, store, monkeypatch):
    scripts = [*database.MIGRATIONS, "create table extra (id); nonsense"]
    monkeypatch.setattr(database, "MIGRATIONS", scripts)
    with pytest.raises(ArguendoError, match="Cannot open the store"):
        Store(store.home)
    scripts[-1] = "create table extra (id)"
    assert Store(store.home).value("pragma user_version") == len(scripts)
    assert project.reread().title == "Arguments"


def test_a_newer_store_is_refused_untouched(tmp_path):
    path = tmp_path / "arguendo.db"
    sqlite3.connect(path).execute("pragma user_version = 99").connection.close()
    before = path.read_bytes()
    with pytest.raises(ArguendoError, match="format 99"):
        Store(tmp_path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_one_backend_for_a_folder(store):
    lock = claim(store)
    assert store.is_locked("backend")
    with pytest.raises(ArguendoError, match="Another backend"):
        claim(store)
    lock.release()
    assert not store.is_locked("backend")


def test_a_backup_works_as_a_state_folder(project, store, tmp_path):
    tasks.save(project, [api_task(1, SUFFICIENT)])
    version = train(project, "spans-a")
    backups.back_up(store, tmp_path / "copy")
    tasks.delete(project, [1])

    restored = Project.get(Store(tmp_path / "copy"), KEY)
    assert len(datasets.build(restored).documents) == 1
    adapter = versions.adapters(restored, version)["spans"]
    assert adapter.is_dir() and adapter.is_relative_to(tmp_path / "copy")
    with pytest.raises(ArguendoError, match="new folder"):
        backups.back_up(store, tmp_path / "copy")


def test_a_project_is_found_by_number_or_title(project, store):
    assert Project.find(store, "arguments").key == Project.find(store, "3").key == KEY
    registry.register(store, "3.2", config("essay"))
    with pytest.raises(ArguendoError, match=f"{KEY}, 3.2"):
        Project.find(store, "3")
    project.update(gone=True)
    assert Project.find(store, "3").key == "3.2"
    with pytest.raises(ArguendoError, match="connected: 3 “Arguments”"):
        Project.find(store, "essays")


def test_each_rollback_goes_further_back(project):
    train(project, "spans-a")
    train(project, "spans-b")
    assert [versions.roll_back(project), versions.roll_back(project)] == [2, 1]
    assert versions.manifest(project, project.latest) == {}
    with pytest.raises(ArguendoError, match="nothing is older"):
        versions.roll_back(project)
    versions.roll_back(project, 3)
    assert versions.manifest(project, project.latest) == {"spans": "spans-b"}


def test_old_adapters_are_pruned_but_never_the_serving_one(project):
    versions.serve(project, train(project, "spans-serving"))
    for number in range(versions.KEPT + 1):
        train(project, f"spans-{number}")
    versions.prune(project)
    assert [v["number"] for v in versions.history(project) if not v["kept"]] == [3]
    with pytest.raises(ArguendoError, match="no version 3"):
        versions.roll_back(project, 3)


def test_training_waits_for_corrections_and_for_held_out_labels(project, settings):
    dev = [in_split(number, "dev") for number in (1, 2)]
    tasks.save(project, [*dev, *(in_split(n, "train", SUFFICIENT) for n in range(3, 7))])
    tasks.save(project, [api_task(7, [], skipped=True)])
    assert "1 more annotated" in runs.obstacle(project, settings)
    tasks.save(project, [in_split(1, "dev", SUFFICIENT)])
    assert "1 more held-out" in runs.obstacle(project, settings)
    tasks.save(project, [in_split(2, "dev", SUFFICIENT)])
    assert runs.obstacle(project, settings) is None

    project.update(frozen=True)
    assert "Frozen" in runs.obstacle(project, settings)
    with pytest.raises(ArguendoError, match="frozen"):
        runs.request(project)


def test_a_project_with_no_dev_split_lends_the_gate_some_training_tasks(project, settings):
    def ids(condition):
        return {task["id"] for task in tasks.bodies(project, condition(project, settings))}

    tasks.save(project, [*(in_split(n, "train") for n in range(1, 11)), in_split(15, "test")])
    assert ids(runs.exam_tasks) == {5, 10}
    assert ids(runs.training_tasks) == {1, 2, 3, 4, 6, 7, 8, 9}


def test_a_duplicate_of_a_test_text_is_never_trained_on(project):
    again = api_task(2, data={"text": argument(1).upper(), "split": "train"})
    tasks.save(project, [in_split(1, "test"), again])
    assert tasks.column(project, "split") == {"test"}


def test_a_near_copy_of_a_test_text_is_never_trained_on(project):
    for number in range(1, 20, 2):
        first, copy = near_copies(number)
        tasks.save(project, [api_task(number, data={"text": first, "split": "test"})])
        tasks.save(project, [api_task(number + 1, SUFFICIENT, data={"text": copy})])
    assert {document.split for document in datasets.build(project).documents} == {"test"}


def test_a_split_outlasts_an_edit_and_the_first_copy(project):
    for number in range(1, 20, 2):
        tasks.save(project, [in_split(number, "test")])
        tasks.save(project, [api_task(number + 1, data={"text": argument(number)})])
        tasks.delete(project, [number])
        tasks.save(project, [api_task(number + 1, SUFFICIENT, data={"text": argument(-number)})])
    assert {document.split for document in datasets.build(project).documents} == {"test"}
    tasks.save(project, [in_split(2, "dev")])
    assert tasks.count(project, "split = 'dev'") == 1


def test_near_copies_in_an_older_store_keep_their_splits(project):
    first, copy = near_copies(0)
    stored = [api_task(1, data={"text": first, "split": "test"}), api_task(2, data={"text": copy})]
    tasks.save(project, stored)
    project.execute("update tasks set split = 'dev' where id = 2")
    project.store.db.executescript(f"drop table sketches; {migrations.FORMAT_3}")
    tasks.save(project, [*stored, api_task(3, data={"text": f"{first} Indeed."})])
    assert [task["split"] for task in tasks.bodies(project)] == ["test", "dev", "test"]


def test_duplicates_can_be_moved_together(project):
    for split in "train", "test":
        data = {"text": argument(1), "split": split}
        tasks.save(project, [api_task(number, data=data) for number in (1, 2)])
        assert tasks.column(project, "split") == {split}


def test_a_near_copy_finds_the_duplicate_that_was_kept(project):
    for number in range(1, 30, 3):
        first, copy = near_copies(number)
        data = {"text": first, "split": "test"}
        tasks.save(project, [api_task(number, data=data), api_task(number + 1, data=data)])
        tasks.delete(project, [number])
        tasks.save(project, [api_task(number + 2, data={"text": copy})])
    assert tasks.column(project, "split") == {"test"}


class PagedStudio(SimulatedStudio):
    def __init__(self, pages, meanwhile=lambda: None):
        super().__init__(0)
        self.pages, self.meanwhile = pages, meanwhile

    def list_tasks(self, project, fields, since=None):
        self.meanwhile()
        for page in self.pages:
            yield from self.fetch_tasks(project, page, False) if page else [[]]


@pytest.mark.parametrize("pages", [[[2, 3], [5, 6]], [[1], [7, 8]], [[4], []], [[]]])
def test_a_sweep_deletes_what_is_not_listed_but_no_task_that_arrives_meanwhile(store, pages):
    project = registry.register(store, project_key(REMOTE), REMOTE["label_config"])
    sync(PagedStudio([[*range(1, 8)]]), project, sweep=True)
    sync(PagedStudio(pages, lambda: tasks.notice(project, [api_task(9)])), project, sweep=True)
    assert tasks.column(project, "id") == {9, *(id_ for page in pages for id_ in page)}
