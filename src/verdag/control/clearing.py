"""Clearing: each try is archived, and its instance goes back to the planner."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from verdag.control import selection
from verdag.control.acts import Act, Touched
from verdag.control.revising import REOPENED, STOPPED, revise
from verdag.model.changes import Changes
from verdag.model.errors import Conflict, InvalidInput
from verdag.model.instances import Instance, first_instances
from verdag.model.reasons import Reason, Why
from verdag.model.runs import Run
from verdag.model.spec import DagSpec
from verdag.model.states import BROKEN, RUN_ENDED, TERMINAL, Actor, TaskState
from verdag.model.versions import Version
from verdag.planner.graph import Graph
from verdag.store import dags, instances, operating

_KEPT = ("task_id", "map_index", "state", "reason", "try_number", "max_tries")
_BLANK = {name: value for name, value in asdict(Instance(task_id="")).items() if name not in _KEPT}
# A task that was skipped for one of these reasons waits for the new decision of the task that skipped it.
_BY_DECISION = (Why.BRANCH, Why.SHORT_CIRCUIT, Why.SKIPPED_BY_TASK, Why.CLEARED)


class Clear(Struct, frozen=True, kw_only=True):
    tasks: selection.Tasks | None = None  # None for all of them
    only_failed: bool = False  # `failed` and `upstream_failed`
    only_running: bool = False
    only_new: bool = False  # clear nothing, but move to the latest version and run the tasks that it adds
    latest_version: bool | None = None  # None leaves it to the DAG's `rerun_with_latest_version`
    reopen: bool = True  # whether a run that has ended is queued again
    refuse_running: bool = False


def clear(act: Act, runs: Iterable[Run], wanted: Clear) -> list[Touched]:
    """The instances that were cleared, or with `only_new` those that were added."""
    if wanted.only_new and (wanted.tasks or wanted.only_failed or wanted.only_running):
        raise InvalidInput("Clearing only the new tasks cannot be combined with another selection.", "Leave one out.")
    touched: list[Touched] = []
    reaches: dict[int, selection.Reach] = {}
    for run in act.hold_each(runs):
        current, target = act.store.version(act.tx, run.version_key), _target(act, run, wanted)
        rows = instances.read_instances(act.tx, run.key)
        for version in (current, target):
            if wanted.tasks and version.key not in reaches:
                reaches[version.key] = selection.to_clear(Graph(version.spec), wanted.tasks)
        # Beside a row at -1, indexes are left over from another version, and only the planner brings them back.
        unexpanded = {each.task_id for each in rows if each.map_index == -1}
        chosen = [
            instance
            for instance in rows
            if _passes(instance, wanted)
            and (instance.map_index == -1 or instance.task_id not in unexpanded)
            and (not wanted.tasks or instance in reaches[current.key] or instance in reaches[target.key])
        ]
        listed = _new_instances(target.spec, rows) if wanted.only_new else chosen
        if listed and not act.dry_run:
            _refuse_running(run, chosen, wanted)
            changes = Changes()
            clear_instances(act, run, target.spec, chosen, changes)
            if target.key != current.key:
                _move_to(act, run, target.spec, rows, changes)
            revise(act, run, changes, version_key=target.key, **after_clear(act, run, reopen=wanted.reopen))
            event = "post_clear_task_instances" if wanted.tasks else "clear_dag_run"
            act.record(event, run, instances=len(listed), first=[each.label for each in listed[:20]])
        touched += [Touched(run, instance) for instance in listed]
    return touched


def clear_instances(act: Act, run: Run, spec: DagSpec, chosen: Sequence[Instance], changes: Changes) -> None:
    """Of a task that `spec` lacks, the try is archived and no more."""
    _archive(act, run, chosen)
    retries = {task.task_id: task.retries for task in spec.tasks}
    for instance in chosen:
        if instance.task_id in retries:
            old = instance.reason
            reason = Reason(Why.CLEARED, by=act.user, causes=old.causes if old and old.why in _BY_DECISION else ())
            max_tries = instance.try_number + retries[instance.task_id]
            changes.move(instance, Actor.PERSON, TaskState.NONE, reason=reason, max_tries=max_tries, **_BLANK)
    # Or a task that is skipped this time would still hand its old result to its children.
    instances.delete_xcoms(act.tx, run.key, [instance.key for instance in chosen if instance.task_id in retries])


def after_clear(act: Act, run: Run, *, reopen: bool = True) -> dict[str, Any]:
    """The run's new values."""
    values: dict[str, Any] = {"clear_number": run.clear_number + 1}
    if reopen:
        values.update(queued_at=act.now, marked_by=None)
    return values | REOPENED if reopen and run.state in RUN_ENDED else values


def _target(act: Act, run: Run, wanted: Clear) -> Version:
    asked = wanted.only_new or wanted.latest_version
    if run.standalone and asked:
        raise InvalidInput(
            f"The run `{run.run_id}` was made by `verdag run`, which keeps no latest version.", "Start a new run."
        )
    if not run.standalone and asked is not False and (dag := dags.find_dag(act.tx, run.dag_id)):
        latest = act.store.version(act.tx, dag.version_key)
        if asked or latest.spec.about.rerun_with_latest_version:
            return latest
    return act.store.version(act.tx, run.version_key)


def _passes(instance: Instance, wanted: Clear) -> bool:
    if wanted.only_failed or wanted.only_running:
        running = instance.state == TaskState.RUNNING
        return (wanted.only_failed and instance.state in BROKEN) or (wanted.only_running and running)
    return not wanted.only_new


def _refuse_running(run: Run, chosen: Sequence[Instance], wanted: Clear) -> None:
    for instance in chosen if wanted.refuse_running else ():
        if instance.state == TaskState.RUNNING:
            raise Conflict(f"`{instance.label}` is running in `{run.run_id}`.", "Wait for it, or allow stopping it.")


def _archive(act: Act, run: Run, chosen: Iterable[Instance]) -> None:
    tries = [_as_ended(act, instance) for instance in chosen if instance.state != TaskState.NONE]
    instances.archive_tries(act.tx, run.key, run.version_key, tries, act.now)


def _as_ended(act: Act, instance: Instance) -> Instance:
    """In the history, a try that is cut off has failed."""
    if instance.state in TERMINAL:
        return instance
    if instance.state == TaskState.UP_FOR_RETRY:
        return replace(instance, state=TaskState.FAILED)
    return replace(instance, state=TaskState.FAILED, reason=Reason(Why.CLEARED, by=act.user), end_date=act.now)


def _new_instances(spec: DagSpec, rows: Iterable[Instance]) -> list[Instance]:
    present = {instance.task_id for instance in rows}
    return [instance for task in spec.tasks if task.task_id not in present for instance in first_instances(task)]


def _move_to(act: Act, run: Run, spec: DagSpec, rows: Sequence[Instance], changes: Changes) -> None:
    """Stored decisions stay, and the planner applies them to the new graph."""
    tasks = {task.task_id: task for task in spec.tasks}
    gone = [each for each in rows if each.task_id not in tasks and each.state != TaskState.REMOVED]
    back = [each for each in rows if each.task_id in tasks and each.reason and each.reason.why == Why.NOT_IN_VERSION]
    _archive(act, run, gone)
    for instance in gone:
        reason = Reason(Why.NOT_IN_VERSION, by=act.user)
        changes.move(instance, Actor.PERSON, TaskState.REMOVED, reason=reason, decision=None, **STOPPED)
    clear_instances(act, run, spec, back, changes)
    for instance in _new_instances(spec, rows):
        changes.add(instance)
    waiting = [each for each in rows if each.state == TaskState.NONE]
    for instance in waiting:
        changes.set(instance, max_tries=instance.try_number + tasks[instance.task_id].retries)
    operating.follow_spec(act.tx, run.key, spec, waiting)
