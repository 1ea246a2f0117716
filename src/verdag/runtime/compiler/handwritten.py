"""Builds a real DAG from a hand-written dag.json, so that its tasks run as any others do."""

import pkgutil
from collections.abc import Callable, Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import (
    BranchPythonOperator,
    PythonOperator,
    ShortCircuitOperator,
)
from airflow.sdk import DAG, Asset, AssetAlias, BaseOperator, BranchMixIn, Param, SkipMixin

from verdag.core.model import schedule
from verdag.core.model.deadline_alerts import check_handwritten
from verdag.core.model.errors import InvalidInput, Unsupported
from verdag.core.model.spec import Branch, DagSpec, ShortCircuit, Skipper, TaskSpec
from verdag.extractor.branching import ShortCircuits

_FALSE_LINES = ("", "0", "false", "no")


class Command(BashOperator):
    """Its command is not a template, so a run's conf cannot become part of it."""

    custom_operator_name = "bash"
    template_fields = ()
    template_ext = ()


class CommandBranch(Command, BranchMixIn):
    def execute(self, context: Any) -> Any:
        ids = _ids_in(super().execute(context))
        return self.do_branch(context, ids[0] if len(ids) == 1 else ids or None)


class CommandShortCircuit(Command, ShortCircuits):
    def execute(self, context: Any) -> bool:
        if (super().execute(context) or "").strip().lower() not in _FALSE_LINES:
            return True
        reach = self.get_flat_relatives if self.ignore_downstream_trigger_rules else self.get_direct_relatives
        self.skip(context["ti"], [task for task in reach(upstream=False) if not task.is_teardown])
        return False


class CommandSkipper(Command, SkipMixin):
    def execute(self, context: Any) -> list[str]:
        return _skip_named(self, context, _ids_in(super().execute(context)))


class FunctionSkipper(PythonOperator, SkipMixin):
    def execute(self, context: Any) -> list[str]:
        return _skip_named(self, context, super().execute(context))


_OPERATORS: dict[tuple[str, type], type[BaseOperator]] = {
    ("empty", type(None)): EmptyOperator,
    ("bash", type(None)): Command,
    ("bash", Branch): CommandBranch,
    ("bash", ShortCircuit): CommandShortCircuit,
    ("bash", Skipper): CommandSkipper,
    ("python", type(None)): PythonOperator,
    ("python", Branch): BranchPythonOperator,
    ("python", ShortCircuit): ShortCircuitOperator,
    ("python", Skipper): FunctionSkipper,
}


def build_dag(spec: DagSpec, path: Path) -> DAG:
    params = {
        name: Param(*[each["value"]] if "value" in each else [], schema=each.get("schema", {}))
        for name, each in spec.about.params.items()
    }
    dag = DAG(spec.dag_id, schedule=None, start_date=spec.start_date, params=params)
    dag.fileloc = str(path)
    operators = {task.task_id: _operator(task, dag) for task in spec.tasks}
    for task in spec.tasks:
        operators[task.task_id].set_upstream([operators[parent] for parent in task.depends_on])
    check_handwritten(spec.deadlines)
    return dag


def _operator(task: TaskSpec, dag: DAG) -> BaseOperator:
    if task.type == "airflow":
        raise Unsupported(
            f'The task `{task.task_id}` has the type "airflow", so its code is in a DAG file.',
            "Run that file. A dag.json runs by itself when its tasks are python, bash or empty.",
        )
    if task.mapping:
        raise Unsupported(
            f"The task `{task.task_id}` has a `mapping`, and a dag.json cannot say what each instance gets.",
            "Write this DAG as an Airflow file, with `expand`.",
        )
    work: dict[str, Any] = {}
    if task.entrypoint:
        work = {"python_callable": _resolve(task.task_id, task.entrypoint)}
    elif task.command:
        work = {"bash_command": task.command, "cwd": dag.folder}
    operator = _OPERATORS[task.type, type(task.branch)](
        task_id=task.task_id,
        dag=dag,
        trigger_rule=task.trigger_rule.value,
        retries=task.retries,
        execution_timeout=timedelta(seconds=task.execution_timeout) if task.execution_timeout else None,
        pool=task.pool,
        pool_slots=task.pool_slots,
        priority_weight=task.priority_weight,
        executor_config=task.executor_config,
        queue=task.queue,
        run_as_user=task.run_as_user,
        inlets=[_asset(asset) for asset in task.inlets],
        outlets=[_asset(asset) for asset in task.outlets],
        **work,
    )
    operator.is_setup, operator.is_teardown = task.role == "setup", task.role == "teardown"
    if isinstance(operator, ShortCircuitOperator | ShortCircuits) and isinstance(task.branch, ShortCircuit):
        operator.ignore_downstream_trigger_rules = task.branch.ignore_downstream_trigger_rules
    return operator


def _resolve(task_id: str, entrypoint: str) -> Callable[..., Any]:
    module, name = entrypoint.split(":")
    unusable = InvalidInput(
        f"The entrypoint of `{task_id}`, {entrypoint}, names no function.",
        f"Define `{name}` in the module `{module}`, beside the dag.json or installed.",
    )
    try:
        found = pkgutil.resolve_name(f"{module}:")
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):  # the module is there, and one of its imports is not
            raise
        raise unusable from None
    except ValueError:
        raise unusable from None
    for attribute in name.split("."):
        found = getattr(found, attribute, None)
    if not callable(found):
        raise unusable
    function: Callable[..., Any] = found
    return function


def _asset(asset: schedule.Asset | schedule.AssetAlias) -> object:
    if isinstance(asset, schedule.AssetAlias):
        return AssetAlias(asset.name)
    if asset.name and asset.uri:
        return Asset(name=asset.name, uri=asset.uri, group=asset.group)
    return Asset.ref(name=asset.name) if asset.name else Asset.ref(uri=asset.uri or "")


def _ids_in(line: str | None) -> list[str]:
    return (line or "").replace(",", " ").split()


def _skip_named(operator: CommandSkipper | FunctionSkipper, context: Any, result: object) -> list[str]:
    if result is None:
        return []
    ids: list[Any] = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else [result]
    tasks = operator.dag.task_dict
    if unknown := [each for each in ids if not isinstance(each, str) or each not in tasks]:
        raise ValueError(f"The tasks to skip must be ids in this DAG, and these are not: {unknown!r}")
    operator.skip(context["ti"], [tasks[each] for each in ids])
    return ids
