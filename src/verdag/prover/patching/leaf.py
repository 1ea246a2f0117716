"""The arguments of a verdict leaf, which must not take from `default_args` what would make it more than a verdict."""

from collections.abc import Set
from datetime import UTC, datetime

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


def _covers(spec: DagSpec, name: str, date: datetime) -> bool:
    """Whether no task can run in a run that a leaf with this `start_date` or `end_date` would be left out of."""
    dates = (getattr(task, name) or getattr(spec, name) for task in spec.tasks)
    return all(each and (each >= date if name == "start_date" else each <= date) for each in dates)


def _leaves_a_task_out(spec: DagSpec, name: str) -> bool:
    if not (default := spec.about.default_args.get(name)):
        return False
    try:
        date = datetime.fromisoformat(str(default))
    except ValueError:
        return True
    return not _covers(spec, name, date if date.tzinfo else date.replace(tzinfo=UTC))
