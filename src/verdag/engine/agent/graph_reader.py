"""Reads the graphs of a checkout's DAG files with the engine's runtime."""

import asyncio
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from msgspec.structs import replace

from verdag.core.model import wire
from verdag.core.model.compiled import CompiledFile
from verdag.core.model.runs import Code
from verdag.dagfiles.checkout.reader import CheckoutReader
from verdag.engine.agent import importing
from verdag.engine.agent.forkserver import CannotStart, ForkServer
from verdag.engine.agent.output import Tail
from verdag.engine.agent.process_manager import ProcessManager
from verdag.engine.agent.runtime_process import RuntimeProcess
from verdag.extractor.records import ForGraphs
from verdag.settings import Settings


class GraphReader(CheckoutReader[ForkServer]):
    def __init__(self, settings: Settings, *, stub_missing: bool) -> None:
        super().__init__(stub_missing=stub_missing)
        self._seconds = settings.import_timeout
        self._processes = ProcessManager(settings, wire.RuntimeRole.COMPILE)

    async def __aenter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(prefix="verdag-", ignore_cleanup_errors=True)
        self._scratch = self._folder.name
        self._processes.users += 1
        self._processes.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._processes.close()
        self._folder.cleanup()

    async def _preload(self, parent: ForkServer | None, libraries: list[str]) -> ForkServer | str | None:
        process = await self._process(parent)
        process.send(wire.Preload(tuple(libraries), self._stub_missing))
        notice = None
        with suppress(TimeoutError):
            notice = await asyncio.wait_for(process.receive(), self._seconds)
        if isinstance(notice, wire.Preloaded) and not notice.unfit:
            return self._processes.fork_server(process)
        process.kill()
        process.close()
        return notice.unfit if isinstance(notice, wire.Preloaded) else None  # it may also have asked for a Variable

    async def _import_once(
        self, parent: ForkServer | None, code: Code, order: ForGraphs, started: Callable[[int], None]
    ) -> CompiledFile:
        process = await self._process(parent)
        try:
            started(process.pid)
            loaded = await importing.load(process, wire.Load(code, self._seconds, compile=True, for_graphs=order), None)
        finally:
            process.close()
        compiled = loaded.compiled or CompiledFile(file=code.file, problems=(loaded.problem,) if loaded.problem else ())
        return replace(compiled, cpu_seconds=loaded.cpu_seconds)

    async def _process(self, parent: ForkServer | None) -> RuntimeProcess:
        if parent:
            with suppress(CannotStart):
                process = await parent.fork()
                process.capture(Tail())
                return process
        return await self._processes.blank()
