"""The home page and the list of DAGs."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Query, Response
from sqlalchemy import Row

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput
from verdag.core.model.states import RunState, TaskState
from verdag.engine.api.deps import StoreDep, UserDep
from verdag.engine.api.ui.links import linked_expression
from verdag.engine.api.ui.routing import ui_router
from verdag.engine.api.v2.list_params import asking
from verdag.engine.api.v2.routing import ANY, DAG, Document, collection, reply
from verdag.engine.api.v2.views import Views, reading
from verdag.engine.store.queries import dags, grid, overview
from verdag.engine.store.queries.filters import Moment
from verdag.engine.store.queries.listing import ListParams

router = ui_router()

MOST_COUNTED = 100_000
_AIRFLOW_STATES = ("restarting", "awaiting_input")  # which no instance has here


@router.get("/dags")
def get_dags_ui(
    store: StoreDep,
    user: UserDep,
    ask: Annotated[ListParams, asking(overview.DAG_LIST)],
    dag_runs_limit: Annotated[int, Query(ge=0, le=limits.PAGE_SIZE)] = 10,
) -> Response:
    with reading(store) as views:
        page = overview.DAG_LIST.page(views.tx, ask)
        return collection("dags", (_card(views, row, user.name, dag_runs_limit) for row in page.rows), page)


@router.get(f"{DAG}/latest_run")
def get_latest_run_info(dag_id: str, store: StoreDep) -> Response:
    if dag_id == ANY:
        raise InvalidInput(f"`{ANY}` cannot stand for the DAG here.", "Name one.")
    with store.read() as tx:
        return reply(next((row._asdict() for row in grid.newest_runs(tx, dag_id, 1)), None))


@router.get("/backfills")
def list_backfills_ui(store: StoreDep, ask: Annotated[ListParams, asking(overview.BACKFILL_LIST)]) -> Response:
    with reading(store) as views:
        page = overview.BACKFILL_LIST.page(views.tx, ask)
        return collection("backfills", map(views.backfill, page.rows), page)


@router.get("/dashboard/dag_stats")
def dag_stats(store: StoreDep) -> Response:
    """Each figure is the length of the list that its button opens."""
    with store.read() as tx:
        return reply(
            {
                "active_dag_count": overview.count_dags(tx, paused=False),
                "failed_dag_count": overview.count_dags(tx, last_dag_run_state=RunState.FAILED),
                "running_dag_count": overview.count_dags(tx, dag_run_state=RunState.RUNNING),
                "queued_dag_count": overview.count_dags(tx, dag_run_state=RunState.QUEUED),
            }
        )


@router.get("/dashboard/historical_metrics_data")
def historical_metrics(store: StoreDep, start_date: Moment, end_date: Moment | None = None) -> Response:
    with store.read() as tx:
        runs, instances = overview.states_between(tx, start_date, end_date or datetime.now(UTC), MOST_COUNTED)
    counts = dict.fromkeys([*TaskState, *_AIRFLOW_STATES], 0) | instances
    counts["no_status"] = counts.pop(TaskState.NONE)
    return reply(
        {
            "dag_run_states": dict.fromkeys(RunState, 0) | runs,
            "task_instance_states": counts,
            "dag_run_counts_are_lower_bounds": sum(runs.values()) == MOST_COUNTED,
            "task_instance_counts_are_lower_bounds": sum(instances.values()) == MOST_COUNTED,
        }
    )


def _card(views: Views, row: Row[Any], user: str, runs: int) -> Document:
    return {
        **views.dag(row),
        "asset_expression": row.asset_condition and linked_expression(views.tx, row.asset_condition),
        "latest_dag_runs": [run._asdict() for run in grid.newest_runs(views.tx, row.dag_id, runs)],
        "pending_actions": [],
        "is_favorite": dags.is_favorite(views.tx, row.dag_id, user),
    }
