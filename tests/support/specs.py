"""Specs in few words."""

from verdag.core.model.spec import DagSpec, TaskSpec, TriggerRule
from verdag.core.model.spec_format import checked


def task(task_id, *parents, rule="all_success", **fields):
    fields.setdefault("type", "airflow")
    return TaskSpec(task_id=task_id, depends_on=parents, trigger_rule=TriggerRule(rule), **fields)


def dag(*tasks, dag_id="dag", **fields):
    return checked(DagSpec(schema_version="1.0", dag_id=dag_id, tasks=tasks, **fields), dag_id)
