"""Put suggestions into Label Studio ahead of the annotators, and take outdated ones away."""

from contextlib import suppress

from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, suggestions, tasks, versions
from arguendo_backend.studio.client import NotFoundError, RefusedError, Studio
from arguendo_backend.studio.sync import refresh

BATCH = 25  # Other projects get a turn in between.


def publish(studio: Studio, project: Project) -> None:
    for suggestion in suggestions.to_publish(project, BATCH):
        task = suggestion.task["id"]
        body = suggestion.prediction() | {"task": task, "project": project.id}
        try:
            studio.call("POST", "predictions/", body)
            project.report("publishing", None)
        except RefusedError as error:
            project.report("publishing", f"Task {task} got no suggestions. {error}")
        suggestion.mark_sent()  # A refused one is tried again later, and blocks no other.


def has_head_start(project: Project, settings: Settings) -> bool:
    enough = tasks.count(project, tasks.OPEN, up_to=min(suggestions.HEAD_START, settings.window))
    return suggestions.ready(project) >= enough


def advance(project: Project, settings: Settings) -> None:
    """Switch annotators to the latest version, once it is ready."""
    if project.serving == project.latest:
        return
    if not (project.wiring and settings.label_studio_token) or has_head_start(project, settings):
        with project.store.transaction():
            if project.reread().latest == project.latest:
                versions.serve(project, project.latest)


def prune(studio: Studio, project: Project, settings: Settings) -> None:
    """Delete our outdated predictions that nobody has used, and nobody can still have open."""
    outdated = """select p.task, p.id from versions v join predictions p on p.version = v.name
        where v.project = :project and v.retired_at <= :now - :grace and not p.in_use limit 200"""
    grace = settings.grace_hours * 3600
    found = project.rows(outdated, grace=grace)
    refresh(studio, project, [row["task"] for row in found], drafts=True)
    for row in project.rows(outdated, grace=grace):
        if row in found:
            with suppress(NotFoundError):
                studio.call("DELETE", f"predictions/{row['id']}/")
