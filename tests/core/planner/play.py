"""Drives a planner by hand."""

from datetime import UTC, datetime

from verdag.core.model.states import Actor, TaskState
from verdag.core.planner import Graph, Planner

NOW = datetime(2026, 1, 1, tzinfo=UTC)


def begin(spec, **options):
    planner = Planner(Graph(spec), **options)
    planner.plan(NOW)
    return planner


def settle(planner, instance, state, **fields):
    if instance.state == TaskState.SCHEDULED:
        planner.move(instance, Actor.SCHEDULER, TaskState.QUEUED)
    planner.move(instance, Actor.SCHEDULER, TaskState(state), **fields)


def end(planner, task_id, state="success", index=-1, **fields):
    settle(planner, planner.instance(task_id, index), state, **fields)
    return planner.plan(NOW)


def states(planner):
    return {instance.label: instance.state.value for instance in planner.instances}
