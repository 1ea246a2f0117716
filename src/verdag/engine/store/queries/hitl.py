"""The requests for input across runs, each with its task instance."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, and_, func, select

from verdag.core.model.states import WAITS_FOR_EVENT
from verdag.engine.store.queries.filters import Condition, Integer, any_of, bounds, equal, flag, patterns
from verdag.engine.store.queries.instances import INSTANCES
from verdag.engine.store.queries.listing import Listing, by_name
from verdag.engine.store.queries.runs import SHOWN
from verdag.engine.store.tables.dags import dag
from verdag.engine.store.tables.hitl import hitl_detail
from verdag.engine.store.tables.runs import dag_run, task_instance

_ti, _hitl = task_instance.c, hitl_detail.c
_TRY = [column.name for column in hitl_detail.primary_key]
_OWN = [column for column in _hitl if column.name not in _TRY]
_OF_LATEST_TRY = and_(
    *(_hitl[name] == _ti[name] for name in _TRY),
    _ti.run_key.in_(select(hitl_detail.alias().c.run_key)),  # so that no plan begins by reading every instance
)
_JOINED = hitl_detail.join(task_instance, _OF_LATEST_TRY).join(dag_run, dag_run.c.key == _ti.run_key)

IS_PENDING = _hitl.responded_at.is_(None) & _ti.state.in_(sorted(WAITS_FOR_EVENT))
HAS_PENDING_ACTIONS = dag.c.dag_id.in_(
    select(dag_run.c.dag_id).select_from(_JOINED).where(IS_PENDING, SHOWN).correlate(None)
)

HITL_DETAILS = Listing(
    rows=INSTANCES.rows.add_columns(*_OWN).join_from(task_instance, hitl_detail, _OF_LATEST_TRY),
    identity=INSTANCES.identity,
    default_order=["ti_id"],
    filters={
        "task_id": equal(_ti.task_id),
        "map_index": equal(_ti.map_index, Integer),
        "state": INSTANCES.filters["state"],
        "response_received": flag(_hitl.responded_at.is_not(None)),
        "responded_by_user_id": any_of(_hitl.responded_by_id),
        "responded_by_user_name": any_of(_hitl.responded_by_name),
        "subject_search": patterns("subject", _hitl.subject)["subject_pattern"],
        "body_search": patterns("body", _hitl.body)["body_pattern"],
        **patterns("dag_id", dag_run.c.dag_id),
        **patterns("task_id", _ti.task_id),
        **bounds("created_at", _hitl.created_at),
    },
    orders={
        "ti_id": INSTANCES.orders["id"],
        "responded_by_user_id": [_hitl.responded_by_id],
        "responded_by_user_name": [_hitl.responded_by_name],
        "task_display_name": [func.coalesce(_ti.display_name, _ti.task_id)],
        "rendered_map_index": INSTANCES.orders["rendered_map_index"],
        "task_instance_operator": [_ti.operator_class],
        "task_instance_state": [_ti.state],
        **by_name(hitl_detail, "subject", "responded_at", "created_at"),
        **by_name(dag_run, "dag_id", "run_id", "run_after"),
    },
)


def requests_of_any_run(
    tx: Connection, dag_id: str | None, run_key: int | None, *, only_pending: bool
) -> Sequence[Row[Any]]:
    """Oldest first, with those of `verdag run`, which the API does not show."""
    wanted: list[Condition] = [IS_PENDING] if only_pending else []
    wanted += [column == value for column, value in ((dag_run.c.dag_id, dag_id), (dag_run.c.key, run_key)) if value]
    query = select(dag_run.c.dag_id, dag_run.c.run_id, hitl_detail, _ti.state, _ti.due_at).select_from(_JOINED)
    return tx.execute(query.where(*wanted).order_by(_hitl.created_at, *hitl_detail.primary_key)).all()
