"""What a promotion costs, counted in the steps that SQLite takes and the tasks that models read."""

from collections import Counter

from arguendo_backend.store import registry, suggestions, tasks, versions
from arguendo_backend.studio import publishing
from tests.backend.examples import VERDICTS, api_task


def pool_of(store, size):
    project = registry.register(store, f"{size}.1", VERDICTS)
    project.update(wiring={"url": "-"})
    tasks.save(project, [api_task(1)])
    project.execute(
        """with recursive ids(n) as (select 2 union all select n + 1 from ids where n < :size)
        insert into tasks (project, id, split, body)
        select project, n, iif(n % 10, 'train', 'dev'), json_set(body, '$.id', n)
        from ids, tasks where project = :project and id = 1""",
        size=size,
    )
    return project.reread()


def test_a_promotion_costs_the_same_with_1000_tasks_or_100000(store, labeller, settings):
    settings.label_studio_token = "set"
    steps = Counter()

    def bring_in(project):
        while labeller.step():
            pass
        for suggestion in suggestions.to_publish(project.reread(), 100):
            suggestion.mark_sent()
        publishing.advance(project.reread(), settings)

    for size in 1000, 100_000:
        bring_in(project := pool_of(store, size))
        for connection in store.db, labeller.store.db:
            connection.set_progress_handler(lambda size=size: steps.update([size]), 1)
        new = versions.create(project, {}, "Trained")
        bring_in(project)
        for connection in store.db, labeller.store.db:
            connection.set_progress_handler(None, 1)
        assert project.reread().serving == new
        assert suggestions.count(project, "s.version = :latest") == 12
        project.update(wiring=None)
    assert steps[100_000] < 1.5 * steps[1000], steps


def test_a_sample_comes_from_the_whole_pool_and_reaches_its_last_task(store):
    project = pool_of(store, 1000)
    drawn = [
        suggestion.task["id"] for _ in range(5) for suggestion in suggestions.sample(project, 8)
    ]
    assert {(id_ - 1) // 250 for id_ in drawn} == {0, 1, 2, 3}
    project.execute("update tasks set touched = 1 where id != 1")
    assert [suggestion.task["id"] for suggestion in suggestions.sample(project, 8)] == [1]
