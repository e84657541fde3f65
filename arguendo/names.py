"""The names of tasks, templates and labels that all packages share."""

from collections.abc import Iterable
from typing import Literal, get_args

TaskName = Literal["spans", "relations", "sufficiency", "objections", "stance", "specificity"]
StanceModel = Literal["parity", "pair", "flat", "hierarchical"]
TemplateName = Literal["argument", "essay", "tree", "pair"]
Split = Literal["train", "dev", "test"]

# In running order: a task may read the labels of those before it.
TASK_NAMES: tuple[TaskName, ...] = get_args(TaskName)

PREMISE = "Premise"
CONCLUSION = "Conclusion"
SUPPORTS = "supports"
ATTACKS = "attacks"


def with_prerequisites(tasks: Iterable[TaskName], template: TemplateName) -> list[TaskName]:
    """These tasks and those whose labels they read, in running order."""
    needed = set(tasks)
    if "objections" in needed:
        needed.add("sufficiency")
    # With one conclusion, a link that nobody sees must not decide which premises count.
    if "sufficiency" in needed and template != "argument":
        needed.add("relations")
    if needed & {"relations", "sufficiency"}:
        needed.add("spans")
    return [name for name in TASK_NAMES if name in needed]


def is_conclusion(label: str) -> bool:
    """Corpora also call a conclusion a Claim or a MajorClaim."""
    return label == CONCLUSION or "claim" in label.lower()
