"""The projects that `arguendo up` prepares."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from arguendo.document import Document, Text
from arguendo.errors import ArguendoError
from arguendo.names import TemplateName
from arguendo_backend import demo
from arguendo_backend.service import Service
from arguendo_backend.store import Project, Store
from arguendo_backend.studio import projects
from arguendo_backend.studio.client import Studio
from arguendo_backend.studio.importing import import_documents
from arguendo_backend.studio.publishing import has_head_start
from arguendo_backend.studio.sync import GoneError, fetch_project, sync
from arguendo_backend.studio.wiring import Wiring
from arguendo_label_config import Schema, load_template, to_tasks

UNLABELLED = " Their labels would leave nothing to annotate, and are left out: see --keep-labels."


@dataclass(frozen=True)
class Plan:
    title: str
    template: TemplateName
    documents: Sequence[Document]
    note: str = ""


def plan_files(
    first: Path, documents: Sequence[Document], template: TemplateName | None, keep_labels: bool
) -> Iterator[Plan]:
    """One project for the texts and one for the trees, named after the first file."""
    texts = [document for document in documents if isinstance(document, Text)]
    trees = [document for document in documents if not isinstance(document, Text)]
    for_trees = template in ("tree", "pair")
    if template and not (trees if for_trees else texts):
        kind = "trees" if for_trees else "texts"
        raise ArguendoError(f"The {template} template is for {kind}, and the files hold none.")
    chosen: dict[TemplateName, Sequence[Document]] = {
        template if template and not for_trees else "essay": texts,
        template if template and for_trees else "tree": trees,
    }
    for name, group in chosen.items():
        suffix = f" ({name}, labelled)" if keep_labels else f" ({name})"
        title = first.resolve().stem[: projects.LONGEST_TITLE - len(suffix)] + suffix
        if group and not keep_labels and _all_labelled(group, name):
            yield Plan(title, name, [document.unlabelled() for document in group], UNLABELLED)
        elif group:
            yield Plan(title, name, group)


def _all_labelled(documents: Sequence[Document], template: TemplateName) -> bool:
    schema = Schema.parse(load_template(template, _span_labels(documents)).config)
    return all("annotations" in task for each in documents for task in to_tasks(each, schema))


def _span_labels(documents: Sequence[Document]) -> list[str]:
    return [span.label for each in documents if isinstance(each, Text) for span in each.spans]


def plan_demos(store: Store) -> Iterator[Plan]:
    """Only until there is a project of the user's own. A demo that was deleted stays so."""
    known = {project.title: project for project in Project.where(store)}
    if known.keys() <= {*demo.TITLES.values()}:
        for template, title in demo.TITLES.items():
            if not (title in known and known[title].gone):
                yield Plan(title, template, demo.documents(template))


def reconnect(service: Service, studio: Studio) -> None:
    """The backend's port or password may have changed since the last start."""
    for project in Project.live(service.store):
        with suppress(GoneError):
            remote = fetch_project(studio, project)
            if project.wiring:
                Wiring(studio, service.settings, service.store, remote).connect()


def carry_out(service: Service, studio: Studio, plan: Plan) -> str:
    remote = projects.find(studio, plan.title)
    remote = remote or projects.create(
        studio, plan.title, plan.template, _span_labels(plan.documents)
    )
    project, _ = Wiring(studio, service.settings, service.store, remote).connect()
    if plan.title in demo.TITLES.values():  # A blind task would look like a fault.
        project.update(blind_share=0)
    imported = import_documents(studio, project, plan.documents)
    sync(studio, project)
    return f"{plan.title}: {imported}{plan.note}"


def wait_for_suggestions(service: Service, show: Callable[[str], None]) -> None:
    """Until the first tasks of every project are complete, or something has gone wrong."""
    store = service.store
    waiting = [project for project in Project.live(store) if project.wiring]
    for second in count(1):
        for project in [p for p in waiting if has_head_start(p.reread(), service.settings)]:
            show(f"{project.title} is ready.")
            waiting.remove(project)
        if store.problems() or all(store.problems(project.key) for project in waiting):
            return
        if second % 60 == 30:
            titles = ", ".join(project.title for project in waiting)
            show(f"Still preparing {titles}. Watch it at {service.settings.address}")
        time.sleep(1)
