"""A version's spec as Airflow's API describes it: the DAG's settings, and its tasks."""

from datetime import timedelta
from functools import cached_property
from typing import Any

from verdag.core.model.about import Params
from verdag.core.model.errors import NotFound
from verdag.core.model.runs import RunType
from verdag.core.model.schedule import AllAssets, Asset, AssetAlias, AssetCondition
from verdag.core.model.spec import DagSpec, TaskSpec
from verdag.core.planner.graph import Graph
from verdag.core.timetables import is_periodic
from verdag.engine.api.v2.routing import Document
from verdag.engine.operations import tasks_in_group
from verdag.masking import hidden

_HAND_WRITTEN = {"empty": "EmptyOperator", "python": "PythonOperator", "bash": "BashOperator"}


class DagDetails:
    def __init__(self, spec: DagSpec) -> None:
        self.spec = spec

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.spec)

    @cached_property
    def summary(self) -> Document:
        spec = self.spec
        periodic = is_periodic(spec)
        limited = any((t.max_active_tis_per_dag, t.max_active_tis_per_dagrun) != (None, None) for t in spec.tasks)
        return {
            "timetable_periodic": periodic,
            "timetable_partitioned": False,
            "is_backfillable": periodic and spec.allows(RunType.BACKFILL),
            "allowed_run_types": spec.allowed_run_types,
            "max_consecutive_failed_dag_runs": spec.max_consecutive_failed_dag_runs,
            "has_task_concurrency_limits": limited,
        }

    def details(self) -> Document:
        spec, about = self.spec, self.spec.about
        return {
            "catchup": spec.catchup,
            "dag_run_timeout": (spec.dagrun_timeout and timedelta(seconds=spec.dagrun_timeout)) or None,
            "asset_expression": spec.asset_condition and asset_expression(spec.asset_condition),
            "start_date": spec.start_date,
            "end_date": spec.end_date,
            "timezone": str(spec.timezone),
            "doc_md": about.doc_md,
            "is_paused_upon_creation": about.is_paused_upon_creation,
            "params": _params(about.params),
            "render_template_as_native_obj": about.render_template_as_native_obj,
            "template_search_path": about.template_search_path or None,
            "default_args": hidden(about.default_args),
            "rerun_with_latest_version": about.rerun_with_latest_version,
            "owner_links": about.owner_links,
        }

    def task_spec(self, task_id: str) -> TaskSpec:
        if task := self.graph.tasks.get(task_id):
            return task
        raise NotFound(f"The task `{task_id}` was not found in `{self.spec.dag_id}`.")

    def display_name(self, task_id: str) -> str:
        return self.spec.about_task(task_id).display_name or task_id

    def tasks_in_group(self, group_id: str) -> set[str]:
        """Those of the groups within it too."""
        if group_id not in self.spec.about.groups:
            raise NotFound(f"The task group `{group_id}` was not found in `{self.spec.dag_id}`.")
        return set(tasks_in_group(self.spec, group_id))

    def task(self, task_id: str) -> Document:
        task, about = self.task_spec(task_id), self.spec.about_task(task_id)
        module, _, class_name = (about.classpath or _HAND_WRITTEN.get(task.type, "")).rpartition(".")
        return {
            **{name: getattr(task, name) for name in _AS_IN_SPEC},
            "task_display_name": self.display_name(task_id),
            "start_date": task.start_date or self.spec.start_date,
            "end_date": task.end_date or self.spec.end_date,
            "execution_timeout": _time_delta(task.execution_timeout),
            "retry_delay": _time_delta(task.retry_delay),
            "downstream_task_ids": sorted(self.graph.children[task_id]),
            "is_mapped": task.mapping is not None and task.mapping.group is None,  # else its group is what is mapped
            "is_setup": task.role == "setup",  # beyond Airflow's fields
            "weight_rule": about.weight_strategy or task.weight_rule,
            "operator_name": about.operator or class_name,
            "class_ref": {"module_path": module or None, "class_name": class_name},
            "extra_links": list(about.extra_links),
            "params": _params({**self.spec.about.params, **about.params}),
            **{name: getattr(about, name) for name in _AS_IN_ABOUT},
        }


_AS_IN_SPEC = (
    *("task_id", "trigger_rule", "depends_on_past", "wait_for_downstream", "retries", "retry_exponential_backoff"),
    *("queue", "pool", "pool_slots", "priority_weight"),
)
_AS_IN_ABOUT = ("owner", "ui_color", "ui_fgcolor", "template_fields", "doc_md")


def asset_expression(condition: AssetCondition) -> Document:
    if isinstance(condition, AssetAlias):
        return {"alias": {"name": condition.name, "group": "asset"}}
    if not isinstance(condition, Asset):
        return {"all" if isinstance(condition, AllAssets) else "any": list(map(asset_expression, condition.of))}
    if condition.name and condition.uri:
        return {"asset": {"name": condition.name, "uri": condition.uri, "group": condition.group}}
    return {"asset_ref": {"name": condition.name} if condition.name else {"uri": condition.uri}}


def _params(params: Params) -> Document:
    blank: dict[str, Any] = {"value": None, "description": None, "schema": {}, "source": None}
    return {name: blank | param for name, param in params.items()}


def _time_delta(seconds: float | None) -> Document | None:
    if seconds is None:
        return None
    delta = timedelta(seconds=seconds)
    return {"__type": "TimeDelta", "days": delta.days, "seconds": delta.seconds, "microseconds": delta.microseconds}
