"""Bring the store up to date from the API. Webhooks only make this happen sooner."""

from datetime import datetime, timedelta

from arguendo.errors import ArguendoError
from arguendo_backend.store import Project, Row, registry, tasks
from arguendo_backend.studio.client import NotFoundError, Studio, project_key

# A change is stamped before it is committed, so each pass looks back into the one before.
OVERLAP = timedelta(seconds=30)


class GoneError(ArguendoError):
    pass


def sync(studio: Studio, project: Project, sweep: bool = False) -> Project:
    """Fetch what changed. A sweep compares every task, and so finds deletions too."""
    remote = fetch_project(studio, project)
    started = studio.clock
    project = registry.register(project.store, project.key, remote["label_config"])
    since = None
    if project.synced_at and not sweep:
        since = f"{datetime.fromisoformat(project.synced_at) - OVERLAP:%Y-%m-%dT%H:%M:%S.%fZ}"
    with project.store.in_bulk():
        _fetch_changes(studio, project, since)
        if since and tasks.count(project) != remote["task_number"]:
            _fetch_changes(studio, project, None)
    if not since:
        project.update(emails={str(user["id"]): user["email"] for user in studio.get("users/")})
    project.update(title=remote["title"], synced_at=started.isoformat(), gone=False)
    return project


def fetch_project(studio: Studio, project: Project) -> Row:
    try:
        remote: Row | None = studio.get(f"projects/{project.id}/")
    except NotFoundError:
        remote = None
    if remote and project_key(remote) == project.key:
        return remote
    if project.synced_at:  # Otherwise it belongs to another Label Studio, which may still call.
        project.update(gone=True)
    raise GoneError(f"Project {project} is not in the Label Studio at {studio.url}.")


def refresh(studio: Studio, project: Project, ids: list[int], drafts: bool = False) -> None:
    for batch in studio.fetch_tasks(project.id, ids, drafts):
        tasks.save(project, batch)


def _fetch_changes(studio: Studio, project: Project, since: str | None) -> None:
    """Without `since`, every task is listed, in order of id, so the gaps are deletions."""
    listed, newest = 0, 0 if since else tasks.newest(project)  # One may arrive meanwhile.
    missing: set[int] = set()
    for page in studio.list_tasks(project.id, tasks.STAMPED, since):
        stamps = {task["id"]: tasks.stamp(task) for task in page}
        known = tasks.stamps(project, stamps)
        refresh(studio, project, [id_ for id_ in stamps if stamps[id_] != known.get(id_)])
        before, listed = listed, min(max(stamps, default=listed), newest)
        missing |= tasks.ids_between(project, before, listed) - stamps.keys()
    tasks.delete(project, missing | tasks.ids_between(project, listed, newest))
