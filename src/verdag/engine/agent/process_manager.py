"""Keeps the long-lived processes: starts each on demand, and retires it when it is idle, dead or one too many.

root ─┬─ warm parent, for each DAG file ── task processes
      ├─ warm parent with Airflow's models ── processes that call a run's listeners
      ├─ trigger process, for each DAG folder, and for each version that has triggers of its own
      └─ processes that import for themselves: to compile, or for a `fresh` attempt
"""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from typing import Any, TypeVar

from verdag.core.model import limits, wire
from verdag.core.model.attempts import Isolation
from verdag.core.model.instances import Deferral
from verdag.core.model.ports import ControlPlane
from verdag.core.model.runs import Code
from verdag.engine.agent import descendants, forkserver, importing, repeatable
from verdag.engine.agent.forkserver import STARTS, ForkFailed, ForkServer
from verdag.engine.agent.output import Tail
from verdag.engine.agent.runtime_process import RuntimeProcess
from verdag.engine.agent.triggers import TriggerProcess
from verdag.engine.agent.warm_parent import WarmParent
from verdag.settings import Settings

SWEEP_SECONDS = 10.0
EXIT_SECONDS = 5.0
REMEMBERED_FILES = 10_000
LIFETIME_IN_STARTS = 20  # a parent that is slow to start lives at least this many times as long

T = TypeVar("T")
Key = tuple[str, str | None, str | None]
_LISTENERS: Key = ("", None, None)
_FOR_LISTENERS = (
    "verdag.runtime.task.listeners:",
    "verdag.runtime.sdk.listener_models:",
    "airflow.serialization.serialized_objects:",
    "openlineage.client:",
)
logger = logging.getLogger(__name__)


def key_of(code: Code) -> Key:
    return code.root, code.file, code.digest


def _is_of_a_version(key: Key) -> bool:
    return key[2] is not None


class ProcessManager:
    def __init__(self, settings: Settings, role: wire.RuntimeRole) -> None:
        self.settings = settings
        self._role = role
        self.users = 0  # jobs in progress; the root stays while there is one
        self.last_used = time.monotonic()
        self.root_pid = 0
        self.passed = repeatable.Passed()
        self._family: forkserver.Family = {}
        self._interpreter: RuntimeProcess | None = None
        self._root: ForkServer | None = None
        self._parents: dict[Key, WarmParent] = {}
        self._superseded: list[WarmParent] = []
        self._triggers: dict[Key, TriggerProcess] = {}
        self._unrepeatable: dict[Key, None] = {}
        self._starting: dict[Hashable, asyncio.Task[Any]] = {}
        self._awaited: list[Key] = []  # once for each attempt that waits for that process to start
        self._sweeper: asyncio.TimerHandle | None = None

    def start(self) -> None:
        """Returns at once, and Airflow is imported meanwhile."""
        if not (self._interpreter and self._interpreter.open):
            self._retire_root()
            self._interpreter = forkserver.spawn(self.settings, self._role)
            self.root_pid = self._interpreter.pid
            self._sweep_later()

    async def blank(self, *, new_interpreter: bool = False) -> RuntimeProcess:
        """A process that has imported Airflow and no DAG file."""
        process = await self._fork_root()
        process.capture(Tail())
        if new_interpreter:
            try:
                process.send(wire.Restart())
                await forkserver.greeting(process)
            except BaseException:
                process.kill()
                process.close()
                raise
        return process

    async def _fork_root(self) -> RuntimeProcess:
        for _ in range(STARTS - 1):
            with suppress(ForkFailed):
                return await (await self._ready_root()).fork()
        return await (await self._ready_root()).fork()

    async def for_attempt(
        self, code: Code, plane: ControlPlane, starts: int = STARTS
    ) -> tuple[RuntimeProcess, WarmParent | None]:
        """With the parent to give it back to. A process without one has yet to import the file."""
        if not (parent := await self._parent(code, plane)):
            return await self.for_user_code(), None
        try:
            return await parent.take(), parent
        except ForkFailed:
            if starts == 1:
                raise
        return await self.for_attempt(code, plane, starts - 1)

    async def for_listeners(self) -> tuple[RuntimeProcess, WarmParent | None]:
        """A blank process that has Airflow's models, whose import is most of what a run's listeners would cost."""
        if repeatable.FORK_IS_SAFE and _LISTENERS not in self._unrepeatable:
            parent = self._parents.get(_LISTENERS)
            if not (parent and parent.usable):
                parent = await self._once_and_kept(_LISTENERS, self._start_listeners_parent)
            if parent:
                with suppress(ForkFailed):
                    return await parent.take(), parent
        return await self.for_user_code(), None

    async def _start_listeners_parent(self) -> WarmParent | None:
        process, notice = await self.blank(), None
        try:
            process.send(wire.Preload(_FOR_LISTENERS, stub_missing=False))
            with suppress(TimeoutError):
                notice = await asyncio.wait_for(process.receive(), self.settings.import_timeout)
        finally:
            if notice != wire.Preloaded():
                process.kill()
                process.close()
        if notice == wire.Preloaded():
            return self._add_parent(_LISTENERS, process, reuse=False, lifetime=math.inf)
        if notice:
            self._unrepeatable[_LISTENERS] = None
        return None

    def fork_server(self, process: RuntimeProcess) -> ForkServer:
        """From now on the process only forks. It and its children end with the others."""
        return ForkServer(process, self._family)

    async def for_user_code(self) -> RuntimeProcess:
        """A blank process in which any library works."""
        return await self.blank(new_interpreter=not repeatable.FORK_IS_SAFE)

    async def _ready_root(self) -> ForkServer:
        if self._root and self._root.process.open:
            return self._root
        return await self._once("root", self._start_root)

    async def _start_root(self) -> ForkServer:
        self.start()
        assert self._interpreter
        interpreter = self._interpreter
        await forkserver.greeting(interpreter)
        self._root = ForkServer(interpreter, self._family)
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

    async def _once_and_kept(self, key: Key, start: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """The process is not retired before the caller has it."""
        self._awaited.append(key)
        try:
            return await self._once(key, start)
        finally:
            self._awaited.remove(key)

    async def _parent(self, code: Code, plane: ControlPlane) -> WarmParent | None:
        """None if each attempt of this file imports it again."""
        if (parent := self._parents.get(key_of(code))) and parent.usable:
            return parent
        if self._is_fresh(code):
            return None
        return await self._once_and_kept(key_of(code), lambda: self._start_parent(code, plane))

    @property
    def chooses_isolation(self) -> bool:
        return repeatable.FORK_IS_SAFE and not self.settings.isolation

    def _is_fresh(self, code: Code) -> bool:
        repeats = key_of(code) not in self._unrepeatable
        return repeatable.isolation_of(self.settings.isolation, repeats=repeats) is Isolation.FRESH

    async def trace(self, code: Code) -> wire.Loaded:
        process = await self.blank()
        try:
            return await importing.load(process, repeatable.trace_order(code, self.settings.import_timeout), None)
        finally:
            process.close()

    async def _start_parent(self, code: Code, plane: ControlPlane) -> WarmParent | None:
        await self._ready_root()
        began = time.monotonic()
        check = self.chooses_isolation
        # Tracing first spares a file that is not repeatable a whole import, with all that it does.
        traced = await self.trace(code) if check and not self.passed.has(code) else None
        process, cause = None, traced and traced.unrepeatable
        if not cause:
            process = await self.blank()
            try:
                order = wire.Load(code, self.settings.import_timeout, describe=check)
                if (loaded := await importing.load(process, order, plane)).problem:
                    raise importing.ImportFailed(loaded.problem)
                if check and not self.passed.matches(code, loaded):
                    cause = repeatable.compare(code, loaded, traced or await self.trace(code))
                    self.passed.note(code, loaded, repeats=not cause)
            except BaseException:
                process.close()
                raise
        if cause:
            logger.info("Each attempt imports %s for itself, because %s.", code.file, cause)
        return self.keep(code, process, repeats=not cause, seconds=time.monotonic() - began)

    def keep(self, code: Code, process: RuntimeProcess | None, *, repeats: bool, seconds: float) -> WarmParent | None:
        """Make a warm parent of a process that took `seconds` to import this file, if the file allows one."""
        key = key_of(code)
        if earlier := self._parents.pop(key, None):
            self._superseded.append(earlier)
        self._unrepeatable.pop(key, None)
        if not repeats:
            self._unrepeatable[key] = None
            if len(self._unrepeatable) > REMEMBERED_FILES:
                del self._unrepeatable[next(iter(self._unrepeatable))]
        if not process or self._is_fresh(code):
            if process:
                process.close()
            return None
        lifetime = max(self.settings.warm_age, LIFETIME_IN_STARTS * seconds)
        return self._add_parent(key, process, reuse=self.settings.isolation is Isolation.REUSE, lifetime=lifetime)

    def _add_parent(self, key: Key, process: RuntimeProcess, *, reuse: bool, lifetime: float) -> WarmParent:
        if dead := self._parents.pop(key, None):
            self._superseded.append(dead)
        self._keep_within_bounds(room_for=1)
        parent = self._parents[key] = WarmParent(self.fork_server(process), reuse=reuse, lifetime=lifetime)
        parent.replenish()
        return parent

    async def triggers(self, code: Code, deferral: Deferral) -> TriggerProcess:
        key = code.root, None, None if deferral.is_airflows else code.copy
        if (running := self._triggers.get(key)) and running.usable:
            return running
        return await self._once_and_kept(key, lambda: self._start_triggers(key))

    async def _start_triggers(self, key: Key) -> TriggerProcess:
        if dead := self._triggers.pop(key, None):
            dead.close()
        process = await self.for_user_code()
        self._keep_within_bounds(room_for=int(_is_of_a_version(key)))
        started = self._triggers[key] = TriggerProcess(process, self.settings.kill_grace)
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
        self._keep_within_bounds()
        for parent in self._parents.values():
            if not parent.busy and time.monotonic() - parent.last_used > SWEEP_SECONDS:
                parent.drop_spares()
        for pid in [pid for pid, process in self._family.items() if process.closed]:
            del self._family[pid]  # a parent that is retired tells of no more deaths
        self._sweep_later()

    def _is_idle(self, last_used: float) -> bool:
        return time.monotonic() - last_used >= self.settings.warm_idle

    def _keep_within_bounds(self, room_for: int = 0) -> None:
        """Retires warm parents and trigger processes, the least recently used first.

        One that is used or waited for stays, even past the bounds.
        """
        for parent in [parent for parent in self._superseded if not parent.busy]:
            self._superseded.remove(parent)
            parent.close()
        warm: dict[Key, WarmParent | TriggerProcess] = {**self._parents, **self._triggers}
        sizes = {key: descendants.memory_of(each.pid) for key, each in warm.items()}
        # Triggers wait for days, and must not take every place from the files whose tasks run meanwhile.
        counted = {key for key, each in self._triggers.items() if _is_of_a_version(key) and not each.busy}
        counted |= self._parents.keys()
        for key, each in sorted(warm.items(), key=lambda item: item[1].last_used):
            too_many = key in counted and len(counted) + room_for > self.settings.warm_parents
            too_large = sum(sizes.values()) > self.settings.warm_memory_mb * limits.MIB
            is_needed = each.busy or key in self._awaited
            if not is_needed and (too_many or too_large or not each.usable or self._is_idle(each.last_used)):
                del (self._parents if isinstance(each, WarmParent) else self._triggers)[key], sizes[key]
                counted.discard(key)
                each.close()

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
