"""What the prover may assume of a task, read from its arguments and its code."""

import ast
import dis
import functools
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.sdk import XComArg
from airflow.sdk.definitions.mappedoperator import MappedOperator
from airflow.sdk.exceptions import AirflowSkipException

from verdag.core.model.spec import Branch
from verdag.runtime.compiler.branching import branch_of
from verdag.runtime.compiler.places import Places
from verdag.runtime.compiler.returns import Ids, Sources
from verdag.runtime.compiler.translate import needs_no_process
from verdag.runtime.compiler.values import Operator, argument, class_of, expand_input_of
from verdag.runtime.sdk import private

_SKIPPING_ARGUMENTS = ("soft_fail", "never_fail", "skip_when_already_exists", "skipped_states")
_HOOKS = (*private.EXECUTE_HOOKS, "pre_execute", "post_execute")
_EXIT_99 = re.compile(r"\bexit\s+99\b")
_QUOTED = re.compile(r"""["']([\w.-]+)["']""")
_PYTHON_BRANCHES = ("airflow.providers.standard.operators.python", "airflow.providers.standard.decorators.")


class _Mentions(NamedTuple):
    """What some code refers to, with the user's functions that it can reach."""

    skip_exception: bool = False
    exit_99: bool = False
    pulled: frozenset[str] = frozenset()  # the texts in a function that calls `xcom_pull`


class Hints:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._sources = Sources()
        self._mentions = functools.cache(self._read_code)

    def why_it_can_skip(self, task: Operator) -> str | None:
        if needs_no_process(task):
            return None
        for name in _SKIPPING_ARGUMENTS:
            if _given(task, name) or (not task.is_mapped and argument(task, name)):
                return f"it has {name}"
        if _given(task, "skip_on_exit_code") not in (None, [], ()):
            return "it has skip_on_exit_code"
        mentions = self._mentions_of(task)
        if any(each.skip_exception for each in mentions):
            return "its code can raise AirflowSkipException"
        command = argument(task, "bash_command")
        exits = any(each.exit_99 for each in mentions) or (isinstance(command, str) and _EXIT_99.search(command))
        is_bash = "bash_command" in class_of(task).template_fields
        if exits and is_bash and argument(task, "skip_on_exit_code", [99]):
            return "its command can exit with 99"
        return None

    def never_succeeds(self, task: Operator) -> bool:
        """A plain task whose function has no `return`, and ends by raising a built-in exception."""
        function = argument(task, "python_callable")
        if task.operator_name not in ("@task", "PythonOperator") or not isinstance(function, FunctionType):
            return False
        match self._sources.node_of(function):
            case ast.FunctionDef(body=[*before, ast.Raise(exc=ast.Call(func=ast.Name(id=name)))]):
                plain = all(isinstance(each, ast.Expr) for each in before) and not inspect.isgeneratorfunction(function)
                return plain and name in function.__builtins__
        return False

    def _imports_a_skip(self, code: CodeType) -> bool:
        for each in dis.get_instructions(code):
            spec = PathFinder.find_spec(each.argval) if each.opname == "IMPORT_NAME" and each.argval else None
            origin = spec.origin if spec else None
            if origin and self._places.name_of(origin) and b"AirflowSkipException" in Path(origin).read_bytes():
                return True
        return False

    def results_taken(self, task: Operator) -> tuple[str, ...]:
        """Its parents that are its arguments, or that its code or its templates pull from by name."""
        values = [argument(task, name) for name in task.template_fields]
        if isinstance(task, MappedOperator):
            values.append(expand_input_of(task).value)
        taken = {operator.task_id for operator, _ in XComArg.iter_xcom_references(values)}
        for template in _texts(values):
            if "xcom_pull" in template:
                taken.update(_QUOTED.findall(template))
        for mentions in self._mentions_of(task):
            taken.update(mentions.pulled & task.upstream_task_ids)
        return tuple(sorted(taken & task.upstream_task_ids))

    def choices(self, task: Operator) -> tuple[Ids, ...] | None:
        """A result with an unknown id fails the try, so it is no choice."""
        tasks = task.dag.task_dict if task.dag else {}
        valid = {ids for ids in self.branch_results(task) or () if all(each in tasks for each in ids)}
        return tuple(sorted(valid)) or None

    def branch_results(self, task: Operator) -> set[Ids] | None:
        """All that a branch can ask to follow, with each group replaced by its roots."""
        if not isinstance(branch_of(task), Branch) or (results := self._results(task)) is None:
            return None
        groups = task.dag.task_group_dict if task.dag else {}
        try:
            roots = {name: groups[name].roots for ids in results for name in ids if name in groups}
        except ValueError:  # the SDK will not walk a mapped group that has an `always` task
            return None
        followed = {name: [root.task_id for root in tasks] for name, tasks in roots.items()}
        return {tuple(sorted({each for name in ids for each in followed.get(name, [name])})) for ids in results}

    def _results(self, task: Operator) -> set[Ids] | None:
        kind: Any = class_of(task)
        if kind is LatestOnlyOperator:
            return {(), tuple(task.downstream_task_ids)}
        if kind.__module__.startswith(_PYTHON_BRANCHES):
            return self._sources.literal_returns(argument(task, "python_callable"))
        if kind.__module__.startswith("airflow.providers."):
            names = [f"follow_task_ids_if_{answer}" for answer in ("true", "false")]
            sides = [argument(task, name) for name in names if name not in kind.template_fields]
            results = [(side,) if isinstance(side, str) else side for side in sides]
            known = [tuple(ids) for ids in results if isinstance(ids, list | tuple | set)]
            is_literal = len(known) == 2 and all(isinstance(each, str) for ids in known for each in ids)
            return set(known) if is_literal else None
        # Otherwise it is the user's class, which must leave the use of its choice to Airflow.
        for method in ("execute", "do_branch", "skip_all_except"):
            if not getattr(kind, method, branch_of).__module__.startswith("airflow."):
                return None
        return self._sources.literal_returns(getattr(kind, "choose_branch", None))

    def _mentions_of(self, task: Operator) -> list[_Mentions]:
        given = [argument(task, name) for name in ("python_callable", *_HOOKS)]
        hooks = [each for each in given if getattr(each, "__self__", None) is not task]
        return [self._mentions(start) for start in _functions([class_of(task), *hooks])]

    def _read_code(self, start: FunctionType | type) -> _Mentions:
        skips, exits, pulled = False, False, set[str]()
        seen, waiting = {start}, [start]
        while waiting:
            current = waiting.pop()
            if isinstance(current, type):
                skips = skips or issubclass(current, AirflowSkipException)
                reached = [member for base in current.__mro__ if self._owns(base) for member in vars(base).values()]
            else:
                reached = [*_closure(current), getattr(current, "__wrapped__", None)]
                if self._owns(current):
                    names, texts = _names_and_texts(current.__code__)
                    skips = skips or AirflowSkipException.__name__ in names or self._imports_a_skip(current.__code__)
                    exits = exits or any(map(_EXIT_99.search, texts))
                    pulled.update(texts if "xcom_pull" in names else ())
                    reached += _globals(current, names)
            found = set(_functions(reached)) - seen
            seen |= found
            waiting += found
        return _Mentions(skips, exits, frozenset(pulled))

    def _owns(self, code: FunctionType | type) -> bool:
        """Whether it is the user's, or the SDK's wrapper of a `run_if` or `skip_if` condition."""
        if isinstance(code, type):
            filename = getattr(sys.modules.get(code.__module__), "__file__", None) or ""
        else:
            filename = code.__code__.co_filename
        return bool(self._places.name_of(filename)) or filename.endswith("decorators/condition.py")


def _given(task: Operator, name: str) -> Any:
    """An argument as the user passed it, here or through `default_args`: None for an operator's default."""
    if not isinstance(task, MappedOperator):
        return vars(task).get(private.INIT_KWARGS, {}).get(name)
    expanded = expand_input_of(task).value
    if isinstance(expanded, dict) and name in expanded:
        return True
    accepted = any(name in _parameters(base) for base in task.operator_class.__mro__)
    return argument(task, name) if accepted else None


def _parameters(kind: Any) -> set[str]:
    return getattr(kind.__init__, private.PARAMETER_NAMES, set())


def _functions(values: Iterable[Any]) -> Iterator[FunctionType | type]:
    """By `type`, because `isinstance` would wake a lazy proxy among a module's globals."""
    for value in values:
        kind = type(value)
        if kind is FunctionType or issubclass(kind, type):
            yield value
        elif kind in (MethodType, staticmethod, classmethod):
            yield from _functions([value.__func__])
        elif kind is functools.partial:
            yield from _functions([value.func])
        else:
            yield kind


def _closure(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        try:
            value = cell.cell_contents
        except ValueError:  # not assigned yet
            continue
        yield from value if type(value) is tuple else [value]


def _globals(function: FunctionType, names: set[str]) -> list[Any]:
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [vars(value) for value in values if type(value) is ModuleType]
    return values + [module[name] for module in modules for name in names if name in module]


def _names_and_texts(code: CodeType) -> tuple[set[str], set[str]]:
    names, texts = set(code.co_names), set(_texts(code.co_consts))
    for inner in filter(inspect.iscode, code.co_consts):
        inner_names, inner_texts = _names_and_texts(inner)
        names |= inner_names
        texts |= inner_texts
    return names, texts


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple | set | frozenset):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
