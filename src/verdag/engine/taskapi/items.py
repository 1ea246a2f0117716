"""Gives each instance of a mapped task only its own item of the list, which is read once for them all.

A `GetXCom` with an `item` asks for this. A tuple counts as a list, and so does a dict if the request has `pairs`.
Any other value gets the usual answer.
"""

import functools
import json
from datetime import datetime

from verdag.core.model.ports import Message
from verdag.engine.store import xcom_items
from verdag.engine.store.database import Store
from verdag.engine.store.xcoms import Series
from verdag.engine.taskapi import xcoms
from verdag.engine.taskapi.calls import Call, Handler

REMEMBERED = 16


def get_xcom(call: Call, request: Message) -> Message:
    if (index := request.get("item")) is not None:
        series = Series(call.attempt.run.key, request["task_id"], request["key"])
        with call.store.read() as tx:
            written_at = xcom_items.written_at(tx, series)
        items = _items(call.store, series, written_at) if written_at else None
        if items and items.each and (request.get("pairs") or not items.are_pairs):
            found = [json.loads(bytes(item)) for item in items.each[index : index + 1]]
            root = {"length": len(items.each), "found": found, "pairs": items.are_pairs}
            return {"type": "XComSequenceIndexResult", "root": root}
    return xcoms.get_xcom(call, request)


@functools.lru_cache(REMEMBERED)
def _items(store: Store, series: Series, _written_at: datetime) -> xcom_items.Items | None:
    """The time is there so that a list which is written again is read again."""
    with store.read() as tx:
        return xcom_items.read_items(tx, series)


HANDLERS: dict[str, Handler] = {"GetXCom": get_xcom}
