"""A warm parent: a process that has imported one DAG file, and the children that it has ready."""

import asyncio
import os
import time
from collections import deque

from verdag.engine.agent.forkserver import CannotStart, ForkFailed, ForkServer
from verdag.engine.agent.runtime_process import RuntimeProcess

SPARES = 2
FORKS_AT_ONCE = 2
# Under `reuse`, while processes keep coming back this quickly, waiting for one beats forking another.
PATIENCE_SECONDS = 0.02
_CORES = os.cpu_count() or 1


class WarmParent:
    def __init__(self, forkserver: ForkServer, *, reuse: bool, lifetime: float) -> None:
        self.forkserver = forkserver
        self._expires = time.time() + lifetime  # by the wall clock, which goes on while a laptop sleeps
        self.last_used = time.monotonic()
        self._reuse = reuse
        self._loop = asyncio.get_running_loop()
        self._ready: deque[RuntimeProcess] = deque()
        self._waiting: deque[asyncio.Future[RuntimeProcess]] = deque()
        self._forking: set[asyncio.Task[None]] = set()
        self._lent = 0
        self._last_return = 0.0
        self._later: asyncio.TimerHandle | None = None

    @property
    def pid(self) -> int:
        return self.forkserver.process.pid

    @property
    def alive(self) -> bool:
        return self.forkserver.process.open

    @property
    def usable(self) -> bool:
        """Its age is bounded, in case its import depended on something that no check could see."""
        return self.alive and time.time() < self._expires

    @property
    def busy(self) -> bool:
        return bool(self._lent or self._waiting)

    async def take(self) -> RuntimeProcess:
        """A child that waits for an order. It must be given back."""
        while self._ready:
            if (process := self._ready.popleft()).open:
                self._lent += 1
                self._loop.call_soon(self.replenish)  # after the order has gone out
                return process
            process.close()
        if self.forkserver.process.closed:  # nothing would ever wake a waiter
            raise ForkFailed("No process could be forked: its parent was retired.")
        waiter: asyncio.Future[RuntimeProcess] = self._loop.create_future()
        self._waiting.append(waiter)
        self.replenish()
        try:
            return await waiter
        except asyncio.CancelledError:
            if waiter in self._waiting:
                self._waiting.remove(waiter)
            elif not waiter.cancelled() and not waiter.exception():
                self.give_back(waiter.result(), reusable=True)
            raise

    def give_back(self, process: RuntimeProcess, *, reusable: bool) -> None:
        self._lent -= 1
        self.last_used = time.monotonic()
        if reusable and self.alive:
            self._last_return = self.last_used
            if not self._lend(process):
                self._ready.appendleft(process)
        else:
            process.close()

    def replenish(self) -> None:
        """Fork for those who wait and, as a used process is not coming back, ahead of need."""
        spares = int(not self.busy and not self._last_return) if self._reuse else SPARES
        while len(self._forking) < min(FORKS_AT_ONCE, len(self._waiting) + spares * self.alive - len(self._ready)):
            returning = time.monotonic() - self._last_return < PATIENCE_SECONDS
            if self._reuse and self._lent + len(self._forking) > _CORES and returning:
                self._later = self._later or self._loop.call_later(PATIENCE_SECONDS, self._look_again)
                return
            self._forking.add(self._loop.create_task(self._fork()))

    def _look_again(self) -> None:
        self._later = None
        self.replenish()

    async def _fork(self) -> None:
        try:
            process = await self.forkserver.fork()
        except CannotStart as error:
            while self._waiting:
                if not (waiter := self._waiting.popleft()).done():
                    waiter.set_exception(error)
            return
        finally:
            self._forking.discard(asyncio.current_task())
        if not self._lend(process):
            self._ready.append(process)
        self.replenish()

    def _lend(self, process: RuntimeProcess) -> bool:
        while self._waiting:
            if not (waiter := self._waiting.popleft()).done():
                self._lent += 1
                waiter.set_result(process)
                return True
        return False

    def close(self) -> None:
        self.forkserver.process.close()
        if self._later:
            self._later.cancel()
        for forking in self._forking:
            forking.cancel()
        self.drop_spares()

    def drop_spares(self) -> None:
        while self._ready:
            self._ready.pop().close()
