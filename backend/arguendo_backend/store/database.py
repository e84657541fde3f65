"""The state folder and its database."""

import hashlib
import json
import logging
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout

from arguendo.errors import ArguendoError
from arguendo_backend.store.migrations import MIGRATIONS

Row = dict[str, Any]
LOW_SPACE = 20 * 2**20  # Bytes: about one run's adapters.
BULK_LOG_PAGES = 16_000
KEPT_LOG_BYTES = 8 * 2**20
log = logging.getLogger(__name__)


class Store:
    """Safe to share between threads, each of which gets its own connection."""

    def __init__(self, home: Path) -> None:
        self.home = home.absolute()
        self.path = self.home / "arguendo.db"
        self.address_file = self.home / "address"  # Where the backend last listened.
        self._local = threading.local()
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._migrate()
        except sqlite3.DatabaseError as error:
            raise ArguendoError(f"Cannot open the store {self.path}: {advise(error)}") from None

    def _migrate(self) -> None:
        found = self.value("pragma user_version")
        if found > len(MIGRATIONS):
            raise ArguendoError(
                f"{self.path} has format {found}, and this release reads up to {len(MIGRATIONS)}. "
                "Upgrade Arguendo, or set ARGUENDO_HOME to another folder."
            )
        if found < len(MIGRATIONS):
            with self.lock("migration"), self.db:  # Which rolls back a script that fails.
                self.db.execute("pragma journal_mode = wal")
                for done in range(self.value("pragma user_version"), len(MIGRATIONS)):
                    script = f"{MIGRATIONS[done]}; pragma user_version = {done + 1}"
                    self.db.executescript(f"begin immediate; {script}; commit")

    @property
    def db(self) -> sqlite3.Connection:
        if not hasattr(self._local, "db"):
            self._local.db = sqlite3.connect(self.path, timeout=60, isolation_level=None)
            self._local.db.row_factory = sqlite3.Row
            self._local.db.execute("pragma synchronous = normal")
            self._local.db.execute(f"pragma journal_size_limit = {KEPT_LOG_BYTES}")
        return cast(sqlite3.Connection, self._local.db)

    def put(self, table: str, key: Row, columns: Row) -> None:
        """Add a row, or set these columns of the row that has this key."""
        row = key | columns
        names, marks = ", ".join(row), ", ".join(f":{name}" for name in row)
        self.db.execute(
            f"insert into {table} ({names}) values ({marks}) "
            f"on conflict ({', '.join(key)}) do update set ({names}) = ({marks})",
            _encode(row),
        )

    def update(self, table: str, where: Row, changes: Row) -> None:
        assignments = ", ".join(f"{name} = :{name}" for name in changes)
        match = " and ".join(f"{name} = :{name}" for name in where)
        self.db.execute(f"update {table} set {assignments} where {match}", _encode(where | changes))

    def rows(self, sql: str, **values: Any) -> list[Row]:
        return [dict(row) for row in self.db.execute(sql, _encode(values))]

    def execute(self, sql: str, **values: Any) -> None:
        self.db.execute(sql, _encode(values))

    def value(self, sql: str, **values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.db.execute(sql, _encode(values)).fetchall()
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Take the write lock at once: SQLite does not wait for it in mid-transaction."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("begin immediate")
        with self.db:
            yield

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Checkpoint seldom: each one waits for the disk, and rewrites much of every index."""
        usual = self.value("pragma wal_autocheckpoint")
        self.db.execute(f"pragma wal_autocheckpoint = {BULK_LOG_PAGES}")
        try:
            yield
        finally:
            self.db.execute(f"pragma wal_autocheckpoint = {usual}")

    def lock(self, name: str) -> FileLock:
        """A lock between processes, which the system frees when its holder dies."""
        return FileLock(self.home / f"{name}.lock", thread_local=False)

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def revision(self) -> int:
        """A number that changes when another connection writes. Costs next to nothing."""
        return int(self.value("pragma data_version"))

    def report(self, source: str, message: str | None, project: str = "") -> None:
        """Show what is wrong with `source` in the status, or with None that it works again."""
        where = {"project": project, "source": source}
        match = "from problems where project = :project and source = :source"
        if message == self.value(f"select message {match}", **where):
            return
        if message is None:
            self.db.execute(f"delete {match}", where)
        else:
            log.warning("%s: %s", source, message)
            self.put("problems", where, {"message": message, "at": time.time()})

    def problems(self, project: str = "") -> list[Row]:
        found = self.rows("select * from problems where project = :key order by at", key=project)
        if not project and shutil.disk_usage(self.home).free < LOW_SPACE:  # Too full to record it.
            message = f"The disk of {self.home} is full. Work resumes when there is room again."
            found.append({"source": "the disk", "message": message, "at": time.time()})
        return found

    def pace(self, worker: str) -> float:
        """The seconds that a worker has lately needed for a task, or 0 before its first."""
        return self.value("select seconds from paces where worker = :name", name=worker) or 0.0

    def record_pace(self, worker: str, seconds: float) -> None:
        smoothed = (seconds + (self.pace(worker) or seconds)) / 2
        self.put("paces", {"worker": worker}, {"seconds": smoothed})


def advise(error: sqlite3.Error) -> str:
    """SQLite's words, and what to do about them."""
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return f"{error}. Make room on its disk: nothing is lost."
    if kind in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"{error}. Restore a backup, or move it away and run `arguendo connect` again."
    return f"{error}."


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _encode(values: Row) -> Row:
    """Lists and dicts are stored as JSON."""
    return {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in values.items()}
