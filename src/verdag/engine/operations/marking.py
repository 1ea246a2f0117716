"""Marks: states that a person sets. A mark leaves a branch's decision as it is."""

from collections.abc import Iterable

from verdag.core.model.attempts import Assignment
from verdag.core.model.changes import Changes
from verdag.core.model.dates import utc_text
from verdag.core.model.errors import InvalidInput
from verdag.core.model.instances import AFTER_ATTEMPT, Instance
from verdag.core.model.reasons import SOMEONE, Reason, Why
from verdag.core.model.runs import Run
from verdag.core.model.states import BROKEN, RUN_ENDED, TERMINAL, Actor, RunState, TaskState
from verdag.core.planner.graph import Graph
from verdag.engine.dagruns import EndedTry, deadlines, end_run, judge_again, tell_listeners
from verdag.engine.operations import selection
from verdag.engine.operations.clearing import clear_instances
from verdag.engine.operations.operation import Operation, Touched
from verdag.engine.store import instances
from verdag.engine.store import runs as run_rows

MARKS = (TaskState.SUCCESS, TaskState.FAILED, TaskState.SKIPPED)
_UNDER_WAY = (TaskState.RUNNING, TaskState.DEFERRED, TaskState.AWAITING_INPUT, TaskState.UP_FOR_RESCHEDULE)


def mark_tasks(op: Operation, runs: Iterable[Run], tasks: selection.TaskSelection, state: TaskState) -> list[Touched]:
    """The instances that were in another state. What had failed below them is cleared, to be decided again."""
    if state not in MARKS:
        raise InvalidInput(f"A task cannot be marked {state}.", f"Use one of: {', '.join(MARKS)}.")
    touched: list[Touched] = []
    for run in op.hold_each(runs):
        graph = Graph(op.store.version(op.tx, run.version_key).spec)
        reach = selection.to_mark(graph, tasks)
        rows = [each for each in instances.read_instances(op.tx, run.key) if each.state != TaskState.REMOVED]
        marked = [each for each in rows if each in reach and each.state != state]
        if marked and not op.dry_run:
            changes = Changes()
            for instance in marked:
                _mark(op, instance, state, changes)
                op.record("patch_task_instance", run, instance, new_state=state)
            below = selection.to_clear(graph, selection.TaskSelection(tasks.named, downstream=True))
            failed = [each for each in rows if each.state in BROKEN and each in below and each not in reach]
            clear_instances(op, run, graph, rows, failed, changes)
            op.save(run, graph.spec, changes)
            if failed:
                run_rows.count_clear(op.tx, run, run.version_key, op.now)
                run_rows.reopen(op.tx, run, op.now)
                deadlines.run_cleared(op.store, op.tx, run, op.now)
            judge_again(op.store, op.tx, run, op.now)
            tell_listeners(op.store, op.tx, run, op.now, tries=[EndedTry(each) for each in marked])
        touched += [Touched(run, instance) for instance in marked]
    return touched


def mark_instead_of_running(op: Operation, assignment: Assignment) -> None:
    """Marks a queued instance `success`. Nothing below it has been decided by it, so nothing is cleared."""
    run, changes = op.hold(assignment.run), Changes()
    for instance in instances.read_instances(op.tx, run.key, [assignment.task_id]):
        if instance.token == assignment.token:
            _mark(op, instance, TaskState.SUCCESS, changes)
            op.record("patch_task_instance", run, instance, new_state=instance.state)
    op.save(run, op.store.version(op.tx, run.version_key).spec, changes)


def mark_run(op: Operation, run: Run, state: RunState) -> list[Touched]:
    """Instances that are under way get the run's mark, and those that wait are skipped.

    Teardowns are spared. While one has not ended the run goes on. It then ends as its tasks
    say, or `failed` if that was the mark, which the scheduler knows by `marked_by`.
    """
    if state == RunState.RUNNING:
        raise InvalidInput("A run cannot be marked running.", "Mark it queued, and the scheduler starts it.")
    run = op.hold(run)
    unfinished = [each for each in instances.read_instances(op.tx, run.key) if each.state not in TERMINAL]
    marked = _besides_teardowns(op, run, unfinished) if state in RUN_ENDED else []
    changes_nothing = run.state == state == RunState.SUCCESS and not unfinished
    if not (op.dry_run or changes_nothing):
        stopped = [EndedTry(each) for each in marked if each.state in _UNDER_WAY]
        _stop(op, run, state, marked, ends=state in RUN_ENDED and len(marked) == len(unfinished))
        tell_listeners(op.store, op.tx, run, op.now, tries=stopped, of_state=run.state in RUN_ENDED)
        for instance in marked:
            op.record("patch_task_instance", run, instance, new_state=instance.state)
        op.record("patch_dag_run", run, state=state)
    return [Touched(run, instance) for instance in marked]


def call_off(op: Operation, run: Run) -> None:
    """Marks a held, queued run `failed` without telling the webhook, to which a cancelled backfill is no news."""
    rows = instances.read_instances(op.tx, run.key)
    unfinished = [each for each in rows if each.state not in TERMINAL]
    has_begun = any(each.state == TaskState.SUCCESS for each in rows)  # or else there is nothing to tear down
    marked = _besides_teardowns(op, run, unfinished) if has_begun else unfinished
    _stop(op, run, RunState.FAILED, marked, ends=len(marked) == len(unfinished), why=Why.BACKFILL_CANCELLED)


def _besides_teardowns(op: Operation, run: Run, rows: list[Instance]) -> list[Instance]:
    spec = op.store.version(op.tx, run.version_key).spec
    teardowns = {task.task_id for task in spec.tasks if task.role == "teardown"}
    return [each for each in rows if each.task_id not in teardowns]


def _stop(
    op: Operation, run: Run, state: RunState, marked: list[Instance], *, ends: bool, why: Why = Why.MARKED
) -> None:
    changes, person = Changes(), op.user or SOMEONE
    for instance in marked:
        _mark(op, instance, TaskState(state) if instance.state in _UNDER_WAY else TaskState.SKIPPED, changes, why)
    op.save(run, op.store.version(op.tx, run.version_key).spec, changes)
    if ends:
        end_run(op.store, op.tx, run, state, op.now, marked_by=person, notify=why != Why.BACKFILL_CANCELLED)
        return
    if run.state in RUN_ENDED:
        run_rows.reopen(op.tx, run, op.now)
    run_rows.set_pending_failure(op.tx, run, person if state == RunState.FAILED else None, op.now)


def _mark(op: Operation, instance: Instance, state: TaskState, changes: Changes, why: Why = Why.MARKED) -> None:
    reason = Reason(why, by=op.user, at=op.now, detail=f"it was {instance.state} until {utc_text(op.now)}")
    changes.move(
        instance,
        Actor.PERSON,
        state,
        reason=reason,
        error=instance.error if state == TaskState.FAILED else None,
        start_date=instance.start_date or op.now,
        end_date=instance.end_date if instance.state in TERMINAL and instance.end_date else op.now,
        **AFTER_ATTEMPT,
    )
