"""Training runs: when one is due, which tasks it may use, and what came of it."""

from arguendo.errors import ArguendoError
from arguendo_backend.settings import Settings
from arguendo_backend.store import tasks
from arguendo_backend.store.database import Row, Store
from arguendo_backend.store.projects import Project

LABELLED = "labels is not null and problem is null"
DEV = "split = 'dev'"
BORROWED = "(split = 'dev' or split = 'train' and id % 5 = 0)"


def exam_tasks(project: Project, settings: Settings) -> str:
    """The condition for the gate's tasks.

    A small project, or one of a few trees, can never fill its dev split. It lends the gate a fifth
    of its training tasks, or it would never learn.
    """
    enough = tasks.count(project, DEV, up_to=settings.min_dev) == settings.min_dev
    return DEV if enough else BORROWED


def training_tasks(project: Project, settings: Settings) -> str:
    return f"split = 'train' and not {exam_tasks(project, settings)}"


def exam_shortfall(project: Project, settings: Settings) -> int:
    labelled = tasks.count(project, f"{LABELLED} and {exam_tasks(project, settings)}")
    return max(settings.min_dev - labelled, 0)


def obstacle(project: Project, settings: Settings) -> str | None:
    """Why training does not start by itself now, or None if it is due."""
    if project.frozen:
        return "Frozen: nothing is trained or promoted."
    if not project.synced_at:
        return "Learning needs ARGUENDO_LABEL_STUDIO_URL and ARGUENDO_LABEL_STUDIO_TOKEN."
    if tasks.count(project) and not tasks.count(project, "split = 'train'"):
        return "Every task is held out. Import more, or some with `--split train`."
    last = project.value("select max(started_at) from runs where project = :project")
    new = tasks.count(project, f"{LABELLED} and labels_changed_at > :last", last=last or 0)
    # The more there is to learn from, the longer a run takes and the less a few labels add.
    needed = max(settings.retrain_after, tasks.count(project, LABELLED) // 10)
    if new < needed:
        return f"Starts after {needed - new} more annotated tasks."
    if shortfall := exam_shortfall(project, settings):
        return f"Starts when {shortfall} more held-out tasks are annotated, for the gate."
    return None


def request(project: Project) -> None:
    """Ask for a run, unless one is waiting to start."""
    if project.frozen:
        raise ArguendoError(f"Project {project} is frozen: see `arguendo freeze --undo`.")
    project.execute(
        """insert into runs (project) select :project where not exists
        (select 1 from runs where project = :project and started_at is null)"""
    )


def unfinished(store: Store, project: Project | None = None) -> list[Row]:
    """Runs that wait, are under way, or were interrupted and start again."""
    return store.rows(
        """select * from runs where finished_at is null and project = coalesce(:key, project)
        order by id""",
        key=project and project.key,
    )


def update(store: Store, run: int, **changes: object) -> None:
    store.update("runs", {"id": run}, changes)


def decisions(project: Project) -> list[Row]:
    return project.rows(
        """select run, task, serving_score, candidate_score, promoted, reason, finished_at,
        json_array_length(documents) as learned_from
        from decisions d join runs r on r.id = d.run where d.project = :project order by d.rowid"""
    )
