"""Chooses where a server's attempts run."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from verdag.agent import Runtime
from verdag.executors.local import LocalExecutor
from verdag.model.errors import Unsupported
from verdag.model.ports import Emit, Executor
from verdag.store.database import Store
from verdag.taskapi import TaskApi

CALLBACK_SECONDS = 10.0


@asynccontextmanager
async def open_executor(store: Store, runtime: Runtime, emit: Emit) -> AsyncIterator[Executor]:
    if store.settings.executor != "local":
        raise Unsupported(f"This release has no {store.settings.executor} executor.", "Use --executor local.")
    executor = LocalExecutor(runtime, TaskApi(store), emit)
    try:
        yield executor
    finally:
        # What still runs is stopped at once. Callbacks get a little longer, but may not keep the server up.
        closing = asyncio.create_task(executor.close())
        await asyncio.wait([closing], timeout=CALLBACK_SECONDS)
        await executor.close(wait_for_callbacks=False)
        await closing
