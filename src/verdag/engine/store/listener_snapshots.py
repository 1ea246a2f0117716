"""Reads the rows that a listener's objects are made from."""

from typing import Any

import msgspec
from sqlalchemy import Connection, Select, select, union

from verdag.core.model.deadlines import DeadlineState
from verdag.core.model.listeners import (
    AssetEventSnapshot,
    ConsumedEvent,
    DeadlineSnapshot,
    InstanceSnapshot,
    VersionSnapshot,
)
from verdag.core.model.runs import Run
from verdag.core.model.states import RunState
from verdag.engine.store import asset_events, deadlines, runs
from verdag.engine.store.tables.dags import dag_version
from verdag.engine.store.tables.runs import task_instance, task_try

_FIELDS = [name for name in InstanceSnapshot.__struct_fields__ if name in task_instance.c]
_ALL = select(*(task_instance.c[name] for name in _FIELDS), task_instance.c.mutation)


def instances_of(tx: Connection, run_key: int, limit: int | None) -> list[InstanceSnapshot]:
    found = _read(tx, _ALL.where(task_instance.c.run_key == run_key).limit(limit))
    return sorted(found, key=lambda each: (each.task_id, each.map_index))


def instance_of(tx: Connection, run_key: int, task_id: str | None, map_index: int) -> InstanceSnapshot | None:
    return next(iter(_read(tx, _ALL.filter_by(run_key=run_key, task_id=task_id, map_index=map_index))), None)


def versions_of(tx: Connection, run: Run) -> list[VersionSnapshot]:
    """Its own, and those that a try of it began on, oldest first."""
    of_tries = [select(table.c.version_key).where(table.c.run_key == run.key) for table in (task_instance, task_try)]
    keys = {run.version_key, *filter(None, tx.scalars(union(*of_tries)))}
    columns = [dag_version.c[name] for name in ("key", "uid", "number", "created_at", "code")]
    return [
        VersionSnapshot(
            key=row.key,
            uid=row.uid,
            number=row.number,
            created_at=row.created_at,
            bundle_name=row.code.bundle_name,
            bundle_version=row.code.bundle and row.code.bundle.version,
        )
        for row in tx.execute(select(*columns).where(dag_version.c.key.in_(keys)).order_by(dag_version.c.key))
    ]


def consumed_by(tx: Connection, run_key: int) -> list[ConsumedEvent]:
    consumed = []
    for event, aliases in asset_events.consumed_by(tx, run_key):
        dag_id, run_id = event.source_dag_id, event.source_run_id
        source = runs.find_run(tx, dag_id, run_id) if dag_id and run_id else None
        instance = instance_of(tx, source.key, event.source_task_id, event.source_map_index) if source else None
        snapshot = msgspec.convert(msgspec.to_builtins(event) | {"aliases": aliases}, AssetEventSnapshot)
        consumed.append(ConsumedEvent(event=snapshot, run=source, instance=instance))
    return consumed


def deadlines_of(tx: Connection, run: Run) -> list[DeadlineSnapshot]:
    """Airflow forgets a deadline that was met, once it has told of the run's success."""
    return [
        DeadlineSnapshot(
            time=each.deadline_time,
            missed=each.state == DeadlineState.MISSED,
            position=each.position if each.version_key == run.version_key else None,
        )
        for each in deadlines.of_run(tx, run.key)
        if each.deadline_time and (each.state != DeadlineState.MET or run.state == RunState.SUCCESS)
    ]


def _read(tx: Connection, query: Select[Any]) -> list[InstanceSnapshot]:
    return [
        InstanceSnapshot(
            **dict(zip(_FIELDS, row, strict=False)), priority_weight=row.mutation and row.mutation.priority_weight
        )
        for row in tx.execute(query)
    ]
