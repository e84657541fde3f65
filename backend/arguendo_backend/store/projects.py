"""A Label Studio project as the backend knows it."""

import json
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from arguendo.errors import ArguendoError
from arguendo_backend.store.database import Row, Store
from arguendo_label_config import Schema

JSON_COLUMNS = ("label_map", "filters", "emails", "wiring")


@dataclass
class Project:
    """A row of `projects`, as it was when read."""

    store: Store
    key: str
    title: str
    config: str
    label_map: dict[str, str]
    filters: dict[str, Any]
    emails: dict[str, str]
    wiring: dict[str, Any] | None
    blind_share: float
    frozen: bool
    gone: bool
    synced_at: str | None
    serving: str
    latest: str
    positions: int

    @classmethod
    def where(cls, store: Store, condition: str = "true", **values: Any) -> list[Self]:
        rows = store.rows(f"select * from projects where {condition} order by rowid", **values)
        return [
            cls(store, **row | {name: json.loads(row[name] or "null") for name in JSON_COLUMNS})
            for row in rows
        ]

    @classmethod
    def live(cls, store: Store) -> list[Self]:
        return cls.where(store, "not gone")

    @classmethod
    def get(cls, store: Store, key: str) -> Self | None:
        return next(iter(cls.where(store, "key = :key", key=key)), None)

    @classmethod
    def find(cls, store: Store, name: str) -> Self:
        """The project that a user means by a number or a title."""
        known = cls.where(store)
        named = [p for p in known if name.casefold() in (p.key, str(p.id), p.title.casefold())]
        named = [project for project in named if not project.gone] or named
        if len(named) == 1:
            return named[0]
        if named:
            keys = ", ".join(project.key for project in named)
            raise ArguendoError(f"Several projects match {name!r}. Name one of {keys}.")
        listed = ", ".join(str(project) for project in known) or "none"
        raise ArguendoError(
            f"No project {name!r} is connected (connected: {listed}). See `arguendo connect`."
        )

    def __str__(self) -> str:
        return f"{self.id} “{self.title}”"

    @property
    def id(self) -> int:
        return int(self.key.partition(".")[0])

    @property
    def schema(self) -> Schema:
        return parse_schema(self.config, tuple(self.label_map.items()))

    def reread(self) -> Self:
        return self.where(self.store, "key = :key", key=self.key)[0]

    def update(self, **changes: Any) -> None:
        self.store.update("projects", {"key": self.key}, changes)
        vars(self).update(changes)

    def report(self, source: str, message: str | None) -> None:
        self.store.report(source, message, self.key)

    # Queries may use :project, :serving, :latest and :now without passing them.

    def rows(self, sql: str, **values: Any) -> list[Row]:
        return self.store.rows(sql, **self._bind(values))

    def value(self, sql: str, **values: Any) -> Any:
        return self.store.value(sql, **self._bind(values))

    def execute(self, sql: str, **values: Any) -> None:
        self.store.execute(sql, **self._bind(values))

    def _bind(self, values: Row) -> Row:
        own = {"project": self.key, "serving": self.serving, "latest": self.latest}
        return {**own, "now": time.time(), **values}


@lru_cache(maxsize=64)
def parse_schema(config: str, label_map: tuple[tuple[str, str], ...]) -> Schema:
    return Schema.parse(config, label_map=dict(label_map))
