"""The one channel through which a task's decision to skip others reaches its report.

`sdk.task_patches` wraps these functions around the methods that every such operator ends up in.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from airflow.sdk.exceptions import DownstreamTasksSkipped

from verdag.core.model.reasons import listing
from verdag.core.model.skip_decisions import Follow, Proceed, Skip, SkipDecision, Stop
from verdag.extractor.branching import BRANCH, SHORT_CIRCUIT, kind_of
from verdag.runtime import logs
from verdag.runtime.sdk import private_for_tasks
from verdag.runtime.sdk.masking import secrets


class Choice:
    """What the running task has decided so far."""

    def __init__(self) -> None:
        self.followed: tuple[str, ...] | None = None
        self.skipped: dict[str, None] = {}
        self.called_skip = False
        self.result: object = None  # what the task would have returned, had skipping not cut it short

    def decision(self, operator: Any, *, can_skip_others: bool) -> SkipDecision | None:
        kind = kind_of(operator)
        if kind == BRANCH and self.followed is not None and not self.called_skip:
            return Follow(self.followed)
        if kind == SHORT_CIRCUIT and self.called_skip:
            return Stop()
        if self.skipped:
            return Skip(tuple(self.skipped))
        return Proceed() if kind or can_skip_others else None

    def skip(self, tasks: Iterable[str | tuple[str, int]]) -> None:
        self.skipped |= dict.fromkeys(task if isinstance(task, str) else task[0] for task in tasks)


_choice = Choice()


def new_choice() -> Choice:
    global _choice
    _choice = Choice()
    return _choice


def do_branch(original: Callable[..., Any], operator: Any, context: Any, branches_to_execute: Any) -> Any:
    _choice.result = _settled(branches_to_execute)
    return original(operator, context, _choice.result)


def condition(original: Callable[..., Any], operator: Any) -> Any:
    _choice.result = original(operator)
    return _choice.result


def _settled(result: Any) -> Any:
    """A generator can be read only once, and cannot be stored as an XCom."""
    if result is None or isinstance(result, str):
        return result
    ids = list(result) if isinstance(result, Iterable) and not isinstance(result, bytes) else None
    if ids is None or not all(isinstance(each, str) for each in ids):
        shown = secrets.hide(repr(result if ids is None else ids))[:200]
        raise TypeError(f"A branch must return a task id, an iterable of task ids, or None, and this is {shown}.")
    return result if isinstance(result, list | tuple | set) else ids


def skip_all_except(original: Callable[..., Any], operator: Any, ti: Any, branch_task_ids: Any) -> None:
    given = _settled(branch_task_ids)
    dag, children = ti.task.dag, ti.task.downstream_task_ids
    chosen = list(dict.fromkeys([given] if isinstance(given, str) else given or ()))
    if unknown := [task_id for task_id in chosen if task_id not in dag.task_dict]:
        raise ValueError(
            f"The branch chose {listing(unknown)}, which the DAG does not have. "
            f"Its direct children are {listing(sorted(children)) or 'none'}."
        )
    if distant := [task_id for task_id in chosen if task_id not in children]:
        logs.record("warning", f"The branch chose {listing(distant)}, which is not a direct child of it.", "verdag")
    _choice.followed = tuple(chosen)
    if kind_of(ti.task) != BRANCH or _choice.called_skip:
        below = {other for task_id in chosen for other in dag.task_dict[task_id].get_flat_relative_ids(upstream=False)}
        _choice.skip(sorted(children - below - set(chosen)))
    with _keeping_result(ti, given):
        original(operator, ti, chosen)


def skip(original: Callable[..., Any], operator: Any, ti: Any, tasks: Iterable[Any]) -> None:
    tasks = list(tasks)
    _choice.called_skip = True
    _choice.skip(task.task_id for task in private_for_tasks.ensure_tasks(tasks))
    with _keeping_result(ti, None):
        original(operator, ti, tasks)


@contextmanager
def _keeping_result(ti: Any, otherwise: object) -> Iterator[None]:
    """The SDK ends a task that skips something with an exception, and so loses its return value."""
    try:
        yield
    except DownstreamTasksSkipped:
        result = otherwise if _choice.result is None else _choice.result
        if result is not None and ti.task.do_xcom_push:
            with suppress(TypeError, ValueError):  # it is for display, and Airflow would not have stored it
                ti.xcom_push("return_value", result)
        raise
