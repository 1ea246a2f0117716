"""Lets the script of a virtualenv or external-Python task ask for Variables, Connections and XComs.

Such a script imports a Task SDK of its own, which looks for a supervisor on an inherited socket.
"""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from airflow.sdk.exceptions import AirflowRuntimeError
from airflow.sdk.execution_time import comms as sdk
from airflow.sdk.log import mask_secret
from pydantic import TypeAdapter

from verdag.core.model.ports import Message
from verdag.runtime.sdk import private_for_tasks, variables
from verdag.runtime.sdk.comms import Comms


def is_needed_by(operator: Any) -> bool:
    return isinstance(operator, private_for_tasks.VirtualenvOperator)


@contextmanager
def serving(comms: Comms) -> Iterator[None]:
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.setblocking(True)
        theirs.setblocking(True)
        theirs.set_inheritable(True)
        os.environ[variables.SUPERVISOR_DESCRIPTOR] = str(theirs.fileno())
        thread = threading.Thread(target=_serve, args=(ours, comms), name="verdag-relay", daemon=True)
        thread.start()
        try:
            yield
        finally:
            del os.environ[variables.SUPERVISOR_DESCRIPTOR]
            ours.shutdown(socket.SHUT_RDWR)
            thread.join(timeout=1)


def _serve(script: socket.socket, comms: Comms) -> None:
    requests: TypeAdapter[Any] = TypeAdapter(sdk.ToSupervisor)
    with suppress(OSError), script.makefile("rb") as stream:
        while size := stream.read(4):
            number, request, *_ = msgspec.msgpack.decode(stream.read(int.from_bytes(size, "big")))
            if request["type"] == "ResendLoggingFD":
                frame = private_for_tasks.ResponseFrame(number, {"type": "SentFDs", "fds": []})
                socket.send_fds(script, [frame.as_bytes()], [1])
            else:
                script.sendall(private_for_tasks.ResponseFrame(number, *_answer(comms, requests, request)).as_bytes())


def _answer(comms: Comms, requests: TypeAdapter[Any], request: Message) -> tuple[Message | None, Message | None]:
    """The body of the reply, and its error."""
    try:
        message = requests.validate_python(request)
        if isinstance(message, sdk.MaskSecret):
            mask_secret(message.value, message.name)
            return None, None
        reply = comms.send(message)
        return reply and reply.model_dump(mode="json", by_alias=True), None
    except AirflowRuntimeError as error:
        return None, error.error.model_dump(mode="json")
    except PermissionError as error:
        return {"type": "ErrorResponse", "error": "PERMISSION_DENIED", "detail": {"message": str(error)}}, None
    except Exception as error:
        return None, sdk.ErrorResponse(detail={"message": str(error)}).model_dump(mode="json")
