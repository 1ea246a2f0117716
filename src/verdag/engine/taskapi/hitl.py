"""A task's request for a person's input, and what its trigger asks of that request. The `ti_id` is not trusted."""

import msgspec
from sqlalchemy import Connection

from verdag.core.model.errors import InvalidInput, NotFound
from verdag.core.model.hitl import Answer, Request, resume_event
from verdag.core.model.params import check_for_tasks
from verdag.core.model.ports import Message
from verdag.engine import operations
from verdag.engine.operations.answering import open_request, take_answer
from verdag.engine.store import hitl, runs
from verdag.engine.taskapi.calls import Call, Handler
from verdag.masking import hidden


def request_in(message: Message) -> Request:
    fields = {name: message[name] for name in Request.__struct_fields__ if message.get(name) is not None}
    check_for_tasks("The request for input", fields)
    try:
        return msgspec.convert(fields, Request)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"The request for input is not valid: {error}.") from None


def create_request(call: Call, message: Message) -> Message:
    request = request_in(message)
    with call.store.write() as tx:
        runs.read_run(tx, call.place.run_key, lock=True)
        call.guard(tx)
        earlier = hitl.find_detail(tx, _try(call))
        # A message that is sent again must not erase an answer that came in between.
        if not (earlier and earlier.was_asked_by(call.attempt.token) and _is_same(earlier.request, request)):
            hitl.save_request(tx, _try(call), request, call.attempt.token, call.now)
    return {**message, "type": "HITLDetailRequestResult"}


def get_answer(call: Call, message: Message) -> Message:
    with call.store.read() as tx:
        return as_reply(_detail(call, tx).answer)


def take_defaults(call: Call, message: Message) -> Message:
    """`HITLTrigger` sends this when its time is up."""
    with operations.begin(call.store, None, call.now) as op:
        run = op.hold(call.attempt.run)
        call.guard(op.tx)
        if (given := _detail(call, op.tx).answer) is None or given.responded_by:  # else the message was sent again
            asked = open_request(op, run, (call.attempt.task_id, call.attempt.map_index))
            given = take_answer(op, asked, None, message["chosen_options"], message.get("params_input") or {})
    return as_reply(given)


def _try(call: Call) -> hitl.Try:
    return hitl.Try(*call.place, call.attempt.try_number)


def _is_same(stored: Request, sent: Request) -> bool:
    return bool(hidden(msgspec.to_builtins(stored)) == hidden(msgspec.to_builtins(sent)))


def _detail(call: Call, tx: Connection) -> hitl.Detail:
    if detail := hitl.find_detail(tx, _try(call)):
        return detail
    raise NotFound("This try has asked for no input.", "Call `upsert_hitl_detail` first.")


def as_reply(answer: Answer | None) -> Message:
    event = resume_event(answer) if answer else {}
    fields = {name: event.get(name) for name in ("responded_by_user", "responded_at", "chosen_options", "params_input")}
    return {"type": "HITLDetailResponse", "response_received": answer is not None, **fields}


HANDLERS: dict[str, Handler] = {
    "CreateHITLDetailPayload": create_request,
    "GetHITLDetailResponse": get_answer,
    "UpdateHITLDetail": take_defaults,
}
