"""The life of an asset event: held, recorded, queued for each DAG that waits on it, and consumed by a run."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, Select, bindparam, delete, false, insert, select, true, update

from verdag.core.model.assets import AssetUpdate, EventSource
from verdag.core.model.instances import Instance
from verdag.core.model.listeners import AssetEventSnapshot
from verdag.core.model.runs import Run
from verdag.core.model.states import TaskState
from verdag.engine.store import assets, dialects, listeners
from verdag.engine.store.assets import ASSET_COLUMNS, StoredAsset, alias_key, refers_to
from verdag.engine.store.runs import RUN_COLUMNS, as_run
from verdag.engine.store.tables.dags import dag
from verdag.engine.store.tables.runs import dag_run, task_instance
from verdag.engine.store.tables.schedules import (
    alias_asset,
    alias_event,
    asset,
    asset_alias,
    asset_event,
    asset_reference,
    consumed_event,
    held_update,
    queued_event,
)

log = logging.getLogger(__name__)


class AssetEvent(Struct, frozen=True):
    key: int
    created_at: datetime
    extra: dict[str, Any]
    source_dag_id: str | None
    source_run_id: str | None
    source_task_id: str | None
    source_map_index: int
    watcher: str | None
    asset: StoredAsset

    @property
    def origin(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name.startswith("source_")}


class Queued(NamedTuple):
    event_key: int
    asset_key: int
    created_at: datetime
    weighed: bool


_EVENT_COLUMNS = [asset_event.c[name] for name in AssetEvent.__struct_fields__[:-1]]
_EVENTS = select(*_EVENT_COLUMNS, *ASSET_COLUMNS).select_from(asset_event.join(asset))


def emit(tx: Connection, source: EventSource, updates: Iterable[AssetUpdate], now: datetime) -> None:
    news: list[AssetEventSnapshot] = []
    for each in updates:
        stored = assets.find_asset(tx, each.asset)
        if not stored and each.asset.name and each.asset.uri:
            stored = assets.put_asset(tx, each.asset, each.asset_extra, now)
        if stored:
            add_event(tx, stored, each.extra, now, source, each.aliases, news=news)
        else:
            unknown = each.asset.name or each.asset.uri
            log.warning("%s.%s has the outlet %r, which no DAG defines.", source.dag_id, source.task_id, unknown)
    listeners.tell_of_asset_events(tx, news, now)


def add_event(
    tx: Connection,
    updated: StoredAsset,
    extra: dict[str, Any],
    now: datetime,
    source: EventSource | None = None,
    aliases: Collection[str] = (),
    watcher: str | None = None,
    news: list[AssetEventSnapshot] | None = None,
) -> int:
    """Records an event and queues it for each DAG that waits on it and is not paused. Gives its key.

    With `news`, what the listeners are to be told is added to that list, so that one process can tell them of many.
    """
    origin = {f"source_{name}": value for name, value in asdict(source).items()} if source else {}
    row = insert(asset_event).values(asset_key=updated.key, extra=extra, created_at=now, watcher=watcher, **origin)
    key, has_listeners = tx.execute(row.returning(asset_event.c.key, listeners.ANY_SERVED)).one()
    if has_listeners:
        about = {"asset": updated.snapshot, "extra": extra, "aliases": tuple(sorted(aliases)), **origin}
        event = AssetEventSnapshot(key=key, created_at=now, **about)
        if news is None:
            listeners.tell_of_asset_events(tx, [event], now)
        else:
            news.append(event)
    for alias in (alias_key(tx, name) for name in sorted(aliases)):
        tx.execute(insert(alias_event).values(alias_key=alias, event_key=key))
        resolved = dialects.insert_into(tx, alias_asset).values(alias_key=alias, asset_key=updated.key)
        tx.execute(resolved.on_conflict_do_nothing())

    reference = asset_reference.c
    meant = refers_to(updated.name, updated.uri)
    if aliases:
        meant |= (reference.is_alias == true()) & reference.name.in_(aliases)
    paused = select(dag.c.is_paused).where(dag.c.dag_id == reference.dag_id).scalar_subquery()
    waiting = select(reference.dag_id).where(reference.role == "schedule", meant, paused == false())
    if rows := [{"dag_id": dag_id} for dag_id in tx.scalars(waiting.distinct())]:
        tx.execute(insert(queued_event).values(event_key=key, asset_key=updated.key, created_at=now), rows)
    return int(key)


def hold(tx: Connection, run_key: int, instance: Instance, updates: Sequence[AssetUpdate]) -> None:
    """In place of what an earlier try of the instance updated."""
    values = {"try_number": instance.try_number, "updates": updates}
    row = dialects.insert_into(tx, held_update).values(
        run_key=run_key, task_id=instance.task_id, map_index=instance.map_index, **values
    )
    tx.execute(row.on_conflict_do_update(index_elements=held_update.primary_key.columns, set_=values))


def take_held(tx: Connection, run: Run) -> list[tuple[EventSource, list[AssetUpdate]]]:
    """What was held back for a run, without the updates of tries whose success no longer stands."""
    held = held_update.c
    same_try = [task_instance.c[name] == held[name] for name in ("run_key", "task_id", "map_index", "try_number")]
    query = select(held.task_id, held.map_index, held.updates).where(
        held.run_key == run.key, *same_try, task_instance.c.state == TaskState.SUCCESS
    )
    rows = tx.execute(query.order_by(task_instance.c.end_date, held.task_id, held.map_index)).all()
    tx.execute(delete(held_update).where(held.run_key == run.key))
    return [(EventSource(run.dag_id, run.run_id, row.task_id, row.map_index), row.updates) for row in rows]


def queue_of(tx: Connection, dag_id: str) -> list[Queued]:
    columns = [queued_event.c[name] for name in Queued._fields]
    return [Queued(*row) for row in tx.execute(select(*columns).where(queued_event.c.dag_id == dag_id))]


def keep_waiting(tx: Connection, dag_id: str, queued: Sequence[Queued]) -> None:
    """These are not enough for a run, so nothing need be done until there is another."""
    _for_each(tx, update(queued_event).values(weighed=True), dag_id, [each for each in queued if not each.weighed])


def consume(tx: Connection, run: Run, queued: Sequence[Queued]) -> None:
    tx.execute(insert(consumed_event), [{"run_key": run.key, "event_key": each.event_key} for each in queued])
    _for_each(tx, delete(queued_event), run.dag_id, queued)


def consumed_by(tx: Connection, run_key: int) -> list[tuple[AssetEvent, list[str]]]:
    """The events that started a run, oldest first, each with the aliases that it came through."""
    consumed = select(consumed_event.c.event_key).where(consumed_event.c.run_key == run_key)
    through = select(alias_event.c.event_key, asset_alias.c.name).join(asset_alias)
    aliases: defaultdict[int, list[str]] = defaultdict(list)
    for event_key, name in tx.execute(through.where(alias_event.c.event_key.in_(consumed))):
        aliases[event_key].append(name)
    events = _events(tx, _EVENTS.where(asset_event.c.key.in_(consumed)).order_by(asset_event.c.key))
    return [(event, sorted(aliases[event.key])) for event in events]


def history(
    tx: Connection,
    of: StoredAsset | str,
    *,
    after: datetime | None = None,
    before: datetime | None = None,
    ascending: bool = True,
    limit: int | None = None,
    extra: dict[str, str] | None = None,
) -> list[tuple[AssetEvent, list[Run]]]:
    """The events of an asset, or of the alias with that name, each with the runs that it started."""
    if isinstance(of, StoredAsset):
        query = _EVENTS.where(asset_event.c.asset_key == of.key)
    else:
        through = select(alias_event.c.event_key).join(asset_alias).where(asset_alias.c.name == of)
        query = _EVENTS.where(asset_event.c.key.in_(through))
    if after:
        query = query.where(asset_event.c.created_at >= after)
    if before:
        query = query.where(asset_event.c.created_at <= before)
    order = [column if ascending else column.desc() for column in (asset_event.c.created_at, asset_event.c.key)]
    query = query.order_by(*order).limit(None if extra else limit or None)

    started: defaultdict[int, list[Run]] = defaultdict(list)
    runs = select(*RUN_COLUMNS, consumed_event.c.event_key).select_from(consumed_event.join(dag_run))
    for row in tx.execute(runs.where(consumed_event.c.event_key.in_(query.with_only_columns(asset_event.c.key)))):
        started[row.event_key].append(as_run(row))
    # The column is text, so the database cannot look inside it.
    events = [event for event in _events(tx, query) if (extra or {}).items() <= event.extra.items()]
    return [(event, started[event.key]) for event in events[: limit or None]]


def _events(tx: Connection, query: Select[Any]) -> list[AssetEvent]:
    split = len(_EVENT_COLUMNS)
    return [AssetEvent(*row[:split], asset=StoredAsset(*row[split:])) for row in tx.execute(query)]  # type: ignore[misc]


def _for_each(tx: Connection, statement: Any, dag_id: str, queued: Sequence[Queued]) -> None:
    """Only for the rows that were read: another server may have queued more since."""
    if queued:
        these = statement.where(queued_event.c.dag_id == dag_id, queued_event.c.event_key == bindparam("event"))
        tx.execute(these, [{"event": each.event_key} for each in queued])
