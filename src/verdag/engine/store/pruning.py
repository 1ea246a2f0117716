"""Deletes history. Each function says again what may go, so that a run cleared meanwhile is safe."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Table, and_, delete, exists, false, func, select, true, tuple_

from verdag.core.model.evidence import Decision
from verdag.core.model.runs import RunType
from verdag.core.model.states import RUN_ENDED
from verdag.engine.store.tables.access import event_log
from verdag.engine.store.tables.callbacks import callback
from verdag.engine.store.tables.dags import dag, dag_version
from verdag.engine.store.tables.deadlines import deadline
from verdag.engine.store.tables.runs import dag_run, task_instance, task_try
from verdag.engine.store.tables.schedules import asset_event, backfill, consumed_event, queued_event
from verdag.engine.store.tables.task_data import task_state

Condition = ColumnElement[bool]


def _of_dags(column: ColumnElement[str], dag_ids: Collection[str]) -> Condition:
    return column.in_(dag_ids) if dag_ids else true()


def old_runs(before: datetime, dag_ids: Collection[str]) -> Condition:
    """Each DAG's last scheduled run is not among them: `depends_on_past` and the `prev_` dates read it."""
    later = dag_run.alias("later")
    has_successor = exists().where(
        later.c.dag_id == dag_run.c.dag_id,
        later.c.standalone == false(),
        later.c.logical_date > dag_run.c.logical_date,
        later.c.run_type == RunType.SCHEDULED,
        later.c.end_date.is_not(None),
    )
    return and_(
        dag_run.c.state.in_(RUN_ENDED),
        dag_run.c.end_date < before,
        (dag_run.c.run_type != RunType.SCHEDULED) | has_successor,
        _of_dags(dag_run.c.dag_id, dag_ids),
    )


ACCEPTED: Condition = dag_run.c.decision == Decision.ACCEPT.value


def run_keys(tx: Connection, which: Condition) -> list[int]:
    """Oldest first."""
    return sorted(tx.scalars(select(dag_run.c.key).where(which)))


def count_runs(tx: Connection, which: Condition) -> int:
    return tx.scalar(select(func.count()).select_from(dag_run).where(which)) or 0


def delete_runs(tx: Connection, keys: Collection[int], which: Condition) -> list[str]:
    """Their uids."""
    return list(tx.scalars(delete(dag_run).where(dag_run.c.key.in_(keys), which).returning(dag_run.c.uid)))


def leftovers(before: datetime, now: datetime, dag_ids: Collection[str]) -> dict[str, tuple[Table, Condition]]:
    """By name, the rows that no remaining run needs."""
    of_a_run = exists().where(dag_run.c.dag_id == event_log.c.dag_id, dag_run.c.run_id == event_log.c.run_id)
    events = and_(event_log.c.created_at < before, ~of_a_run, _of_dags(event_log.c.dag_id, dag_ids))
    asset_events = and_(
        asset_event.c.created_at < before,
        ~exists().where(queued_event.c.event_key == asset_event.c.key),
        ~exists().where(consumed_event.c.event_key == asset_event.c.key),
        _of_dags(asset_event.c.source_dag_id, dag_ids),
    )
    backfills = and_(
        backfill.c.completed_at < before,
        ~exists().where(dag_run.c.backfill_id == backfill.c.key),
        _of_dags(backfill.c.dag_id, dag_ids),
    )
    versions = and_(
        dag_version.c.created_at < before,
        ~exists().where(dag_run.c.version_key == dag_version.c.key),
        ~exists().where(callback.c.version_key == dag_version.c.key),
        ~exists().where(deadline.c.version_key == dag_version.c.key),
        dag_version.c.key.not_in(select(dag.c.version_key)),
        dag_version.c.key.not_in(select(task_try.c.version_key).distinct()),
        dag_version.c.key.not_in(select(task_instance.c.version_key).where(task_instance.c.version_key.is_not(None))),
        _of_dags(dag_version.c.dag_id, dag_ids),
    )
    callbacks = and_(callback.c.run_key.is_(None), callback.c.end_date < before, false() if dag_ids else true())
    return {
        "event log entries": (event_log, events),
        "asset events": (asset_event, asset_events),
        "backfills": (backfill, backfills),
        "callbacks": (callback, callbacks),
        "versions": (dag_version, versions),
        "expired task states": (task_state, task_state.c.expires_at < now),
    }


def delete_some(tx: Connection, table: Table, which: Condition, limit: int) -> int:
    some = select(*table.primary_key).where(which).limit(limit).correlate(None)
    return tx.execute(delete(table).where(tuple_(*table.primary_key).in_(some))).rowcount
