"""Connect a project to the backend, keep it so, and undo it.

Label Studio serves our order only while the backend's title, the project's model version and the
predictions' version are one name. Every step compares first, so all of it can be repeated.
"""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass

from arguendo.errors import ArguendoError
from arguendo_backend.settings import USER, Settings, is_local
from arguendo_backend.store import Project, Row, Store, registry
from arguendo_backend.studio.client import RefusedError, Studio, project_key
from arguendo_backend.studio.sync import sync
from arguendo_label_config import Schema

PROJECT_HEADER = "Arguendo-Project"
ADVICE = (
    "Start `arguendo serve` first, with the same ARGUENDO_HOME and ARGUENDO_PASSWORD. "
    "--backend-url names it as Label Studio sees it. For a local or private address, Label Studio "
    "needs ML_BLOCK_LOCAL_IP=false and SSRF_PROTECTION_ENABLED=false. Its webhooks need an IP "
    "address or a host name with a dot."
)


@dataclass(frozen=True)
class Change:
    """One request to Label Studio."""

    description: str
    method: str
    path: str
    body: Row | None = None


class Wiring:
    def __init__(self, studio: Studio, settings: Settings, store: Store, remote: Row) -> None:
        self.studio, self.store, self.remote = studio, store, remote
        self.password = settings.password.get_secret_value() if settings.password else None
        self.known = Project.get(store, project_key(remote))
        # The backend's `url`, the project settings to `restore`, and the title of a backend that
        # was there before, added `by_hand`.
        self.saved = self.known.wiring if self.known else None
        here = store.address_file.read_text() if store.address_file.exists() else None
        self.old_url: str = (
            self.saved["url"] if self.saved else settings.backend_url or here or settings.address
        )
        # An address of this machine follows the backend's port. Another was given, and stays.
        self.url = settings.backend_url or (is_local(self.old_url) and here) or self.old_url

    def preview(self, label_map: dict[str, str] | None, overlap: float | None) -> list[Change]:
        known_map = self.known.label_map if self.known else {}
        Schema.parse(self.remote["label_config"], label_map or known_map)
        self._check_alone()
        return list(self._plan(self.known.serving if self.known else "arguendo-v1", overlap))

    def connect(
        self, label_map: dict[str, str] | None = None, overlap: float | None = None
    ) -> tuple[Project, list[Change]]:
        self._check_alone()
        with self.store.lock("wiring"):
            key, config = project_key(self.remote), self.remote["label_config"]
            project = registry.register(self.store, key, config, label_map)
            before = self.saved or {"restore": {}, "by_hand": (self._model() or {}).get("title")}
            found = {name: self.remote[name] for name in _settings(project.serving, overlap)}
            wiring = before | {"url": self.url, "restore": found | before["restore"]}
            # Saved first, so that `disconnect` can undo a connection that was interrupted.
            project.update(title=self.remote["title"], wiring=wiring)
            try:
                made = self._apply(self._plan(project.serving, overlap))
                if (self._model() or {}).get("model_version") != project.serving:
                    raise RefusedError("The backend that answers there has another state folder.")
            except RefusedError as error:
                project.update(wiring=self.saved)
                if not self.saved:
                    self._apply(self._undo(wiring))
                raise ArguendoError(f"Cannot connect {self.url}. {error}\n{ADVICE}") from None
        return sync(self.studio, project, sweep=True), made

    def disconnect(self) -> list[Change]:
        """Put back what `connect` found. Tasks, annotations and predictions stay."""
        if not (self.known and self.saved):
            return []
        with self.store.lock("wiring"):
            self.url = self.old_url
            made = self._apply(self._undo(self.saved))
            self.known.update(wiring=None)
        return made

    def align(self) -> None:
        """Make Label Studio show the serving version."""
        if not (self.known and self.saved):
            return
        self.url, number = self.old_url, self.known.id
        if not self._model() or not self.remote["show_collab_predictions"]:
            raise ArguendoError(
                "The model or its prelabelling was switched off in Label Studio. Run `arguendo "
                f"connect {number}` to restore it, or `arguendo disconnect {number}`."
            )
        self._apply(self._backend(self.known.serving))
        self._apply(self._project({"model_version": self.known.serving}))

    def _check_alone(self) -> None:
        """Label Studio asks only the first model of a project, so a second is never heard."""
        if others := self._listed("ml/").keys() - {self.url, self.old_url}:
            raise ArguendoError(
                f"The project already has a model, at {others.pop()}. Remove it under Settings > "
                "Model, or name it with --backend-url if it is this backend."
            )

    def _apply(self, changes: Iterator[Change]) -> list[Change]:
        """Each change is worked out after the one before has been made."""
        made = []
        for change in changes:
            self.studio.call(change.method, change.path, change.body)
            made.append(change)
        return made

    def _plan(self, version: str, overlap: float | None) -> Iterator[Change]:
        yield from self._backend(version)
        # label-studio-ml's runner, which leaves no address, needs events with a body.
        yield from self._webhook(bare=self.store.address_file.exists())
        yield from self._project(_settings(version, overlap))

    def _undo(self, wiring: Row) -> Iterator[Change]:
        if wiring["by_hand"] is None:
            if model := self._model():
                yield Change(f"Remove the model at {self.url}", "DELETE", f"ml/{model['id']}")
            if hook := self._hook():
                yield Change("Remove its webhook", "DELETE", f"webhooks/{hook['id']}/")
        else:
            if (model := self._model()) and model["title"] != wiring["by_hand"]:
                yield from self._backend(wiring["by_hand"])
            if self._hook():
                yield from self._webhook(bare=False)
        yield from self._project(wiring["restore"])

    def _backend(self, title: str) -> Iterator[Change]:
        method = "BASIC_AUTH" if self.password else "NONE"
        shown = {
            "project": self.remote["id"],
            "url": self.url,
            "title": title,
            "auth_method": method,
        }
        login = {"basic_auth_user": USER, "basic_auth_pass": self.password} if self.password else {}
        if not (model := self._model()):
            yield Change(f"Add the model at {self.url}", "POST", "ml/", shown | login)
        elif _differences(model, shown | {"state": "CO"}):  # An old password shows in the state.
            path = f"ml/{model['id']}"
            yield Change(f"Update the model at {self.url}", "PATCH", path, shown | login)

    def _webhook(self, bare: bool) -> Iterator[Change]:
        """Submit waits while an event's body is made, so a `bare` one only names its project."""
        # Label Studio does not send the model's password with its events.
        login = b64encode(f"{USER}:{self.password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}"} if self.password else {}
        body = {
            "url": f"{self.url}/webhook",
            "headers": headers | ({PROJECT_HEADER: project_key(self.remote)} if bare else {}),
            "is_active": True,
            "send_payload": not bare,
            "send_for_all_actions": True,
        }
        if not (hook := self._hook()):
            yield Change(
                "Add its webhook", "POST", "webhooks/", body | {"project": self.remote["id"]}
            )
        elif _differences(hook, body):
            yield Change("Update its webhook", "PATCH", f"webhooks/{hook['id']}/", body)

    def _project(self, wanted: Row) -> Iterator[Change]:
        path = f"projects/{self.remote['id']}/"
        if changed := _differences(self.studio.get(path), wanted):
            listed = ", ".join(f"{name} to {value!r}" for name, value in changed.items())
            yield Change(f"Set {listed}", "PATCH", path, changed)

    def _model(self) -> Row | None:
        listed = self._listed("ml/")
        return listed.get(self.url) or listed.get(self.old_url)

    def _hook(self) -> Row | None:
        listed = self._listed("webhooks/")
        return listed.get(f"{self.url}/webhook") or listed.get(f"{self.old_url}/webhook")

    def _listed(self, path: str) -> dict[str, Row]:
        items = self.studio.get(path, project=self.remote["id"])
        return {item["url"].rstrip("/"): item for item in items}


def _settings(version: str, overlap: float | None) -> Row:
    wanted: Row = {
        "sampling": "Uncertainty sampling",
        "show_collab_predictions": True,
        "model_version": version,
    }
    if overlap is not None:
        wanted["maximum_annotations"] = 2 if overlap else 1
        wanted["overlap_cohort_percentage"] = max(round(overlap * 100), 1) if overlap else 100
    return wanted


def _differences(found: Row, wanted: Row) -> Row:
    return {name: value for name, value in wanted.items() if found[name] != value}
