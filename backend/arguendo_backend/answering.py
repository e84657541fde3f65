"""Answer Label Studio's calls from the store. No model runs here: workers fill the store."""

import time
from typing import Any

from pydantic import BaseModel, Field

from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Row, Store, suggestions, tasks
from arguendo_backend.store.tasks import Wanted

DEADLINE = 80  # Seconds. Label Studio gives up after 100.


class SentTask(BaseModel):
    id: int = Field(ge=0, lt=2**63)
    data: dict[str, Any]


def predict(project: Project, sent: list[Any], settings: Settings) -> list[Row | list[Row]]:
    """One answer for each task: a prediction, or an empty list where there is none yet."""
    deadline = time.monotonic() + DEADLINE
    readable = [_read(task) for task in sent]
    tasks.notice(project, filter(None, readable))
    ids = [task["id"] for task in readable if task]
    # The labelling stream asks for one task, and Retrieve Predictions for many.
    opened = len(sent) == 1
    tasks.want(project, ids, Wanted.NOW if opened else Wanted.SOON)
    try:
        project = _wait(project, ids, deadline, complete=False)
        deadline = min(deadline, time.monotonic() + patience(project, settings))
        project = _wait(project, ids, deadline, complete=True)
        # A prediction cannot be replaced, so a batch holds back what we can publish complete later.
        hold_back = not opened and project.wiring and settings.label_studio_token
        answers = {}
        with project.store.transaction():
            for suggestion in suggestions.for_tasks(project, ids, unsent=bool(hold_back)):
                if suggestion.complete or not hold_back:
                    answers[suggestion.task["id"]] = suggestion.prediction()
                    suggestion.mark_sent()
    finally:
        tasks.stop_waiting(project, ids)
    if opened and ids:
        look_ahead(project, ids[0], settings)
    return [answers.get(task["id"], []) if task else [] for task in readable]


def patience(project: Project, settings: Settings) -> float:
    """Seconds to wait for objections: none, if they are known to take longer or to fail."""
    store = project.store
    # Without `connect` few tasks are prepared ahead, and waiting is the only way to an objection.
    limit = settings.patience if project.wiring else settings.patience_unconnected
    return 0 if _is_down(store, "objections") or store.pace("objections") > limit else limit


def look_ahead(project: Project, after: int, settings: Settings) -> None:
    """Without `connect` we cannot set the order, so prepare what Label Studio's own has next."""
    if not project.wiring:
        tasks.want(project, suggestions.following(project, after, settings.window), Wanted.SOON)


def notice_import(project: Project, sent: list[Any], settings: Settings) -> None:
    """Without a token, a webhook is the only way to hear of tasks before they are opened."""
    readable = [task for task in map(_read, sent) if task]
    if readable:
        tasks.notice(project, readable)
        look_ahead(project, min(task["id"] for task in readable) - 1, settings)


def _is_down(store: Store, worker: str) -> bool:
    return any(problem["source"] == worker for problem in store.problems())


def _read(task: Any) -> Row | None:
    try:
        return SentTask.model_validate(task).model_dump()
    except ValueError:
        return None


def _wait(project: Project, ids: list[int], deadline: float, complete: bool) -> Project:
    """Wait for the workers. Returns the project as it is then, since its version may change."""
    pause = min(0.01 + len(ids) / 1000, 0.5)  # A look takes longer with more tasks.
    while suggestions.outstanding(project, ids, complete) and time.monotonic() < deadline:
        if _is_down(project.store, "labels"):  # Its restart may be minutes away.
            break
        time.sleep(pause)
        project = project.reread()
    return project
