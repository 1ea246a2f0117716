"""Stands in for the SDK's connection to its supervisor."""

import asyncio
import itertools
import threading
from collections.abc import Callable
from typing import Any

from airflow.sdk.exceptions import AirflowRuntimeError, AirflowSecretsBackendAccessDenied, ErrorType
from airflow.sdk.execution_time import comms as sdk
from pydantic import TypeAdapter

from verdag.core.model import wire
from verdag.core.model.ports import Message
from verdag.runtime import failures
from verdag.runtime.channel import Channel
from verdag.runtime.sdk import import_patches, masking, messages

REPLIES: TypeAdapter[Any] = TypeAdapter(sdk.ToTask)
_RAISED = (ErrorType.API_SERVER_ERROR, ErrorType.GENERIC_ERROR, ErrorType.PERMISSION_DENIED)

Listener = Callable[[Any], bool]
"""Sees each of the SDK's messages first, and says whether it has dealt with it."""


class Comms:
    """For a process that does one thing at a time. Its threads take turns."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.listener: Listener | None = None
        self._numbers = itertools.count()
        self._turn = threading.RLock()  # `on_kill` may ask from a signal handler, in the middle of a request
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
            return reply_to(kind, self._exchange(ask))
        if kind in messages.TOLD:
            self.channel.send(self._asking(msg, None))
        elif kind == "MaskSecret":
            self.share_secrets(wait=True)
        else:
            raise AirflowRuntimeError(sdk.ErrorResponse(detail={"message": messages.refusal(kind)}))
        return None

    async def asend(self, msg: Any) -> Any:
        return await asyncio.to_thread(self.send, msg)

    def share_secrets(self, *, wait: bool) -> None:
        """The agent masks the log, as only it sees a subprocess's output."""
        if new := masking.known - self._shared:
            secrets = tuple(map(failures.storable, new))
            if wait:
                self._exchange(wire.Mask(secrets, next(self._numbers)))
            else:
                self.channel.send(wire.Mask(secrets))
            self._shared |= new

    def _asking(self, msg: Any, number: int | None) -> wire.Ask:
        return wire.Ask(as_request(msg), number)

    def _exchange(self, question: wire.Ask | wire.Mask) -> Message | None:
        with self._turn:
            self.channel.send(question)
            # A timeout can break off the wait for an answer, which then comes before this one's.
            while not (isinstance(answer := self.channel.receive(), wire.Answer) and answer.number == question.number):
                pass
            return answer.body


def as_request(msg: Any) -> Message:
    if msg.type == "SetXCom":  # it holds only JSON's own types, and may be large
        return dict(vars(msg))
    request: Message = msg.model_dump(mode="json")
    if field := messages.FOR_PEOPLE.get(msg.type):
        request[field] = masking.secrets.hide(request[field])
    return request


def reply_to(kind: str, body: Message | None) -> Any:
    """The SDK looks for some errors in a reply, such as "not found". It would overlook the others."""
    if body is None:
        return None
    reply = REPLIES.validate_python(body)
    if isinstance(reply, sdk.ErrorResponse) and reply.error in _RAISED:
        if kind in ("GetVariable", "GetConnection"):  # any other exception would be taken for "not set"
            raise AirflowSecretsBackendAccessDenied((reply.detail or {}).get("message", reply.error.value))
        raise AirflowRuntimeError(reply)
    return reply
