"""The tasks, in running order. A new one is a module and a line in this table."""

from typing import Any

from arguendo.names import TaskName
from arguendo.tasks.base import Task
from arguendo.tasks.relations import Relations
from arguendo.tasks.spans import Spans
from arguendo.tasks.specificity import Specificity
from arguendo.tasks.stance import Stance
from arguendo.tasks.sufficiency.objections import Objections
from arguendo.tasks.sufficiency.verdict import Sufficiency

TASKS: dict[TaskName, Task[Any]] = {
    "spans": Spans(),
    "relations": Relations(),
    "sufficiency": Sufficiency(),
    "objections": Objections(),
    "stance": Stance(),
    "specificity": Specificity(),
}
