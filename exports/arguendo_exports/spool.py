"""A table's columns are known only after its last row. Until then the rows wait on disk."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any


@contextmanager
def spooled(rows: Iterable[dict[str, Any]], folder: Path) -> Iterator[Iterator[dict[str, Any]]]:
    """Use up the rows on entry, and then give them again."""
    with TemporaryFile("w+", encoding="utf-8", dir=folder) as file:
        file.writelines(json.dumps(row, default=str) + "\n" for row in rows)
        file.seek(0)
        yield map(json.loads, file)
