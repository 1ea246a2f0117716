"""Lets the script of a virtualenv or external-Python task ask for Variables, Connections and XComs.

Such a script imports a Task SDK of its own, which looks for a supervisor on an inherited socket.
"""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from airflow.sdk.exceptions import AirflowRuntimeError
from airflow.sdk.execution_time import comms as sdk
from airflow.sdk.log import mask_secret
from pydantic import TypeAdapter

from verdag.core.model.ports import Message
from verdag.runtime.sdk import private_for_tasks, variables
from verdag.runtime.sdk.comms import Comms

_FIRST_LINE = "from __future__ import annotations\n"
# For the script's own Python, which may be old. Each fork puts a socket of its own in place of the one it inherited.
_ON_FORK = """
import array, os, socket

def connect():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.setblocking(True)
        os.dup2(ours.fileno(), {supervisor})
        with socket.socket(fileno=os.dup({for_forks})) as relay:
            relay.sendmsg([b"c"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [theirs.fileno()]))])

os.register_at_fork(after_in_child=connect)
"""

_descriptors: dict[str, int] = {}  # the script's, while it is served


def is_needed_by(operator: Any) -> bool:
    return isinstance(operator, private_for_tasks.VirtualenvOperator)


@contextmanager
def serving(comms: Comms) -> Iterator[None]:
    with _served_by(_serve, comms) as supervisor, _served_by(_serve_forks, comms) as for_forks:
        os.environ[variables.SUPERVISOR_DESCRIPTOR] = str(supervisor)
        _descriptors.update(supervisor=supervisor, for_forks=for_forks)
        try:
            yield
        finally:
            del os.environ[variables.SUPERVISOR_DESCRIPTOR]
            _descriptors.clear()


def write_script(original: Callable[..., None], jinja_context: Any, filename: str, **options: Any) -> None:
    original(jinja_context=jinja_context, filename=filename, **options)
    if _descriptors:
        text = Path(filename).read_text()
        start = text.index(_FIRST_LINE) + len(_FIRST_LINE) if _FIRST_LINE in text else 0
        Path(filename).write_text(f"{text[:start]}exec({_ON_FORK.format(**_descriptors)!r}, {{}})\n{text[start:]}")


@contextmanager
def _served_by(serve: Callable[[socket.socket, Comms], None], comms: Comms) -> Iterator[int]:
    """Gives the descriptor that the script inherits."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.setblocking(True)
        theirs.set_inheritable(True)
        thread = _start(serve, ours, comms)
        try:
            yield theirs.fileno()
        finally:
            ours.shutdown(socket.SHUT_RDWR)
            thread.join(timeout=1)


def _start(serve: Callable[[socket.socket, Comms], None], ours: socket.socket, comms: Comms) -> threading.Thread:
    ours.setblocking(True)
    thread = threading.Thread(target=serve, args=(ours, comms), name="verdag-relay", daemon=True)
    thread.start()
    return thread


def _serve_forks(for_forks: socket.socket, comms: Comms) -> None:
    forks: list[socket.socket] = []
    with suppress(OSError):
        while (received := socket.recv_fds(for_forks, 1, 1))[0]:
            for descriptor in received[1]:
                forks.append(socket.socket(fileno=descriptor))
                _start(_serve_and_close, forks[-1], comms)
    for fork in forks:
        with suppress(OSError):
            fork.shutdown(socket.SHUT_RDWR)


def _serve_and_close(fork: socket.socket, comms: Comms) -> None:
    with fork:
        _serve(fork, comms)


def _serve(script: socket.socket, comms: Comms) -> None:
    requests: TypeAdapter[Any] = TypeAdapter(sdk.ToSupervisor)
    with suppress(OSError, msgspec.DecodeError), script.makefile("rb") as stream:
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
