"""What the limits across runs need to know: which queued runs may start, what holds slots, how earlier runs ended."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime

from msgspec import Struct
from sqlalchemy import Connection, bindparam, case, exists, false, func, select

from verdag.core.model.reasons import Why
from verdag.core.model.runs import Run, RunType
from verdag.core.model.states import RunState, TaskState
from verdag.core.planner.concurrency import Holding, PoolSize
from verdag.engine.store.tables.configuration import pool
from verdag.engine.store.tables.dags import dag
from verdag.engine.store.tables.runs import dag_run, task_instance
from verdag.engine.store.tables.schedules import backfill

_SERVED = dag_run.c.standalone == false()


class RunQueue(Struct, frozen=True):
    """The queued runs of one DAG, or of one of its backfills, which has a limit of its own."""

    dag_id: str
    backfill_id: int | None
    limit: int
    running: int
    paused: bool
    backwards: bool


_QUEUED = (
    select(dag_run.c.dag_id, dag_run.c.backfill_id, func.min(dag_run.c.run_after).label("first_due"))
    .where(dag_run.c.state == RunState.QUEUED, _SERVED)
    .group_by(dag_run.c.dag_id, dag_run.c.backfill_id)
    .subquery()
)
_LINES = (
    select(
        _QUEUED.c.dag_id,
        _QUEUED.c.backfill_id,
        func.coalesce(backfill.c.max_active_runs, dag.c.max_active_runs),
        dag.c.is_paused | func.coalesce(backfill.c.is_paused & backfill.c.completed_at.is_(None), false()),
        backfill.c.run_backwards,
    )
    .join_from(_QUEUED, dag, dag.c.dag_id == _QUEUED.c.dag_id)
    .outerjoin(backfill, backfill.c.key == _QUEUED.c.backfill_id)
    .order_by(_QUEUED.c.first_due, _QUEUED.c.dag_id)
)
_RUNNING = (
    select(dag_run.c.dag_id, dag_run.c.backfill_id, func.count())
    .where(dag_run.c.state == RunState.RUNNING, _SERVED)
    .group_by(dag_run.c.dag_id, dag_run.c.backfill_id)
)
_HELD_BY = (dag_run.c.dag_id, task_instance.c.task_id, task_instance.c.pool, task_instance.c.state)
_HOLDINGS = (
    select(*_HELD_BY, func.count(), func.sum(task_instance.c.pool_slots))
    .join_from(task_instance, dag_run)
    .where(task_instance.c.token.is_not(None), _SERVED, dag_run.c.owner.is_distinct_from(bindparam("besides")))
    .group_by(*_HELD_BY)
)
_POOLS = select(pool.c.name, pool.c.slots, pool.c.include_deferred)


def run_queues(tx: Connection) -> list[RunQueue]:
    waiting = tx.execute(_LINES).all()
    if not waiting:
        return []
    running = Counter({(dag_id, backfill_id): count for dag_id, backfill_id, count in tx.execute(_RUNNING)})
    return [
        RunQueue(dag_id, backfill_id, limit, running[dag_id, backfill_id], bool(paused), bool(backwards))
        for dag_id, backfill_id, limit, paused, backwards in waiting
    ]


def front_of(tx: Connection, line: RunQueue, refused_versions: Collection[int]) -> list[tuple[int, int, datetime]]:
    """The key, version and due time of as many runs as the line has room for."""
    query = select(dag_run.c.key, dag_run.c.version_key, dag_run.c.run_after).where(
        dag_run.c.state == RunState.QUEUED,
        dag_run.c.dag_id == line.dag_id,
        dag_run.c.backfill_id == line.backfill_id,
        dag_run.c.version_key.not_in(refused_versions),
        _SERVED,
    )
    order = dag_run.c.run_after.desc() if line.backwards else dag_run.c.run_after, dag_run.c.key
    return [tuple(row) for row in tx.execute(query.order_by(*order).limit(line.limit - line.running))]


def pool_sizes(tx: Connection) -> dict[str, PoolSize]:
    return {name: PoolSize(slots, include_deferred) for name, slots, include_deferred in tx.execute(_POOLS)}


def holdings(tx: Connection, besides_owner: str = "") -> list[Holding]:
    rows = tx.execute(_HOLDINGS, {"besides": besides_owner})
    return [
        Holding(dag_id, task_id, name, state == TaskState.DEFERRED, count, slots)
        for dag_id, task_id, name, state, count, slots in rows
    ]


def previous_run(tx: Connection, run: Run, *, scheduled_only: bool) -> tuple[int, str, datetime] | None:
    """The key, id and logical date of the served run with the latest logical date before this one's."""
    query = select(dag_run.c.key, dag_run.c.run_id, dag_run.c.logical_date).where(
        dag_run.c.dag_id == run.dag_id, dag_run.c.logical_date < run.logical_date, _SERVED
    )
    if scheduled_only:
        query = query.where(dag_run.c.run_type != RunType.MANUAL)
    row = tx.execute(query.order_by(dag_run.c.logical_date.desc()).limit(1)).first()
    return tuple(row) if row else None


def opens_its_backfill(tx: Connection, run: Run) -> bool:
    first = select(func.min(dag_run.c.logical_date)).where(dag_run.c.backfill_id == run.backfill_id)
    return run.backfill_id is not None and tx.scalar(first) == run.logical_date


def task_states(tx: Connection, run_key: int) -> dict[str, set[TaskState]]:
    """A task of a cancelled backfill counts as `none`, as in Airflow: its date is still to be done."""
    row = task_instance.c
    why_skipped = case((row.state == TaskState.SKIPPED, row.reason))
    query = select(row.task_id, row.state, why_skipped).where(row.run_key == run_key)
    states: dict[str, set[TaskState]] = {}
    for task_id, state, reason in tx.execute(query.distinct()):
        is_cancelled = reason and reason.why == Why.BACKFILL_CANCELLED
        states.setdefault(task_id, set()).add(TaskState.NONE if is_cancelled else state)
    return states


def ran_before(tx: Connection, run: Run, task_id: str) -> bool:
    earlier = exists().where(
        dag_run.c.dag_id == run.dag_id,
        dag_run.c.logical_date < run.logical_date,
        _SERVED,
        task_instance.c.run_key == dag_run.c.key,
        task_instance.c.task_id == task_id,
    )
    return bool(tx.scalar(select(earlier)))
