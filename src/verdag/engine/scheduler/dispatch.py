"""Which scheduled instance goes next, under the limits within a run and across runs."""

import heapq
from collections.abc import Iterable

from verdag.core.model.instances import Instance
from verdag.core.planner.concurrency import Holding, Usage, limit_on
from verdag.engine.scheduler.active_run import ActiveRun


def holding_of(active: ActiveRun, task_id: str, count: int = 1, *, deferred: bool = False) -> Holding:
    task = active.graph.tasks[task_id]
    return Holding(active.run.dag_id, task_id, task.pool, deferred, count, count * task.pool_slots)


def holdings_of(runs: Iterable[ActiveRun]) -> Iterable[Holding]:
    for active in runs:
        yield from (holding_of(active, task_id, count) for task_id, count in active.in_flight.items())
        yield from (holding_of(active, task_id, count, deferred=True) for task_id, count in active.deferred.items())


def next_in_run(active: ActiveRun, usage: Usage | None) -> Instance | None:
    """The instance with the highest priority that no limit holds back."""
    # A lane's first entry may be one that has gone, but nothing behind it comes before it.
    fronts = [(lane[0], name) for name, lane in active.lanes.items()]
    heapq.heapify(fronts)
    while fronts:
        front, name = heapq.heappop(fronts)
        lane = active.lanes[name]
        if (instance := active.head(lane)) is None:
            del active.lanes[name]
        elif lane[0] != front:
            heapq.heappush(fronts, (lane[0], name))
        elif limit_on(active.graph.spec, active.task(instance), active.in_flight, usage) is None:
            return instance
    return None


def turn(active: ActiveRun, instance: Instance) -> tuple[int, int, int]:
    """Lowest goes first. The run that holds the fewest slots does, so a huge one cannot starve the others."""
    return active.in_flight.total(), -active.task(instance).priority_weight, active.served_at
