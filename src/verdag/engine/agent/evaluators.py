"""The processes that answer questions with a DAG's own code. Each has imported one file, and is asked again."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, NamedTuple

from verdag.core.model import limits, wire
from verdag.core.model.ports import ControlPlane
from verdag.core.model.questions import A, Question, Unanswered, too_slow
from verdag.core.model.runs import Code
from verdag.engine.agent import importing
from verdag.engine.agent.forkserver import CannotStart
from verdag.engine.agent.output import AttemptLog, Tail, logger_sink
from verdag.engine.agent.process_manager import Key, ProcessManager, key_of
from verdag.engine.agent.runtime_process import RuntimeProcess

log = logging.getLogger("verdag.hooks")

AT_ONCE = 4
TURN_SECONDS = 2.0  # a slower question no longer counts, so that those which hang hold up no other
KEPT_IDLE = 8


class _Evaluator(NamedTuple):
    key: Key
    process: RuntimeProcess
    started: float  # by the monotonic clock
    expires: float  # by the wall clock, as for a warm parent


class Evaluators:
    def __init__(self, processes: ProcessManager) -> None:
        self._processes = processes
        self._settings = processes.settings
        self._room = asyncio.Semaphore(AT_ONCE)
        self._idle: dict[_Evaluator, asyncio.TimerHandle] = {}  # the least recently used first

    async def evaluate(
        self, code: Code, question: Question[A], plane: ControlPlane | None, seconds: float, imported_since: float = 0
    ) -> A:
        async with self._turn():
            evaluator = self._take_idle(key_of(code), imported_since) or await self._start(code, question, plane)
            process = evaluator.process
            try:
                with _logged(process, question):
                    reply = await _ask(process, question, plane, seconds)
            except BaseException:
                process.kill()
                process.close()
                raise
        if reply.ends:
            process.close()
        else:
            self._keep(evaluator)
        if reply.failure:
            raise reply.failure.as_error()
        return question.read_answer(reply.answer)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        def end() -> None:
            if not timer.cancelled():
                timer.cancel()
                self._room.release()

        await self._room.acquire()
        timer = asyncio.get_running_loop().call_later(TURN_SECONDS, end)
        try:
            yield
        finally:
            end()

    async def _start(self, code: Code, question: Question[Any], plane: ControlPlane | None) -> _Evaluator:
        started = time.monotonic()
        try:
            process = await self._processes.for_user_code()
        except CannotStart as error:
            raise Unanswered(f"{question.subject} cannot be asked. {error.message}", error.remedy) from None
        try:
            loaded = await importing.load(process, wire.Load(code, self._settings.import_timeout), plane)
            if problem := loaded.problem:
                message = f"{question.subject} cannot be asked. {importing.ImportFailed(problem).message}"
                raise Unanswered(message, problem.remedy, problem.traceback)
        except BaseException:
            process.close()
            raise
        return _Evaluator(key_of(code), process, started, time.time() + self._settings.warm_age)

    def _take_idle(self, key: Key, imported_since: float) -> _Evaluator | None:
        for evaluator in [each for each in reversed(self._idle) if each.key == key]:
            if evaluator.process.open and evaluator.started >= imported_since and time.time() < evaluator.expires:
                self._idle.pop(evaluator).cancel()
                return evaluator
            self._retire(evaluator)
        return None

    def _keep(self, evaluator: _Evaluator) -> None:
        seconds = min(self._settings.warm_idle, evaluator.expires - time.time())
        self._idle[evaluator] = asyncio.get_running_loop().call_later(seconds, self._retire, evaluator)
        if len(self._idle) > KEPT_IDLE:
            self._retire(next(iter(self._idle)))

    def _retire(self, evaluator: _Evaluator) -> None:
        self._idle.pop(evaluator).cancel()
        evaluator.process.close()


@contextmanager
def _logged(process: RuntimeProcess, question: Question[Any]) -> Iterator[None]:
    if not question.is_logged:
        yield
        return
    process.drain()  # of what the import wrote
    sink = logger_sink(log, f"{question.subject}, for `{question.dag_id}`")
    process.capture(AttemptLog(sink, process.secrets, limits.HOOK_LOG_BYTES))
    try:
        yield
    finally:
        process.release_output()
        process.capture(Tail())  # or a full pipe would block it


async def _ask(process: RuntimeProcess, question: Any, plane: ControlPlane | None, seconds: float) -> wire.Evaluated:
    process.send(wire.Evaluate(question, seconds))
    try:
        async with asyncio.timeout(seconds + importing.BACKSTOP_SECONDS):
            while isinstance(notice := await process.receive(), wire.Ask):
                await importing.answer(process, notice, plane, None)
    except TimeoutError:
        raise too_slow(question, seconds).as_error() from None
    if not isinstance(notice, wire.Evaluated):
        message = f"{question.subject} gave no answer: its process {await process.ending()}."
        raise Unanswered(message, "Look for what ends it, such as `os._exit` or a library that crashes.")
    return notice
