"""Deadlines, for the UI. As in Airflow, one that was met is no longer listed."""

from collections.abc import Collection

from sqlalchemy import Connection, case, select

from verdag.core.model.deadlines import DeadlineState
from verdag.engine.store.queries.filters import bounds, flag, refused
from verdag.engine.store.queries.listing import Listing, by_name
from verdag.engine.store.queries.runs import SHOWN
from verdag.engine.store.tables.callbacks import callback
from verdag.engine.store.tables.deadlines import deadline
from verdag.engine.store.tables.runs import dag_run

_MISSED = deadline.c.state == DeadlineState.MISSED

DEADLINES = Listing(
    rows=select(deadline, *dag_run.c["dag_id", "run_id", "uid"], callback.c.state.label("callback_state"))
    .select_from(deadline.join(dag_run).outerjoin(callback, callback.c.key == deadline.c.callback_key))
    .where(SHOWN, deadline.c.state.in_([DeadlineState.PENDING, DeadlineState.MISSED])),
    identity=[deadline.c.run_key, deadline.c.position],
    filters={
        "missed": flag(_MISSED),
        "teams": refused("Verdag has no teams."),
        **bounds("deadline_time", deadline.c.deadline_time),
        **bounds("last_updated_at", deadline.c.updated_at),
    },
    orders={
        "id": [],
        **by_name(deadline, "deadline_time", "created_at"),
        "last_updated_at": [deadline.c.updated_at],
        "missed": [case((_MISSED, 1), else_=0)],
        "dag_id": [dag_run.c.dag_id],
        "dag_run_id": [dag_run.c.run_id],
        "alert_name": [deadline.c.name],
        "callback_state": [callback.c.state],
        "callback_type": [deadline.c.callback_type],
    },
    default_order=["deadline_time"],
)

CALENDAR = Listing(
    rows=DEADLINES.rows,
    identity=[deadline.c.deadline_time],
    filters=bounds("deadline_time", deadline.c.deadline_time),
    orders={},
)


def runs_that_missed(tx: Connection, run_keys: Collection[int]) -> set[int]:
    return set(tx.scalars(select(deadline.c.run_key).where(deadline.c.run_key.in_(run_keys), _MISSED)))
