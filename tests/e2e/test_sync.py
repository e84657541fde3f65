"""What happens between Label Studio and the store, on good days and bad."""

import json
import signal

import pytest

from arguendo.errors import ArguendoError
from arguendo_backend.store import Project, registry, tasks, versions
from arguendo_backend.studio import client, publishing
from arguendo_backend.studio.client import Studio
from arguendo_backend.studio.sync import GoneError, sync
from tests.backend.examples import VERDICTS, argument, choice
from tests.e2e.harness import until

pytestmark = pytest.mark.label_studio

YES, NO = [choice("verdict", "Sufficient")], [choice("verdict", "Insufficient")]


def arguments(count):
    return [{"id": str(number), "text": argument(number)} for number in range(count)]


def verdicts(site, number, *options):
    lines = site.run("export", number, *options).splitlines()
    return [json.loads(line)["verdicts"][0]["sufficient"] for line in lines]


def promote(site, admin, number):
    version = versions.create(site.project(number), {}, "Trained")
    until(lambda: admin("GET", f"projects/{number}/")["model_version"] == version)
    return version


def test_what_happens_while_the_backend_is_dead_is_caught_up(site, admin, connected, monkeypatch):
    number = connected("verdicts")
    site.add(number, arguments(7))
    site.wait_for_window(number, 7)
    first, second, third, *rest = admin.tasks(number)
    edited, deleted = admin.submit(first, YES), admin.submit(second, YES)
    until(lambda: tasks.count(site.project(number), "labels is not null") == 2)

    site.stop(signal.SIGKILL)
    admin("PATCH", f"annotations/{edited['id']}/", {"result": NO})
    admin("DELETE", f"annotations/{deleted['id']}/")
    admin("DELETE", f"tasks/{third['id']}/")
    for task in rest[:3]:
        admin.submit(task, YES)
    admin("POST", f"tasks/{rest[3]['id']}/annotations/", {"result": YES, "was_cancelled": True})
    admin("POST", f"tasks/{second['id']}/drafts", {"result": YES})
    site.start("serve")

    until(lambda: tasks.count(site.project(number)) == 6)
    assert verdicts(site, number, "--offline") == [False, True, True, True]
    assert [len(task["predictions"]) for task in admin.tasks(number)] == [1] * 6

    monkeypatch.setattr(client, "PAGE", 4)
    pages = Studio(site.settings).list_tasks(number, [])
    assert [len(page) for page in pages] == [4, 2]


def test_eight_tasks_are_served_in_our_order(site, admin, connected):
    number = connected("verdicts")
    site.add(number, arguments(8))
    site.wait_for_window(number, 8)
    queue = "select task from suggestions where version = :serving order by position"
    ours = [row["task"] for row in site.project(number).rows(queue)]
    served = []
    while task := admin.open_next(number):
        served.append(admin.submit(task)["task"])
    assert served == ours != sorted(ours)


def test_imported_predictions_give_way_to_a_trained_version(site, admin, connected):
    number = connected("verdicts")
    theirs = [{"result": YES, "score": 0, "model_version": "their-model"}]
    admin("POST", f"projects/{number}/import", [{"data": {"text": "So."}, "predictions": theirs}])
    until(lambda: tasks.count(site.project(number)))
    trained = promote(site, admin, number)
    assert [p["model_version"] for p in admin.open_next(number)["predictions"]] == [trained]


def test_retrieve_predictions_on_500_tasks(site, admin, connected):
    number = connected("tree")
    claims = [{"id": str(n), "parent": "t", "text": argument(n)} for n in range(500)]
    site.add(number, [{"id": "t", "claims": [{"id": "t", "text": "Build more."}, *claims]}])
    everything = {"selectedItems": {"all": True, "excluded": []}}
    admin("POST", "dm/actions", everything, id="retrieve_tasks_predictions", project=number)
    assert admin("GET", "ml/", project=number)[0]["state"] == "CO"
    until(lambda: "Queue: 500 ready\n" in site.run("status", number))
    assert admin("GET", f"projects/{number}/")["total_predictions_number"] >= 500


def test_five_annotators_overlap_across_a_promotion(site, admin, connected):
    number = connected("verdicts", "--overlap", 0.5, "--blind", 0)
    site.add(number, arguments(10))
    team = [admin.invite(f"annotator{n}@example.org") for n in range(5)]
    site.wait_for_window(number, 8)
    opened = [(user, user.open_next(number)) for user in team]
    old, new = site.project(number).serving, promote(site, admin, number)

    shown = []
    while opened:
        for user, task in opened:
            user.submit(task)
            shown.append(task["predictions"][0]["model_version"])
        opened = [(user, task) for user in team if (task := user.open_next(number))]
    assert shown == [old] * 5 + [new] * 10
    people = [{a["completed_by"] for a in task["annotations"]} for task in admin.tasks(number)]
    assert sorted(map(len, people)) == [1] * 5 + [2] * 5
    assert len(verdicts(site, number)) == 10
    assert len(verdicts(site, number, "--every-annotation")) == 15
    assert len(verdicts(site, number, "--annotator", "annotator0@example.org")) < 10


def test_only_unused_predictions_are_pruned_and_only_after_the_grace(site, admin, connected):
    number = connected("verdicts")
    site.add(number, arguments(3))
    site.wait_for_window(number, 3)
    annotated, drafted, _ = admin.tasks(number)
    admin.submit(annotated)
    old = site.project(number).serving
    promote(site, admin, number)

    def left_after(hours):
        settings = site.settings.model_copy(update={"grace_hours": hours})
        # As the courier does. Without the sweep, the store may not know of the predictions yet.
        project = sync(Studio(settings), site.project(number), sweep=True)
        publishing.prune(Studio(settings), project, settings)
        held = admin("GET", "predictions/", project=number)
        return {p["task"] for p in held if p["model_version"] == old}

    assert len(left_after(48)) == 3
    admin("POST", f"tasks/{drafted['id']}/drafts", {"result": YES})
    assert left_after(0) == {annotated["id"], drafted["id"]}


def test_an_edited_config_gets_suggestions_that_fit_it(site, admin, connected):
    number = connected("verdicts")
    site.add(number, arguments(2))
    site.wait_for_window(number, 2)
    old = site.project(number).serving
    renamed = VERDICTS.replace('name="verdict"', 'name="judgement"')
    admin("PATCH", f"projects/{number}/", {"label_config": renamed})
    until(lambda: admin("GET", f"projects/{number}/")["model_version"] != old)
    shown = admin.open_next(number)["predictions"][0]
    assert "judgement" in {item["from_name"] for item in shown["result"]}


def test_a_deleted_project_can_still_be_exported(site, admin, connected):
    number = connected("verdicts")
    site.add(number, [{"id": "a", "text": argument(1), "verdicts": [{"sufficient": True}]}])
    assert verdicts(site, number) == [True]
    admin("DELETE", f"projects/{number}/")
    with pytest.raises(ArguendoError, match="--offline"):
        site.run("export", number)
    assert verdicts(site, number, "--offline") == [True]
    assert "no longer in Label Studio" in site.run("status", number)


def test_a_project_whose_id_was_reused_takes_nothing_from_the_new_one(site, connected):
    number = connected("verdicts")
    site.add(number, arguments(2))
    old = registry.register(site.store, f"{number}.1", VERDICTS)
    old.update(synced_at="2020-01-01T00:00:00+00:00")
    with pytest.raises(GoneError):
        sync(Studio(site.settings), old)
    assert tasks.count(old) == 0
    assert Project.find(site.store, str(number)).key != old.key
