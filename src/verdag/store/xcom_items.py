"""An XCom that is a list, item by item."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
from sqlalchemy import Connection, bindparam, select

from verdag.store.tables.task_data import xcom
from verdag.store.xcoms import Series

_UNMAPPED = [xcom.c.map_index == -1, *(xcom.c[name] == bindparam(name) for name in Series._fields)]
_WRITTEN_AT = select(xcom.c.created_at).where(*_UNMAPPED)
_TEXT = select(xcom.c.value).where(*_UNMAPPED)


def written_at(tx: Connection, series: Series) -> datetime | None:
    moment: datetime | None = tx.scalar(_WRITTEN_AT, series._asdict())
    return moment


def read_items(tx: Connection, series: Series) -> Sequence[msgspec.Raw] | None:
    """The JSON of each item, or None if the value is not a list."""
    text = tx.scalar(_TEXT, series._asdict())
    return msgspec.json.decode(text, type=list[msgspec.Raw]) if text and text.startswith("[") else None
