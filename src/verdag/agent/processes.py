"""Keeps the long-lived processes: starts each on demand, and retires it when it is idle, dead or one too many.

root ─┬─ warm parent, for each DAG file ── task processes
      ├─ trigger process, for each DAG folder
      └─ processes that import for themselves: to compile, or for a `fresh` attempt
"""

import asyncio
import logging
import sys
import time
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

from verdag.agent import descendants, importing, launching
from verdag.agent.launching import Breeder, CannotStart
from verdag.agent.output import Tail
from verdag.agent.process import Process
from verdag.agent.triggers import TriggerProcess
from verdag.agent.warm import WarmParent
from verdag.model import limits, wire
from verdag.model.attempts import Isolation
from verdag.model.ports import ControlPlane
from verdag.model.runs import Code
from verdag.settings import Settings

# On macOS, system libraries can crash in a child that was forked and did not start a new program.
FORK_IS_SAFE = sys.platform != "darwin"
SWEEP_SECONDS = 10.0
EXIT_SECONDS = 5.0
REMEMBERED_FILES = 10_000

T = TypeVar("T")
logger = logging.getLogger(__name__)


class Processes:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.users = 0  # jobs in progress; the root stays while there is one
        self.last_used = time.monotonic()
        self.root_pid = 0
        self._family: launching.Family = {}
        self._interpreter: Process | None = None
        self._root: Breeder | None = None
        self._parents: dict[Code, WarmParent] = {}
        self._superseded: list[WarmParent] = []
        self._triggers: dict[str, TriggerProcess] = {}
        self._needs_fresh: dict[Code, str] = {}
        self._starting: dict[Hashable, asyncio.Task[Any]] = {}
        self._sweeper: asyncio.TimerHandle | None = None

    def start(self) -> None:
        """Returns at once, and Airflow is imported meanwhile."""
        if not (self._interpreter and self._interpreter.open):
            self._retire_root()
            self._interpreter = launching.spawn(self.settings)
            self.root_pid = self._interpreter.pid
            self._sweep_later()

    async def blank(self, *, new_interpreter: bool = False) -> Process:
        """A process that has imported Airflow and no DAG file."""
        try:
            process = await (await self._ready_root()).fork()
        except CannotStart:
            if not self._root or self._root.process.open:
                raise
            process = await (await self._ready_root()).fork()
        process.capture(Tail())
        if new_interpreter:
            try:
                process.send(wire.Restart())
                await launching.greeting(process)
            except BaseException:
                process.kill()
                process.close()
                raise
        return process

    async def _ready_root(self) -> Breeder:
        if self._root and self._root.process.open:
            return self._root
        return await self._once("root", self._start_root)

    async def _start_root(self) -> Breeder:
        self.start()
        assert self._interpreter
        interpreter = self._interpreter
        await launching.greeting(interpreter)
        self._root = Breeder(interpreter, self._family)
        return self._root

    async def _once(self, key: Hashable, start: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """All who need the same process at the same time wait for one start."""

        def ended(task: asyncio.Task[T]) -> None:
            del self._starting[key]
            if not task.cancelled():
                task.exception()  # all who waited may have been cancelled

        if key not in self._starting:
            self._starting[key] = asyncio.create_task(start())
            self._starting[key].add_done_callback(ended)
        started: T = await asyncio.shield(self._starting[key])
        return started

    async def parent(self, code: Code, plane: ControlPlane) -> WarmParent | None:
        """None if each attempt of this file imports it again."""
        if (parent := self._parents.get(code)) and parent.alive:
            return parent
        if self._is_fresh(code):
            return None
        return await self._once(code, lambda: self._start_parent(code, plane))

    def _is_fresh(self, code: Code) -> bool:
        if self.settings.isolation:
            return self.settings.isolation is Isolation.FRESH
        return not FORK_IS_SAFE or code in self._needs_fresh

    async def _start_parent(self, code: Code, plane: ControlPlane) -> WarmParent | None:
        process = await self.blank()
        try:
            loaded = await importing.load(process, wire.Load(code, self.settings.import_timeout), plane)
            if loaded.problem:
                raise importing.ImportFailed(loaded.problem)
        except BaseException:
            process.close()
            raise
        if not (parent := self.keep(code, process, loaded.needs_fresh)):
            logger.info("Each attempt imports %s again, because %s.", code.file, loaded.needs_fresh)
        return parent

    def keep(self, code: Code, process: Process, needs_fresh: str | None) -> WarmParent | None:
        """Make a warm parent of a process that has just imported this file, if the file allows one."""
        if earlier := self._parents.pop(code, None):
            self._superseded.append(earlier)
        self._needs_fresh.pop(code, None)
        if needs_fresh:
            self._needs_fresh[code] = needs_fresh
            if len(self._needs_fresh) > REMEMBERED_FILES:
                del self._needs_fresh[next(iter(self._needs_fresh))]
        if self._is_fresh(code):
            process.kill()  # with whatever its import started
            process.close()
            return None
        self._retire_parents(room_for=1)
        parent = WarmParent(Breeder(process, self._family), reuse=self.settings.isolation is Isolation.REUSE)
        self._parents[code] = parent
        parent.replenish()
        return parent

    async def triggers(self, code: Code) -> TriggerProcess:
        if (running := self._triggers.get(code.root)) and running.alive:
            return running
        return await self._once(("triggers", code.root), lambda: self._start_triggers(code.root))

    async def _start_triggers(self, folder: str) -> TriggerProcess:
        if dead := self._triggers.pop(folder, None):
            dead.close()
        process = await self.blank(new_interpreter=not FORK_IS_SAFE)
        started = self._triggers[folder] = TriggerProcess(process, self.settings.kill_grace)
        return started

    def _sweep_later(self) -> None:
        if not self._sweeper:
            seconds = min(SWEEP_SECONDS, self.settings.warm_idle / 2)
            self._sweeper = asyncio.get_running_loop().call_later(seconds, self._sweep)

    def _sweep(self) -> None:
        self._sweeper = None
        if not self.users and not self._starting and self._is_idle(self.last_used):
            self._retire_all()
            return
        self._retire_parents()
        for parent in self._parents.values():
            if not parent.busy and time.monotonic() - parent.last_used > SWEEP_SECONDS:
                parent.drop_spares()
        for pid in [pid for pid, process in self._family.items() if process.closed]:
            del self._family[pid]  # a parent that is retired tells of no more deaths
        for folder, triggers in list(self._triggers.items()):
            if not triggers.busy and self._is_idle(triggers.last_used):
                self._triggers.pop(folder).close()
        self._sweep_later()

    def _is_idle(self, last_used: float) -> bool:
        return time.monotonic() - last_used >= self.settings.warm_idle

    def _retire_parents(self, room_for: int = 0) -> None:
        """The least recently used go first. One with attempts in progress stays, even past the bounds."""
        for parent in [parent for parent in self._superseded if not parent.busy]:
            self._superseded.remove(parent)
            parent.close()
        sizes = {code: descendants.memory_of(parent.breeder.process.pid) for code, parent in self._parents.items()}
        for code, parent in sorted(self._parents.items(), key=lambda item: item[1].last_used):
            too_many = len(sizes) + room_for > self.settings.warm_parents
            too_large = sum(sizes.values()) > self.settings.warm_memory_mb * limits.MIB
            if not parent.busy and (too_many or too_large or not parent.alive or self._is_idle(parent.last_used)):
                del self._parents[code], sizes[code]
                parent.close()

    def _retire_root(self) -> None:
        if self._interpreter:
            if not self._root:  # it is still importing, and would not notice
                self._interpreter.terminate()
            self._interpreter.close()
        self._interpreter = self._root = None

    def _retire_all(self) -> None:
        for parent in (*self._parents.values(), *self._superseded):
            parent.close()
        for process in self._family.values():
            process.close()
        for kept in (self._parents, self._superseded, self._triggers, self._family):
            kept.clear()
        self._retire_root()

    async def close(self) -> None:
        """When this returns, the root has ended all its descendants, and itself."""
        if self._sweeper:
            self._sweeper.cancel()
        for starting in self._starting.values():
            starting.cancel()
        for triggers in self._triggers.values():
            if triggers.busy:
                triggers.close()
        root = self._interpreter
        self._retire_all()
        if root:
            await asyncio.wait([root.status], timeout=EXIT_SECONDS)
            root.kill()
