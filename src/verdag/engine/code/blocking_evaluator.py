"""Asks a stored version's code a question from outside an event loop: for a command, or a route of the API."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, Self

from verdag.core.model.questions import A, Question
from verdag.core.model.versions import Version
from verdag.engine.agent import Runtime
from verdag.engine.code.locating import locate
from verdag.engine.store.database import Store
from verdag.engine.taskapi import TaskApi


class BlockingEvaluator:
    """Any thread may use it, but not inside a transaction that writes. It starts nothing until the first question."""

    def __init__(self, store: Store, *, serving: bool = False) -> None:
        self.store = store
        self._serving = serving
        self._starting = threading.Lock()
        self._runtime: Runtime | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def evaluate(self, version: Version, question: Question[A], *, seconds: float | None = None) -> A:
        """Raises `Unanswered`."""
        with self.store.read() as tx:
            code = locate(tx, self.store.settings, version, serving=self._serving)
        return self._wait_for(self._started().evaluate(code, question, seconds=seconds))

    def close(self) -> None:
        with self._starting:
            if runtime := self._runtime:
                self._runtime = None
                self._wait_for(runtime.__aexit__())
                self._loop.call_soon_threadsafe(self._loop.stop)
                self._thread.join()
                self._loop.close()

    def _started(self) -> Runtime:
        with self._starting:
            if not self._runtime:
                self._runtime = Runtime(self.store.settings, TaskApi(self.store), eager=False, compile_only=True)
                self._loop = asyncio.new_event_loop()
                self._thread = threading.Thread(target=self._loop.run_forever, name="verdag-evaluator", daemon=True)
                self._thread.start()
            return self._runtime

    def _wait_for(self, work: Coroutine[Any, Any, A]) -> A:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C
