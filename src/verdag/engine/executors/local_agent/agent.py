"""The process that runs a server's tasks, triggers, callbacks and imports, and stays while a task runs."""

import asyncio
import itertools
import logging
import signal
import socket
from collections.abc import Coroutine
from typing import Any

import msgspec

from verdag.core.model.attempts import Event, Fired, Lost, Report, Started
from verdag.core.model.errors import VerdagError
from verdag.core.model.questions import Failure, Question, Unanswered
from verdag.engine.agent import Runtime
from verdag.engine.executors.local import InstanceId, LocalExecutor, instance_of
from verdag.engine.executors.local_agent import protocol
from verdag.engine.executors.local_agent.folder import AgentFolder
from verdag.engine.executors.local_agent.protocol import PING_SECONDS, Link, ToAgent
from verdag.engine.executors.local_agent.requests import Requests
from verdag.settings import Settings, load_settings

log = logging.getLogger(__name__)

SERVER_STOPPED = "its server was stopped"


class LocalAgent:
    def __init__(self, folder: AgentFolder) -> None:
        self._folder = folder
        self._servers: list[Link] = []
        self._requests = Requests(self._servers)
        self._own_server = self._new_link()
        self._unbegun: dict[str, InstanceId] = {}
        self._begun: set[str] = set()
        self._unrecorded: dict[str, Report | Lost] = {}
        self._compiling: set[asyncio.Task[None]] = set()
        self._alone = False  # its own server has left
        self._configured: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._ending: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def run(self, own_server: socket.socket, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._end, "its agent was told to stop")
        await loop.create_unix_connection(lambda: self._own_server, sock=own_server)
        await asyncio.wait([self._configured, self._own_server.closed], return_when=asyncio.FIRST_COMPLETED)
        if not self._configured.done():
            return
        self._own_server.closed.add_done_callback(lambda _: self._leave(stop_tasks=False))
        async with self._runtime:
            await loop.create_unix_server(self._new_link, sock=listener)
            cause = await self._tick_until_the_end()
            for task in self._compiling:
                task.cancel()
            await self._executor.shut_down(cause)
        self._own_server.close()
        await asyncio.to_thread(self._folder.flush)

    def _configure(self, settings: Settings) -> None:
        logging.basicConfig(handlers=[_ToServer(self._own_server)], format="%(message)s", level=logging.WARNING)
        logging.getLogger("verdag").setLevel(settings.log_level.upper())
        self._settings = settings
        self._runtime = Runtime(settings, self._requests)
        self._executor = LocalExecutor(self._runtime, self._requests, self._happened)
        self._configured.set_result(None)

    def _new_link(self) -> Link:
        def gone(_: object) -> None:
            self._servers.remove(link)
            self._requests.send_again()

        link: Link = Link(ToAgent, lambda message: self._obey(link, message))
        link.closed.add_done_callback(gone)
        self._servers.append(link)
        return link

    def _obey(self, server: Link, message: ToAgent) -> None:
        match message:
            case protocol.Answer():
                self._requests.answered(message)
            case protocol.Ping():
                server.send(message)
                self._requests.send_again()
            case protocol.Stop(token, detail):
                self._executor.cancel(token, detail)
                if self._unrecorded.pop(token, None):  # or its record would pass for that of a running task
                    self._folder.forget(token)
            case protocol.Begin(settings):
                self._configure(load_settings(settings))
            case _ if self._ending.done():
                pass  # the server finds out when this process has ended
            case protocol.Launch(assignment, None):
                self._unbegun[assignment.token] = instance_of(assignment)
                self._executor.launch(assignment)
            case protocol.Launch(assignment, deferral) if deferral:
                self._executor.watch(assignment, deferral)
            case protocol.Release(token):
                self._executor.release(token)
            case protocol.CallBack(job):
                self._executor.call_back(job)
            case protocol.Compile():
                self._compile_soon(self._compile(message))
            case protocol.Evaluate():
                self._compile_soon(self._evaluate(message))
            case protocol.Leave(stop_tasks):
                self._leave(stop_tasks=stop_tasks)

    def _compile_soon(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._compiling.add(task)
        task.add_done_callback(self._compiling.discard)

    async def _compile(self, order: protocol.Compile) -> None:
        try:
            self._own_server.send(protocol.Compiled(order.number, await self._runtime.compile(order.code, check=True)))
        except Exception as error:  # the server waits for an answer
            if not isinstance(error, VerdagError | OSError):
                log.exception("Could not import %s.", order.code.file)
            self._own_server.send(protocol.Compiled(order.number, failure=str(error)))

    async def _evaluate(self, order: protocol.Evaluate) -> None:
        question: Question[Any] = order.question
        try:
            answer = await self._runtime.evaluate(order.code, question, seconds=order.seconds)
            reply = protocol.Evaluated(order.number, msgspec.msgpack.encode(answer))
        except Unanswered as error:
            reply = protocol.Evaluated(order.number, failure=Failure(error.message, error.remedy, error.traceback))
        except Exception as error:  # the server waits for an answer
            log.exception("Could not ask the code of %s.", order.question.dag_id)
            reply = protocol.Evaluated(
                order.number, failure=Failure(f"{order.question.subject} cannot be asked: {error}")
            )
        self._own_server.send(reply)

    def _happened(self, event: Event) -> None:
        token = event.token
        if isinstance(event, Started):
            if token in self._unbegun:
                self._folder.begin(token, self._unbegun[token])
                del self._unbegun[token]
                self._begun.add(token)
            self._folder.note(event)
        elif not isinstance(event, Fired) and (token in self._unbegun or token in self._begun):
            self._unbegun.pop(token, None)
            if not self._folder.note(event) and token in self._begun:
                self._unrecorded[token] = event
            self._begun.discard(token)
        self._own_server.send(protocol.Happened(event))

    def _leave(self, *, stop_tasks: bool) -> None:
        """Only tasks that have begun go on, and callbacks. The next server starts the rest again."""
        self._alone = True
        if stop_tasks or not self._settings.orphan_timeout or self._is_done:
            self._end(SERVER_STOPPED)
            return
        for task in self._compiling:
            task.cancel()
        self._executor.release_all_but(self._begun)
        if self._begun:  # for callbacks alone, the server stays a little to answer them
            self._own_server.close()

    @property
    def _is_done(self) -> bool:
        return self._executor.is_idle and not self._unrecorded

    def _end(self, cause: str) -> None:
        if not self._ending.done():
            self._ending.set_result(cause)

    async def _tick_until_the_end(self) -> str:
        unheard = 0.0
        while not (await asyncio.wait([self._ending], timeout=PING_SECONDS))[0]:
            heard = any(not server.silence for server in self._servers)
            unheard = 0.0 if heard else unheard + PING_SECONDS
            for server in self._servers:
                server.silence += PING_SECONDS
            self._requests.send_again()
            self._unrecorded = {token: end for token, end in self._unrecorded.items() if not self._folder.note(end)}
            for server, end in itertools.product(self._servers, self._unrecorded.values()):
                server.send(protocol.Unrecorded(end))
            limit = protocol.patience(self._settings) if self._servers else self._settings.orphan_timeout
            if self._alone and self._is_done:
                self._end(SERVER_STOPPED)
            elif unheard > limit:
                self._end(f"it had no server for {limit:g} s (VERDAG_ORPHAN_TIMEOUT)")
        return self._ending.result()


class _ToServer(logging.Handler):
    def __init__(self, server: Link) -> None:
        super().__init__()
        self._server = server
        self._loop = asyncio.get_running_loop()

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record).encode(errors="backslashreplace").decode()
        self._loop.call_soon_threadsafe(self._server.send, protocol.Said(record.levelno, text))
