"""Work that the SDK repeats for every attempt, done once. Each replacement gives the SDK's own answer."""

import functools
import os
import runpy
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from types import SimpleNamespace
from typing import Any

from airflow.sdk import DAG, listener
from airflow.sdk.bases import decorator
from airflow.sdk.configuration import conf
from airflow.sdk.definitions._internal import decorators
from airflow.sdk.definitions._internal.abstractoperator import AbstractOperator
from airflow.sdk.definitions.mappedoperator import MappedOperator
from airflow.sdk.definitions.taskgroup import MappedTaskGroup
from airflow.sdk.execution_time import task_runner

from verdag.runtime.compiler import LoadedFile
from verdag.runtime.sdk.patching import around

_READ_FOR_EACH_ATTEMPT = {
    ("core", "max_templated_field_length"): "getint",
    ("core", "dag_run_conf_overrides_params"): "getboolean",
    ("state_store", "clear_on_success"): "getboolean",
}
_settings: dict[object, Any] = {}
_mapped_children: dict[int, tuple[DAG, dict[str, list[Any]]]] = {}


def install() -> None:
    for name in ("TypeAdapter", "get_hostname"):
        setattr(task_runner, name, functools.cache(getattr(task_runner, name)))
    for name in ("getint", "getboolean"):
        around(conf, name, _setting)
    around(AbstractOperator, "_iter_all_mapped_downstreams", _mapped_downstreams)
    around(task_runner, "get_listener_manager", _listeners)
    for module in (decorators, decorator):
        vars(module)["remove_task_decorator"] = _remove_task_decorator
    # Neither metrics nor traces are set up in these processes, so they would go nowhere.
    vars(task_runner)["stats"] = SimpleNamespace(incr=_nothing, timing=_nothing)
    task_runner.detail_span._make_ctx = lambda _: _NO_SPAN  # type: ignore[method-assign]


def _nothing(*_args: object, **_kwargs: object) -> None:
    pass


class _NoHooks:
    def __getattr__(self, _name: str) -> Callable[..., None]:
        return _nothing


_NO_SPAN = nullcontext()
NO_LISTENERS = SimpleNamespace(hook=_NoHooks())


def _listeners(original: Callable[[], Any]) -> Any:
    manager = original()
    return manager if manager.has_listeners else NO_LISTENERS


def _setting(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if kwargs or args not in _READ_FOR_EACH_ATTEMPT:
        return original(*args, **kwargs)
    key = args, os.environ.get("AIRFLOW__{}__{}".format(*args).upper())
    if key not in _settings:
        _settings[key] = original(*args)
    return _settings[key]


def _remove_task_decorator(python_source: str, task_decorator_name: str) -> str:
    """The SDK's module was imported without libcst, so this runs a complete copy of it."""
    complete = runpy.run_path(decorators.__file__)["remove_task_decorator"]
    return str(complete(python_source, task_decorator_name))


def prepare(loaded: LoadedFile) -> None:
    """In a warm parent, before it forks."""
    listener.get_listener_manager()
    for (section, key), read in _READ_FOR_EACH_ATTEMPT.items():
        with suppress(Exception):  # the attempts will tell of a wrong value
            getattr(conf, read)(section, key)
    for dag in loaded.dags.values():
        nodes = [*dag.tasks, *dag.task_group_dict.values()]
        by_parent: dict[str, list[Any]] = {}
        for node in nodes:
            if isinstance(node, MappedOperator | MappedTaskGroup):
                for parent in node.upstream_task_ids:
                    by_parent.setdefault(parent, []).append(node)
        _mapped_children[id(dag)] = dag, by_parent


def _mapped_downstreams(original: Callable[..., Iterator[Any]], operator: Any) -> Iterator[Any]:
    """The SDK walks the whole DAG for each task, which in a forked process also copies all its pages."""
    known = _mapped_children.get(id(operator.get_dag()))
    return iter(known[1].get(operator.node_id, ())) if known else original(operator)
