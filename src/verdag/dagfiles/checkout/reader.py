"""Reads the graphs of a checkout's DAG files, whichever interpreter imports them. It runs no task."""

import asyncio
import dataclasses
import os
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Generic

import psutil
from msgspec.structs import replace

from verdag.core.model.compiled import CompiledFile, StandIn
from verdag.core.model.runs import Code
from verdag.dagfiles.checkout.choice import Choice
from verdag.dagfiles.checkout.libraries import Parent, Preloader
from verdag.dagfiles.checkout.survey import Survey
from verdag.extractor.installed import Installed, installed_here
from verdag.extractor.records import ForGraphs

IDLE_SECONDS = 0.5
MOST_WAITING = 32  # imports that use no CPU, as when they wait for a server


class CheckoutReader(ABC, Generic[Parent]):
    """Each file is imported in a process of its own, forked from a `Parent` that has the libraries which they share."""

    ignore_syntax = "glob"  # of .airflowignore, unless a setting names it
    _python: str | None = None
    _installed: Installed | None = None  # None for this interpreter's
    _scratch: str

    def __init__(self, *, stub_missing: bool) -> None:
        self._stub_missing = stub_missing
        self._surveys: dict[str, Survey] = {}
        self._preloader = Preloader[Parent](self._preload)
        # More imports at once than there are cores would only bring each closer to its time limit.
        self._cores = asyncio.Semaphore(max(os.cpu_count() or 1, 2))
        self._room = asyncio.Semaphore((os.cpu_count() or 1) + MOST_WAITING)

    @abstractmethod
    async def _preload(self, parent: Parent | None, libraries: list[str]) -> Parent | str | None:
        """See `Preloader`."""

    @abstractmethod
    async def _import_once(
        self, parent: Parent | None, code: Code, order: ForGraphs, started: Callable[[int], None]
    ) -> CompiledFile:
        """`started` is told the id of the process."""

    def _survey(self, code: Code) -> Survey:
        if code.root not in self._surveys:
            self._surveys[code.root] = Survey(Path(code.root), self._installed, self.ignore_syntax)
        return self._surveys[code.root]

    def choose(self, folder: Path, codes: Sequence[Code]) -> Choice:
        return self._survey(codes[0]).choose(folder, codes)

    def may_have_dags(self, code: Code) -> bool:
        return self._survey(code).may_have_dags(code)

    async def prepare(self, codes: Sequence[Code]) -> None:
        await self._preloader.prepare(
            codes,
            lambda code: self._survey(code).libraries(code),
            lambda code: self._survey(code).certain_libraries(code),
            (self._installed or installed_here()).stdlib,
        )

    async def compile(self, code: Code, keep_warm: bool = False, *, check: bool = False) -> CompiledFile:
        order = ForGraphs(self._survey(code).surroundings(code), self._stub_missing, self._scratch, python=self._python)
        if not (self._stub_missing and order.surroundings.has_plugins):
            return await self._with_enough_stand_ins(code, order)
        # Plugins that rest on stand-ins tell little about a graph, and they may be a whole web application.
        with_plugins = not order.surroundings.plugins_lack_packages
        compiled = await self._with_enough_stand_ins(code, dataclasses.replace(order, with_plugins=with_plugins))
        if _is_broken(compiled) and (with_plugins or any("macros" in each.message for each in compiled.problems)):
            other = await self._with_enough_stand_ins(code, dataclasses.replace(order, with_plugins=not with_plugins))
            if not _is_broken(other):
                compiled, with_plugins = other, not with_plugins
        left_out = (
            () if with_plugins or not compiled.specs else (StandIn("folder", "plugins", could_change_graph=True),)
        )
        return replace(compiled, stand_ins=(*compiled.stand_ins, *left_out))

    async def _with_enough_stand_ins(self, code: Code, order: ForGraphs) -> CompiledFile:
        first = await self._import(code, order)
        if first.specs or not first.may_need_more_stand_ins:
            return first
        second = await self._import(code, dataclasses.replace(order, eagerly=True))
        return second if second.specs or not first.problems or _got_further(first, second) else first

    async def _import(self, code: Code, order: ForGraphs, *, preloaded: bool = True) -> CompiledFile:
        parent = self._preloader.parent_of(code) if preloaded else None
        async with self._turn() as started:
            compiled = await self._import_once(parent, code, order, started)
        return await self._import(code, order, preloaded=False) if compiled.must_load_libraries else compiled

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[Callable[[int], None]]:
        """A core for as long as the process works. One that only waits holds up no other file."""
        async with self._room:
            await self._cores.acquire()
            pid: asyncio.Future[int] = asyncio.Future()
            working = asyncio.create_task(_until_idle(pid))
            working.add_done_callback(lambda _: self._cores.release())
            try:
                yield pid.set_result
            finally:
                working.cancel()


def _is_broken(compiled: CompiledFile) -> bool:
    return any(not problem.dag_id for problem in compiled.problems)


def _got_further(first: CompiledFile, second: CompiledFile) -> bool:
    return bool(second.problems) and second.problems[0].place != first.problems[0].place


async def _until_idle(pid: asyncio.Future[int]) -> None:
    with suppress(psutil.Error):
        process, used = psutil.Process(await pid), -1.0
        while used != (used := sum(process.cpu_times()[:2])) or process.status() == psutil.STATUS_RUNNING:
            await asyncio.sleep(IDLE_SECONDS)
