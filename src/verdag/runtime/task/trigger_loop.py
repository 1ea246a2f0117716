"""The event loop on which a process runs all its triggers, and what each of them needs from it."""

import asyncio
import io
import os
import pkgutil
import sys
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NoReturn

import structlog

from verdag.core.model import wire
from verdag.core.model.attempts import Assignment
from verdag.core.model.ports import Message
from verdag.core.model.runs import Code
from verdag.extractor.load import module_name
from verdag.extractor.project import enter
from verdag.runtime import failures, forkserver, logs, stored_code
from verdag.runtime.channel import AgentGone, Channel
from verdag.runtime.children import DAG_MODULE_PREFIX
from verdag.runtime.compiler.load import load_file
from verdag.runtime.compiler.project import names_of, project_of
from verdag.runtime.sdk import xcom_backend
from verdag.runtime.sdk.comms import Comms, Question, as_request

CLEANUP_SECONDS = 30.0
FOR_GOOD = "for good"

Start = wire.RunTrigger | wire.RunWatchers

log = structlog.get_logger(logger_name="trigger")
_token: ContextVar[str | None] = ContextVar("token", default=None)
_entered: set[str] = set()


class _SharedComms(Comms):
    """Many requests can be open at once. One thread reads the channel, so even the loop's thread may wait."""

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self.open: dict[int | None, Future[Message | None]] = {}

    def _can_exchange(self) -> bool:
        return True

    def _asking(self, msg: Any, number: int | None) -> wire.Ask:
        return wire.Ask(as_request(msg), number, _token.get())

    def ask_verdag(self, request: Message) -> Message | None:
        return self._ask(wire.Ask(request, next(self._numbers), _token.get()))

    def _exchange(self, question: Question) -> Message | None:
        answer = self.open[question.number] = Future()
        self.channel.send(question)
        return answer.result()


class _ToOwnLog(io.TextIOBase):
    """What a trigger prints belongs in the log of its task or watcher."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def write(self, text: str) -> int:
        self.write_bytes(failures.storable(text).encode())
        return len(text)

    def write_bytes(self, lines: bytes) -> None:
        if token := _token.get():
            self._channel.send(wire.Logged(token, lines))


def serve(channel: Channel, first: Start, run: Callable[[Start, Comms], Awaitable[None]]) -> NoReturn:
    comms = _SharedComms(channel)
    comms.install()
    sys.stdout = sys.stderr = output = _ToOwnLog(channel)
    logs.write = output.write_bytes
    loop = asyncio.new_event_loop()
    running: dict[str, asyncio.Task[None]] = {}

    async def run_as(token: str, order: Start) -> None:
        _token.set(token)
        await run(order, comms)

    def handle(order: wire.Order) -> None:
        if isinstance(order, Start):
            token = order.assignment.token if isinstance(order, wire.RunTrigger) else order.job.token
            running[token] = loop.create_task(run_as(token, order))
            running[token].add_done_callback(lambda _: ended(token))
        elif isinstance(order, wire.CancelTrigger) and order.token in running:
            running[order.token].cancel(FOR_GOOD if order.for_good else None)

    def ended(token: str) -> None:
        running.pop(token, None)
        channel.send(wire.Done(token=token))

    def read() -> None:
        with suppress(AgentGone):
            while True:
                if isinstance(order := channel.receive(), wire.Answer):
                    comms.open.pop(order.number).set_result(order.body)
                else:
                    loop.call_soon_threadsafe(handle, order)
        forkserver.end_with_descendants()

    loop.call_soon(handle, first)
    threading.Thread(target=read, name="verdag-channel", daemon=True).start()
    loop.run_forever()
    os._exit(1)  # a trigger stopped the loop


def enter_project(code: Code, assignment: Assignment | None = None, *, stored: bool) -> None:
    """With `stored`, this process reads the version's code from now on."""
    project = project_of(Path(code.root), code.file, code.layout)
    if stored:
        stored_code.use(code, names_of(project), assignment)
    enter(project)
    if code.file not in _entered:
        xcom_backend.install()
        _entered.add(code.file)


def trigger_class(code: Code, classpath: str) -> Any:
    module, _, name = classpath.rpartition(".")
    if module.startswith(DAG_MODULE_PREFIX):  # the class is in the DAG file
        project = project_of(Path(code.root), code.file, code.layout)
        module = module_name(project.root / code.file)  # the name follows the path, which a worker has elsewhere
        if module not in sys.modules:
            load_file(project, code.file)
    return pkgutil.resolve_name(f"{module}:{name}")


def is_cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())


async def let_it_call_synchronous_code() -> None:
    """As in Airflow, where `Connection.get` on the loop goes through greenback."""
    import greenback

    await greenback.ensure_portal()


async def quietly(tidying: Any) -> None:
    try:
        async with asyncio.timeout(CLEANUP_SECONDS):
            await tidying
    except Exception:
        log.exception("The trigger could not clean up")
