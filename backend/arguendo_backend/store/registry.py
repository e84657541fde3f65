"""Take in a project, or a change to its config."""

from arguendo.errors import ArguendoError
from arguendo_backend.store import tasks, versions
from arguendo_backend.store.database import Store
from arguendo_backend.store.projects import Project, parse_schema


def register(
    store: Store, key: str, config: str, label_map: dict[str, str] | None = None
) -> Project:
    """Return the project, brought up to date. A config that we cannot fill changes nothing."""
    project = Project.get(store, key)
    if label_map is None:
        label_map = project.label_map if project else {}
    if project and (project.config, project.label_map) == (config, label_map):
        return project
    schema = parse_schema(config, tuple(label_map.items()))
    with store.transaction():
        if not (project := Project.get(store, key)):
            row = {"title": "Untitled", "config": config, "label_map": label_map}
            store.put("projects", {"key": key}, row)
            project = Project.where(store, "key = :key", key=key)[0]
            versions.serve(project, versions.create(project, {}, "The starter models"))
            return project
        changed = not _has_schema(project, schema)
        project.update(config=config, label_map=label_map)
        if changed:
            # Predictions in Label Studio name the old tags, and only a new version replaces them.
            tasks.reread(project)
            adapters = versions.manifest(project, project.latest)
            versions.serve(project, versions.create(project, adapters, "The config changed"))
        return project


def _has_schema(project: Project, schema: object) -> bool:
    try:
        return project.schema == schema
    except ArguendoError:  # A config that an earlier release accepted.
        return False
