"""The processes in which a server asks its secrets backend, which is user code, on behalf of remote tasks."""

import asyncio
import time

from verdag.core.model import wire
from verdag.core.model.errors import VerdagError
from verdag.core.model.ports import ControlPlane, Message
from verdag.engine.agent import importing
from verdag.engine.agent.process_manager import ProcessManager
from verdag.engine.agent.runtime_process import RuntimeProcess

AT_ONCE = 4
TIMEOUT_SECONDS = 20.0


class SecretsProcesses:
    """Each is used again until `warm_age`, since a backend logs in when it is made."""

    def __init__(self, processes: ProcessManager) -> None:
        self._processes = processes
        self._room = asyncio.Semaphore(AT_ONCE)
        self._idle: list[tuple[RuntimeProcess, float]] = []

    async def look_up(self, request: Message, plane: ControlPlane | None) -> Message | None:
        async with self._room:
            process, expires = await self._take()
            try:
                process.send(wire.LookUp(str(self._processes.settings.dags), request))
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    while isinstance(notice := await process.receive(), wire.Ask):
                        await importing.answer(process, notice, plane, None)
                if not isinstance(notice, wire.Found):
                    raise VerdagError(f"The process that asks the server's secrets backend {await process.ending()}.")
            except BaseException as error:
                process.kill()
                process.close()
                if isinstance(error, TimeoutError):
                    raise VerdagError(f"The server's secrets backend took over {TIMEOUT_SECONDS:g} s.") from None
                raise
            self._idle.append((process, expires))
            return notice.body

    async def _take(self) -> tuple[RuntimeProcess, float]:
        while self._idle:
            process, expires = self._idle.pop()
            if process.open and time.monotonic() < expires:
                return process, expires
            process.close()
        process = await self._processes.for_user_code()
        return process, time.monotonic() + self._processes.settings.warm_age
