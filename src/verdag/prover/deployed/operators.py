"""What an operator's class says of a task. A server shows the class's name and module, but not its bases."""

import re

from verdag.core.model.spec import Branch, BranchKind, ShortCircuit
from verdag.prover.deployed.shapes import Task

_EMPTY = {"EmptyOperator", "DummyOperator", "ExternalTaskMarker"}
_BRANCHES = re.compile(
    r"(Branch(Python|PythonVirtualenv|ExternalPython|SQL|DateTime|DayOfWeek)|LatestOnly|HITLBranch"
    r"|_Branch\w+Decorated)Operator"
)
_SHORT_CIRCUITS = {"ShortCircuitOperator", "_ShortCircuitDecoratedOperator", "ApprovalOperator"}
_LIKE_A_BRANCH = re.compile(r"^_?Branch|Branch(Python)?(Operator)?$")


def is_airflows(task: Task) -> bool:
    """A hand-written spec on Verdag's server has no module."""
    return task.classpath.startswith(("airflow.", "verdag.")) or task.classpath == task.class_name


def is_empty(task: Task) -> bool:
    return is_airflows(task) and task.class_name in _EMPTY


def follows_all_or_none(task: Task) -> bool:
    return is_airflows(task) and task.class_name == "LatestOnlyOperator"


def known_branch(task: Task) -> BranchKind | None:
    if not is_airflows(task):
        return None
    if task.class_name in _SHORT_CIRCUITS:
        return ShortCircuit(ignore_downstream_trigger_rules=task.class_name != "ApprovalOperator")
    return Branch() if _BRANCHES.fullmatch(task.class_name) else None


def likely_branch(task: Task) -> BranchKind | None:
    """For a class that is not known, by its name alone."""
    if "ShortCircuit" in task.class_name:
        return ShortCircuit()
    return Branch() if _LIKE_A_BRANCH.search(task.class_name) else None
