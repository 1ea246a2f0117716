"""What comes of calling a stand-in, or of taking a name from a missing package."""

from __future__ import annotations

import ast
import functools
import inspect
import re
import sys
from collections.abc import Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from ..factories import DAG_ARGUMENTS, is_factory_name, words_of
from ..records import MARK
from ..syntax import dotted
from . import guesses, operators, usage
from .ledger import Origin, caller, is_stand_in, ledger
from .patches import current_dag
from .values import Anything, Name, Number, value

_EXCEPTION = re.compile(r".*(\.(exceptions?|errors?)\.[A-Z]\w*|[a-zA-Z](Error|Exception|Warning)|\.Error)")
_MAKE_TASKS = {"task", "sensor", "operator", "transform", "dataframe", "sql"}
# What may be told a task's id without being a task. If it is chained after all, it becomes one.
_NO_TASKS = {"builder", "client", "config", "hook", "key", "link", "notifier", "options", "request", "settings", "spec"}
# Decorators that call the function as it is, so that the tasks which it builds are there.
_CALL_THROUGH = re.compile(r"retr|backoff|cache|memo|log|time|trace|valid|typecheck|beartype|deprecat|wraps|limit")


class _Zone(ZoneInfo):
    def localize(self, moment: datetime, **_: object) -> datetime:
        return moment.replace(tzinfo=self)


# `datetime` takes nothing but a real time zone.
_OF_PYTZ = {"pytz.timezone": _Zone, "pytz.utc": _Zone("UTC"), "pytz.UTC": _Zone("UTC")}


def member(name: str, origin: Origin) -> Any:
    last = name.rpartition(".")[2]
    if name in _OF_PYTZ:
        return _OF_PYTZ[name]
    if operators.is_operator_name(name):
        return operators.operator_class(name, origin)
    if _EXCEPTION.fullmatch(name) or last in _names_caught():
        return _exception_class(name)
    if last.isupper() and len(last) > 3:  # a constant, and not a class such as `FTP`
        return Number(1)._named(name, origin) if guesses.is_number(last) else value(name, origin)
    return value(name, origin) if last.startswith("__") else Name()._named(name, origin)


@functools.cache
def _exception_class(name: str) -> type:
    module, _, last = name.rpartition(".")
    return type(last, (Exception,), {MARK: name, "__module__": module, "__init__": lambda *_, **__: None})


def _names_caught() -> set[str]:
    frame = caller()
    return _names_caught_in(frame.f_code.co_filename) if frame else set()


@functools.cache
def _names_caught_in(filename: str) -> set[str]:
    caught = [node.type for node in usage.statements_of(filename) if isinstance(node, ast.ExceptHandler)]
    return {dotted(each).rpartition(".")[2] for kinds in caught if kinds for each in getattr(kinds, "elts", [kinds])}


def result_of(callee: Anything, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    name, origin = vars(callee)[MARK], ledger.note(callee._verdag_origin)
    is_code = origin.kind in ("package", "operator")  # `session.query(Model)` decorates nothing
    if is_code and len(args) == 1 and not kwargs and _is_being_decorated(args[0]):
        return _decorated(callee, args[0])
    if _is_decorator_call():
        made = value(name, origin)
        vars(made)["_verdag_options"] = kwargs
        return made
    if (made := _as_task_function(callee, args, kwargs)) is not None:
        return made
    if "task_id" in kwargs and not args and _NO_TASKS.isdisjoint(words_of(name.rpartition(".")[2])[-1:]):
        return operators.operator_class(name, origin)(**kwargs)
    in_dag = operators.dag_of((args, kwargs))
    is_other_kind = name.endswith(".TaskGroup") and not (args or "group_id" in kwargs)  # as Google Batch has
    if in_dag and operators.is_group_name(name, kwargs) and not is_other_kind:
        return operators.group_class(name, origin)(*args, **kwargs)
    if not in_dag and origin.kind == "package" and makes_dags(name, args, kwargs):
        ledger.lose(name)
    words = [str(each) for each in (*args, *kwargs.values()) if type(each) in (str, int)]
    result = value(".".join([name, *words[:2]]), origin)
    result._verdag_inputs = (args, kwargs, callee._verdag_inputs)
    if in_dag:
        result._verdag_task = operators.later_task(name, result._verdag_inputs, kwargs)
    return result


def _as_task_function(callee: Anything, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """For what is used as only a `@task` function or an operator's class can be. Otherwise None."""
    name = vars(callee)[MARK]
    owner, _, method = name.rpartition(".")
    options = callee._verdag_overrides
    if method in ("override", "partial") and not args:
        if method == "partial" and "task_id" in kwargs:
            return operators.operator_class(owner, callee._verdag_origin).partial(**kwargs)
        function = value(owner, callee._verdag_origin)
        function._verdag_overrides = (options or {}) | kwargs
        return function
    if not current_dag():
        return None
    if method in ("expand", "expand_kwargs"):
        return operators.mapped_task(owner, options or {}, method, args, kwargs)
    is_given_results = method.islower() and "task_id" not in kwargs and operators.takes_results((args, kwargs))
    if options is not None or is_given_results:
        return operators.later_task(name, (args, kwargs), options or kwargs)().output
    return None


def makes_dags(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    frame = caller()
    given_globals = bool(frame and any(each is frame.f_globals for each in (*args, *kwargs.values())))
    return given_globals or is_factory_name(name) or ("dag_id" in kwargs and bool(DAG_ARGUMENTS & kwargs.keys()))


def _is_being_decorated(argument: object) -> bool:
    """Also a task that `@task` has made of a function."""
    if is_stand_in(argument):
        return False
    return inspect.isfunction(argument) or inspect.isclass(argument) or (callable(argument) and _is_decorator_call())


def _is_decorator_call() -> bool:
    """Whether the user's code is evaluating or applying a decorator."""
    frame = caller()
    return bool(frame and frame.f_lineno in _decorator_lines(frame.f_code.co_filename))


@functools.cache
def _decorator_lines(filename: str) -> set[int]:
    decorated: list[Any] = [node for node in usage.statements_of(filename) if getattr(node, "decorator_list", ())]
    applied_at = decorated if sys.version_info < (3, 11) else []  # the line of the `def`
    return {each.lineno for node in decorated for each in node.decorator_list} | {node.lineno for node in applied_at}


def _decorated(decorator: Anything, function: Any) -> Any:
    name, options = vars(decorator)[MARK], vars(decorator).get("_verdag_options", {})
    if not inspect.isfunction(function):
        return function
    if "task_id" in options or _MAKE_TASKS & set(words_of(name.rpartition(".")[2])[-1:]):
        return operators.task_decorator(name, decorator._verdag_origin)(function, **options)
    if is_factory_name(name):
        ledger.lose(name)
        return value(name, decorator._verdag_origin)
    return _wrapped(function, name)


def _wrapped(function: Callable[..., Any], decorator: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if current_dag() and caller() and not _CALL_THROUGH.search(decorator.lower()):
            # It may be a task, whose work must not be done here, or it may build tasks.
            raise NotImplementedError(f"What `@{decorator}` makes of `{function.__name__}` is not known.")
        return function(*args, **kwargs)

    setattr(wrapper, MARK, decorator)
    return wrapper
