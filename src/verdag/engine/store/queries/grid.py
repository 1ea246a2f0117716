"""What the UI's pages of one DAG read: its grid, Gantt chart and calendar."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, Row, func, select

from verdag.core.model.states import RUN_ENDED, TaskState
from verdag.engine.store.queries.filters import Condition, bounds, refused
from verdag.engine.store.queries.listing import Listing
from verdag.engine.store.queries.runs import DURATION, RUNS, SHOWN
from verdag.engine.store.tables.runs import dag_run, task_instance, task_try

_ti = task_instance.c

GRID_RUNS = replace(
    RUNS.with_filters(
        triggering_user=RUNS.filters["triggering_user_name_pattern"],
        triggering_user_prefix=RUNS.filters["triggering_user_name_prefix_pattern"],
    ),
    default_order=["run_after"],
    has_cursor=False,
)

CALENDAR = Listing(
    rows=select(*dag_run.c["dag_id", "logical_date", "state"]).where(SHOWN, dag_run.c.logical_date.is_not(None)),
    identity=[dag_run.c.logical_date],
    filters={
        **bounds("logical_date", dag_run.c.logical_date),
        **{f"partition_date_{bound}": refused("No DAG here is partitioned.") for bound in ("gte", "gt", "lte", "lt")},
    },
    orders={},
)

Tally = tuple[str, TaskState, int, datetime | None, datetime | None, int]


def tallies(tx: Connection, run_key: int) -> Sequence[Tally]:
    """For each task and state: how many instances, their first start and last end, and how many have a note."""
    figures = func.count(), func.min(_ti.start_date), func.max(_ti.end_date), func.count(func.nullif(_ti.note, ""))
    query = select(_ti.task_id, _ti.state, *figures).where(_ti.run_key == run_key).group_by(_ti.task_id, _ti.state)
    return tx.execute(query).all()


def earlier_versions(tx: Connection, run_key: int) -> dict[str, int]:
    """The key of the oldest version of each task that ran before its run moved."""
    query = select(_ti.task_id, func.min(_ti.version_key)).where(_ti.run_key == run_key, _ti.version_key.is_not(None))
    return {row[0]: row[1] for row in tx.execute(query.group_by(_ti.task_id))}


def tasks_with_notes(tx: Connection, run_key: int) -> frozenset[str]:
    return frozenset(tx.scalars(select(_ti.task_id).where(_ti.run_key == run_key, _ti.note.is_not(None))))


def unmapped_tries(tx: Connection, run_key: int) -> list[Row[Any]]:
    """By task and try. An instance that waits for its next try has no start of its own, and gives way to its last."""
    names = "task_id", "try_number", "state", "scheduled_at", "queued_at", "start_date", "end_date"
    tries = {
        (row.task_id, row.try_number): row
        for table in (task_instance, task_try)
        for row in tx.execute(select(*table.c[names]).filter_by(run_key=run_key, map_index=-1))
    }
    return [tries[key] for key in sorted(tries)]


def newest_runs(tx: Connection, dag_id: str, count: int) -> Sequence[Row[Any]]:
    columns = dag_run.c["dag_id", "run_id", "logical_date", "run_after", "start_date", "end_date", "state"]
    query = select(dag_run.c.key.label("id"), *columns, DURATION.label("duration"))
    return tx.execute(_newest(query, dag_id, count)).all()


def newest_durations(tx: Connection, dag_id: str, count: int) -> list[float]:
    ended = dag_run.c.state.in_(RUN_ENDED)
    return [each for each in tx.scalars(_newest(select(DURATION), dag_id, count, ended)) if each is not None]


def _newest(query: Any, dag_id: str, count: int, *scope: Condition) -> Any:
    query = query.where(SHOWN, dag_run.c.dag_id == dag_id, *scope)
    return query.order_by(dag_run.c.run_after.desc(), dag_run.c.key.desc()).limit(count)
