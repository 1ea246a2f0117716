"""Remembers what a custom XCom backend holds, since a retry or a clear deletes an XCom where no backend can be called.

Only a task whose backend purges writes here.
"""

import hashlib
import json
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, delete, select

from verdag.engine.store import xcoms
from verdag.engine.store.dialects import upsert
from verdag.engine.store.tables.task_data import xcom_to_purge
from verdag.engine.store.task_data import Place

_SAVE = upsert(xcom_to_purge)
_ABSENT = object()


def remember(tx: Connection, place: Place, key: str, value: Any) -> None:
    tx.execute(_SAVE, place._asdict() | {"key_sha256": _sha256(key), "key": key, "value": json.dumps(value)})


def forget(tx: Connection, place: Place, key: str) -> None:
    tx.execute(delete(xcom_to_purge).where(_at(place), xcom_to_purge.c.key_sha256 == _sha256(key)))


def left_behind(tx: Connection, place: Place) -> dict[str, Any]:
    """By key, the values that no XCom of the instance names any more."""
    rows = tx.execute(select(xcom_to_purge.c.key, xcom_to_purge.c.value).where(_at(place)))
    return {
        key: value
        for key, value in {row.key: json.loads(row.value) for row in rows}.items()
        if value != xcoms.get_xcom(tx, xcoms.Series(place.run_key, place.task_id, key), place.map_index, _ABSENT)
    }


def _at(place: Place) -> ColumnElement[bool]:
    return and_(*(xcom_to_purge.c[name] == value for name, value in place._asdict().items()))


def _sha256(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
