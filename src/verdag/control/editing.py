"""Pausing, notes and deleting."""

from collections.abc import Collection, Iterable

from verdag.control import schedules
from verdag.control.acts import Act, Touched
from verdag.control.revising import revise
from verdag.model import limits
from verdag.model.errors import Conflict, LimitExceeded, NotFound
from verdag.model.instances import InstanceKey
from verdag.model.reasons import label
from verdag.model.runs import Run
from verdag.model.states import RunState
from verdag.store import dag_files, dags, event_log, instances, operating, runs


def set_paused(act: Act, dag_id: str, paused: bool) -> bool:
    """Whether that changed anything."""
    changed = schedules.set_paused(act.store, act.tx, dag_id, paused, act.now)
    if changed:
        event_log.record(act.tx, act.now, "patch_dag", act.user, dag_id=dag_id, extra={"is_paused": paused})
    return changed


def check_note(note: str | None) -> None:
    if note and len(note) > limits.NOTE_CHARS:
        raise LimitExceeded(f"The note is over {limits.NOTE_CHARS:,} characters long.", "Shorten it.")


def note_run(act: Act, run: Run, note: str | None) -> None:
    check_note(note)
    runs.change_run(act.tx, act.hold(run).key, act.now, note=note or None)
    act.record("note", run, note=note)


def note_instances(act: Act, touched: Iterable[Touched], note: str | None) -> None:
    check_note(note)
    for run, instance in touched:
        operating.set_instance_note(act.tx, run.key, instance.key, note or None)
        act.record("note", run, instance, note=note)


def delete_instances(act: Act, run: Run, keys: Collection[InstanceKey]) -> None:
    """In a run that goes on, a task that is left with no instance gets a new one."""
    run = act.hold(run)
    present = {each.key: each for each in instances.read_instances(act.tx, run.key)}
    for key in keys:
        if key not in present:
            raise NotFound(f"The run `{run.run_id}` has no task `{label(*key)}`.")
        act.record("delete_task_instance", run, present[key])
    if keys:
        operating.delete_instances(act.tx, run.key, keys)
        revise(act, run, clear_number=run.clear_number + 1)


def delete_run(act: Act, run: Run) -> None:
    """With its instances, XComs, verdicts and logs."""
    _delete(act, act.hold(run))
    act.record("delete_dag_run", run)


def delete_dag(act: Act, dag_id: str) -> int:
    """With its served runs, whose number is returned. The event log stays.

    If its file is still in the folder, a server finds it again as a new DAG.
    """
    dag = dags.get_dag(act.tx, dag_id, lock=True)
    served = operating.runs_between(act.tx, dag_id, None, None)
    for run in act.hold_each(served):
        _delete(act, run)
    operating.delete_dag(act.tx, dag_id)
    if dag.file:
        dag_files.ask_to_compile(act.tx, dag.file)
    event_log.record(act.tx, act.now, "delete_dag", act.user, dag_id=dag_id, extra={"runs": len(served)})
    return len(served)


def _delete(act: Act, run: Run) -> None:
    if run.state == RunState.RUNNING:
        raise Conflict(f"The run `{run.run_id}` of `{run.dag_id}` is running.", "Wait for it, or mark it failed.")
    operating.delete_runs(act.tx, [run.key])
    act.deleted_runs.append(run.uid)
