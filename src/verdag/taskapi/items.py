"""Gives each instance of a mapped task only its own item of the list, which is read once for them all.

A `GetXCom` with an `item` asks for this. Where the value is not a list, it gets the usual answer.
"""

import functools
import json
from collections.abc import Sequence
from datetime import datetime

import msgspec

from verdag.model.ports import Message
from verdag.store import xcom_items
from verdag.store.database import Store
from verdag.store.xcoms import Series
from verdag.taskapi import xcoms
from verdag.taskapi.calls import Call, Handler

REMEMBERED = 16


def get_xcom(call: Call, request: Message) -> Message:
    if (index := request.get("item")) is not None:
        series = Series(call.attempt.run.key, request["task_id"], request["key"])
        with call.store.read() as tx:
            written_at = xcom_items.written_at(tx, series)
        if items := written_at and _items(call.store, series, written_at):
            found = [json.loads(bytes(item)) for item in items[index : index + 1]]
            return {"type": "XComSequenceIndexResult", "root": {"length": len(items), "found": found}}
    return xcoms.get_xcom(call, request)


@functools.lru_cache(REMEMBERED)
def _items(store: Store, series: Series, _written_at: datetime) -> Sequence[msgspec.Raw] | None:
    """The time is there so that a list which is written again is read again."""
    with store.read() as tx:
        return xcom_items.read_items(tx, series)


HANDLERS: dict[str, Handler] = {"GetXCom": get_xcom}
