"""The patches that `--stub-missing` needs. No process that runs a task imports this module."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ..targets import Target

_DEFINITIONS = "airflow.sdk.definitions"
_CONTEXTS = f"{_DEFINITIONS}._internal.contextmanager"
_LISTS = "A stand-in that is mapped over becomes a list."

current_dag = Target(f"{_CONTEXTS}:DagContext.get_current", "The DAG to which a stand-in task belongs.").get()
current_group = Target(f"{_CONTEXTS}:TaskGroupContext.get_current", "The group of a stand-in task.").get()

GET_VARIABLE = Target("airflow.sdk:Variable.get", "A missing Variable gets a stand-in.")
LIST_VARIABLES = Target("airflow.sdk:Variable.keys", "The names of the Variables are not known.")
SET_VARIABLE = Target("airflow.sdk:Variable.set", "There is nowhere to store a Variable.")
GET_SETTINGS = [
    Target(f"{parser}.get{kind}", "A missing setting gets a stand-in.")
    for parser in ("airflow.configuration:AirflowConfigParser", "airflow.sdk.configuration:AirflowSDKConfigParser")
    for kind in ("", "int", "float", "boolean")
]
GET_CONNECTION = Target("airflow.sdk.execution_time.context:_get_connection", "A missing Connection gets a stand-in.")
GET_DECORATOR = Target(
    f"{_DEFINITIONS}.decorators:TaskDecoratorCollection.__getattr__", "A missing provider's `@task.x` gets a stand-in."
)
NEW_DAG = Target("airflow.sdk:DAG.__init__", "A stand-in for a typed argument gives way to its default.")
NEW_WATCHER = Target("airflow.sdk:AssetWatcher.__init__", "Its trigger may be a stand-in.")
NEW_PARAM = Target("airflow.sdk:Param.__init__", "A stand-in meets no schema.")
CHECK_OF_CALLBACK = Target("airflow.sdk:AsyncCallback.verify_callable", "A missing notifier cannot be awaited.")
NEW_VIRTUALENV_TASK = Target(
    "airflow.providers.standard.operators.python:_BasePythonVirtualenvOperator.__init__",
    "It takes only a real function, which a missing package does not give.",
)
CHAINS = [
    Target(f"{module}:chain", "A stand-in is one task there, and not a sequence.")
    for module in ("airflow.sdk", "airflow.sdk.bases.operator")
]
CHECKS_OF_MAPPED_ARGUMENTS = [
    Target(f"{module}:validate_mapping_kwargs", "A stand-in operator takes any argument, also when it is mapped.")
    for module in ("airflow.sdk.bases.operator", f"{_DEFINITIONS}.mappedoperator")
]
_MAPPABLE = (
    f"{_DEFINITIONS}.mappedoperator:OperatorPartial",
    "airflow.sdk.bases.decorator:_TaskDecorator",
    f"{_DEFINITIONS}.decorators.task_group:_TaskGroupFactory",
)
EXPANDS = [Target(f"{owner}.expand", _LISTS) for owner in _MAPPABLE]
EXPANDS_KWARGS = [Target(f"{owner}.expand_kwargs", _LISTS) for owner in _MAPPABLE]
_NEW_TASKS = [
    Target(f"airflow.sdk:{name}.__init__", "A stand-in for a typed argument gives way to its default.")
    for name in ("BaseOperator", "BaseSensorOperator")
]


def change_task_arguments(change: Callable[[Callable[..., None], dict[str, Any]], dict[str, Any]]) -> None:
    """`change` is given the constructor, and the arguments on their way to it."""
    for target in _NEW_TASKS:
        target.set(_changing(target.get(), change))


def _changing(initialise: Any, change: Callable[..., dict[str, Any]]) -> Callable[..., None]:
    @functools.wraps(initialise)
    def changed(task: object, *args: Any, **kwargs: Any) -> None:
        initialise(task, *args, **change(initialise, kwargs))

    changed.__wrapped__ = initialise.__wrapped__  # by this the SDK knows the outermost constructor
    return changed
