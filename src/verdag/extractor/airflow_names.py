"""Where each of Airflow's names lives, by version."""

from __future__ import annotations

import dataclasses
import importlib
import re
from typing import TYPE_CHECKING, Any

import airflow
from airflow import settings
from airflow.configuration import AIRFLOW_HOME
from airflow.exceptions import AirflowClusterPolicySkipDag
from airflow.utils.file import get_unique_dag_module_name

from .targets import Target, name_of, value_of

VERSION_TEXT: str = airflow.__version__
VERSION = tuple(map(int, re.findall(r"\d+", VERSION_TEXT)[:2]))

if TYPE_CHECKING or VERSION >= (3, 0):
    from airflow.providers.standard.operators import bash, latest_only, python
    from airflow.sdk import DAG, BaseOperator, BaseSensorOperator, TaskGroup, XComArg, task
    from airflow.sdk.bases import decorator
    from airflow.sdk.bases.decorator import DecoratedOperator, task_decorator_factory
    from airflow.sdk.bases.operator import BaseOperatorMeta
    from airflow.sdk.definitions.mappedoperator import MappedOperator
    from airflow.sdk.definitions.param import ParamsDict
    from airflow.sdk.definitions.xcom_arg import PlainXComArg
else:
    from airflow.decorators import base as decorator
    from airflow.decorators import task
    from airflow.decorators.base import DecoratedOperator, task_decorator_factory
    from airflow.models.baseoperator import BaseOperator, BaseOperatorMeta
    from airflow.models.dag import DAG
    from airflow.models.mappedoperator import MappedOperator
    from airflow.models.param import ParamsDict
    from airflow.models.xcom_arg import PlainXComArg, XComArg
    from airflow.operators import bash, latest_only, python
    from airflow.sensors.base import BaseSensorOperator
    from airflow.utils.task_group import TaskGroup

if TYPE_CHECKING or VERSION >= (3, 2):
    from airflow.sdk import BranchMixIn, SkipMixin, listener, plugins_manager
    from airflow.sdk.configuration import conf
    from airflow.sdk.exceptions import AirflowNotFoundException, AirflowSkipException
else:
    from airflow import plugins_manager
    from airflow.configuration import conf
    from airflow.exceptions import AirflowNotFoundException, AirflowSkipException

    if VERSION >= (3, 0):
        from airflow.providers.standard.operators.branch import BranchMixIn
        from airflow.providers.standard.utils.skipmixin import SkipMixin
    else:
        from airflow.models.skipmixin import SkipMixin
        from airflow.operators.branch import BranchMixIn

IS_2 = VERSION < (3, 0)
STANDARD = ("airflow.providers.standard.operators.", *(["airflow.operators."] if IS_2 else []))
STANDARD_PYTHON = (*(f"{each}python" for each in STANDARD), *(f"{each[:-11]}.decorators." for each in STANDARD))
MACROS = "airflow.macros" if IS_2 else "airflow.sdk.execution_time.macros"

# Private names. Each is checked as it is declared.
_INTERNAL = "airflow.models" if IS_2 else "airflow.sdk.definitions._internal"
_OPERATOR = f"{BaseOperator.__module__}:BaseOperator"
_DAG_CONTEXT = f"{_INTERNAL}.{'dag' if IS_2 else 'contextmanager'}:DagContext"

MAX_RETRY_DELAY = value_of(f"{_INTERNAL}.abstractoperator:MAX_RETRY_DELAY", "The ceiling of a backoff.")
CronMixin = value_of("airflow.timetables._cron:CronMixin", "Describes a cron expression as Airflow's UI does.")
GET_EXPAND_INPUT = name_of(
    f"{MappedOperator.__module__}:MappedOperator._get_specified_expand_input", "What a task is mapped over."
)
GROUP_EXPAND_INPUT = name_of(f"{TaskGroup.__module__}:MappedTaskGroup._expand_input", "What a group is mapped over.")
INIT_KWARGS = name_of(f"{_OPERATOR}._BaseOperator__init_kwargs", "Tells an argument that was given from a default.")
EXECUTE_HOOKS = [
    name_of(f"{_OPERATOR}._{when}_execute_hook", "Code that may skip its task, such as `skip_if`.")
    for when in ("pre", "post")
]
# What Airflow's own DAG processor reads and sets around an import.
REGISTERED_DAGS = Target(f"{_DAG_CONTEXT}.autoregistered_dags", "The DAGs of each `with` and `@dag`.")
MODULE_NAME = Target(f"{_DAG_CONTEXT}.current_autoregister_module_name", "Airflow registers no DAG without it.")
DAGS_FOLDER = Target("airflow.settings:DAGS_FOLDER", "The folder is known only after Airflow is imported.")
PLUGINS_FOLDER = Target("airflow.settings:PLUGINS_FOLDER", "The folder is known only after Airflow is imported.")
if not IS_2:
    COMMS = Target("airflow.sdk.execution_time.task_runner:SUPERVISOR_COMMS", "Where the SDK's requests go.")
if VERSION >= (3, 2):
    _load_plugins = value_of("airflow.sdk.plugins_manager:_get_plugins", "Lists the plugins, and those that failed.")

# Known by name, without an import.
LOOP_GATE = Target(f"{_INTERNAL}.loop:LoopGateOperator", "Every loop ends in one, and is refused.", since_3_4=True)
TIMETABLE_ATTRIBUTES = {
    name: Target(
        f"airflow.timetables.trigger:{kind}._{name}", "The SDK's twin of the class has it in public.", lazy=True
    )
    for kind, names in (
        ("CronTriggerTimetable", ("expression", "timezone", "interval", "run_immediately")),
        ("MultipleCronTriggerTimetable", ("timetables",)),
        ("DeltaTriggerTimetable", ("delta",)),
    )
    for name in names
}
if IS_2:
    _MASKER = "airflow.utils.log.secrets_masker"
else:
    _MASKER = "airflow.sdk._shared.secrets_masker" if VERSION >= (3, 1) else "airflow.sdk.execution_time.secrets_masker"
MASKER = Target(f"{_MASKER}:_secrets_masker", "It has been told of each secret that an import read.", lazy=True)


def asset_condition(dag: Any) -> Any:
    if not IS_2:
        return dag.timetable.asset_condition
    return getattr(dag, "dataset_triggers", None) if VERSION < (2, 10) else dag.timetable.dataset_condition


def fails_fast(dag: Any) -> Any:
    return dag.fail_stop if IS_2 else dag.fail_fast


def operator_attributes() -> set[str]:
    """Those that every operator has."""
    if IS_2:
        return {*vars(BaseOperator(task_id="blank")), "_dag", "task_group", "_log", "subdag"}
    return {field.name for field in dataclasses.fields(BaseOperator)}


def get_plugins() -> tuple[list[Any], dict[str, str]]:
    """With the error of each file that failed to load."""
    manager: Any = plugins_manager
    return _load_plugins() if VERSION >= (3, 2) else (manager.plugins or [], manager.import_errors)


def forget_plugins() -> None:
    if VERSION >= (3, 2):
        for loader in (_load_plugins, plugins_manager.integrate_macros_plugins, listener.get_listener_manager):
            loader.cache_clear()


def create_tables_that_imports_read() -> None:
    """In Airflow 2, a SubDagOperator looks up its pool, and a DAG the alias that it is scheduled on."""
    for module, name in (("pool", "Pool"), ("dataset", "DatasetAliasModel")):
        if model := getattr(importlib.import_module(f"airflow.models.{module}"), name, None):
            model.__table__.create(settings.engine)
