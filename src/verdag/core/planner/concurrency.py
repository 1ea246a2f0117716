"""The limits that keep a scheduled instance from being queued: pools and the `max_active_*` arguments.

An instance keeps its place under `max_active_tis_per_dag` and `max_active_tis_per_dagrun` from the moment it is queued,
through its deferrals, until its try ends or is rescheduled. While it is deferred or awaits input, and until it is
queued again, it is *away*.
"""

from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec import Struct

from verdag.core.model.spec import DagSpec, TaskSpec


class PoolSize(Struct, frozen=True):
    slots: int
    include_deferred: bool


class Holding(Struct, frozen=True):
    """Instances of one task that are queued, running or away. Of the last, only the deferred have slots."""

    dag_id: str
    task_id: str
    pool: str
    deferred: bool
    instances: int
    slots: int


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
        self.instances[holding.dag_id, holding.task_id] += holding.instances

    def limit_on(self, dag_id: str, task: TaskSpec, *, resumes: bool = False) -> str | None:
        if (size := self.pools.get(task.pool)) is None:
            return f"the pool `{task.pool}`, which does not exist: make it with `verdag pools set`"
        if 0 <= size.slots < self.slots[task.pool] + task.pool_slots:
            used = f"{self.slots[task.pool]} of {size.slots} slots are in use, and it needs {task.pool_slots}"
            return f"room in the pool `{task.pool}`: {used}"
        most = task.max_active_tis_per_dag
        if most is not None and not resumes and self.instances[dag_id, task.task_id] >= most:
            return f"room under max_active_tis_per_dag={most}"
        return None


def limit_on(
    spec: DagSpec, task: TaskSpec, in_flight: Counter[str], usage: Usage | None, *, away: int = 0, resumes: bool = False
) -> str | None:
    """What keeps a scheduled instance from being queued, in words that `explain` shows.

    `in_flight` counts the run's own instances by task, and `away` those of this task. One that `resumes` after a
    deferral has its place already. A run of `verdag run` has no `usage`: it shares nothing.
    """
    if spec.max_active_tasks is not None and in_flight.total() >= spec.max_active_tasks:
        return f"room under max_active_tasks={spec.max_active_tasks}"
    for name in ("max_active_tis_per_dagrun", "max_active_tis_per_dag"):
        if (most := getattr(task, name)) is not None and not resumes and in_flight[task.task_id] + away >= most:
            return f"room under {name}={most}"
    return usage.limit_on(spec.dag_id, task, resumes=resumes) if usage else None
