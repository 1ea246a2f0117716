"""The patches that `--stub-missing` needs, for each Airflow. No process that runs a task imports this module."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any

from ..airflow_names import IS_2, VERSION, BaseOperator, BaseSensorOperator
from ..targets import Target

_DEFINITIONS = "airflow.sdk.definitions"
_CONTEXTS = f"{_DEFINITIONS}._internal.contextmanager"
_LISTS = "A stand-in that is mapped over becomes a list."
_DEFAULTS = "A stand-in for a typed argument gives way to its default."


def _either(on_airflow_2: str, on_airflow_3: str) -> str:
    return on_airflow_2 if IS_2 else on_airflow_3


def _since(version: tuple[int, int], path: str, why: str) -> list[Target]:
    return [Target(path, why)] if version <= VERSION else []


def _on_airflow_2(path: str, why: str) -> list[Target]:
    return [Target(path, why)] if IS_2 else []


_OPERATORS = _either("airflow.models.baseoperator", "airflow.sdk.bases.operator")
_MAPPED = _either("airflow.models.mappedoperator", f"{_DEFINITIONS}.mappedoperator")
_DECORATORS = _either("airflow.decorators", f"{_DEFINITIONS}.decorators")

current_dag = Target(
    _either("airflow.models.dag:DagContext.get_current_dag", f"{_CONTEXTS}:DagContext.get_current"),
    "The DAG to which a stand-in task belongs.",
).get()
current_group = Target(
    _either(
        "airflow.utils.task_group:TaskGroupContext.get_current_task_group", f"{_CONTEXTS}:TaskGroupContext.get_current"
    ),
    "The group of a stand-in task.",
).get()

LIST_VARIABLES = _since((3, 3), "airflow.sdk:Variable.keys", "The names of the Variables are not known.")
GET_SETTINGS = [
    target
    for version, parser in (
        ((2, 0), "airflow.configuration:AirflowConfigParser"),
        ((3, 2), "airflow.sdk.configuration:AirflowSDKConfigParser"),
    )
    for kind in ("", "int", "float", "boolean")
    for target in _since(version, f"{parser}.get{kind}", "A missing setting gets a stand-in.")
]
SESSIONS = _on_airflow_2("airflow.settings:Session", "A DAG file may query the metadata database.")
GET_DECORATOR = Target(
    f"{_DECORATORS}:TaskDecoratorCollection.__getattr__", "A missing provider's `@task.x` gets a stand-in."
)
NEW_DAG = Target(_either("airflow.models.dag:DAG.__init__", "airflow.sdk:DAG.__init__"), _DEFAULTS)
NEW_WATCHER = _since((3, 0), "airflow.sdk:AssetWatcher.__init__", "Its trigger may be a stand-in.")
NEW_PARAM = Target(f"{_either('airflow.models.param', 'airflow.sdk')}:Param.__init__", "A stand-in meets no schema.")
CHECK_OF_CALLBACK = _since(
    (3, 1),
    f"{'airflow.sdk' if VERSION >= (3, 2) else _DEFINITIONS + '.deadline'}:AsyncCallback.verify_callable",
    "A missing notifier cannot be awaited.",
)
NEW_VIRTUALENV_TASK = Target(
    f"{_either('airflow', 'airflow.providers.standard')}.operators.python:_BasePythonVirtualenvOperator.__init__",
    "It takes only a real function, which a missing package does not give.",
)
HAS_VIRTUALENV = _on_airflow_2("airflow.operators.python:is_venv_installed", "Only the task's run needs it.")
CHAINS = [
    Target(f"{module}:chain", "A stand-in is one task there, and not a sequence.")
    for module in {_OPERATORS, _either(_OPERATORS, "airflow.sdk")}
]
CHECKS_OF_MAPPED_ARGUMENTS = [
    Target(f"{module}:validate_mapping_kwargs", "A stand-in operator takes any argument, also when it is mapped.")
    for module in (_OPERATORS, _MAPPED)
]
_MAPPABLE = (
    f"{_MAPPED}:OperatorPartial",
    f"{_either('airflow.decorators.base', 'airflow.sdk.bases.decorator')}:_TaskDecorator",
    f"{_DECORATORS}.task_group:_TaskGroupFactory",
)
EXPANDS = [Target(f"{owner}.expand", _LISTS) for owner in _MAPPABLE]
EXPANDS_KWARGS = [Target(f"{owner}.expand_kwargs", _LISTS) for owner in _MAPPABLE]
FORWARDING_MODULE = "airflow.utils.deprecation_tools"  # it imports the provider behind a name of an older Airflow

_VARIABLE, _CONNECTION = "A missing Variable gets a stand-in.", "A missing Connection gets a stand-in."
_NO_STORE = "There is nowhere to store a Variable."
_SDK_LOOKUPS = {
    "variable": _since((3, 0), "airflow.sdk:Variable.get", _VARIABLE),
    "connection": _since((3, 0), "airflow.sdk.execution_time.context:_get_connection", _CONNECTION),
    "nothing": _since((3, 0), "airflow.sdk:Variable.set", _NO_STORE),
}
_DATABASE_LOOKUPS = {
    "variable": [Target("airflow.models.variable:Variable.get", _VARIABLE, lazy=True)],
    "connection": [Target("airflow.models.connection:Connection.get_connection_from_secrets", _CONNECTION, lazy=True)],
    "nothing": [
        *(Target(f"airflow.models.variable:Variable.{name}", _NO_STORE, lazy=True) for name in ("set", "update")),
        *(
            Target(f"airflow.secrets.metastore:MetastoreBackend.{name}", "No database is asked.", lazy=True)
            for name in ("get_variable", "get_connection")
        ),
        *_on_airflow_2("airflow.operators.subdag:SubDagOperator._validate_pool", "A made-up pool would be too small."),
    ],
}


def lookups(result: str) -> list[Target]:
    """The functions that give a "variable" or a "connection", or that must do "nothing".

    Under a supervisor, as in Verdag's runtime, those of `airflow.models` call the SDK's. Otherwise they ask a database.
    """
    is_supervised = hasattr(sys.modules.get("airflow.sdk.execution_time.task_runner"), "SUPERVISOR_COMMS")
    return _SDK_LOOKUPS[result] + ([] if is_supervised else _DATABASE_LOOKUPS[result])


def is_not_found(error: Exception) -> bool:
    """Whether one of those lookups says that there is no such Variable or Connection."""
    if isinstance(error, ImportError):
        return "SUPERVISOR_COMMS" in str(error)  # Airflow 3.0 turns to its supervisor last
    code = getattr(getattr(getattr(error, "error", None), "error", None), "name", "")
    return isinstance(error, KeyError) or type(error).__name__.endswith("NotFoundException") or "NOT_FOUND" in code


def change_task_arguments(change: Callable[[Callable[..., None], dict[str, Any]], dict[str, Any]]) -> None:
    """`change` is given the constructor, and the arguments on their way to it."""
    constructors = [inspect.unwrap(each.__init__) for each in (BaseOperator, BaseSensorOperator)]
    # Older Airflows give a class that has no constructor a wrapped copy of its parent's.
    for operator in set(_with_subclasses(BaseOperator)):
        if (initialise := vars(operator).get("__init__")) and inspect.unwrap(initialise) in constructors:
            operator.__init__ = _changing(initialise, change)


def _with_subclasses(operator: type) -> Iterator[Any]:
    yield operator
    subclasses: list[type] = type.__subclasses__(operator)
    for each in subclasses:
        yield from _with_subclasses(each)


def _changing(initialise: Any, change: Callable[..., dict[str, Any]]) -> Callable[..., None]:
    @functools.wraps(initialise)
    def changed(task: object, *args: Any, **kwargs: Any) -> None:
        initialise(task, *args, **change(initialise, kwargs))

    changed.__wrapped__ = initialise.__wrapped__  # by this Airflow knows the outermost constructor
    return changed
