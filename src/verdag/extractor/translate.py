"""The part of a spec that decides how a DAG is scheduled."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from . import schedule
from .airflow_names import DAG, MAX_RETRY_DELAY, asset_condition, conf, fails_fast
from .branching import branch_spec
from .deadlines import alerts_of, deadline_of
from .mapping import mapping_of
from .values import Document, Operator, argument, moment, needs_no_process, plain, seconds

_DAY = 86_400  # the planner's own ceiling on a backoff, and Airflow's default one


def is_configured(section: str, key: str) -> bool:
    """Whether it has another value than Airflow's default. A generated airflow.cfg spells out every default."""
    value, default = conf.get(section, key, fallback=None), conf.get_default_value(section, key)
    return "".join(str(value).lower().split()) != "".join(str(default).lower().split())


def dag_spec(dag: DAG, about: Document, kind_of: Callable[[Operator], str | None], *, chose_limit: bool) -> Document:
    """`chose_limit` tells a `max_active_tasks` that the user wrote from the same number as Airflow's default."""
    limited = chose_limit or is_configured("core", "max_active_tasks_per_dag")
    run_types = getattr(dag, "allowed_run_types", None)
    return {
        "dag_id": dag.dag_id,
        "schedule": schedule.schedule_of(dag.timetable),
        "asset_condition": schedule.condition_of(asset_condition(dag)),
        "batch_asset_events": schedule.batches_events(dag.timetable),
        "timezone": schedule.timezone_of(dag.timezone),
        "start_date": moment(dag.start_date),
        "end_date": moment(dag.end_date),
        "catchup": bool(dag.catchup),
        "allowed_run_types": tuple(plain(run_types)) if run_types else None,
        "max_active_runs": dag.max_active_runs,
        "max_active_tasks": int(dag.max_active_tasks) if limited else None,
        "max_consecutive_failed_dag_runs": dag.max_consecutive_failed_dag_runs,
        "dagrun_timeout": seconds(dag.dagrun_timeout) or None,
        "fail_fast": fails_fast(dag),
        "deadlines": tuple(map(deadline_of, alerts_of(dag))),
        "tasks": tuple(_task_spec(task, dag, kind_of(task)) for task in dag.tasks),
        "about": about,
    }


def weight_rule_of(task: Operator) -> str | None:
    """None for a strategy that is user code."""
    rule = plain(task.weight_rule)
    if found := re.fullmatch(r"<airflow\.task\.priority_strategy\._(\w+)PriorityWeightStrategy>", str(rule)):
        rule = found[1].lower()  # up to Airflow 3.1, a task holds the strategy in place of its name
    return rule if rule in ("downstream", "upstream", "absolute") else None


def _task_spec(task: Operator, dag: DAG, kind: str | None) -> Document:
    empty = needs_no_process(task)
    return dict(
        task_id=task.task_id,
        type="empty" if empty else "airflow",
        depends_on=tuple(sorted(task.upstream_task_ids)),
        trigger_rule=plain(task.trigger_rule),
        branch=None if empty else branch_spec(task, kind),
        mapping=mapping_of(task),
        role="teardown" if task.is_teardown else "setup" if task.is_setup else None,
        on_failure_fail_dagrun=bool(
            task.is_teardown and (task.on_failure_fail_dagrun or argument(task, "on_failure_fail_dagrun"))
        ),
        **_retrying(task),
        execution_timeout=seconds(task.execution_timeout) or None,
        priority_weight=task.priority_weight,
        weight_rule=weight_rule_of(task) or "downstream",  # the engine names a custom one in `about`
        pool=plain(task.pool or "default_pool"),
        pool_slots=task.pool_slots,
        queue=plain(task.queue or "default"),
        executor_config=plain(task.executor_config or {}),
        run_as_user=plain(task.run_as_user) or None,
        max_active_tis_per_dag=task.max_active_tis_per_dag,
        max_active_tis_per_dagrun=task.max_active_tis_per_dagrun,
        start_date=None if task.start_date == dag.start_date else moment(task.start_date),
        end_date=None if task.end_date == dag.end_date else moment(task.end_date),
        depends_on_past=bool(task.depends_on_past or task.wait_for_downstream),
        ignore_first_depends_on_past=bool(task.ignore_first_depends_on_past),
        wait_for_past_depends_before_skipping=bool(task.wait_for_past_depends_before_skipping),
        wait_for_downstream=bool(task.wait_for_downstream),
        inlets=schedule.assets_of(task.inlets),
        outlets=schedule.assets_of(task.outlets),
    )


def _retrying(task: Operator) -> dict[str, Any]:
    backoff = task.retry_exponential_backoff
    factor = 2.0 if backoff is True else max(float(backoff or 0), 0.0)
    ceiling = seconds(task.max_retry_delay) or None
    if factor and MAX_RETRY_DELAY < _DAY:
        ceiling = float(min(ceiling or _DAY, MAX_RETRY_DELAY))
    return {
        "retries": max(task.retries or 0, 0),
        "retry_delay": max(seconds(task.retry_delay) or 0.0, 0.0),
        "retry_exponential_backoff": factor,
        "max_retry_delay": ceiling,
    }
