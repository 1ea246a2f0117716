"""An XCom that is a list, a tuple or a dict, item by item."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, select

from verdag.engine.store.tables.task_data import xcom
from verdag.engine.store.xcoms import Series

_UNMAPPED = [xcom.c.map_index == -1, *(xcom.c[name] == bindparam(name) for name in Series._fields)]
_WRITTEN_AT = select(xcom.c.created_at).where(*_UNMAPPED)
_TEXT = select(xcom.c.value).where(*_UNMAPPED)
# The keys by which the SDK knows a serialised object from a plain dict.
_OBJECT_MARKS = ("__classname__", "__type")


class Items(NamedTuple):
    each: Sequence[msgspec.Raw]
    are_pairs: bool = False  # of a dict's keys and values


def written_at(tx: Connection, series: Series) -> datetime | None:
    moment: datetime | None = tx.scalar(_WRITTEN_AT, series._asdict())
    return moment


def read_items(tx: Connection, series: Series) -> Items | None:
    """The JSON of each item, or None if the value is of another kind."""
    text = tx.scalar(_TEXT, series._asdict())
    if not text or text[0] not in "[{":
        return None
    whole = msgspec.json.decode(text, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    if isinstance(whole, list):
        return Items(whole)
    if not any(mark in whole for mark in _OBJECT_MARKS):
        return Items([msgspec.Raw(msgspec.json.encode(pair)) for pair in whole.items()], are_pairs=True)
    if bytes(whole.get("__classname__", b"")) == b'"builtins.tuple"' and bytes(whole.get("__data__", b""))[:1] == b"[":
        return Items(msgspec.json.decode(whole["__data__"], type=list[msgspec.Raw]))
    return None
