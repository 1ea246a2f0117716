"""Each hint of a task, from its arguments, its Python code and its Bash command."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Collection
from types import MethodType
from typing import NamedTuple

from ..airflow_names import VERSION
from ..branching import BRANCH, SHORT_CIRCUIT, SKIPPER, kind_of
from ..places import Places
from ..python_versions import STDLIB
from ..values import Operator, argument, class_of, is_mapped, needs_no_process
from . import choices, hitl, signs, switches
from .bash import Bash
from .bash_tasks import BashTasks
from .doubts import Doubts
from .libraries import is_airflows
from .modules import globals_of
from .names import Names
from .raising import Raising
from .returns import Ids
from .stand_ins import stand_in_name
from .task_code import own_method, runs_as_airflows
from .task_reader import TaskReader

_QUOTED = re.compile(r"""["']([\w.-]+)\\?["']""")
_WHAT_RUNS = ("execute", "execute_callable", "python_callable", "bash_command")


class CodeHints(NamedTuple):
    """The fields of `TaskAbout` that have these names."""

    can_skip: str | None = None
    skip_is_declared: bool = False
    unfollowed: str | None = None
    never_succeeds: bool = False
    can_raise: bool = False


class Hints:
    def __init__(self, places: Places, unrelated: Collection[str] = ()) -> None:
        self._names = names = Names(places, unrelated)
        self._reader = TaskReader(names)
        self._reach, self._raising, self._doubts = self._reader.reach, Raising(names), Doubts(names, self._reader)
        self._bash = BashTasks(names, self._reach, Bash(names, self._reach, places))
        self._is_providers = functools.cache(self._has_installed_base)

    def of_code(self, task: Operator) -> CodeHints:
        try:
            return CodeHints() if needs_no_process(task) else self._of_code(task)
        except Exception as error:  # a hint must not keep a DAG from running
            return CodeHints(unfollowed=signs.failure(error).reason, can_raise=True)

    def results_taken(self, task: Operator) -> tuple[str, ...]:
        """Its parents that are its arguments, or that its code or its templates pull from by name."""
        if not task.upstream_task_ids:
            return ()
        read = self._reader.read(task)
        taken = read.given_results.union(*(_QUOTED.findall(text) for text in read.texts if "xcom_pull" in text))
        if self._reach.has(read.found, "xcom_pull"):
            taken.update(name for name in task.upstream_task_ids if self._reach.has(read.found, signs.says(name)))
            taken.update(read.texts)
        return tuple(sorted(taken & task.upstream_task_ids))

    def choices(self, task: Operator) -> tuple[Ids, ...] | None:
        """A result with an unknown id fails the try, so it is no choice."""
        if hitl.is_approval(task):
            found = self._reader.with_callback(task)
            is_steered = found.doubt or self._reader.may_set(found, *hitl.ARGUMENTS)
            return None if is_steered or self.branch(task) != SHORT_CIRCUIT else hitl.approval_results(task)
        tasks = task.dag.task_dict if task.dag else {}
        valid = {ids for ids in self.branch_results(task) or () if all(each in tasks for each in ids)}
        return tuple(sorted(valid)) or None

    def branch_results(self, task: Operator) -> set[Ids] | None:
        constants = set[str]()
        if (results := choices.branch_results(self._names, task, constants)) is None:
            return None
        found = self._reader.with_callback(task)
        if constants and (found.doubt or self._reader.may_set(found, *constants)):
            return None
        return None if self._reach.has(found, signs.MAY_END_WELL, *map(signs.sets, choices.STEERING)) else results

    def branch(self, task: Operator) -> str | None:
        """Airflow obeys any task that skips others, whatever its class. In Airflow 3 a mapped one's mixin is idle."""
        kind = kind_of(task)
        if kind and kind != BRANCH:
            return kind
        try:
            has = functools.partial(self._reach.has, self._reader.read(task).found)
        except Exception:  # `of_code` reports it
            return kind
        by_mixin = has("skip_all_except", "do_branch") or (has(signs.HAS_SKIPPER) and has("skip", "execute"))
        is_idle = VERSION >= (3, 0) and (is_mapped(task) or task.get_closest_mapped_task_group())
        return SKIPPER if has(signs.SKIPS_OTHERS) or (by_mixin and not kind and not is_idle) else kind

    def _of_code(self, task: Operator) -> CodeHints:
        found = self._reader.read(task).found
        declared = switches.declared_skip(task, is_providers=self._is_providers(class_of(task)))
        in_code, command = self._reader.known_skip(task), self._bash.endings(task, found)
        if not declared and in_code and self._reader.is_declared(task, in_code):
            declared = in_code.reason
        skip = declared or (in_code.reason if in_code else command.skip)
        doubt = next(self._doubts.of(task), command.doubt)
        # A missing operator counts as an installed one does: only code of the user's is taken to look for failures.
        is_only_missing = stand_in_name(class_of(task)) and not argument(task, "python_callable")
        fails_on_purpose = command.can_fail or hitl.may_fail_on_reject(task)
        return CodeHints(
            can_skip=skip,
            skip_is_declared=bool(declared),
            unfollowed=None if skip else doubt,
            never_succeeds=not doubt and self._ends_badly(task, command.always_fails) and self._has_no_way_out(task),
            can_raise=bool(doubt and not is_only_missing) or fails_on_purpose or self._reach.has(found, signs.RAISES),
        )

    def _ends_badly(self, task: Operator, command_fails: bool) -> bool:
        """A provider's method that an `execute` calls may defer the task, which can then succeed."""
        kind = class_of(task)
        if execute := own_method(kind, "execute"):
            is_plain = not own_method(kind, "prepare_for_execution") and not self._is_providers(kind)
            return is_plain and self._raising.always(execute, kind)
        if not runs_as_airflows(kind) or (is_mapped(task) and own_method(kind, "__init__")):
            return False
        function = argument(task, "python_callable")
        while type(function) in (functools.partial, MethodType):
            function = function.__func__ if type(function) is MethodType else function.func
        return command_fails or self._raising.always(function)

    def _has_no_way_out(self, task: Operator) -> bool:
        """That nothing replaces the code that fails, or ends the task before it."""
        found, kind = self._reader.with_callback(task), class_of(task)
        is_replaced = any(callable(getattr(kind, name, None)) for name in getattr(task, "__dict__", ()))
        if is_replaced or found.doubt or getattr(task, "start_from_trigger", False):
            return False
        return not self._reader.may_set(found, *_WHAT_RUNS) and not self._reach.has(found, signs.MAY_END_WELL)

    def _has_installed_base(self, kind: type) -> bool:
        """Other than Python's and Airflow's own."""
        modules = (tuple(base.__module__.split(".")) for base in kind.__mro__)
        others = [name for name in modules if not is_airflows(name) and name[0] not in STDLIB]
        files = (globals_of(sys.modules.get(".".join(name))).get("__file__") for name in others)
        return not all(map(self._names.is_projects, files))
