"""The workers and the window, with tiny models and no Label Studio."""

import pytest

from arguendo_backend.store import objections, registry, suggestions, tasks, versions
from arguendo_backend.store.tasks import Wanted
from arguendo_backend.studio import publishing
from arguendo_backend.workers.labels import Labeller
from arguendo_backend.workers.objections import Objector
from recipes.written import parse_text
from tests.backend.examples import VERDICTS, api_task, choice, config


def fill(project, count):
    tasks.save(project, [api_task(number) for number in range(1, count + 1)])


def publish(project):
    sent = suggestions.to_publish(project.reread(), 100)
    for suggestion in sent:
        suggestion.mark_sent()
    return sent


def spy(monkeypatch, worker):
    """The ids of the documents that a worker's models get from now on."""
    seen, annotate = [], worker.pipeline.annotate

    def record(documents, **options):
        seen.extend(document.id for document in documents)
        return annotate(documents, **options)

    monkeypatch.setattr(worker.pipeline, "annotate", record)
    return seen


@pytest.mark.parametrize("pool", [30, 1500])
def test_the_cost_of_a_window_does_not_depend_on_the_pool(project, work, settings, pool):
    fill(project, pool)
    work()
    assert suggestions.count(project, "true") == settings.window * settings.candidates
    scores = [suggestion.prediction()["score"] for suggestion in publish(project)]
    assert len(set(scores)) == settings.window
    assert scores == sorted(scores)


def test_the_window_rolls_on_after_an_annotation_or_a_skip(project, work):
    fill(project, 30)
    work()
    first, second, *_ = (suggestion.task["id"] for suggestion in publish(project))
    work()
    assert publish(project) == []
    done = [api_task(first, [choice("verdict", "Sufficient")]), api_task(second, [], skipped=True)]
    tasks.save(project, done)
    work()
    assert [suggestion.position for suggestion in publish(project)] == [4, 5]
    assert tasks.count(project, "labels is not null") == 1


def test_nothing_is_published_ahead_of_an_incomplete_task(project, work):
    fill(project, 30)
    work()
    project.execute("update suggestions set complete = 0 where position = 1")
    assert [suggestion.position for suggestion in publish(project)] == [0]


def test_a_blind_task_is_held_out_and_shows_nothing(project, work, settings):
    settings.window = 20
    project.update(config=VERDICTS)
    fill(project, 100)
    work()
    blind = [s for s in publish(project) if not s.prediction()["result"]]
    assert [suggestion.position for suggestion in blind] == [9, 19]
    assert {suggestion.split for suggestion in blind} <= {"dev", "test"}


def test_a_waiting_annotator_comes_first_and_projects_take_turns(
    project, store, labeller, monkeypatch
):
    other = registry.register(store, "4.1", config("argument"))
    other.update(wiring={"url": "-"})
    fill(project, 30)
    tasks.save(other, [api_task(number) for number in range(101, 131)])
    tasks.notice(other, [api_task(500)])
    tasks.want(other, [500], Wanted.NOW)
    seen = spy(monkeypatch, labeller)
    for _ in range(3):
        labeller.step()
    numbers = [int(name.removeprefix("task-")) for name in seen]
    assert numbers[0] == 500
    assert max(numbers[1:4]) <= 30
    assert min(numbers[4:]) > 100


def test_a_new_version_waits_for_its_window_and_reuses_objections(
    project, work, objector, settings, monkeypatch
):
    settings.label_studio_token = "set"
    fill(project, 4)
    work()
    before = {s.task["id"]: s.prediction()["result"] for s in publish(project)}
    written = spy(monkeypatch, objector)
    new = versions.create(project, {}, "Trained")
    publishing.advance(project, settings)
    assert project.serving != new
    work()
    assert {s.task["id"]: s.prediction()["result"] for s in publish(project)} == before
    assert written == []
    publishing.advance(project, settings)
    assert project.reread().serving == new
    assert suggestions.count(project, "s.version != :serving") == 0


def test_an_objection_is_reused_only_for_the_same_premises_and_generator(project, tiny_settings):
    def suggestion(line):
        return suggestions.Suggestion(project, project.latest, {}, parse_text("d", line))

    line = "[1>2 It is red], so [2>3 it is ripe], so [3 we eat it]. | no | It may be a chilli."
    first = suggestion(line)
    objections.keep(first, first.document.verdicts[0], tiny_settings)
    assert not objections.reuse(suggestion(line), tiny_settings)
    assert objections.reuse(suggestion(line.replace("1>2", "1!2")), tiny_settings)
    served = tiny_settings.model_copy(update={"generator_url": "http://127.0.0.1/v1"})
    assert objections.reuse(suggestion(line), served)


def test_casa_without_its_generator_leaves_the_adapters_verdict(project, settings, tiny_settings):
    models = tiny_settings.model_copy(update={"verdict": "casa", "generator": "/no/such/folder"})
    fill(project, 1)
    for worker in Labeller(settings, models), Objector(settings, models):
        while worker.step():
            pass
    document = publish(project)[0].document
    assert document.verdicts[0].sufficient is not None
    assert "Cannot load the model" in " ".join(document.warnings)


def test_a_damaged_adapter_is_reported_and_never_served(project, work, labeller, store, settings):
    settings.label_studio_token = "set"
    fill(project, 10)
    damaged = versions.folder(project) / "spans-1"
    damaged.mkdir(parents=True)
    (damaged / "adapter_model.safetensors").write_text("not weights")
    versions.create(project, {"spans": damaged.name}, "Trained")
    work()
    assert "arguendo rollback" in store.problems(project.key)[0]["message"]
    publishing.advance(project, settings)
    assert versions.manifest(project, project.serving) == {}

    versions.roll_back(project)
    labeller._turns.clear()
    work()
    assert len(publish(project)) == settings.window
    assert store.problems(project.key) == []


def test_a_failing_generator_costs_only_the_objections(project, work, objector, store, monkeypatch):
    def fail(tasks, adapters):
        raise MemoryError("no room")

    monkeypatch.setattr(objector.pipeline, "load", fail)
    fill(project, 1)
    work()
    assert publish(project)[0].prediction()["result"]
    assert "no room" in store.problems(project.key)[0]["message"]


@pytest.mark.parametrize(("template", "linked"), [("argument", False), ("essay", True)])
def test_links_are_predicted_only_where_they_are_shown(store, labeller, template, linked):
    project = registry.register(store, "9.1", config(template))
    assert ("relations" in labeller.tasks(project, slow=False)) is linked
