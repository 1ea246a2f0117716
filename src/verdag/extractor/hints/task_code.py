"""Where a task's code starts: its operator's class, and the values that the operator was given."""

from __future__ import annotations

import functools
import gc
import inspect
import re
import sys
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from ..airflow_names import (
    EXECUTE_HOOKS,
    MACROS,
    STANDARD,
    STANDARD_PYTHON,
    BaseOperator,
    BaseSensorOperator,
    MappedOperator,
    operator_attributes,
)
from ..values import Operator, argument, expand_input_of, is_standard
from .meanings import Unknown
from .modules import globals_of

_HOOKS = {*EXECUTE_HOOKS, "pre_execute", "post_execute"}
# Callbacks are among these: what they raise is only logged.
_NOT_RUN = operator_attributes() - _HOOKS
_NOT_RUN |= {"upstream_task_ids", "downstream_task_ids", "dag"}
_OWN_MACROS = {"datetime", "timedelta", "dateutil", "time", "uuid", "random", "json", "yaml"}
_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)


def given_to(task: Operator) -> dict[str, Any]:
    """Its callable, its hooks, and every other argument that may hold code."""
    if isinstance(task, MappedOperator):
        given = {name: argument(task, name) for name in ("python_callable", *_HOOKS)} | task.partial_kwargs
        given["expand"] = expand_input_of(task).value
    else:
        given = vars(task)
    return {name: given[name] for name in given.keys() - _NOT_RUN if gc.is_tracked(given[name])}


def templated(task: Operator) -> list[Any]:
    values = [argument(task, name) for name in task.template_fields]
    return [*values, expand_input_of(task).value] if isinstance(task, MappedOperator) else values


def texts_in(value: Any) -> Iterator[str]:
    seen, waiting = set[int](), [value]
    while waiting:
        kind = type(value := waiting.pop())
        if issubclass(kind, str):
            yield str.__str__(value)
        elif issubclass(kind, (dict, list, tuple, set, frozenset)) and id(value) not in seen:
            seen.add(id(value))
            waiting += value.values() if issubclass(kind, dict) else value


def macros_in(task: Operator, texts: list[str]) -> tuple[list[object], set[str]]:
    """The user's macros and filters that these templates name, and all the names in them."""
    code = " ".join(part for text in texts if "{" in text for part in _JINJA.findall(text))
    if not code or not task.dag:
        return [], set()
    names = set(re.findall(r"\w+", code))
    known = [task.dag.user_defined_macros or {}, task.dag.user_defined_filters or {}]
    absent = []
    for name in sorted(set(re.findall(r"\bmacros\.(\w+)\.", code)) - _OWN_MACROS):
        known.append(plugin := globals_of(sys.modules.get(f"{MACROS}.{name}")))
        absent += [] if plugin else [Unknown(f"uses the macros of the plugin `{name}`, which is not loaded")]
    return [*absent, *(each[name] for each in known for name in names & each.keys())], names


@functools.cache
def is_in_virtualenv(kind: Any) -> bool:
    return is_standard(kind, "PythonVirtualenvOperator", "ExternalPythonOperator")


@functools.cache
def own_method(kind: type, name: str) -> object:
    """The method as it was written, unless it is Airflow's. The SDK wraps each `execute` in a check of its caller."""
    method = inspect.getattr_static(kind, name, None)
    method = method.__func__ if type(method) in (staticmethod, classmethod) else method
    while type(method) is FunctionType and method.__globals__.get("__name__") == BaseOperator.__module__:
        method = vars(method).get("__wrapped__")
    is_airflows = type(method) is FunctionType and str(method.__globals__.get("__name__")).startswith("airflow.")
    return None if is_airflows else method


@functools.cache
def runs_as_airflows(kind: Any) -> bool:
    """Whether the class calls its callable, or runs its command, just as the standard provider does."""
    standard = [base for base in kind.__mro__ if base.__module__.startswith("airflow.")]
    if not standard[0].__module__.startswith((*STANDARD_PYTHON, *(f"{each}bash" for each in STANDARD))):
        return False
    methods = {name for base in standard for name, value in vars(base).items() if callable(value)} - {"__init__"}
    return not issubclass(kind, BaseSensorOperator) and not any(
        name in vars(base) and own_method(kind, name)
        for base in kind.__mro__[:-1]
        if base not in standard
        for name in methods
    )
