"""Has a process import a DAG file, and answers what the import asks."""

import asyncio
import logging

from verdag.core.model import wire
from verdag.core.model.attempts import Assignment
from verdag.core.model.compiled import Problem
from verdag.core.model.errors import VerdagError
from verdag.core.model.ports import ControlPlane, Message
from verdag.engine.agent.runtime_process import RuntimeProcess

# The process keeps the time limit itself, as it knows the line. This is for an import stuck in native code.
BACKSTOP_SECONDS = 3.0

logger = logging.getLogger(__name__)


class ImportFailed(VerdagError):
    def __init__(self, problem: Problem) -> None:
        place = problem.file if problem.line is None else f"{problem.file}:{problem.line}"
        super().__init__(f"{place}: {problem.message}", problem.remedy)
        self.problem = problem


async def answer(
    process: RuntimeProcess, ask: wire.Ask, plane: ControlPlane | None, assignment: Assignment | None
) -> None:
    """The process gets an answer whatever goes wrong, or it would wait for ever."""
    try:
        body = await plane.ask(assignment, ask.request) if plane else _nothing_stored(ask.request)
        if ask.number is not None:
            process.send(wire.Answer(ask.number, body))
    except Exception as error:
        logger.warning("Could not answer a task's %s: %s", ask.request.get("type"), error)
        if ask.number is not None:
            process.send(wire.Answer(ask.number, _error("API_SERVER_ERROR", str(error))))


def _nothing_stored(request: Message) -> Message:
    if request["type"] == "GetVariableKeys":
        return {"type": "VariableKeysResult", "keys": [], "total_entries": 0}
    kinds = {"GetVariable": "VARIABLE_NOT_FOUND", "GetConnection": "CONNECTION_NOT_FOUND"}
    return _error(kinds.get(request["type"], "API_SERVER_ERROR"), "This command reads and writes no stored data.")


def _error(kind: str, message: str) -> Message:
    return {"type": "ErrorResponse", "error": kind, "detail": {"message": message}}


async def load(process: RuntimeProcess, order: wire.Load, plane: ControlPlane | None) -> wire.Loaded:
    process.send(order)
    try:
        async with asyncio.timeout(order.timeout and order.timeout + BACKSTOP_SECONDS):
            while isinstance(notice := await process.receive(), wire.Ask):
                await answer(process, notice, plane, None)
    except TimeoutError:
        process.kill()
        return wire.Loaded(wire.import_timed_out(order.code.file, order.timeout or 0))
    except BaseException:
        process.kill()
        raise
    if isinstance(notice, wire.Loaded):
        process.users = notice.users
        return notice
    return wire.Loaded(wire.import_crashed(order.code.file, await process.ending()))
