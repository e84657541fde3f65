"""The worker that makes the quick labels, and chooses what annotators get next."""

from contextlib import suppress

from arguendo.batching import batches
from arguendo.errors import ArguendoError
from arguendo_backend.failures import explain
from arguendo_backend.store import Project, runs, suggestions, versions
from arguendo_backend.store.suggestions import Suggestion
from arguendo_backend.store.tasks import Wanted
from arguendo_backend.workers.predicting import Predictor, failures
from arguendo_label_config import read_for_models
from arguendo_training.selection import Candidate, choose, goes_by_doubt, uncertainty

# An annotator may have to wait for the batch under way, so a processor gets about one essay.
BATCH_TASKS = 16
BATCH_CHARACTERS = 4000
ROLL_BACK = " If an adapter is damaged, `arguendo rollback` returns to older ones."


class Labeller(Predictor):
    role = "labels"

    def run(self) -> None:
        # After a restart the queues may be full, and the first to need the models an annotator.
        for project in Project.live(self.store)[-1:]:
            with suppress(ArguendoError):  # The first task will report it.
                adapters = versions.adapters(project, project.serving)
                self.pipeline.load(self.tasks(project, slow=False), adapters)
        super().run()

    def urgent(self, project: Project) -> bool:
        return self._label(suggestions.to_label(project, Wanted.NOW, self._batch_tasks))

    def background(self, project: Project) -> bool:
        if project.wiring and self._extend_queue(project):
            return True
        return self._label(suggestions.to_label(project, Wanted.SOON, self._batch_tasks))

    @property
    def _batch_tasks(self) -> int:
        return BATCH_TASKS * self.pipeline.breadth

    def _extend_queue(self, project: Project) -> bool:
        """Score a few tasks for each one chosen, so the cost does not depend on the pool's size."""
        if suggestions.ready(project) + suggestions.preparing(project) >= self.settings.window:
            return False
        scored, chosen = suggestions.scored(project), suggestions.chosen(project)
        candidates = suggestions.candidates(project)
        short = max(self.settings.candidates * (chosen + 1) - scored, not candidates)
        if short > 0 and self._label(suggestions.sample(project, min(short, self._batch_tasks))):
            return True
        if not candidates:
            return False
        choice = choose(
            [Candidate(s.document, s.split, s.blind) for s in candidates if s.document],
            [s.document for s in suggestions.recently_queued(project) if s.document],
            project.positions,
            project.blind_share,
            need_dev=runs.exam_shortfall(project, self.settings) > 0,
            by_doubt=goes_by_doubt(self.settings.order, project.schema.tasks),
        )
        candidates[choice.index].enqueue(choice.blind)
        return True

    def _label(self, waiting: list[Suggestion]) -> bool:
        if not waiting:
            return False
        limit = BATCH_CHARACTERS * self.pipeline.breadth
        parts = batches(waiting, lambda s: len(str(s.task["data"])), lambda b: b.total <= limit)
        failed = failures(self._run, next(parts))
        for suggestion, _ in failed:
            suggestion.document = None
            suggestion.save()
        if failed:
            last, error = failed[-1]
            advice = ROLL_BACK if versions.manifest(last.project, last.version) else ""
            number = last.task["id"]
            raise ArguendoError(f"Task {number} got no suggestions. {explain(error)}{advice}")
        return True

    def _run(self, batch: list[Suggestion]) -> None:
        project = batch[0].project
        documents = [read_for_models(suggestion.task, project.schema) for suggestion in batch]
        annotated = self.annotate(batch[0], documents, self.tasks(project, slow=False))
        for suggestion, labelled in zip(batch, annotated, strict=True):
            suggestion.document, suggestion.uncertainty = labelled, uncertainty(labelled)
            suggestion.complete = not self.lacks_slow_labels(suggestion)
            suggestion.prediction()  # Fails here, and not later, if the config cannot hold it.
            suggestion.save()
