"""What a server does not show has to be guessed. Each guess is stated, and none may make an error."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.spec import DagSpec

Changes = dict[str, dict[str, Any]]  # fields, by task

NEVER_SHOWN = (
    "A server shows neither a task's code nor arguments such as soft_fail. So a task is taken to skip neither itself "
    "nor others, unless its class or a recent run shows that it can. An EmptyOperator is taken to have no callback or "
    "outlet, and a DAG to have no fail_fast. Which results a task takes is not known, so `no_input` is not looked for."
)
OUTLINE_WITHHELD = (
    "Where the server withheld the graph of its UI, a DAG is taken to have only those setup tasks and mapped task "
    "groups that its own assumptions name."
)


class Guess(Struct, frozen=True):
    """`tasks` and `hints` change the spec to what it would be if the guess were wrong."""

    claim: str  # a sentence without its full stop, which can also follow "the guess that"
    tasks: Changes = {}
    hints: Changes = {}
    is_stated: bool = True  # false for one that `NEVER_SHOWN` covers


def with_tasks(spec: DagSpec, changes: Changes) -> DagSpec:
    return replace(spec, tasks=tuple(replace(task, **changes.get(task.task_id, {})) for task in spec.tasks))
