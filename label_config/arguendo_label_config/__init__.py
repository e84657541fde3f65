"""Labelling configs, and documents as Label Studio tasks and results."""

from arguendo_label_config.importing import left_out, to_tasks, without_model_labels
from arguendo_label_config.provenance import (
    count_edits,
    read_annotation,
    read_prediction,
    shown_prediction,
)
from arguendo_label_config.questions import read_question
from arguendo_label_config.schema import Schema
from arguendo_label_config.tasks import read_for_models, read_task, task_key
from arguendo_label_config.template import TEMPLATE_NAMES, Template, load_template
from arguendo_label_config.writing import to_result

__all__ = [
    "TEMPLATE_NAMES",
    "Schema",
    "Template",
    "count_edits",
    "left_out",
    "load_template",
    "read_annotation",
    "read_for_models",
    "read_prediction",
    "read_question",
    "read_task",
    "shown_prediction",
    "task_key",
    "to_result",
    "to_tasks",
    "without_model_labels",
]
