"""The worker that completes suggestions with the generator."""

import time

from arguendo.document import Text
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
        return self._complete(suggestions.to_complete(project, Wanted.NOW))

    def background(self, project: Project) -> bool:
        return self._complete(suggestions.to_complete(project))

    def _complete(self, suggestion: Suggestion | None) -> bool:
        if suggestion is None:
            return False
        try:
            self._write(suggestion)
        except Exception as error:  # The quick labels are still worth having.
            task = suggestion.task["id"]
            raise ArguendoError(f"Task {task} got no objections. {explain(error)}") from None
        finally:
            suggestion.complete = True
            suggestion.save()
        return True

    def _write(self, suggestion: Suggestion) -> None:
        text, tasks = suggestion.document, self.tasks(suggestion.project, slow=True)
        lacking = self.reuse_objections(suggestion)
        if lacking == [] or not isinstance(text, Text):
            return
        self.pipeline.load(tasks)
        started = time.monotonic()
        asked = text.model_copy(update={"verdicts": lacking or []})
        (written,) = self.annotate(suggestion, [asked], tasks)
        assert isinstance(written, Text)
        harmless = {NO_GOOD_DRAFT, *(text.warnings or ())}
        failures = [line for line in written.warnings or () if line not in harmless]
        if lacking is None:
            suggestion.document = written
        else:
            for verdict in written.verdicts:
                if verdict.objection or not failures:
                    objections.keep(suggestion, verdict, self.models)
            self.reuse_objections(suggestion)
        if failures and lacking:
            raise ArguendoError(" ".join(failures))
        self.store.record_pace(self.role, time.monotonic() - started)
