"""Choose the annotations that count, merge them, and give each document its split."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from arguendo.document import Document, Tree
from arguendo.errors import ArguendoError
from arguendo_exports.dataset.agreement import Disagreement, find_disagreements
from arguendo_exports.dataset.annotators import Annotators, Json, user_of
from arguendo_exports.dataset.answers import Answer, drop_unchecked, saw_suggestions
from arguendo_exports.dataset.merging import merge
from arguendo_exports.dataset.trees import assemble
from arguendo_exports.losses import LeftOut
from arguendo_exports.options import DatasetOptions
from arguendo_exports.splits import FirstSplits
from arguendo_label_config import (
    Schema,
    read_annotation,
    read_prediction,
    read_task,
    shown_prediction,
)

UNANNOTATED = "tasks without an annotation"


@dataclass
class Dataset:
    options: DatasetOptions = field(default_factory=DatasetOptions)
    documents: list[Document] = field(default_factory=list)  # Each states its split.
    answers: list[list[Answer]] = field(default_factory=list)  # By task, before merging.
    disagreements: list[Disagreement] = field(default_factory=list)
    left_out: LeftOut = field(default_factory=LeftOut)
    problems: list[str] = field(default_factory=list)  # Why a task could not be read.


def build_dataset(
    tasks: Iterable[Json],
    schema: Schema,
    options: DatasetOptions | None = None,
    url: str = "",
    emails: Mapping[int, str] | None = None,
) -> Dataset:
    """Turn tasks, with their whole annotations and predictions, into labelled documents.

    `url` is Label Studio's address, for links to tasks. `emails` gives users' addresses by id, for
    tasks that name users by id alone. A `split` beside a task's `data` is final. One damaged task
    stops nothing: it is listed in `problems`.
    """
    options = options or DatasetOptions()
    ordered = deque(sorted(tasks, key=lambda task: task.get("id") or 0))
    annotations = (annotation for task in ordered for annotation in task.get("annotations") or ())
    builder = _Builder(schema, options, Annotators(annotations, options, emails or {}), url)
    dataset = builder.dataset
    pieces: dict[str | None, list[Tree]] = defaultdict(list)
    for number in range(1, len(ordered) + 1):
        task = ordered.popleft()  # Its memory then serves its document.
        try:
            documents = builder.read(task)
        except ArguendoError as error:
            dataset.problems.append(f"task {task.get('id') or number}: {error}")
            dataset.left_out["tasks that cannot be read"] += 1
            continue
        for annotator, document in documents.items():
            if isinstance(document, Tree):
                pieces[annotator].append(document)
            else:
                dataset.documents.append(document)
    dataset.documents += [tree for own in pieces.values() for tree in assemble(own)]
    return dataset


class _Builder:
    def __init__(
        self, schema: Schema, options: DatasetOptions, annotators: Annotators, url: str
    ) -> None:
        self.schema, self.options, self.annotators, self.url = schema, options, annotators, url
        self.dataset = Dataset(options)
        self.left_out = self.dataset.left_out
        self.splits = FirstSplits()

    def read(self, task: Json) -> dict[str | None, Document]:
        """A task's documents: one for each annotator, or one under `None` for them all."""
        bare = read_task(task, self.schema)
        split = task.get("split") or self.splits.settle(bare)
        annotations = task.get("annotations") or []
        done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
        if annotations and not done:
            self.left_out["skipped tasks"] += 1
            return {}
        answers = list(self._answers(task, done))
        documents = self._combine(task, answers) if answers else self._stand_in(task, bare, done)
        return {who: each.model_copy(update={"split": split}) for who, each in documents.items()}

    def _answers(self, task: Json, annotations: list[Json]) -> Iterator[Answer]:
        chosen = [annotation for annotation in annotations if self._admits(annotation)]
        chosen.sort(key=lambda annotation: annotation.get("id") or 0)
        latest = {user_of(annotation): annotation for annotation in chosen}
        self.left_out["annotations outside the filters"] += len(annotations) - len(chosen)
        self.left_out["annotations that their annotator made again"] += len(chosen) - len(latest)
        for user, annotation in latest.items():
            document = read_annotation(task, annotation, self.schema)
            if not self.options.include_predictions:
                self.left_out["suggestions that nobody checked"] += drop_unchecked(document)
            self._count_unread(annotation)
            suggested = saw_suggestions(task, annotation)
            if suggested and not shown_prediction(task, annotation):
                self.left_out["exact provenance, where the suggestions are not at hand"] += 1
            adjudicates = user == self.annotators.adjudicator
            yield Answer(self.annotators.name(user), document, suggested, adjudicates)

    def _admits(self, annotation: Json) -> bool:
        since, until = self.options.since, self.options.until
        if since or until:
            try:
                made = _in_utc(datetime.fromisoformat(annotation.get("created_at") or ""))
            except ValueError:
                raise ArguendoError("an annotation has no date to filter by") from None
            if (since and made < _in_utc(since)) or (until and made >= _in_utc(until)):
                return False
        return self.annotators.admits(user_of(annotation))

    def _count_unread(self, annotation: Json) -> None:
        known = [getattr(control, "name", None) for control in vars(self.schema).values()]
        for item in annotation.get("result") or ():
            if item.get("from_name") not in known:
                self.left_out[f"answers to {item['from_name']!r}"] += 1

    def _combine(self, task: Json, answers: list[Answer]) -> dict[str | None, Document]:
        merged = merge(answers)
        link = f"{self.url.rstrip('/')}/projects/{task.get('project')}/data?task={task.get('id')}"
        self.dataset.answers.append(answers)
        self.dataset.disagreements += find_disagreements(answers, merged, task.get("id"), link)
        if self.options.every_annotation:
            return {answer.annotator: _credited(answer.document, [answer]) for answer in answers}
        return {None: _credited(merged, answers)}

    def _stand_in(self, task: Json, bare: Document, done: list[Json]) -> dict[str | None, Document]:
        """What a task gives that has no annotation to count."""
        whole = [each for each in task.get("predictions") or () if isinstance(each, dict)]
        suggestions = [prediction for prediction in whole if prediction.get("result")]
        if suggestions and self.options.include_predictions:
            latest = max(suggestions, key=lambda prediction: prediction.get("id") or 0)
            return {None: read_prediction(task, latest, self.schema)}
        if done:
            return {}
        if self.options.include_unlabelled:
            self.left_out["predictions"] += bool(suggestions)
            return {None: bare}
        self.left_out[UNANNOTATED] += 1
        return {}


def _credited(document: Document, answers: list[Answer]) -> Document:
    return document.model_copy(update={"annotated_by": [answer.annotator for answer in answers]})


def _in_utc(time: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=UTC)
