"""Everything the backend knows, in one SQLite file. Its processes share nothing else.

There is no job queue: what is left to do is a query, so a killed process leaves nothing to repair.
"""

from arguendo_backend.store.database import Row, Store
from arguendo_backend.store.projects import Project

__all__ = ["Project", "Row", "Store"]
