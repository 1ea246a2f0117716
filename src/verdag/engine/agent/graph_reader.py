"""Reads the graphs of a checkout's DAG files. It runs no task."""

import asyncio
import dataclasses
import os
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Self

import psutil
from msgspec.structs import replace

from verdag.core.model import wire
from verdag.core.model.compiled import CompiledFile, StandIn
from verdag.core.model.runs import Code
from verdag.dagfiles.checkout.choice import Choice
from verdag.dagfiles.checkout.survey import Survey
from verdag.engine.agent import importing
from verdag.engine.agent.preloading import Preloader
from verdag.engine.agent.process_manager import ProcessManager
from verdag.engine.agent.runtime_process import RuntimeProcess
from verdag.extractor.records import ForGraphs
from verdag.settings import Settings

IDLE_SECONDS = 0.5
MOST_WAITING = 32  # imports that use no CPU, as when they wait for a server


class GraphReader:
    """Each file is imported in a process of its own, forked from one that has the libraries which they share."""

    def __init__(self, settings: Settings, *, stub_missing: bool) -> None:
        self._settings, self._stub_missing = settings, stub_missing
        self._processes = ProcessManager(settings, wire.RuntimeRole.COMPILE)
        self._surveys: dict[str, Survey] = {}
        self._preloader = Preloader(self._processes, settings.import_timeout, stub_missing=stub_missing)
        # More imports at once than there are cores would only bring each closer to its time limit.
        self._cores = asyncio.Semaphore(max(os.cpu_count() or 1, 2))
        self._room = asyncio.Semaphore((os.cpu_count() or 1) + MOST_WAITING)

    async def __aenter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="verdag-", ignore_cleanup_errors=True)
        self._processes.users += 1
        self._processes.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._processes.close()
        self._scratch.cleanup()

    def _survey(self, code: Code) -> Survey:
        if code.root not in self._surveys:
            self._surveys[code.root] = Survey(Path(code.root))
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
        )

    async def compile(self, code: Code, keep_warm: bool = False, *, check: bool = False) -> CompiledFile:
        order = ForGraphs(self._survey(code).surroundings(code), self._stub_missing, self._scratch.name)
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
        load = wire.Load(code, self._settings.import_timeout, compile=True, for_graphs=order)
        async with self._turn(code, preloaded=preloaded) as process:
            loaded = await importing.load(process, load, None)
        compiled = loaded.compiled or CompiledFile(file=code.file, problems=(loaded.problem,) if loaded.problem else ())
        if compiled.must_load_libraries:
            return await self._import(code, order, preloaded=False)
        return replace(compiled, cpu_seconds=loaded.cpu_seconds)

    @asynccontextmanager
    async def _turn(self, code: Code, *, preloaded: bool) -> AsyncIterator[RuntimeProcess]:
        """A process, and a core for as long as it works. One that only waits holds up no other file."""
        async with self._room:
            await self._cores.acquire()
            try:
                process = await (self._preloader.process(code) if preloaded else self._processes.blank())
            except BaseException:
                self._cores.release()
                raise
            working = asyncio.create_task(_until_idle(process.pid))
            working.add_done_callback(lambda _: self._cores.release())
            try:
                yield process
            finally:
                working.cancel()
                process.close()


def _is_broken(compiled: CompiledFile) -> bool:
    return any(not problem.dag_id for problem in compiled.problems)


def _got_further(first: CompiledFile, second: CompiledFile) -> bool:
    return bool(second.problems) and second.problems[0].place != first.problems[0].place


async def _until_idle(pid: int) -> None:
    with suppress(psutil.Error):
        process, used = psutil.Process(pid), -1.0
        while used != (used := sum(process.cpu_times()[:2])) or process.status() == psutil.STATUS_RUNNING:
            await asyncio.sleep(IDLE_SECONDS)
