"""Past runs, for an audit."""

from datetime import datetime

from sqlalchemy import Connection, select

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
