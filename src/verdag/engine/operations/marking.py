"""Marks: states that a person sets. A mark leaves a branch's decision as it is."""

from collections.abc import Iterable

from verdag.core.model.changes import Changes
from verdag.core.model.errors import InvalidInput
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Reason, Why
from verdag.core.model.runs import Run
from verdag.core.model.states import BROKEN, RUN_ENDED, TERMINAL, Actor, RunState, TaskState
from verdag.core.planner.graph import Graph
from verdag.engine.operations import selection
from verdag.engine.operations.clearing import after_clear, clear_instances
from verdag.engine.operations.operation import Operation, Touched
from verdag.engine.operations.run_edits import REOPENED, STOPPED, revise
from verdag.engine.store import instances

MARKS = (TaskState.SUCCESS, TaskState.FAILED, TaskState.SKIPPED)
_UNDER_WAY = (TaskState.RUNNING, TaskState.DEFERRED, TaskState.UP_FOR_RESCHEDULE)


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
                _mark(op, run, instance, state, changes)
            below = selection.to_clear(graph, selection.TaskSelection(tasks.named, downstream=True))
            failed = [each for each in rows if each.state in BROKEN and each in below and each not in reach]
            clear_instances(op, run, graph.spec, failed, changes)
            revise(op, run, changes, **(after_clear(op, run) if failed else {}))
        touched += [Touched(run, instance) for instance in marked]
    return touched


def mark_run(op: Operation, run: Run, state: RunState) -> list[Touched]:
    """Instances that are under way get the run's mark, and those that wait are skipped.

    Teardowns are spared. While one has not ended the run goes on. It then ends as its tasks
    say, or `failed` if that was the mark, which the scheduler knows by `marked_by`.
    """
    if state == RunState.RUNNING:
        raise InvalidInput("A run cannot be marked running.", "Mark it queued, and the scheduler starts it.")
    run = op.hold(run)
    spec = op.store.version(op.tx, run.version_key).spec
    teardowns = {task.task_id for task in spec.tasks if task.role == "teardown"}
    unfinished = [each for each in instances.read_instances(op.tx, run.key) if each.state not in TERMINAL]
    marked = [each for each in unfinished if each.task_id not in teardowns and state in RUN_ENDED]
    if not op.dry_run:
        changes = Changes()
        for instance in marked:
            _mark(op, run, instance, TaskState(state) if instance.state in _UNDER_WAY else TaskState.SKIPPED, changes)
        if state in RUN_ENDED and len(marked) == len(unfinished):
            end_date = run.end_date or op.now
            revise(op, run, changes, state=state, end_date=end_date, marked_by=op.user, owner=None)
        else:
            values = REOPENED | {"queued_at": op.now} if run.state in RUN_ENDED else {}
            revise(op, run, changes, **values | {"marked_by": op.user if state == RunState.FAILED else None})
        op.record("patch_dag_run", run, state=state)
    return [Touched(run, instance) for instance in marked]


def _mark(op: Operation, run: Run, instance: Instance, state: TaskState, changes: Changes) -> None:
    reason = Reason(Why.MARKED, by=op.user, detail=f"it was {instance.state} until {op.now:%Y-%m-%d %H:%M:%S %Z}")
    changes.move(
        instance,
        Actor.PERSON,
        state,
        reason=reason,
        error=instance.error if state == TaskState.FAILED else None,
        start_date=instance.start_date or op.now,
        end_date=instance.end_date if instance.state in TERMINAL and instance.end_date else op.now,
        **STOPPED,
    )
    op.record("patch_task_instance", run, instance, new_state=state)
