"""Label Studio's HTTP API, with errors that say what to do."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import httpx

from arguendo.errors import ArguendoError
from arguendo_backend.settings import Settings, is_local
from arguendo_backend.store import Row

if TYPE_CHECKING:
    from label_studio_sdk import LabelStudio

PAGE = 1000
BAD_TOKEN = (
    "Label Studio refused the token. Copy a new one from its Account & Settings page into "
    "ARGUENDO_LABEL_STUDIO_TOKEN, and start again."
)


class UnreachableError(ArguendoError):
    pass


class RefusedError(ArguendoError):
    """Label Studio understood a request and said no."""


class NotFoundError(RefusedError):
    pass


class Studio:
    """Talks to the configured address and no other: redirects are not followed."""

    def __init__(self, settings: Settings) -> None:
        if not (settings.label_studio_url and settings.label_studio_token):
            raise ArguendoError(
                "Set ARGUENDO_LABEL_STUDIO_URL and ARGUENDO_LABEL_STUDIO_TOKEN to the address of "
                "your Label Studio and an access token, or start one with `arguendo up`."
            )
        self.url = settings.label_studio_url
        self._token = settings.label_studio_token
        # A proxy from the environment cannot reach a loopback address, and would see the token.
        self._http = httpx.Client(timeout=60, trust_env=not is_local(self.url))
        self.clock: datetime  # Label Studio's own time, at its last answer.

    @cached_property
    def _sdk(self) -> "LabelStudio":
        from label_studio_sdk import LabelStudio  # Takes seconds to import.

        key = self._token.get_secret_value()
        return LabelStudio(base_url=self.url, api_key=key, httpx_client=self._http)

    def get(self, path: str, **params: Any) -> Any:
        return self.call("GET", path, params=params)

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        try:
            for refresh in False, True:  # An exchanged token lasts five minutes.
                headers = self._authorization(refresh)
                url = f"{self.url}/api/{path}"
                response = self._http.request(method, url, json=body, headers=headers, **options)
                if response.status_code != httpx.codes.UNAUTHORIZED:
                    return self._read(response)
        except httpx.HTTPError as error:
            raise UnreachableError(
                f"Cannot reach Label Studio at {self.url} ({error}). Is it running?"
            ) from None
        raise ArguendoError(BAD_TOKEN)

    def list_tasks(
        self, project: int, fields: Sequence[str], since: str | None = None
    ) -> Iterator[list[Row]]:
        """Page by id, because page numbers skip tasks when others are deleted meanwhile."""
        recent = [_greater("updated_at", "Datetime", since)] if since else []
        last = 0
        while True:
            filters = {"conjunction": "and", "items": [_greater("id", "Number", last), *recent]}
            query = {"ordering": ["tasks:id"], "filters": filters}
            page = self._tasks(project, query, include=",".join(["id", *fields]))
            yield page["tasks"]
            if len(page["tasks"]) >= page["total"]:
                return
            last = page["tasks"][-1]["id"]

    def fetch_tasks(self, project: int, ids: Sequence[int], drafts: bool) -> Iterator[list[Row]]:
        """Whole tasks, with annotations and predictions. `drafts` adds whether anyone has one."""
        options = {"fields": "all", "resolve_uri": False, "review": not drafts}
        for start in range(0, len(ids), 100):
            query = {"selectedItems": {"all": False, "included": ids[start : start + 100]}}
            yield self._tasks(project, query, **options)["tasks"]

    def _tasks(self, project: int, query: Row, **params: Any) -> Any:
        # Without `review`, an older project may have every task that is listed predicted first.
        fixed = {"query": json.dumps(query), "page_size": PAGE, "review": True}
        return self.get("tasks/", project=project, **fixed | params)

    def _authorization(self, refresh: bool) -> dict[str, str]:
        from label_studio_sdk.core.api_error import ApiError

        try:
            return self._sdk.get_auth_headers(refresh=refresh)
        except (ApiError, json.JSONDecodeError) as error:
            if isinstance(error, ApiError) and httpx.codes.is_client_error(error.status_code or 0):
                raise ArguendoError(BAD_TOKEN) from None
            raise ArguendoError(
                f"{self.url} did not exchange the token as Label Studio does. Is it running there?"
            ) from None

    def _read(self, response: httpx.Response) -> Any:
        status = response.status_code
        if status == httpx.codes.NO_CONTENT:
            return None
        try:
            answer = response.json()
        except ValueError:
            raise ArguendoError(
                f"{self.url} answered {status} {response.reason_phrase}, and not as Label Studio's "
                "API does. Check ARGUENDO_LABEL_STUDIO_URL."
            ) from None
        if response.is_success:
            self.clock = parsedate_to_datetime(response.headers["date"])
            return answer
        if isinstance(answer, dict):
            answer = answer.get("validation_errors") or answer.get("detail")
        reason = _flatten(answer or status)
        kind = RefusedError if response.is_client_error else ArguendoError
        raise (NotFoundError if status == 404 else kind)(f"Label Studio says: {reason[:600]}")


def project_key(project: Row) -> str:
    """The name that Label Studio gives a project when it calls a backend."""
    return f"{project['id']}.{int(datetime.fromisoformat(project['created_at']).timestamp())}"


def _greater(field: str, kind: str, value: object) -> Row:
    return {"filter": f"filter:tasks:{field}", "operator": "greater", "type": kind, "value": value}


def _flatten(reason: object) -> str:
    if isinstance(reason, dict):
        reason = list(reason.values())
    return " ".join(map(_flatten, reason)).strip() if isinstance(reason, list) else str(reason)
