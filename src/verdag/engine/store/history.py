"""Which runs the gate and an audit are about."""

from datetime import datetime

from sqlalchemy import Connection, case, exists, false, func, select

from verdag.core.model.states import RunState
from verdag.engine.store.tables.runs import dag_run


def green_runs(tx: Connection, dag_id: str | None, since: datetime | None) -> list[tuple[str, str]]:
    """The DAG and run ids of the runs that ended `success`, oldest first."""
    query = select(dag_run.c.dag_id, dag_run.c.run_id).where(dag_run.c.state == RunState.SUCCESS)
    if dag_id is not None:
        query = query.where(dag_run.c.dag_id == dag_id)
    if since is not None:
        query = query.where(dag_run.c.end_date >= since)
    return [(row.dag_id, row.run_id) for row in tx.execute(query.order_by(dag_run.c.key))]


def newest_in_schedule(tx: Connection, dag_id: str, now: datetime, logical_date: datetime | None) -> str | None:
    """The id of the run that comes last in the DAG's schedule, or of the one with this logical date.

    A run's place is the end of the period that it is for, so a backfill or a rerun of January is not tonight's run.
    One that is dated in the future counts from when it was due to start, or it would hide every run until then.
    """
    run = dag_run.c
    period_end = case((run.data_interval_end > run.logical_date, run.data_interval_end), else_=run.logical_date)
    place = func.coalesce(case((period_end < run.run_after, period_end)), run.run_after)
    other = dag_run.alias()
    is_served = exists().where(other.c.dag_id == dag_id, other.c.standalone == false())
    query = select(run.run_id).where(run.dag_id == dag_id, (run.standalone == false()) | ~is_served)
    if logical_date is None:
        query = query.where((run.state != RunState.QUEUED) | (run.run_after <= now))
    else:
        query = query.where(run.logical_date == logical_date)
    order = case((run.standalone == false(), place)).desc(), run.key.desc()  # `verdag run` keeps to no schedule
    return tx.scalars(query.order_by(*order).limit(1)).first()
