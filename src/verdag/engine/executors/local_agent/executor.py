"""The server's side: hands work to its local agent, and starts another if that one dies."""

import asyncio
import itertools
import logging
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from verdag.core.model import wire
from verdag.core.model.attempts import Assignment, Lost, Started
from verdag.core.model.callbacks import CallbackJob
from verdag.core.model.compiled import CompiledFile
from verdag.core.model.instances import Deferral
from verdag.core.model.ports import ControlPlane, Emit
from verdag.core.model.questions import A, AnyQuestion, Question, Unanswered
from verdag.core.model.reasons import Why
from verdag.core.model.runs import Code
from verdag.engine.agent import descendants
from verdag.engine.agent.forkserver import CannotStart
from verdag.engine.agent.process_manager import EXIT_SECONDS
from verdag.engine.executors.local import CALLBACK_SECONDS, could_not_start, instance_of
from verdag.engine.executors.local_agent import protocol
from verdag.engine.executors.local_agent.adoption import Adoption
from verdag.engine.executors.local_agent.agent_link import AgentLink
from verdag.engine.executors.local_agent.folder import AgentFolder
from verdag.engine.executors.local_agent.protocol import PING_SECONDS, Launch, ToServer
from verdag.engine.store.database import Store
from verdag.settings import as_environment

log = logging.getLogger(__name__)

RESTART_SECONDS = 1.0  # at least, from one start of an agent to the next


class LocalAgentExecutor:
    """An `Executor`. It also imports DAG files, so that the server needs no Airflow of its own."""

    remote = False

    def __init__(self, store: Store, plane: ControlPlane, emit: Emit) -> None:
        self.parallelism = store.settings.parallelism
        self._settings, self._plane, self._emit = store.settings, plane, emit
        self._folder, self._lock = AgentFolder.create(store.settings.home, store.name)
        self.claimant: str | None = str(self._folder.path)
        self._handed: dict[str, Launch] = {}  # to the agent, which has not told of their ends
        self._held_back: dict[str, asyncio.Task[None]] = {}  # until an attempt under another agent has stopped
        self._compiling: dict[int, asyncio.Future[CompiledFile]] = {}
        self._evaluating: dict[int, asyncio.Future[protocol.Evaluated | None]] = {}
        self._numbers = itertools.count()
        self._link = self._new_link()
        self._exit: asyncio.Future[int] | None = None
        self._adoption = Adoption(store, plane, self._folder, self._handed)

    async def start(self) -> None:
        self._keeping = asyncio.create_task(self._keep_an_agent())
        await self._adoption.start()

    def launch(self, assignment: Assignment) -> None:
        self._hand(Launch(assignment))

    def watch(self, assignment: Assignment, deferral: Deferral) -> None:
        self._hand(Launch(assignment, deferral))

    def call_back(self, job: CallbackJob) -> None:
        if job.assignment:
            self._after_others(job.assignment, job.token, protocol.CallBack(job))
        else:
            self._link.send(protocol.CallBack(job))

    def adopt(self, assignments: Sequence[Assignment]) -> None:
        self._adoption.adopt(assignments)

    def cancel(self, token: str) -> None:
        self._adoption.cancel(token)
        launch = self._handed.get(token)
        if held_back := self._held_back.pop(token, None):
            held_back.cancel()
        elif launch:
            self._link.send(protocol.Stop(token))
        if launch and (held_back or launch.deferral):  # of any other, the agent tells when it has stopped
            del self._handed[token]

    def release(self, token: str) -> None:
        if held_back := self._held_back.pop(token, None):
            held_back.cancel()
        if not (launch := self._handed.pop(token, None)):
            return
        if launch.deferral:
            self._link.send(protocol.Release(token))
        else:
            self._adoption.adopt([launch.assignment])

    async def compile(self, code: Code) -> CompiledFile:
        number = next(self._numbers)
        self._compiling[number] = asyncio.get_running_loop().create_future()
        self._link.send(protocol.Compile(number, code))
        try:
            return await self._compiling[number]
        finally:
            del self._compiling[number]

    async def evaluate(self, code: Code, question: Question[A], *, seconds: float | None = None) -> A:
        number = next(self._numbers)
        self._link.send(protocol.Evaluate(number, code, cast(AnyQuestion, question), seconds))
        self._evaluating[number] = asyncio.get_running_loop().create_future()
        try:
            reply = await self._evaluating[number]
        finally:
            del self._evaluating[number]
        if not reply:
            raise Unanswered(f"{question.subject} gave no answer: the process that runs tasks has ended.")
        if reply.failure:
            raise reply.failure.as_error()
        return question.read_answer(reply.answer)

    async def close(self, *, stop_tasks: bool) -> None:
        """Callbacks, and tasks that have begun, go on for the next server, unless they are to stop."""
        self._keeping.cancel()
        for held_back in self._held_back.values():
            held_back.cancel()
        await self._adoption.look()  # which leaves the agent no record that it need keep
        self._link.send(protocol.Leave(stop_tasks))
        if stop_tasks:
            await self._adoption.stop_tasks()
        if self._exit:
            stopping = 2 * self._settings.kill_grace + EXIT_SECONDS if stop_tasks else 0
            await asyncio.wait([self._link.closed], timeout=CALLBACK_SECONDS + stopping)
            if self._link.closed.done() and not self._folder.tokens():
                await asyncio.wait([self._exit], timeout=EXIT_SECONDS)
        self._link.close()
        for token in list(self._handed):
            self.release(token)
        self._lock.close()
        if running := await self._adoption.close():
            log.info(
                "Tasks go on: %d. The next server adopts them within %g s.", running, self._settings.orphan_timeout
            )

    def _hand(self, launch: Launch) -> None:
        self._handed[launch.assignment.token] = launch
        self._after_others(launch.assignment, launch.assignment.token, launch)

    def _after_others(self, assignment: Assignment, name: str, order: protocol.ToAgent) -> None:
        async def send_later() -> None:
            await self._adoption.until_stopped(instance_of(assignment))
            del self._held_back[name]
            self._send(assignment, order)

        if self._adoption.may_be_running(instance_of(assignment)):
            self._held_back[name] = asyncio.create_task(send_later())
        else:
            self._send(assignment, order)

    def _send(self, assignment: Assignment, order: protocol.ToAgent) -> None:
        try:
            self._link.send(order)
        except (TypeError, ValueError, OverflowError) as error:  # it holds a value that cannot be encoded
            self._hear(protocol.Happened(could_not_start(assignment, error)))

    def _new_link(self) -> AgentLink:
        link = AgentLink(self._plane, self._hear)
        link.send(protocol.Begin(as_environment(self._settings)))
        return link

    def _hear(self, message: ToServer) -> None:
        match message:
            case protocol.Happened(event):
                if not isinstance(event, Started):
                    self._handed.pop(event.token, None)
                self._emit(event)
            case protocol.Compiled(number, compiled, failure):
                if not (waiting := self._compiling.get(number)) or waiting.done():
                    pass
                elif compiled:
                    waiting.set_result(compiled)
                else:
                    waiting.set_exception(CannotStart(failure))
            case protocol.Evaluated(number):
                if (asker := self._evaluating.get(number)) and not asker.done():
                    asker.set_result(message)

    async def _keep_an_agent(self) -> None:
        while True:
            began = time.monotonic()
            try:
                ending = await self._run_agent()
            except OSError as error:
                ending = f"could not start ({error})"
            log.error("The process that runs tasks %s. Starting another.", ending)
            await self._settle(f"the process that supervised it {ending}")
            await asyncio.sleep(began + RESTART_SECONDS - time.monotonic())

    async def _run_agent(self) -> str:
        """Says how it ended."""
        ours, theirs = socket.socketpair()
        folder = self._folder
        with theirs, folder.lock("agent") as lock, folder.listen() as listener, folder.errors.open("w") as errors:
            descriptors = [theirs.fileno(), listener.fileno()]
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", __package__, str(folder.path), *map(str, descriptors)],
                pass_fds=[*descriptors, lock.fileno()],
                # None of ours, or whoever reads the server's output would wait for the tasks too.
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                start_new_session=True,
            )
        self._exit = _exit_of(child)
        await self._link.open(ours)
        while not (await asyncio.wait([self._exit], timeout=PING_SECONDS))[0]:
            if self._link.silence > protocol.patience(self._settings):
                descendants.kill_tree(child.pid)
        await asyncio.wait([self._link.closed], timeout=EXIT_SECONDS)  # for its last words
        last_error = folder.errors.read_text(errors="replace").strip().rpartition("\n")[2]
        return wire.ending(self._exit.result()) + f" ({last_error})" * bool(last_error)

    async def _settle(self, cause: str) -> None:
        """Ends what the dead agent had. What is handed over from now on waits for the next one."""
        self._link.close()
        self._link, self._exit = self._new_link(), None
        for number in self._compiling:
            self._hear(protocol.Compiled(number, failure="The process that imports DAG files has ended."))
        for asker in self._evaluating.values():
            if not asker.done():
                asker.set_result(None)
        cut_off = {token: launch for token, launch in self._handed.items() if token not in self._held_back}
        for launch in cut_off.values():
            if launch.deferral:
                self._link.send(launch)
        await asyncio.to_thread(descendants.kill_orphans, self._settings.home)
        attempts = {token for token, launch in cut_off.items() if not launch.deferral}
        with suppress(OSError):
            attempts |= self._folder.tokens()
        for token in attempts:
            self._handed.pop(token, None)
            try:
                record = self._folder.read_last(token, cause)
            except OSError:  # nothing shows that it had not begun
                self._emit(Lost(token, Why.INTERRUPTED, cause))
                continue
            for event in filter(None, [record.started, record.end]):
                self._emit(event)


def _exit_of(child: subprocess.Popen[bytes]) -> asyncio.Future[int]:
    """Not asyncio's own subprocess, which kills the child when the loop closes."""
    loop = asyncio.get_running_loop()
    status: asyncio.Future[int] = loop.create_future()

    def reap() -> None:
        code = child.wait()
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(status.set_result, code)

    threading.Thread(target=reap, name="verdag-reaper", daemon=True).start()
    return status
