"""The arguments and the operators that make a task able to skip itself, known without reading any code."""

from __future__ import annotations

import ast
import functools
import inspect
from collections.abc import Container, Iterable, Iterator
from enum import Enum
from typing import Any

from ..airflow_names import INIT_KWARGS, MappedOperator, XComArg
from ..values import Operator, argument, class_of, expand_input_of, is_standard
from .stand_ins import missing_base, stand_in_name
from .syntax import dotted

_EXIT_CODES = "skip_on_exit_code"
_OLD_EXIT_CODE = "skip_exit_code"  # Airflow 2 and its providers still take it
# Each argument that turns a skip on, with the one value that does so. With None, any value that is not empty does.
SWITCHES = {
    "soft_fail": None,  # sensors
    "never_fail": None,
    "skipped_states": None,  # ExternalTaskSensor, CloudComposerExternalTaskSensor
    "skip_when_already_exists": None,  # TriggerDagRunOperator
    "skip_on_conflict": None,  # TableauOperator
    _EXIT_CODES: None,  # Bash, virtualenvs, Docker, Kubernetes, ECS and SSH
    _OLD_EXIT_CODE: None,
    "if_exists": "skip",  # BigQueryCreateTableOperator, BigQueryCreateEmptyDatasetOperator
    "action_on_empty_df": "skip",  # SqlToSlackApiFileOperator
}
# Operators that skip with their default arguments. They are named, so that their packages need not be installed.
_SKIP_BY_DEFAULT = {"SQLInsertRowsOperator": "it skips itself when it has no rows to insert"}

Conditions = Iterable[tuple[ast.expr, bool]]


def declared_skip(task: Operator, *, is_providers: bool) -> str | None:
    """In an operator of the project's own, `if_exists="skip"` may well mean something else."""
    kind = class_of(task)
    for name in _given(task):
        wanted = SWITCHES[name]
        if (is_providers or not wanted) and any(_is_on(name, value, wanted) for value in _values(task, name)):
            return f"it has {name}" + (f'="{wanted}"' if wanted else "")
    return _by_default(kind)


def skips_on_99(task: Operator) -> bool:
    """Whether a BashOperator has its default. Any other code is a declared skip."""
    return bool(argument(task, _EXIT_CODES, [99]))


def fixed_value(task: Operator, name: str) -> Any:
    """An attribute that no run can change. `...` if there is none, as for a mapped task, which is not built yet."""
    is_fixed = not isinstance(task, MappedOperator) and name not in task.template_fields
    return vars(task).get(name, ...) if is_fixed else ...


def is_switched_on(keyword: ast.keyword, *, passes_on: bool) -> bool:
    """For an operator that a task makes or changes. A constructor only passes on what `declared_skip` has seen."""
    if keyword.arg not in SWITCHES:
        return False
    if isinstance(keyword.value, ast.Constant):
        return _is_on(keyword.arg, keyword.value.value, SWITCHES[keyword.arg])
    return SWITCHES[keyword.arg] is None and not passes_on


def is_behind_a_switch(conditions: Conditions, method: str) -> bool:
    """Such a skip in a library's operator is left to `declared_skip`."""
    compared = {getattr(each.left, "attr", "") for each, _ in conditions if isinstance(each, ast.Compare)}
    needed = attributes_needed(conditions)
    return any(name in method or name in (compared if wanted else needed) for name, wanted in SWITCHES.items())


def attributes_needed(conditions: Conditions) -> frozenset[str]:
    """The attributes of `self` that must be true, or not empty, for all these conditions to hold."""
    return frozenset(name for test, side in conditions for name in _needed(test, side))


def _needed(test: ast.expr, side: bool) -> Iterator[str]:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from _needed(test.operand, not side)
    elif isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == side:
        yield from (name for part in test.values for name in _needed(part, side))
    elif isinstance(test, ast.Compare) and len(test.ops) == 1 and isinstance(test.ops[0], (ast.In, ast.NotIn)):
        yield from _needed(test.comparators[0], isinstance(test.ops[0], ast.In) == side)
    elif side and len(path := dotted(test)) == 2 and path[0] == "self":
        yield path[1]


def _is_on(name: str, value: Any, wanted: str | None) -> bool:
    value = value.value if issubclass(type(value), Enum) else value
    if type(value) not in (str, bool, int, type(None), list, tuple, set, frozenset):
        return issubclass(type(value), (XComArg, Container)) or bool(stand_in_name(value))  # known only in a run
    if wanted:
        return type(value) is str and (value == wanted or "{" in value)
    return bool(value) or (name in (_EXIT_CODES, _OLD_EXIT_CODE) and type(value) is int)


def _given(task: Operator) -> Iterable[str]:
    """The switches that are worth a closer look."""
    if isinstance(task, MappedOperator):
        return SWITCHES
    own, given, of_class = vars(task), vars(task).get(INIT_KWARGS, {}), _class_values(type(task))
    return [name for name in SWITCHES if name in own or name in given or name in of_class]


def _values(task: Operator, name: str) -> Iterator[Any]:
    """Each value that the argument may have, but for the default of BashOperator."""
    kind = class_of(task)
    if not isinstance(task, MappedOperator):
        given = vars(task).get(INIT_KWARGS, {})
        value = vars(task)[name] if name in vars(task) else given.get(name, _class_values(kind).get(name))
        is_default = name == _EXIT_CODES and is_standard(kind, "BashOperator") and name not in given and value == [99]
        yield None if is_default else value
    elif name in (defaults := _defaults(kind)) or missing_base(kind):
        default = None if name == _EXIT_CODES and defaults.get(name) == 99 else defaults.get(name)
        yield argument(task, name, default)
        yield from expanded(task, name)


def expanded(task: MappedOperator, name: str) -> Iterator[Any]:
    """What `@task` is mapped over goes to its function, and not to its operator."""
    given = expand_input_of(task).value
    if hasattr(task, "python_callable"):
        return
    if isinstance(given, dict):
        values = given.get(name, [])
        yield from values if isinstance(values, (list, tuple)) else [values]
    elif isinstance(given, (list, tuple)):
        yield from (each.get(name) for each in given if isinstance(each, dict))


def may_be_given_a_switch(task: Operator) -> str | None:
    """`expand_kwargs` can take any argument from another task's result."""
    if not isinstance(task, MappedOperator) or hasattr(task, "python_callable"):
        return None
    given = expand_input_of(task).value
    if isinstance(given, dict) or (isinstance(given, (list, tuple)) and all(isinstance(each, dict) for each in given)):
        return None
    free = (name for name in SWITCHES if name in _defaults(task.operator_class) and name not in task.partial_kwargs)
    return next((f"it may get {name} from another task" for name in free), None)


@functools.cache
def _class_values(kind: Any) -> dict[str, Any]:
    values = {name: inspect.getattr_static(kind, name, None) for name in SWITCHES}
    return {name: value for name, value in values.items() if type(value) in (bool, int, str, list, tuple)}


@functools.cache
def _defaults(kind: Any) -> dict[str, Any]:
    """Of the switches that the class takes."""
    found = {}
    for base in reversed(kind.__mro__):
        if inspect.isfunction(constructor := vars(base).get("__init__")):
            for name, parameter in inspect.signature(constructor).parameters.items():
                if name in SWITCHES:
                    found[name] = None if parameter.default is parameter.empty else parameter.default
    return found


@functools.cache
def _by_default(kind: type) -> str | None:
    names = (stand_in_name(base) or f"{base.__module__}.{base.__name__}" for base in kind.__mro__)
    providers = (name.rpartition(".")[2] for name in names if name.startswith("airflow.providers."))
    return next(filter(None, map(_SKIP_BY_DEFAULT.get, providers)), None)
