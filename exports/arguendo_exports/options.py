"""The choices that a user has in reading files and in selecting annotations."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True)
class DatasetOptions:
    """Which annotations count, and how several on one task are combined."""

    since: datetime | None = None  # Inclusive. A time without a zone is UTC.
    until: datetime | None = None  # Exclusive.
    annotators: Collection[str] = ()  # User ids or e-mail addresses. Empty means everyone.
    exclude_annotators: Collection[str] = ()
    adjudicator: str | None = None
    every_annotation: bool = False  # One document for each annotator, instead of merging.
    include_predictions: bool = False
    include_unlabelled: bool = False  # Tasks that nobody has annotated yet.
    real_names: bool = False

    @property
    def has_filters(self) -> bool:
        return any([self.since, self.until, self.annotators, self.exclude_annotators])


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # By default, each file's name and first lines decide.
    text_column: str | None = None
    encoding: str = "utf-8-sig"

    # For Label Studio exports.
    config: Path | None = None  # The project's labelling config. By default it is inferred.
    label_map: Mapping[str, str] = field(default_factory=dict)
    dataset: DatasetOptions = DatasetOptions()
