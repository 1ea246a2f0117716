"""Which scheduled instance goes next, under the limits within a run and across runs."""

import heapq
from collections.abc import Iterable

from verdag.core.model.instances import Instance
from verdag.core.model.spec import TaskSpec
from verdag.core.model.states import HOLDS_SLOT
from verdag.core.planner.concurrency import Holding, Usage, limit_on
from verdag.engine.scheduler.active_run import ActiveRun


def taken_by(active: ActiveRun, instance: Instance) -> Holding:
    """What queueing the instance adds to the usage."""
    return _holding(active, active.task(instance), instances=0 if instance.resumption else 1, with_slots=1)


def holdings_of(runs: Iterable[ActiveRun]) -> Iterable[Holding]:
    for active in (each for each in runs if each.live or each.resuming):
        tasks = active.graph.tasks
        if active.has_mutations:  # each instance may have a pool of its own
            for each in active.live.values():
                yield _holding(active, active.task(each), 1, 1, deferred=each.state not in HOLDS_SLOT)
        else:
            for counts, deferred in ((active.in_flight, False), (active.deferred, True)):
                yield from (_holding(active, tasks[name], n, n, deferred=deferred) for name, n in counts.items())
        yield from (_holding(active, tasks[task_id], count, 0) for task_id, count in active.resuming.items())


def next_in_run(active: ActiveRun, usage: Usage | None) -> Instance | None:
    """The instance with the highest priority that no limit holds back."""
    if active.unasked.holds_dispatch():
        return None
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
        elif not _is_held_back(active, instance, usage):
            return instance
    return None


def turn(active: ActiveRun, instance: Instance) -> tuple[int, int, int]:
    """Lowest goes first. The run that holds the fewest slots does, so a huge one cannot starve the others."""
    return active.in_flight.total(), -active.task(instance).priority_weight, active.served_at


def _holding(active: ActiveRun, task: TaskSpec, instances: int, with_slots: int, *, deferred: bool = False) -> Holding:
    return Holding(active.run.dag_id, task.task_id, task.pool, deferred, instances, with_slots * task.pool_slots)


def _is_held_back(active: ActiveRun, instance: Instance, usage: Usage | None) -> bool:
    away, resumes = active.deferred[instance.task_id] + active.resuming[instance.task_id], bool(instance.resumption)
    return bool(limit_on(active.graph.spec, active.task(instance), active.in_flight, usage, away=away, resumes=resumes))
