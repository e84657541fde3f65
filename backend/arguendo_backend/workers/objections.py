"""The worker that completes suggestions with the generator."""

import time
from contextlib import suppress

from arguendo.document import Document, Text
from arguendo.errors import ArguendoError
from arguendo.tasks.sufficiency.objections import NO_GOOD_DRAFT
from arguendo_backend.failures import explain
from arguendo_backend.store import Project, objections, suggestions
from arguendo_backend.store.suggestions import Suggestion
from arguendo_backend.store.tasks import Wanted
from arguendo_backend.workers.predicting import Predictor


class Objector(Predictor):
    role = "objections"

    def urgent(self, project: Project) -> bool:
        return self._complete(suggestions.to_complete(project, Wanted.NOW, self.pipeline.breadth))

    def background(self, project: Project) -> bool:
        return self._complete(suggestions.to_complete(project, Wanted.NO, self.pipeline.breadth))

    def _complete(self, waiting: list[Suggestion]) -> bool:
        batch = [suggestion for suggestion in waiting if suggestion.version == waiting[0].version]
        written = False
        if len(batch) > 1:
            with suppress(Exception):  # Each is then tried alone, so that one fails only itself.
                self._write(batch)
                written = True
        failure = None
        for suggestion in batch:
            try:
                if not written:
                    self._write([suggestion])
            except Exception as error:  # The quick labels are still worth having.
                failure = f"Task {suggestion.task['id']} got no objections. {explain(error)}"
            suggestion.complete = True
            suggestion.save()
        if failure:
            raise ArguendoError(failure)
        return bool(batch)

    def _write(self, batch: list[Suggestion]) -> None:
        due = [(s, s.document, self.reuse_objections(s)) for s in batch if s.document]
        due = [(suggestion, text, lacking) for suggestion, text, lacking in due if lacking != []]
        if not due:
            return
        tasks = self.tasks(batch[0].project, slow=True)
        self.pipeline.load(tasks)
        started = time.monotonic()
        asked = [text.model_copy(update={"verdicts": lacking or []}) for _, text, lacking in due]
        failures = []
        for (suggestion, _, lacking), written in zip(
            due, self.annotate(batch[0], asked, tasks), strict=True
        ):
            if lacking is None:
                suggestion.document = written
            else:
                failures += self._keep(suggestion, written)
        if failures:
            raise ArguendoError(" ".join(dict.fromkeys(failures)))
        self.store.record_pace(self.role, (time.monotonic() - started) / len(due))

    def _keep(self, suggestion: Suggestion, written: Document) -> list[str]:
        """Store the objections, and return what the generator said of its failures."""
        assert suggestion.document and isinstance(written, Text)
        harmless = {NO_GOOD_DRAFT, *(suggestion.document.warnings or ())}
        failures = [line for line in written.warnings or () if line not in harmless]
        for verdict in written.verdicts:
            if verdict.objection or not failures:
                objections.keep(suggestion, verdict, self.models)
        self.reuse_objections(suggestion)
        return failures
