"""What the trigger of an asset watcher tells."""

from verdag.core.model import watchers
from verdag.core.model.errors import Unsupported
from verdag.core.model.ports import Message
from verdag.engine.operations.watchers import note_health, post_event
from verdag.engine.taskapi.calls import OK, Call, Handler


def store_event(call: Call, request: Message) -> Message:
    _check_sender(call, request)
    with call.store.write(wake=True) as tx:
        post_event(tx, request["trigger"], request["id"], request["payload"], call.now)
    return OK


def store_health(call: Call, request: Message) -> Message:
    _check_sender(call, request)
    with call.store.write(durable=False) as tx:
        note_health(tx, request["trigger"], request["failure"], call.now)
    return OK


def _check_sender(call: Call, request: Message) -> None:
    if call.assignment or not request.get(watchers.SENDER):
        raise Unsupported(f"Only an asset watcher can send {request['type']}.")


HANDLERS: dict[str, Handler] = {watchers.EVENT: store_event, watchers.HEALTH: store_health}
