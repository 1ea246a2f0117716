"""Which scheduled instance goes next, under the limits within a run and across runs."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping

from verdag.model.instances import Instance
from verdag.model.spec import DagSpec, TaskSpec
from verdag.scheduler.active import ActiveRun
from verdag.store.admission import Holding, PoolSize


class Usage:
    """What served runs hold of the limits that they share."""

    def __init__(self, pools: Mapping[str, PoolSize], holdings: Iterable[Holding]) -> None:
        self.pools = pools
        self.slots: Counter[str] = Counter()
        self.instances: Counter[tuple[str, str]] = Counter()
        for holding in holdings:
            self.add(holding)

    def add(self, holding: Holding) -> None:
        size = self.pools.get(holding.pool)
        if not holding.deferred or (size and size.include_deferred):
            self.slots[holding.pool] += holding.slots
        if not holding.deferred:
            self.instances[holding.dag_id, holding.task_id] += holding.instances

    def limit_on(self, dag_id: str, task: TaskSpec) -> str | None:
        if (size := self.pools.get(task.pool)) is None:
            return f"the pool `{task.pool}`, which does not exist: make it with `verdag pools set`"
        if 0 <= size.slots < self.slots[task.pool] + task.pool_slots:
            used = f"{self.slots[task.pool]} of {size.slots} slots are in use, and it needs {task.pool_slots}"
            return f"room in the pool `{task.pool}`: {used}"
        most = task.max_active_tis_per_dag
        if most is not None and self.instances[dag_id, task.task_id] >= most:
            return f"room under max_active_tis_per_dag={most}"
        return None


def limit_on(spec: DagSpec, task: TaskSpec, in_flight: Counter[str], usage: Usage | None) -> str | None:
    """What keeps a scheduled instance from being queued, in words that `explain` shows.

    `in_flight` counts the run's own instances by task. A run of `verdag run` has no `usage`: it shares nothing.
    """
    if spec.max_active_tasks is not None and in_flight.total() >= spec.max_active_tasks:
        return f"room under max_active_tasks={spec.max_active_tasks}"
    for name in ("max_active_tis_per_dagrun", "max_active_tis_per_dag"):
        if (most := getattr(task, name)) is not None and in_flight[task.task_id] >= most:
            return f"room under {name}={most}"
    return usage.limit_on(spec.dag_id, task) if usage else None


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
