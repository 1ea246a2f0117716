"""`depends_on_past` and `wait_for_downstream`."""

from sqlalchemy import Connection

from verdag.core.model.runs import Run
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph
from verdag.engine.store import admission

_GOOD = {TaskState.SUCCESS, TaskState.SKIPPED, TaskState.REMOVED}


def looks_back(run: Run, graph: Graph) -> bool:
    return "depends_on_past" in graph.spec.requires and not run.standalone and run.logical_date is not None


def only_waits_for_past(tx: Connection, run: Run, spec: DagSpec) -> bool:
    """Whether the run has nothing under way, and a task that an earlier run holds back."""
    if admission.has_work_under_way(tx, run.key) or not (held := held_by_past(tx, run, Graph(spec))):
        return False
    states = admission.task_states(tx, run.key)
    return any(TaskState.NONE in states.get(task_id, ()) for task_id in held)


def held_by_past(tx: Connection, run: Run, graph: Graph) -> dict[str, str]:
    """For each task that must wait for the previous run, what it waits for, in words that `explain` shows."""
    if not looks_back(run, graph) or admission.opens_its_backfill(tx, run):
        return {}
    if (previous := admission.previous_run(tx, run, scheduled_only=graph.spec.catchup)) is None:
        return {}
    key, run_id, logical_date = previous
    states = admission.task_states(tx, key)
    held = {}
    for task in graph.spec.tasks:
        start_date = task.start_date or graph.spec.start_date
        if not (task.depends_on_past or task.wait_for_downstream):
            continue
        if graph.spec.catchup and start_date and logical_date < start_date:
            continue
        if task.task_id not in states:
            if not task.ignore_first_depends_on_past or admission.ran_before(tx, run, task.task_id):
                held[task.task_id] = f"`{task.task_id}` in `{run_id}`, which has no such task (depends_on_past)"
        elif states[task.task_id] - _GOOD:
            held[task.task_id] = f"`{task.task_id}` to succeed in `{run_id}` (depends_on_past)"
        elif task.wait_for_downstream:
            for child in (child for child in graph.children[task.task_id] if states.get(child, set()) - _GOOD):
                held.setdefault(task.task_id, f"`{child}` to succeed in `{run_id}` (wait_for_downstream)")
    return held
