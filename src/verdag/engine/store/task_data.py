"""What an attempt stores beside its XComs, and whether it still may."""

import json
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, and_, bindparam, delete, select, update

from verdag.core.model.reasons import Reason
from verdag.core.model.states import TaskState
from verdag.engine.store.dialects import upsert
from verdag.engine.store.tables.columns import if_shortened
from verdag.engine.store.tables.runs import task_instance, task_try
from verdag.engine.store.tables.task_data import rendered_fields, task_state
from verdag.engine.store.xcoms import encode


class Place(NamedTuple):
    """Names a task instance."""

    run_key: int
    task_id: str
    map_index: int


class AttemptStanding(NamedTuple):
    token: str | None
    try_number: int
    state: TaskState
    reason: Reason | None


def _at(table: Table) -> ColumnElement[bool]:
    return and_(*(table.c[name] == bindparam(f"at_{name}") for name in Place._fields))


def _bound(place: Place, **more: Any) -> dict[str, Any]:
    return {"at_run_key": place.run_key, "at_task_id": place.task_id, "at_map_index": place.map_index, **more}


_STANDING = (
    select(*(task_instance.c[name] for name in AttemptStanding._fields))
    .where(_at(task_instance))
    .with_for_update(read=True)
)
_SAVE_FIELDS = upsert(rendered_fields)
_SAVE_STATE = upsert(task_state)


def standing(tx: Connection, place: Place) -> AttemptStanding | None:
    """It stays so until this transaction ends."""
    row = tx.execute(_STANDING, _bound(place)).first()
    return AttemptStanding(*row) if row else None


def archived_reason(tx: Connection, place: Place, try_number: int) -> Reason | None:
    query = select(task_try.c.reason).where(_at(task_try), task_try.c.try_number == try_number)
    reason: Reason | None = tx.scalar(query, _bound(place))
    return reason


def save_rendered_fields(tx: Connection, place: Place, fields: dict[str, Any]) -> None:
    tx.execute(_SAVE_FIELDS, place._asdict() | {"fields": fields})


def read_rendered_fields(tx: Connection, place: Place) -> dict[str, Any]:
    return tx.scalar(select(rendered_fields.c.fields).where(_at(rendered_fields)), _bound(place)) or {}


def save_rendered_map_index(tx: Connection, place: Place, text: str) -> None:
    tx.execute(update(task_instance).where(_at(task_instance)), _bound(place, rendered_map_index=text))


def get_state(tx: Connection, place: Place, key: str, default: Any) -> Any:
    text = tx.scalar(select(task_state.c.value).where(_at(task_state), task_state.c.key == key), _bound(place))
    return default if text is None else json.loads(text)


def set_state(tx: Connection, place: Place, key: str, value: Any, expires_at: datetime | None, now: datetime) -> None:
    text = encode(value, f"The state `{key}` of `{place.task_id}`")
    row = {"key": key, "whole_key": if_shortened(key), "value": text, "expires_at": expires_at, "updated_at": now}
    tx.execute(_SAVE_STATE, place._asdict() | row)


def delete_state(tx: Connection, place: Place, key: str | None) -> None:
    """With no key, all of it."""
    statement = delete(task_state).where(_at(task_state))
    tx.execute(statement if key is None else statement.where(task_state.c.key == key), _bound(place))
