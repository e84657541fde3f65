"""Label Studio's calls, answered with no token."""

import pytest

from arguendo.limits import LONGEST_TASK
from arguendo_backend import answering
from arguendo_backend.status import Status
from arguendo_backend.store import Project, runs, suggestions, tasks
from tests.backend.examples import EVENT_PROJECT, KEY, api_task, predict_call, setup_call

FRENCH = "Les villes devraient interdire les voitures, parce que leurs gaz nuisent aux enfants."


def filled(prediction):
    return {item.get("from_name") for item in prediction["result"]}


def test_predictions_carry_the_version_that_setup_reports(client, working):
    version = client.post("/setup", json=setup_call()).json["model_version"]
    (answer,) = client.post("/predict", json=predict_call([api_task(1)])).json["results"]
    assert answer["model_version"] == version
    assert 0 <= answer["score"] <= 1
    assert {"unit", "verdict"} <= filled(answer)


def test_a_tree_task_gets_stance_and_specificity(client, working):
    data = {"ancestor": "Towns should plant more trees.", "claim": "Their roots break the pipes."}
    answers = client.post("/predict", json=predict_call([api_task(1, data=data)], "tree"))
    assert filled(answers.json["results"][0]) == {"stance", "specificity"}


def test_one_bad_task_never_fails_its_batch(client, working, store, settings):
    texts = [{"body": "No such key."}, {"text": " "}, {"text": FRENCH}, {"text": ["a list"]}]
    texts.append({"text": "long " * LONGEST_TASK})
    bad = [api_task(number, data=data) for number, data in enumerate(texts, 1)]
    sent = [*bad, None, {"id": "x"}, api_task(9)]
    missing, empty, french, *others, good = client.post("/predict", json=predict_call(sent)).json[
        "results"
    ]
    assert [missing, *others] == [[]] * 5
    assert empty["result"] == french["result"] == []
    assert "verdict" in filled(good)
    notices = " ".join(Status(Project.get(store, KEY), settings).notices)
    for cause in (
        "Task 1: The task has no `text`",
        "Task 2: The text is empty",
        "Task 3: The models",
    ):
        assert cause in notices
    assert "Task 5: It has over 200,000 characters" in notices


def test_an_edited_text_gets_new_suggestions(client, working):
    for text in "Cars are loud, and so the town should ban all of them at once.", "So we ban cars.":
        call = predict_call([api_task(1, data={"text": text})])
        (answer,) = client.post("/predict", json=call).json["results"]
        spans = [item["value"] for item in answer["result"] if item["type"] == "labels"]
        assert spans
        assert all(text[span["start"] : span["end"]] == span["text"] for span in spans)


def test_what_comes_too_late_is_still_prepared(client, work, store, monkeypatch):
    monkeypatch.setattr(answering, "DEADLINE", 0)
    call = predict_call([api_task(number) for number in range(1, 6)])
    assert client.post("/predict", json=call).json["results"] == [[]] * 5
    assert suggestions.backlog(Project.get(store, KEY)) == (5, 0)
    work()
    assert all(map(filled, client.post("/predict", json=call).json["results"]))


def test_nobody_waits_for_objections_that_are_known_to_be_slow(
    client, store, labeller, monkeypatch
):
    store.record_pace("objections", 600)
    waits = []
    monkeypatch.setattr(answering.time, "sleep", lambda _: waits.append(labeller.step()))
    (answer,) = client.post("/predict", json=predict_call([api_task(1)])).json["results"]
    assert waits == [True]
    assert filled(answer) == {"unit", "verdict"}


def test_imported_tasks_are_prepared_before_they_are_opened(client, work, store, settings):
    client.post("/setup", json=setup_call())
    imported = [api_task(number) for number in range(1, 20)]
    event = {"action": "TASKS_CREATED", "project": EVENT_PROJECT, "tasks": imported}
    client.post("/webhook", json=event)
    work()
    project = Project.get(store, KEY)
    assert tasks.count(project) == 19
    assert suggestions.count(project, "s.complete") == settings.window


def test_an_event_without_a_body_names_its_project_in_a_header(client, project, monkeypatch):
    woken = []
    monkeypatch.setattr(
        "arguendo_backend.studio.courier.Courier.wake", lambda _, k: woken.append(k)
    )
    client.post(
        "/webhook", json={"action": "ANNOTATION_CREATED"}, headers={"Arguendo-Project": KEY}
    )
    assert woken == [KEY]


def test_start_training_asks_for_one_run(client, project, store):
    for _ in range(2):
        client.post("/webhook", json={"action": "START_TRAINING", "project": EVENT_PROJECT})
    assert len(runs.unfinished(store)) == 1


def test_a_config_with_nothing_to_fill_says_what_is_missing(client):
    config = '<View><Text name="t" value="$t"/><Rating name="stars" toName="t"/></View>'
    answer = client.post("/setup", json=setup_call(schema=config))
    assert answer.status_code == 400
    assert "<Labels>" in answer.json["error"]


def test_only_a_config_that_means_something_else_is_a_new_version(client):
    def version(config):
        return client.post("/setup", json=setup_call(schema=config)).json["model_version"]

    config = setup_call()["schema"]
    first = version(config)
    assert version(config.replace("#3b82f6", "#000000")) == first
    assert version(config.replace('name="unit"', 'name="part"')) != first


def test_a_reused_project_id_is_another_project(client):
    old, new = (
        client.post("/setup", json=setup_call(project=key)) for key in (KEY, "3.1800000000")
    )
    assert old.json["model_version"] != new.json["model_version"]


@pytest.mark.parametrize("path", ["/setup", "/predict", "/webhook"])
@pytest.mark.parametrize("body", ["{", "[]", "null", "{}"])
def test_malformed_calls_get_a_reason(client, path, body):
    answer = client.post(path, data=body, content_type="application/json")
    assert answer.status_code == 400
    assert answer.json["error"]
