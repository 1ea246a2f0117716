"""What a human-in-the-loop operator can be answered, from its arguments."""

from __future__ import annotations

from itertools import combinations
from typing import Any, cast

from ..airflow_names import MappedOperator
from ..values import Operator, argument, class_of, expand_input_of, is_mapped, is_standard
from .returns import Ids
from .task_code import own_method

APPROVE, REJECT = ("Approve",), ("Reject",)
# Code that sets one of these while the task runs changes what an answer does.
ARGUMENTS = ("options", "options_mapping", "multiple", "defaults", "fail_on_reject")
_USE_THE_ANSWER = (
    *("execute", "execute_complete", "resume_execution", "validate_chosen_options"),
    *("do_branch", "skip_all_except", "skip"),
)
_MOST_COMBINED = 6  # options, which make 63 choices. With more, the branch is taken to choose any of its children.


def is_branch(task: Operator) -> bool:
    return is_standard(class_of(task), "HITLBranchOperator")


def is_approval(task: Operator) -> bool:
    return is_standard(class_of(task), "ApprovalOperator")


def may_fail_on_reject(task: Operator) -> bool:
    return is_approval(task) and (bool(argument(task, "fail_on_reject")) or not _is_fixed(task, "fail_on_reject"))


def approval_results(task: Operator) -> tuple[Ids, ...] | None:
    """The answers with which it can succeed."""
    if not _is_plain(task):
        return None
    always_fails = _is_fixed(task, "fail_on_reject") and argument(task, "fail_on_reject") is True
    return (APPROVE,) if always_fails else (APPROVE, REJECT)


def branch_results(task: Operator) -> set[Ids] | None:
    """The ids that each possible answer follows."""
    if not (_is_plain(task) and all(_is_fixed(task, name) for name in ARGUMENTS)):
        return None
    options, mapping = argument(task, "options"), argument(task, "options_mapping") or {}
    if not (isinstance(options, (list, tuple)) and isinstance(mapping, dict)):
        return None
    if not all(isinstance(each, str) for each in (*options, *mapping.values())):
        return None
    ids: list[str] = sorted({cast("str", mapping.get(option, option)) for option in options})
    most = len(ids) if argument(task, "multiple") else 1
    if most > _MOST_COMBINED:
        return None
    defaults = argument(task, "defaults")
    fewest = 0 if isinstance(defaults, (list, tuple)) and not defaults else 1  # only a timeout can choose nothing
    return {chosen for size in range(fewest, most + 1) for chosen in combinations(ids, size)}


def _is_plain(task: Operator) -> bool:
    kind: Any = class_of(task)
    if is_mapped(task) and own_method(kind, "__init__"):  # it has not run yet, and may set any argument
        return False
    return not any(own_method(kind, name) or name in getattr(task, "__dict__", ()) for name in _USE_THE_ANSWER)


def _is_fixed(task: Operator, name: str) -> bool:
    if name in task.template_fields:
        return False
    given = expand_input_of(task).value if isinstance(task, MappedOperator) else {}
    if isinstance(given, dict):
        return name not in given
    return isinstance(given, (list, tuple)) and all(isinstance(each, dict) and name not in each for each in given)
