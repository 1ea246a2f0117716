"""Verdag's own requests, by which an attempt purges what earlier attempts left in a custom XCom backend."""

from verdag.core.model.ports import Message
from verdag.engine.store import xcoms_to_purge
from verdag.engine.taskapi.calls import Call, Handler


def get_left_behind(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        return {"type": "XComsToPurge", "values": xcoms_to_purge.left_behind(tx, call.place)}


def note_purged(call: Call, request: Message) -> None:
    with call.store.write() as tx:
        call.guard(tx)
        xcoms_to_purge.forget(tx, call.place, request["key"])


HANDLERS: dict[str, Handler] = {"GetXComsToPurge": get_left_behind, "XComPurged": note_purged}
