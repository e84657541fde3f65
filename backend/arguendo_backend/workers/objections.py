"""The worker that completes suggestions with the generator."""

from arguendo.document import Document, Text
from arguendo.errors import ArguendoError
from arguendo.tasks.sufficiency.objections import NO_GOOD_DRAFT
from arguendo_backend.failures import explain
from arguendo_backend.store import Project, objections, suggestions
from arguendo_backend.store.suggestions import Suggestion
from arguendo_backend.store.tasks import Wanted
from arguendo_backend.workers.predicting import Predictor, failures


class Objector(Predictor):
    role = "objections"

    def urgent(self, project: Project) -> bool:
        return self._complete(suggestions.to_complete(project, Wanted.NOW, self.pipeline.breadth))

    def background(self, project: Project) -> bool:
        return self._complete(suggestions.to_complete(project, Wanted.NO, self.pipeline.breadth))

    def _complete(self, waiting: list[Suggestion]) -> bool:
        batch = [suggestion for suggestion in waiting if suggestion.version == waiting[0].version]
        failed = failures(self._write, batch)
        for suggestion in batch:  # After a failure, the quick labels are still worth having.
            suggestion.complete = True
            suggestion.save()
        if failed:
            last, error = failed[-1]
            raise ArguendoError(f"Task {last.task['id']} got no objections. {explain(error)}")
        return bool(batch)

    def _write(self, batch: list[Suggestion]) -> None:
        if not (due := [s for s in batch if self.lacks_slow_labels(s)]):
            return
        tasks = self.tasks(due[0].project, slow=True)
        if "sufficiency" in tasks:  # CASA makes the verdicts anew, so nothing can be reused.
            judged = self.annotate(due[0], [s.document for s in due if s.document], tasks)
            for suggestion, document in zip(due, judged, strict=True):
                suggestion.document = document
            return
        written = self.annotate(due[0], [self._unanswered(s) for s in due], tasks)
        said = [line for pair in zip(due, written, strict=True) for line in self._keep(*pair)]
        if said:
            raise ArguendoError(" ".join(dict.fromkeys(said)))

    def _unanswered(self, suggestion: Suggestion) -> Document:
        """Its document, with only the verdicts that lack an objection."""
        assert suggestion.document
        lacking = objections.reuse(suggestion, self.models)
        return suggestion.document.model_copy(update={"verdicts": lacking})

    def _keep(self, suggestion: Suggestion, written: Document) -> list[str]:
        """Store the objections, and return what the generator said of its failures."""
        assert suggestion.document and isinstance(written, Text)
        harmless = {NO_GOOD_DRAFT, *(suggestion.document.warnings or ())}
        said = [line for line in written.warnings or () if line not in harmless]
        for verdict in written.verdicts:
            if verdict.objection or not said:
                objections.keep(suggestion, verdict, self.models)
        objections.reuse(suggestion, self.models)
        return said
