"""The names of tasks, templates and labels that all packages share."""

from typing import Literal, get_args

TaskName = Literal["spans", "relations", "sufficiency", "objections", "stance", "specificity"]
TemplateName = Literal["argument", "essay", "tree", "pair"]
Split = Literal["train", "dev", "test"]

# In running order: a task may read the labels of those before it.
TASK_NAMES: tuple[TaskName, ...] = get_args(TaskName)

PREMISE = "Premise"
CONCLUSION = "Conclusion"
SUPPORTS = "supports"
ATTACKS = "attacks"


def is_conclusion(label: str) -> bool:
    """Corpora also call a conclusion a Claim or a MajorClaim."""
    return label == CONCLUSION or "claim" in label.lower()
