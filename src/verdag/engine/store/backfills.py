"""Backfills, and the dates that they have yet to make runs for."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, delete, false, func, insert, select, update

from verdag.core.model.backfills import Backfill
from verdag.core.model.errors import NotFound
from verdag.core.model.schedule import AnySlot, CustomSlot, Slot
from verdag.core.model.states import RunState
from verdag.engine.store.tables.runs import dag_run
from verdag.engine.store.tables.schedules import backfill, backfill_slot

_COLUMNS = [backfill.c[name] for name in Backfill.__struct_fields__]
_OF_CUSTOM_SLOT = ("logical_date", "run_after", "run_id")
_OPEN = backfill.c.completed_at.is_(None)


def add_backfill(tx: Connection, request: Backfill, slots: Sequence[AnySlot], now: datetime) -> Backfill:
    stored = replace(request, created_at=now, updated_at=now)
    values = {name: value for name, value in asdict(stored).items() if name != "key"}
    key = tx.execute(insert(backfill).values(values).returning(backfill.c.key)).scalar_one()
    rows = [
        {"backfill_key": key, "position": position, "interval_start": slot.start, "interval_end": slot.end}
        | ({name: getattr(slot, name) for name in _OF_CUSTOM_SLOT} if isinstance(slot, CustomSlot) else {})
        for position, slot in enumerate(slots)
    ]
    tx.execute(insert(backfill_slot), rows)
    return replace(stored, key=key)


def get_backfill(tx: Connection, key: int, *, lock: bool = False) -> Backfill:
    query = select(*_COLUMNS).where(backfill.c.key == key)
    if 0 < key < 2**63 and (row := tx.execute(query.with_for_update(key_share=True) if lock else query).first()):
        return Backfill(**row._asdict())
    raise NotFound(f"There is no backfill {key}.", "`verdag backfill list` shows them.")


def try_to_lock(tx: Connection, key: int) -> Backfill | None:
    """None if another server has it, or has completed it."""
    query = select(*_COLUMNS).where(backfill.c.key == key, _OPEN).with_for_update(key_share=True, skip_locked=True)
    row = tx.execute(query).first()
    return Backfill(**row._asdict()) if row else None


def list_backfills(tx: Connection, dag_id: str | None = None, *, only_open: bool = False) -> list[Backfill]:
    query = select(*_COLUMNS).where(*[_OPEN] if only_open else [], *[backfill.c.dag_id == dag_id] if dag_id else [])
    return sorted((Backfill(**row._asdict()) for row in tx.execute(query)), key=lambda each: each.key)


def change_backfill(tx: Connection, changed: Backfill, now: datetime, **values: Any) -> Backfill:
    tx.execute(update(backfill).where(backfill.c.key == changed.key).values(updated_at=now, **values))
    return replace(changed, updated_at=now, **values)


def has_slots(tx: Connection, key: int) -> bool:
    return tx.scalar(select(backfill_slot.c.position).where(backfill_slot.c.backfill_key == key).limit(1)) is not None


def take_slots(tx: Connection, key: int, count: int) -> list[AnySlot]:
    slot = backfill_slot.c
    query = select(backfill_slot).where(slot.backfill_key == key)
    if rows := tx.execute(query.order_by(slot.position).limit(count)).all():
        tx.execute(delete(backfill_slot).where(slot.backfill_key == key, slot.position <= rows[-1].position))
    return [
        CustomSlot(row.interval_start, row.interval_end, row.logical_date, row.run_after, row.run_id)
        if row.run_after
        else Slot(row.interval_start, row.interval_end)
        for row in rows
    ]


def drop_slots(tx: Connection, key: int) -> None:
    tx.execute(delete(backfill_slot).where(backfill_slot.c.backfill_key == key))


def runs_in_state(tx: Connection, of: Backfill, *states: RunState) -> list[int]:
    ours = func.coalesce(dag_run.c.backfill_id, 0) == of.key  # so written that its ended runs are never read
    return list(
        tx.scalars(select(dag_run.c.key).where(dag_run.c.state.in_(states), dag_run.c.dag_id == of.dag_id, ours))
    )


def runs_for(tx: Connection, dag_id: str, slots: Sequence[AnySlot]) -> dict[datetime, tuple[int, RunState]]:
    """The key and state of the runs that exist between these slots' logical dates, by that date."""
    if not (dates := [slot.logical_date for slot in slots]):
        return {}
    query = select(dag_run.c.logical_date, dag_run.c.key, dag_run.c.state).where(
        dag_run.c.dag_id == dag_id,
        dag_run.c.standalone == false(),
        dag_run.c.logical_date.between(min(dates), max(dates)),
    )
    return {date: (key, state) for date, key, state in tx.execute(query)}
