"""A consistent copy of a state folder that may be in use."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from arguendo.errors import ArguendoError
from arguendo_backend.store.database import Store

DATABASES = ("arguendo.db", "label-studio/label_studio.sqlite3")  # The second is `up`'s.
TRANSIENT = ("*.lock", "*.log", *(f"{Path(name).name}*" for name in DATABASES))


def back_up(store: Store, target: Path) -> None:
    if target.exists() or target.resolve().is_relative_to(store.home.resolve()):
        raise ArguendoError(f"{target} must be a new folder outside {store.home}.")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Training is what adds and deletes adapters, so they and the store stay in step.
    with store.lock("training"), TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "home")
        shutil.copytree(store.home, draft, ignore=shutil.ignore_patterns(*TRANSIENT))
        for name in DATABASES:
            if (store.home / name).exists():
                with (
                    closing(sqlite3.connect(store.home / name)) as live,
                    closing(sqlite3.connect(draft / name)) as copy,
                ):
                    live.backup(copy)
        draft.chmod(0o700)
        draft.rename(target)
