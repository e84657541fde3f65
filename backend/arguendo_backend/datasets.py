"""A project's annotations as a data set. Exports, training and the status all start here."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from pydantic import TypeAdapter

from arguendo_backend.store import Project, Row, tasks
from arguendo_exports.dataset import Dataset, DatasetOptions, build_dataset
from arguendo_exports.dataset.building import UNANNOTATED

FILTERS = ("since", "until", "annotators", "exclude_annotators", "adjudicator")


def remember(project: Project, options: DatasetOptions) -> None:
    """Make these the project's filters and adjudicator, for training and for later exports."""
    given = {name: value for name in FILTERS if (value := getattr(options, name))}
    project.update(filters=TypeAdapter(Row).dump_python(given, mode="json"))


def build(
    project: Project,
    chosen: Iterable[Row] | None = None,
    options: DatasetOptions | None = None,
    url: str | None = None,
) -> Dataset:
    """Of the chosen tasks, or all. A filter that `options` leaves open is the project's own."""
    options = options or DatasetOptions()
    saved = {name: value for name, value in project.filters.items() if not getattr(options, name)}
    for name in {"since", "until"} & saved.keys():
        saved[name] = datetime.fromisoformat(saved[name])
    emails = {int(user): email for user, email in project.emails.items()}
    unread = 0
    if chosen is None:
        # Memory then grows with the annotations, and not with the pool.
        every = options.include_predictions or options.include_unlabelled
        chosen = tasks.bodies(project, "true" if every else "touched")
        unread = 0 if every else tasks.count(project, "touched = 0")
    dataset = build_dataset(chosen, project.schema, replace(options, **saved), url or "", emails)
    dataset.left_out[UNANNOTATED] += unread
    return dataset
