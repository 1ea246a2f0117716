"""Stands in for the SDK's connection to its supervisor."""

import asyncio
import copyreg
import itertools
import threading
from collections.abc import Callable
from typing import Any

from airflow.sdk.exceptions import AirflowRuntimeError, AirflowSecretsBackendAccessDenied, ErrorType
from airflow.sdk.execution_time import comms as sdk
from pydantic import TypeAdapter

from verdag.core.model import wire
from verdag.core.model.ports import Message
from verdag.runtime import failures, unstorable
from verdag.runtime.channel import Channel, NotServed
from verdag.runtime.sdk import import_patches, masking, messages, xcom_backend

REPLIES: TypeAdapter[Any] = TypeAdapter(sdk.ToTask)
_RAISED = (ErrorType.API_SERVER_ERROR, ErrorType.GENERIC_ERROR, ErrorType.PERMISSION_DENIED)

Question = wire.Ask | wire.Mask | wire.AskOfChildren
Listener = Callable[[Any], bool]
"""Sees each of the SDK's messages first, and says whether it has dealt with it."""

# The SDK's own pickle of this cannot be loaded, so a pool would wait for ever on a worker that raises it.
copyreg.pickle(AirflowRuntimeError, lambda raised: (AirflowRuntimeError, (raised.error,)))


class Comms:
    """For a process that does one thing at a time. Only its main thread reads the channel."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.listener: Listener | None = None
        self._numbers = itertools.count()
        self._thread = threading.get_ident()
        self._is_waiting = False
        self._shared: set[str] = set()

    def install(self) -> None:
        import_patches.set_comms(self)

    def send(self, msg: Any) -> Any:
        if self.listener and self.listener(msg):
            return None
        kind = msg.type
        if kind == "PutVariable":  # the SDK takes it for a secret only once it is read
            masking.note_variable(msg.key, msg.value)
            self.share_secrets(wait=True)
        if kind in messages.ASKED:
            ask = self._asking(msg, next(self._numbers))
            return reply_to(kind, self._ask(ask))
        if kind in messages.TOLD:
            self.channel.send(self._asking(msg, None))
        elif kind == "MaskSecret":
            self.share_secrets(wait=True)
        else:
            raise AirflowRuntimeError(sdk.ErrorResponse(detail={"message": messages.refusal(kind)}))
        return None

    async def asend(self, msg: Any) -> Any:
        return await asyncio.to_thread(self.send, msg)

    def ask_verdag(self, request: Message) -> Message | None:
        """For a request that is not the SDK's."""
        return self._ask(wire.Ask(request, next(self._numbers)))

    def share_secrets(self, *, wait: bool) -> None:
        """The agent masks the log, as only it sees a subprocess's output."""
        if new := masking.known - self._shared:
            secrets = tuple(map(failures.storable, new))
            if wait:
                self._ask(wire.Mask(secrets, next(self._numbers)))
            else:
                self.channel.send(wire.Mask(secrets))
            self._shared |= new

    def hear_of_children(self) -> bool:
        """Whether any has pushed a `return_value`. It learns their secrets too, as they may have passed them on."""
        told = self.channel.for_children and self._exchange(wire.AskOfChildren(next(self._numbers)))
        if told:
            masking.learn(told["secrets"])
        return bool(told and told["pushed_result"])

    def _ask(self, question: wire.Ask | wire.Mask) -> Message | None:
        if not self.channel.is_inherited and self._can_exchange():
            return self._exchange(question)
        try:
            return self.channel.ask_as_child(question).body
        except NotServed as refusal:
            return sdk.ErrorResponse(detail={"message": str(refusal)}).model_dump(mode="json")

    def _can_exchange(self) -> bool:
        """If not, it asks as a child does. A signal handler, such as `on_kill`, may ask in the middle of a request."""
        return threading.get_ident() == self._thread and not self._is_waiting

    def _asking(self, msg: Any, number: int | None) -> wire.Ask:
        return wire.Ask(as_request(msg), number)

    def _exchange(self, question: Question) -> Message | None:
        self._is_waiting = True
        try:
            self.channel.send(question)
            # A timeout can break off the wait for an answer, which then comes before this one's.
            while not (isinstance(answer := self.channel.receive(), wire.Answer) and answer.number == question.number):
                pass
            return answer.body
        finally:
            self._is_waiting = False


def as_request(msg: Any) -> Message:
    if msg.type in ("SetXCom", "DeleteXCom"):  # they hold only JSON's own types, and may be large
        return dict(vars(msg), backend_purges=True) if xcom_backend.purges() else dict(vars(msg))
    if msg.type == "SetRenderedFields":  # they are only shown, and must not fail the task
        return {"type": msg.type, "rendered_fields": unstorable.for_display(msg.rendered_fields)}
    if msg.type == "CreateHITLDetailPayload":
        from verdag.runtime.sdk import hitl

        return hitl.as_request(msg)
    with unstorable.explained(f"The request {msg.type}", vars(msg)):
        request: Message = msg.model_dump(mode="json")
    if field := messages.FOR_PEOPLE.get(msg.type):
        request[field] = masking.secrets.hide(request[field])
    return request


def reply_to(kind: str, body: Message | None) -> Any:
    """The SDK looks for some errors in a reply, such as "not found". It would overlook the others."""
    if body is None:
        return None
    if body.get("type") == "HITLDetailResponse":
        from verdag.runtime.sdk import hitl

        return hitl.as_response(body)
    reply = REPLIES.validate_python(body)
    if isinstance(reply, sdk.ErrorResponse) and reply.error in _RAISED:
        if kind in ("GetVariable", "GetConnection"):  # any other exception would be taken for "not set"
            raise AirflowSecretsBackendAccessDenied((reply.detail or {}).get("message", reply.error.value))
        raise AirflowRuntimeError(reply)
    return reply
