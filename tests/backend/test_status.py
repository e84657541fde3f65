import time
from datetime import datetime

from typer.testing import CliRunner

from arguendo_backend import datasets
from arguendo_backend.cli import app
from arguendo_backend.status import Status
from arguendo_backend.store import runs, tasks, versions
from arguendo_exports import DatasetOptions
from tests.backend.examples import KEY, api_task, choice

YES, NO = [choice("verdict", "Sufficient")], [choice("verdict", "Insufficient")]


def annotate(project):
    """Two people keep three of four suggestions."""
    for number, answers in (1, [YES, YES]), (2, [YES, NO]):
        shown = {"id": number, "result": YES, "model_version": project.serving}
        tasks.save(project, [api_task(number, *answers, predictions=[shown])])


def test_kept_suggestions_edits_and_agreement(project, settings):
    annotate(project)
    status = Status(project, settings)
    reception = status.versions[0]["reception"]
    assert (reception.share_kept("sufficiency"), reception.edits, reception.annotations) == (
        "75%",
        1,
        4,
    )
    assert [(row.label, row.count) for row in status.agreement] == [("verdict", 2)]
    assert "75%" in CliRunner().invoke(app, ["status"]).stdout


def test_the_queue_shows_the_time_left(project, store, settings):
    tasks.save(project, [api_task(number) for number in range(1, 10)])
    store.record_pace("objections", 45)
    assert Status(project, settings).queue == "0 ready, 4 in preparation, about 3 min left"


def test_users_text_stays_text(client, project):
    project.update(title="<script>alert(1)</script> [/red]")
    tasks.save(project, [api_task(1, data={"<img src=x>": 1})])
    page = client.get("/").text
    assert "&lt;script&gt;" in page and "&lt;img src=x&gt;" in page
    assert "<script" not in page and "<img" not in page
    assert project.title in CliRunner().invoke(app, ["status"]).stdout


def test_the_buttons_act_or_say_why_not(client, project, store):
    versions.create(project, {}, "Trained")
    client.post(f"/projects/{KEY}/rollback/1")
    assert versions.history(project)[-1]["note"] == "Rolled back to version 1"
    assert CliRunner().invoke(app, ["freeze", "3"]).exit_code == 0
    assert "is frozen" in client.post(f"/projects/{KEY}/train").text
    assert runs.unfinished(store) == []
    client.post(f"/projects/{KEY}/freeze", data={"undo": ""})
    assert "Waiting to start" in client.post(f"/projects/{KEY}/train", follow_redirects=True).text
    client.post(f"/projects/{KEY}/freeze")
    assert project.reread().frozen


def test_every_decision_is_shown_and_the_curve_follows_what_served(client, project, settings):
    for run, (old, new) in enumerate([(0.5, 0.7), (0.75, 0.4), (0.7, 0.8)], 1):
        finished = time.time() - (4 - run) * 3 * 86400
        project.store.put("runs", {"id": run}, {"project": KEY, "finished_at": finished})
        row = {"project": KEY, "documents": [0] * 10 * run, "reason": f"Reason {run}."}
        row |= {"serving_score": old, "candidate_score": new, "promoted": new > old}
        project.store.put("decisions", {"run": run, "task": "spans"}, row)
    assert Status(project, settings).curves == {
        "spans": [(0, 0.5), (10, 0.7), (20, 0.75), (30, 0.8)]
    }
    for shown in client.get("/").text, CliRunner().invoke(app, ["status", "3"]).stdout:
        assert all(words in shown for words in ("Reason 1.", "Reason 3.", "9 days ago"))
    assert "Reason 1." not in CliRunner().invoke(app, ["status"]).stdout


def test_remembered_filters_hold_for_every_later_data_set(project):
    annotate(project)
    project.update(emails={"2": "pilot@example.org"})
    options = DatasetOptions(since=datetime(2027, 1, 1), exclude_annotators=["pilot@example.org"])
    datasets.remember(project, options)
    assert [len(answers) for answers in datasets.build(project.reread()).answers] == [1, 1]
    later = DatasetOptions(since=datetime(2028, 1, 1))
    assert datasets.build(project.reread(), options=later).documents == []
