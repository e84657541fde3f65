"""Training runs on tiny models, with the store standing in for Label Studio."""

import pytest

from arguendo.document import parse_document
from arguendo_backend.store import registry, runs, tasks, versions
from arguendo_backend.workers import training
from arguendo_backend.workers.supervisor import Supervisor
from arguendo_label_config import to_tasks
from tests.backend.examples import KEY, api_task, argument, config, debates, stance, truth


@pytest.fixture
def project(store, settings, tiny_env, monkeypatch):
    """An annotated tree project that waits for its run."""
    for name, value in tiny_env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(training, "Studio", lambda settings: None)
    monkeypatch.setattr(training, "sync", lambda studio, project, sweep: project)
    settings.min_dev = 10
    project = registry.register(store, KEY, config("tree"))
    for number, debate in enumerate(debates(), 1):
        (task,) = to_tasks(parse_document(debate), project.schema)
        if number > 50:
            task["data"]["split"] = "test"
        tasks.save(project, [api_task(number, stance(truth(task)), data=task["data"])])
    runs.request(project)
    return project


def test_an_interrupted_run_changes_nothing_and_starts_again(project, settings):
    def interrupt(activity, done):
        if "specificity" in activity:  # The stance adapter is written by now.
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.work_off(settings, interrupt)
    assert (project.reread().latest, runs.decisions(project)) == (project.serving, [])

    training.work_off(settings)
    adapters = versions.adapters(project, project.reread().latest)
    assert list(versions.folder(project).iterdir()) == [adapters["stance"]]
    trained = project.rows("select value from decisions, json_each(documents) where promoted")
    assert {row["value"] for row in trained} == {n for n in range(1, 51) if n % 4 != 1}


@pytest.mark.parametrize("template", ["argument", "essay"])
@pytest.mark.usefixtures("short_prompt")
def test_every_task_of_a_text_project_is_trained_and_judged(project, store, settings, template):
    settings.min_dev, settings.train_objections = 2, template == "argument"
    texts = registry.register(store, "4.1", config(template))
    for number in range(1, 13):
        text = argument(number)
        cut = text.index(", so ")
        spans = [
            {"id": "p", "start": 0, "end": cut, "label": "Premise"},
            {"id": "c", "start": cut + 5, "end": len(text) - 1, "label": "Conclusion"},
        ]
        if number == 12:
            spans.append({"id": "slip", "start": 1, "end": 5, "label": "Premise"})
        verdict = {"conclusion": "c", "sufficient": number % 2 == 0}
        verdict["objection"] = None if verdict["sufficient"] else "They were all tourists."
        record = {"id": number, "text": text, "spans": spans, "verdicts": [verdict]}
        record |= {"relations": [{"source": "p", "target": "c"}]}
        record |= {"split": "dev" if number < 5 else "train"}
        (task,) = to_tasks(parse_document(record), texts.schema)
        tasks.save(texts, [api_task(number, task["annotations"][0]["result"], data=task["data"])])
    store.execute("delete from runs")
    runs.request(texts)
    training.work_off(settings)
    assert store.problems(texts.key) == []
    assert any("overlap, such as 12." in d["reason"] for d in runs.decisions(texts))
    judged = {d["task"] for d in runs.decisions(texts) if d["candidate_score"] is not None}
    assert judged == {
        "spans",
        "sufficiency",
        "objections" if template == "argument" else "relations",
    }


def test_freezing_stops_a_run_that_is_under_way(project, settings):
    training.work_off(settings, lambda activity, done: project.update(frozen=True))
    assert project.reread().latest == project.serving
    decision = runs.decisions(project)[0]
    assert decision["reason"].startswith("Better") and "frozen" in decision["reason"]
    assert list(versions.folder(project).iterdir()) == []


def test_dead_workers_are_reported_and_only_the_predicting_one_returns(project, store, settings):
    supervisor = Supervisor(store, settings)
    try:
        supervisor.round()
        for worker in supervisor.labels, supervisor.training:
            worker.process.kill()
            worker.process.wait()
        supervisor.round()
        assert [problem["source"] for problem in store.problems()] == ["labels", "training"]
        supervisor.labels._resume = supervisor.training._resume = 0
        supervisor.round()
        assert supervisor.labels.process and not supervisor.training.process
    finally:
        supervisor.stop()
