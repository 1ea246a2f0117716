"""The arguments of a verdict leaf, which must not take from `default_args` what would make it more than a verdict."""

from collections.abc import Set
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from verdag.core.model.spec import DagSpec
from verdag.prover.edits import VERDICT_RULE, NewLeaf
from verdag.prover.patching.airflow_names import is_for_airflow_2

_DATES = "start_date", "end_date"
_NEUTRAL = {
    # With any of these, an EmptyOperator gets a process, and notifies people or starts other DAGs.
    **dict.fromkeys(("on_execute_callback", "on_success_callback", "inlets", "outlets"), "None"),
    # With these, one failed run would hold up all later ones.
    **dict.fromkeys(("depends_on_past", "wait_for_downstream"), "False"),
}


def overrides(spec: DagSpec) -> list[str]:
    defaults = spec.about.default_args
    neutral = [f"{name}={value}" for name, value in _NEUTRAL.items() if defaults.get(name)]
    if defaults.get("sla") and is_for_airflow_2(spec):  # or a late run would be reported once more
        neutral.append("sla=None")
    return neutral + [f"{name}=None" for name in _DATES if _leaves_a_task_out(spec, name)]


def arguments(spec: DagSpec, leaf: NewLeaf) -> list[str]:
    return [f'task_id="{leaf.task_id}"', f'trigger_rule="{VERDICT_RULE}"', *overrides(spec)]


def would_prolong_the_schedule(spec: DagSpec) -> bool:
    """Airflow stops scheduling a DAG that has no `end_date` when all its tasks have passed theirs."""
    inherits = spec.about.default_args.get("end_date") and not _leaves_a_task_out(spec, "end_date")
    return bool(spec.schedule) and not (spec.end_date or inherits) and all(task.end_date for task in spec.tasks)


def without_idle_dates(spec: DagSpec, leaves: Set[str]) -> DagSpec:
    """Drops the dates that leaves took from `default_args`, where those only leave them out of runs with no task."""
    tasks = []
    for task in spec.tasks:
        dates = {name: getattr(task, name) for name in _DATES if task.task_id in leaves}
        tasks.append(
            replace(task, **{name: None for name, date in dates.items() if date and _covers(spec, name, date)})
        )
    return replace(spec, tasks=tuple(tasks))


def with_idle_dates(before: DagSpec, after: DagSpec) -> DagSpec:
    """Gives the new leaves those dates back. Airflow would deadlock a leaf in a run that has none of its parents."""
    dates: dict[str, Any] = {}
    for name, narrowest in zip(_DATES, (max, min), strict=True):
        shared = {getattr(task, name) for task in before.tasks}
        # A server does not show `default_args`, which is where a date that every task has comes from.
        date = shared.pop() if len(shared) == 1 and not before.about.source_sha256 else _default_date(before, name)
        if date and _covers(before, name, date):
            dates[name] = narrowest(date, getattr(before, name) or date)
    known = {task.task_id for task in before.tasks}
    return replace(
        after, tasks=tuple(each if each.task_id in known else replace(each, **dates) for each in after.tasks)
    )


def _covers(spec: DagSpec, name: str, date: datetime) -> bool:
    """Whether no task can run in a run that a leaf with this `start_date` or `end_date` would be left out of."""
    dates = (getattr(task, name) or getattr(spec, name) for task in spec.tasks)
    return all(each and (each >= date if name == "start_date" else each <= date) for each in dates)


def _leaves_a_task_out(spec: DagSpec, name: str) -> bool:
    date = _default_date(spec, name)
    return bool(spec.about.default_args.get(name)) and not (date and _covers(spec, name, date))


def _default_date(spec: DagSpec, name: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(str(spec.about.default_args.get(name)))
    except ValueError:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
