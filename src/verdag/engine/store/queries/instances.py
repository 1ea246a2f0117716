"""Task instances across runs, their earlier tries, and their XComs."""

from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any, Literal

from sqlalchemy import Connection, Row, Text, and_, case, false, func, select, true

from verdag.core.model.errors import NotFound
from verdag.core.model.reasons import label
from verdag.engine.store.queries.filters import Filter, Integer, Number, Term, any_of, bounds, equal, patterns
from verdag.engine.store.queries.listing import Listing, WideRow, by_name
from verdag.engine.store.queries.runs import SHOWN, of_versions
from verdag.engine.store.tables.columns import whole_key
from verdag.engine.store.tables.dags import dag
from verdag.engine.store.tables.runs import dag_run, task_instance, task_try
from verdag.engine.store.tables.task_data import rendered_fields, xcom

Address = tuple[int, str, int]  # a run's key, a task id and a map index

# Airflow's states. No instance here is ever `restarting`.
StateName = Literal[
    "none", "no_status", "scheduled", "queued", "running", "deferred", "up_for_retry", "up_for_reschedule",
    "success", "failed", "skipped", "upstream_failed", "removed", "restarting", "awaiting_input",
]  # fmt: skip

_ti = task_instance.c
_OF_RUN = dag_run.c["dag_id", "run_id", "logical_date", "run_after"]
_VERSION = func.coalesce(_ti.version_key, dag_run.c.version_key).label("version_key")
_RENDERED_INDEX = func.coalesce(_ti.rendered_map_index, case((_ti.map_index >= 0, _ti.map_index.cast(Text))))
_OWN = [column for column in _ti if column.name not in {"error", "resumption", "token", "version_key"}]


def _in_states(names: list[str]) -> Any:
    wanted = _ti.state.in_(["none" if name == "no_status" else name for name in names])
    if not set(names) <= {"queued", "running", "deferred"}:
        return wanted
    # Just these have a token, and its index finds their runs without reading any history.
    live = task_instance.alias()
    return wanted & _ti.run_key.in_(select(live.c.run_key).where(live.c.token.is_not(None)))


INSTANCES = Listing(
    rows=select(*_OWN, *_OF_RUN, _VERSION, dag_run.c.uid).join_from(task_instance, dag_run).where(SHOWN),
    identity=_ti["run_key", "task_id", "map_index"].values(),
    default_order=["map_index"],
    has_cursor=True,
    filters={
        "task_id": equal(_ti.task_id),
        "map_index": any_of(_ti.map_index, Integer),
        "state": Filter(StateName, _in_states, many=True),
        "try_number": any_of(_ti.try_number, Integer),
        "pool": any_of(_ti.pool),
        "queue": any_of(_ti.queue),
        "operator": any_of(_ti.operator_class),
        "executor": Filter(Term, lambda _: false(), many=True),  # a task cannot name an executor of its own
        "version_number": of_versions(_VERSION),
        **bounds("run_after", dag_run.c.run_after),
        **bounds("logical_date", dag_run.c.logical_date),
        **bounds("start_date", _ti.start_date, null_is_future=True),
        **bounds("end_date", _ti.end_date, null_is_future=True),
        **bounds("updated_at", _ti.updated_at),
        **bounds("duration", _ti.duration, Number),
        **patterns("dag_id", dag_run.c.dag_id),
        **patterns("run_id", dag_run.c.run_id),
        **patterns("task_display_name", func.coalesce(_ti.display_name, _ti.task_id)),
        **patterns("pool_name", _ti.pool),
        **patterns("queue_name", _ti.queue),
        **patterns("operator_name", _ti.operator),
        **patterns("rendered_map_index", _RENDERED_INDEX),
    },
    orders={
        "id": _ti["run_key", "task_id", "map_index"].values(),
        "operator": [_ti.operator_class],
        "rendered_map_index": [func.substr(_ti.rendered_map_index, 1, 200, type_=Text), _ti.map_index],
        **by_name(task_instance, "state", "duration", "start_date", "end_date", "map_index", "try_number"),
        **by_name(dag_run, "logical_date", "run_after", "data_interval_start", "data_interval_end"),
    },
)
INSTANCES_IN_BATCH = INSTANCES.with_filters(
    dag_ids=any_of(dag_run.c.dag_id),
    dag_run_ids=any_of(dag_run.c.run_id),
    task_ids=any_of(_ti.task_id),
    **bounds("start_date", _ti.start_date),
    **bounds("end_date", _ti.end_date),
)
IS_EXPANDED = _ti.map_index >= 0

XCOMS = Listing(
    rows=select(*xcom.c["run_key", "task_id", "map_index", "is_dag_result", "created_at"], whole_key(xcom), *_OF_RUN)
    .add_columns(dag_run.c.version_key)
    .join_from(xcom, dag_run)
    .where(SHOWN),
    identity=xcom.c["run_key", "task_id", "map_index", "key"].values(),
    default_order=["dag_id", "task_id", "run_id", "map_index", "key"],
    filters={
        "xcom_key": equal(xcom.c.key),
        "map_index": equal(xcom.c.map_index, Integer),
        "exclude_internal_keys": Filter(bool, lambda _: true()),  # only a loop leaves such keys
        "map_index_filter": equal(xcom.c.map_index, Integer),
        **bounds("run_after", dag_run.c.run_after),
        **bounds("logical_date", dag_run.c.logical_date),
        **patterns("xcom_key", whole_key(xcom).element),
        **patterns("run_id", dag_run.c.run_id),
        **patterns("task_id", xcom.c.task_id),
        **patterns(
            "dag_display_name", select(dag.c.display_name).where(dag.c.dag_id == dag_run.c.dag_id).scalar_subquery()
        ),
    },
    orders={
        "timestamp": [xcom.c.created_at],
        **by_name(xcom, "key", "task_id", "map_index"),
        **by_name(dag_run, "dag_id", "run_id", "run_after"),
        "region_id": [],  # only a loop has regions
        "region_index": [],
    },
)

_AT_ONCE = 500


def address(row: Row[Any]) -> Address:
    return row.run_key, row.task_id, row.map_index


def instance_row(tx: Connection, dag_id: str, run_id: str, task_id: str, map_index: int) -> Row[Any]:
    if row := INSTANCES.first(tx, dag_id=dag_id, run_id=run_id, task_id=task_id, map_index=map_index):
        return row
    raise NotFound(f"The task instance `{label(task_id, map_index)}` was not found in run `{run_id}` of `{dag_id}`.")


def instance_rows(tx: Connection, addresses: Collection[Address]) -> list[Row[Any]]:
    wanted = set(addresses)
    rows = (row for scope in _scopes(task_instance, wanted) for row in INSTANCES.all(tx, scope))
    return [row for row in rows if address(row) in wanted]


def rendered_fields_of(tx: Connection, addresses: Collection[Address]) -> dict[Address, Any]:
    scopes = _scopes(rendered_fields, addresses)
    rows = (row for scope in scopes for row in tx.execute(select(rendered_fields).where(scope)))
    return {(row.run_key, row.task_id, row.map_index): row.fields for row in rows}


def _scopes(table: Any, addresses: Collection[Address]) -> list[Any]:
    """Conditions that an index serves, each for some of one run's instances. They match few others."""
    scopes = []
    for run_key, of_run in groupby(sorted(addresses), key=lambda each: each[0]):
        keys = list(of_run)
        for start in range(0, len(keys), _AT_ONCE):
            _, task_ids, indexes = map(set, zip(*keys[start : start + _AT_ONCE], strict=True))
            scopes.append(
                and_(table.c.run_key == run_key, table.c.task_id.in_(task_ids), table.c.map_index.in_(indexes))
            )
    return scopes


def earlier_tries(tx: Connection, run_key: int, task_id: str, map_index: int) -> Sequence[Row[Any]]:
    query = select(task_try).filter_by(run_key=run_key, task_id=task_id, map_index=map_index)
    return tx.execute(query.order_by(task_try.c.try_number)).all()


def xcom_text(tx: Connection, entry: Row[Any]) -> str:
    """The JSON of a row of `XCOMS`."""
    names = {"run_key": entry.run_key, "task_id": entry.task_id, "map_index": entry.map_index, "key": entry.key}
    return str(tx.scalar(select(xcom.c.value).filter_by(**names)))


def results(tx: Connection, run_key: int, task_ids: Collection[str] | None) -> Sequence[WideRow]:
    """What these tasks returned or, without ids, those that are the DAG's result."""
    chosen = xcom.c.is_dag_result if task_ids is None else xcom.c.task_id.in_(task_ids)
    query = select(*xcom.c["task_id", "map_index", "value"]).filter_by(run_key=run_key, key="return_value")
    return tx.execute(query.where(chosen).order_by(xcom.c.task_id, xcom.c.map_index)).all()
