"""The four calls of Label Studio. Their bodies hold its secrets, and are never logged or kept."""

from typing import Annotated, Any

from flask import Blueprint, abort, request
from pydantic import AwareDatetime, BaseModel, Field

from arguendo_backend import answering
from arguendo_backend.service import Service
from arguendo_backend.store import Project, Row, registry, runs
from arguendo_backend.studio.client import project_key
from arguendo_backend.studio.wiring import PROJECT_HEADER

MOST_VALUES = 5_000_000

# It names a folder, so nothing else may pass.
Key = Annotated[str, Field(pattern=r"^[0-9]{1,18}(\.[0-9]{1,18})?$")]
Tasks = Annotated[list[Any], Field(max_length=100_000)]


class Setup(BaseModel):
    project: Key
    config: str = Field(alias="schema")


class Predict(BaseModel):
    project: Key
    label_config: str
    tasks: Tasks


class EventProject(BaseModel):
    id: int
    created_at: AwareDatetime


class Event(BaseModel):
    action: str
    project: EventProject | None = None
    tasks: Tasks = []


def setup(service: Service, body: Any) -> Project:
    call = Setup.model_validate(body)
    return registry.register(service.store, call.project, call.config)


def predict(service: Service, body: Any) -> list[Row | list[Row]]:
    call = Predict.model_validate(body)
    project = registry.register(service.store, call.project, call.label_config)
    return answering.predict(project, call.tasks, service.settings)


def webhook(service: Service, body: Any) -> None:
    event = Event.model_validate(body)
    named = request.headers.get(PROJECT_HEADER, "")
    key = project_key(event.project.model_dump(mode="json")) if event.project else named
    if not (project := Project.get(service.store, key)):
        return
    service.courier.wake(project.key)
    if event.action == "START_TRAINING":
        runs.request(project)
    elif event.action == "TASKS_CREATED" and not project.synced_at:
        answering.notice_import(project, event.tasks, service.settings)


def _body() -> Any:
    """Parsed, tiny values take thirty times their size, so they are counted first."""
    if sum(map(request.get_data().count, [b",", b"{", b"["])) > MOST_VALUES:
        abort(413, f"A request may hold {MOST_VALUES:,} values. Select fewer tasks.")
    return request.get_json()


def routes(service: Service) -> Blueprint:
    calls = Blueprint("protocol", __name__)

    @calls.get("/health")
    def on_health() -> Row:
        return {"status": "UP"}

    @calls.post("/setup")
    def on_setup() -> Row:
        return {"model_version": setup(service, _body()).serving}

    @calls.post("/predict")
    def on_predict() -> Row:
        return {"results": predict(service, _body())}

    @calls.post("/webhook")
    def on_webhook() -> Row:
        webhook(service, _body())
        return {"status": "ok"}

    return calls
