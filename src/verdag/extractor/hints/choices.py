"""All that a branch can ask to follow, when that is plain from its code."""

from __future__ import annotations

from typing import Any

from ..airflow_names import STANDARD, STANDARD_PYTHON
from ..branching import BRANCH, kind_of
from ..values import Operator, argument, class_of
from . import hitl
from .names import Names
from .returns import Ids, literal_returns
from .task_code import is_in_virtualenv, own_method

_USE_THE_CHOICE = ("execute", "do_branch", "skip_all_except")
# Code that sets one of these while the task runs changes what the branch does.
STEERING = (*_USE_THE_CHOICE, "choose_branch", "python_callable", "follow_task_ids_if_true", "follow_task_ids_if_false")


def branch_results(names: Names, task: Operator, constants: set[str]) -> set[Ids] | None:
    """Each group is replaced by its roots."""
    if kind_of(task) != BRANCH or (results := _results(names, task, constants)) is None:
        return None
    groups = task.dag.task_group_dict if task.dag else {}
    try:
        roots = {name: groups[name].roots for ids in results for name in ids if name in groups}
    except ValueError:  # the SDK will not walk a mapped group that has an `always` task
        return None
    followed = {name: [root.task_id for root in tasks] for name, tasks in roots.items()}
    return {tuple(sorted({each for name in ids for each in followed.get(name, [name])})) for ids in results}


def _results(names: Names, task: Operator, constants: set[str]) -> set[Ids] | None:
    kind: Any = class_of(task)
    if any(name in getattr(task, "__dict__", ()) for name in (*_USE_THE_CHOICE, "choose_branch")):
        return None
    if hitl.is_branch(task):
        constants.update(hitl.ARGUMENTS)
        return hitl.branch_results(task)
    if kind.__name__ == "LatestOnlyOperator" and kind.__module__.startswith(STANDARD):
        return {(), tuple(task.downstream_task_ids)}
    if kind.__module__.startswith(STANDARD_PYTHON):
        function = argument(task, "python_callable")
        if is_in_virtualenv(kind) and hasattr(function, "__wrapped__"):  # there the source of the inner one runs
            return None
        return literal_returns(names, function, constants)
    if kind.__module__.startswith(("airflow.providers.", *STANDARD)):
        fields = [f"follow_task_ids_if_{answer}" for answer in ("true", "false")]
        sides = [argument(task, name) for name in fields if name not in kind.template_fields]
        results = [(side,) if isinstance(side, str) else side for side in sides]
        known = [tuple(ids) for ids in results if isinstance(ids, (list, tuple, set))]
        is_literal = len(known) == 2 and all(isinstance(each, str) for ids in known for each in ids)
        return set(known) if is_literal else None
    # Otherwise it is the user's class, which must leave the use of its choice to Airflow.
    if any(own_method(kind, name) for name in _USE_THE_CHOICE):
        return None
    return literal_returns(names, own_method(kind, "choose_branch"), constants)
