"""What a task keeps about itself. The `ti_id` in these requests is not trusted: the assignment says who asks."""

from contextlib import suppress

from verdag.core.model.ports import Message
from verdag.engine.store import task_data
from verdag.engine.taskapi.calls import OK, Call, Handler, Superseded, error, moment, written

_ABSENT = object()


def set_rendered_fields(call: Call, request: Message) -> None:
    # These are only for display, so one that comes too late is dropped without a word.
    with suppress(Superseded), call.store.write(durable=False) as tx:
        call.guard(tx)
        task_data.save_rendered_fields(tx, call.place, request["rendered_fields"])


def set_rendered_map_index(call: Call, request: Message) -> None:
    with suppress(Superseded), call.store.write(durable=False) as tx:
        call.guard(tx)
        task_data.save_rendered_map_index(tx, call.place, request["rendered_map_index"])


def reschedule_start_date(call: Call, request: Message) -> Message:
    return {"type": "TaskRescheduleStartDate", "start_date": written(call.attempt.first_poke_at)}


def get_state(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        value = task_data.get_state(tx, call.place, request["key"], _ABSENT)
    if value is _ABSENT:
        return error("TASK_STORE_NOT_FOUND", key=request["key"])
    return {"type": "TaskStateStoreResult", "value": value}


def set_state(call: Call, request: Message) -> Message:
    with call.store.write() as tx:
        call.guard(tx)
        expires_at = moment(request.get("expires_at"))
        task_data.set_state(tx, call.place, request["key"], request.get("value"), expires_at, call.now)
    return OK


def delete_state(call: Call, request: Message) -> Message:
    with call.store.write() as tx:
        call.guard(tx)
        task_data.delete_state(tx, call.place, request.get("key"))
    return OK


HANDLERS: dict[str, Handler] = {
    "SetRenderedFields": set_rendered_fields,
    "SetRenderedMapIndex": set_rendered_map_index,
    "GetTaskRescheduleStartDate": reschedule_start_date,
    "GetTaskStateStore": get_state,
    "SetTaskStateStore": set_state,
    "DeleteTaskStateStore": delete_state,
    "ClearTaskStateStore": delete_state,
}
