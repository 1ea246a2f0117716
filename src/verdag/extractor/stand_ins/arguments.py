"""Stand-ins as arguments: Airflow checks their types, and a parser their content."""

from __future__ import annotations

import ast
import base64
import functools
import inspect
import json
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from ..airflow_names import BaseOperator
from ..hints.stand_ins import PREFIX
from ..records import MARK
from ..wrapping import around
from . import patches
from .expected import DATE
from .ledger import Origin, frames, is_stand_in, ledger
from .libraries import yaml
from .operators import StandInOperator, note_operator
from .values import value

_TEXTS = frozenset({"dag_id", "task_id", "owner", "queue", "pool", "email", "description", "doc", "doc_md"})
_SCHEDULES = ("schedule", "schedule_interval", "timetable")
_TYPED_INSIDE = (*_SCHEDULES, "tags", "params", "inlets", "outlets", "template_searchpath", "start_date", "end_date")
_KEPT = ("soft_fail", "skip_on_exit_code")


def install() -> None:
    patches.NEW_DAG.wrap(_new_dag)
    for target in patches.NEW_WATCHER:
        target.wrap(_new_watcher)
    patches.NEW_PARAM.wrap(_new_param)
    patches.NEW_VIRTUALENV_TASK.wrap(_new_virtualenv_task)
    for target in patches.HAS_VIRTUALENV:
        target.set(lambda: True)
    for target in patches.CHECK_OF_CALLBACK:
        target.set(staticmethod(functools.partial(_verify_callback, target.get())))
    for target in patches.CHAINS:
        target.wrap(_chain)
    patches.change_task_arguments(_for_constructor)
    for target in patches.CHECKS_OF_MAPPED_ARGUMENTS:
        target.wrap(_check_mapped)
    for target in patches.EXPANDS:
        target.wrap(_expand)
    for target in patches.EXPANDS_KWARGS:
        target.wrap(_expand_kwargs)
    for module, name in ((json, "loads"), (yaml, "load"), (ast, "literal_eval"), (base64, "b64decode")):
        if module:
            around(module, name, _parse)


def _is_made_up(given: object) -> bool:
    """Also a text that was built from a stand-in, such as a cron expression."""
    return is_stand_in(given) or (isinstance(given, str) and PREFIX in given)


def _as_text(given: Any) -> Any:
    if is_stand_in(given):
        return str.__str__(str(given))
    if type(given) is dict:
        return {key: _as_text(each) for key, each in given.items()}
    return type(given)(map(_as_text, given)) if type(given) in (list, tuple, set) else given


def _usable(arguments: dict[str, Any], typed: Callable[[str], bool]) -> dict[str, Any]:
    """Without the stand-ins that are not text, so that Airflow's defaults hold."""
    usable: dict[str, Any] = {}
    for name, given in arguments.items():
        if name == "default_args" and type(given) is dict:
            usable[name] = _usable(given, lambda key: key in _of_tasks())
        elif not typed(name):
            usable[name] = given
        elif name in _TEXTS or (name in _TYPED_INSIDE and not _holds_no_text(name, given)):
            usable[name] = _as_text(given)
        elif name in _KEPT and is_stand_in(given):
            usable[name] = True
        elif not (is_stand_in(given) or name in _TYPED_INSIDE):
            usable[name] = given
    return usable


def _holds_no_text(name: str, given: Any) -> bool:
    """Whether it is a stand-in or, for a schedule, a list with one in place of an asset."""
    if name in _SCHEDULES and isinstance(given, (list, tuple)):
        return any(map(is_stand_in, given))
    return _is_made_up_timetable(given) if name in _SCHEDULES else _is_made_up(given)


def _is_made_up_timetable(given: Any, depth: int = 3) -> bool:
    """Also a real one that holds a made-up cron expression, or a missing timetable."""
    if _is_made_up(given) or hasattr(type(given), MARK):
        return True
    if isinstance(given, (list, tuple)):
        parts = list(given)
    elif hasattr(given, "active_runs_limit"):
        fields = [each.name for each in getattr(type(given), "__attrs_attrs__", ())]
        parts = [getattr(given, name, None) for name in {*fields, *getattr(given, "__dict__", ())}]
    else:
        return False
    return depth > 0 and any(_is_made_up_timetable(each, depth - 1) for each in parts)


def _of_tasks() -> dict[str, inspect.Parameter]:
    return _parameters(BaseOperator.__init__)


@functools.cache
def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(function).parameters)


def _new_dag(original: Callable[..., None], dag: Any, /, *args: Any, **kwargs: Any) -> None:
    args, kwargs = tuple(map(_as_text, args)), _usable(kwargs, lambda _: True)
    try:
        original(dag, *args, **kwargs)
    except ValueError as error:  # a DAG that catches up has no default for it, and a stand-in may have held it
        if "start_date" not in str(error) or not (ledger.used or ledger.named):
            raise
        ledger.used.update(ledger.named)
        original(dag, *args, **kwargs | {"start_date": DATE})
    dag.fileloc = next(frames()).f_code.co_filename  # Airflow takes its caller's, which is this file


def _verify_callback(original: Callable[[object], object], callback: object) -> object:
    return hasattr(callback, MARK) or original(callback)


def _new_watcher(original: Callable[..., None], /, *args: Any, **kwargs: Any) -> None:
    is_made_up = any(is_stand_in(each) or hasattr(type(each), MARK) for each in (*args, *kwargs.values()))
    with sys.modules["attr"].validators.disabled() if is_made_up else nullcontext():
        original(*args, **kwargs)


def _new_virtualenv_task(original: Callable[..., None], task: Any, /, **kwargs: Any) -> None:
    def placeholder() -> None: ...

    if not is_stand_in(function := kwargs.get("python_callable")):
        original(task, **kwargs)
        return
    original(task, **kwargs | {"python_callable": placeholder})
    task.python_callable = function


def _chain(original: Callable[..., None], /, *tasks: Any) -> None:
    original(*(each._as_task() if is_stand_in(each) else each for each in tasks))


def _new_param(original: Callable[..., None], param: object, /, *args: Any, **kwargs: Any) -> None:
    if any(map(_is_made_up, (*args, *kwargs.values()))):
        args, kwargs = (_as_text(args[0] if args else kwargs.get("default")),), {}
    original(param, *args, **kwargs)


def _for_constructor(initialise: Callable[..., None], kwargs: dict[str, Any]) -> dict[str, Any]:
    return _usable(kwargs, _parameters(initialise).__contains__)


def _check_mapped(original: Callable[..., None], operator: Any, method: str, given: dict[str, Any]) -> None:
    if method == "partial":
        usable = _usable(given, _of_tasks().__contains__)
        given.update({name: usable.get(name, _default_of(name)) for name in given})
    if not issubclass(operator, StandInOperator):
        original(operator, method, given)
        return
    note_operator(operator)
    # A mapped task takes its edges from its class's template fields.
    operator.template_fields = tuple(dict.fromkeys([*operator.template_fields, *sorted(given.keys() - _of_tasks())]))


def _default_of(name: str) -> Any:
    return _of_tasks()[name].default if name in _of_tasks() else None


def _expand(original: Callable[..., Any], mappable: object, /, **kwargs: Any) -> Any:
    return original(mappable, **{name: [each] if is_stand_in(each) else each for name, each in kwargs.items()})


def _expand_kwargs(original: Callable[..., Any], mappable: object, /, kwargs: Any, **options: Any) -> Any:
    items = [kwargs] if is_stand_in(kwargs) else kwargs
    if isinstance(items, list):
        items = [{} if is_stand_in(each) else each for each in items]
    return original(mappable, items, **options)


def _parse(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    text = args[0] if args else None
    if is_stand_in(text):
        return text
    if isinstance(text, bytes) and text.startswith(PREFIX.encode()):
        text = text.decode(errors="replace")
    if isinstance(text, str) and text.startswith(PREFIX) and text.isidentifier():
        name = text.removeprefix(PREFIX)
        return value(name, Origin("value", name))
    return original(*args, **kwargs)
