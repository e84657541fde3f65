"""Find and create projects in Label Studio."""

from collections.abc import Iterable

from arguendo.errors import ArguendoError
from arguendo_backend.store import Row
from arguendo_backend.studio.client import NotFoundError, Studio
from arguendo_label_config import load_template

LONGEST_TITLE = 50


def find(studio: Studio, name: str) -> Row | None:
    """A project by number or title. Only a title may be unknown."""
    if name.isdecimal():
        try:
            return dict(studio.get(f"projects/{int(name)}/"))
        except NotFoundError:
            raise ArguendoError(f"Label Studio has no project {name}.") from None
    listed = studio.get("projects/", title=name, page_size=100)["results"]
    found = [project for project in listed if project["title"].casefold() == name.casefold()]
    if len(found) > 1:
        numbers = ", ".join(str(project["id"]) for project in found)
        raise ArguendoError(f"Several projects have the title {name!r}. Name one of {numbers}.")
    return found[0] if found else None


def create(studio: Studio, title: str, template: str, span_labels: Iterable[str] = ()) -> Row:
    loaded = load_template(template, span_labels)
    body = {"title": title, "label_config": loaded.config, "expert_instruction": loaded.guidelines}
    return dict(studio.call("POST", "projects/", body))
