"""A Label Studio task as an unlabelled document."""

from arguendo.document import Document, Text, parse_document, path_to
from arguendo_label_config.questions import read_question
from arguendo_label_config.schema import Schema
from arguendo_label_config.task_data import Json, TaskData, digest


def task_key(data: Json, schema: Schema) -> str:
    """The identity of a task: the same for the same text under the same id."""
    read = TaskData(data, schema)
    claims = [read.hidden.ancestor, *(claim.id for claim in read.hidden.claims[-1:])]
    return digest(read.id, claims, [read.shown(part) for part in sorted(schema.keys)])


def read_task(task: Json, schema: Schema) -> Document:
    """The document of a task. A tree holds the whole path, and its claim comes last."""
    if schema.holds_trees:
        return read_question(task, schema).tree
    data = TaskData(task.get("data"), schema)
    text = data.text("text")
    fallback = f"task-{task['id']}" if task.get("id") is not None else digest(text)
    own = data.own_keys([*Text.model_fields, "claims"], schema.keys)
    return parse_document({**own, "id": data.id or fallback, "text": text, "split": data.split})


def read_for_models(task: Json, schema: Schema) -> Document:
    """Like `read_task`, without the claims above the ancestor: labelling those is wasted work."""
    if not schema.holds_trees:
        return read_task(task, schema)
    question = read_question(task, schema)
    top, *rest = path_to(question.claim, question.tree.claims_by_id(), question.ancestor)
    claims = [top.model_copy(update={"parent": None}), *rest]
    return question.tree.model_copy(update={"claims": claims})
