"""The SQL behind what people do to DAGs and runs."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, false, select, update

from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.runs import Run
from verdag.core.model.spec import DagSpec
from verdag.engine.store.instances import columns_from_spec
from verdag.engine.store.runs import RUN_COLUMNS, as_run
from verdag.engine.store.tables.dags import BUNDLE_VERSION, dag, dag_version, import_error
from verdag.engine.store.tables.hitl import hitl_detail
from verdag.engine.store.tables.runs import dag_run, task_instance, task_try
from verdag.engine.store.tables.task_data import rendered_fields, task_state, xcom


class ListedDag(NamedTuple):
    dag_id: str
    file: str | None
    owners: str
    is_paused: bool
    display_name: str
    description: str | None
    timetable_summary: str | None
    max_active_runs: int
    next_logical_date: datetime | None
    next_run_after: datetime | None
    bundle: str
    bundle_version: str


class ListedError(NamedTuple):
    bundle: str
    file: str
    message: str


def listed_dags(tx: Connection) -> list[ListedDag]:
    """Those whose file is gone or broken are left out."""
    own = (dag.c[name] for name in ListedDag._fields[:-1])
    query = select(*own, BUNDLE_VERSION).join_from(dag, dag_version).where(dag.c.is_stale == false())
    return sorted(ListedDag._make(row) for row in tx.execute(query))


def import_errors(tx: Connection) -> list[ListedError]:
    return sorted(ListedError(row.bundle, row.file, row.message) for row in tx.execute(select(import_error)))


def runs_between(
    tx: Connection,
    dag_id: str,
    earliest: datetime | None,
    latest: datetime | None,
    *,
    dated: bool = False,
    standalone_too: bool = False,
) -> list[Run]:
    """By logical date, both included. With neither, runs that have none are found too, unless `dated`."""
    query = select(*RUN_COLUMNS).where(dag_run.c.dag_id == dag_id)
    if not standalone_too:
        query = query.where(dag_run.c.standalone == false())
    if dated:
        query = query.where(dag_run.c.logical_date.is_not(None))
    if earliest:
        query = query.where(dag_run.c.logical_date >= earliest)
    if latest:
        query = query.where(dag_run.c.logical_date <= latest)
    return list(map(as_run, tx.execute(query.order_by(dag_run.c.run_after, dag_run.c.key))))


def follow_spec(tx: Connection, run_key: int, spec: DagSpec, instances: Sequence[Instance]) -> None:
    """Gives instances the pool, queue and operator that they have in another version."""
    if instances:
        columns = {task.task_id: columns_from_spec(spec, task) for task in spec.tasks}
        statement = update(task_instance).where(
            task_instance.c.run_key == run_key,
            task_instance.c.task_id == bindparam("task"),
            task_instance.c.map_index == bindparam("index"),
        )
        rows = [{"task": each.task_id, "index": each.map_index, **columns[each.task_id]} for each in instances]
        tx.execute(statement, rows)


def set_instance_note(tx: Connection, run_key: int, key: InstanceKey, note: str | None) -> None:
    columns = task_instance.c
    named = update(task_instance).where(
        columns.run_key == run_key, columns.task_id == key[0], columns.map_index == key[1]
    )
    tx.execute(named.values(note=note))


def delete_instances(tx: Connection, run_key: int, keys: Collection[InstanceKey]) -> None:
    """With all that they left."""
    for table in (task_instance, task_try, xcom, rendered_fields, task_state, hitl_detail):
        named = table.c.task_id == bindparam("task"), table.c.map_index == bindparam("index")
        rows = [{"task": task_id, "index": map_index} for task_id, map_index in keys]
        tx.execute(delete(table).where(table.c.run_key == run_key, *named), rows)


def delete_runs(tx: Connection, keys: Collection[int]) -> None:
    tx.execute(delete(dag_run).where(dag_run.c.key.in_(keys)))


def delete_dag(tx: Connection, dag_id: str) -> None:
    """After its served runs. The versions that `verdag run` used stay with their runs."""
    tx.execute(delete(dag).where(dag.c.dag_id == dag_id))
    in_use = exists().where(dag_run.c.version_key == dag_version.c.key)
    tx.execute(delete(dag_version).where(dag_version.c.dag_id == dag_id, ~in_use))
