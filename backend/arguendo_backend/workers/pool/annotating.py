"""The pipeline's calls, cut into batches for a pool."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from arguendo.batching import batches
from arguendo.document import Document, size
from arguendo.names import TaskName, TemplateName
from arguendo.pipeline import Pipeline
from arguendo_backend.workers.pool.pools import Pool

BATCH_CHARACTERS = 40_000
CARD_FACTOR = 10  # A card needs so much more work at a time than a processor does.


@dataclass
class PooledPipeline:
    pool: Pool

    @property
    def breadth(self) -> int:
        """How many times a processor's batch keeps the whole pool busy."""
        return len(self.pool.devices) * self._factor

    def load(self, tasks: Collection[TaskName], adapters: Mapping[TaskName, Path]) -> None:
        self.pool.run(Pipeline.load, tasks=tasks, adapters=dict(adapters))

    def annotate(
        self,
        documents: Sequence[Document],
        tasks: Collection[TaskName],
        template: TemplateName,
        adapters: Mapping[TaskName, Path],
    ) -> list[Document]:
        return list(self.stream(documents, sum(map(size, documents)), tasks, template, adapters))

    def stream(
        self,
        documents: Iterable[Document],
        total: int,
        tasks: Collection[TaskName],
        template: TemplateName,
        adapters: Mapping[TaskName, Path],
    ) -> Iterator[Document]:
        """In order. `total` is the documents' size, so that even a few are shared out."""
        limit = min(BATCH_CHARACTERS * self._factor, total / len(self.pool.devices))
        options = {"tasks": tasks, "template": template, "adapters": dict(adapters)}
        parts = batches(documents, size, lambda load: load.total - load.last < limit)
        calls = ({"documents": batch, **options} for batch in parts)
        for batch in self.pool.map(Pipeline.annotate, calls):
            yield from batch

    @property
    def _factor(self) -> int:
        return CARD_FACTOR if self.pool.devices[0].startswith("cuda") else 1
