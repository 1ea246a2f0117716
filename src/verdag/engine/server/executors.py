"""Chooses where a server's attempts run."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from verdag.core.model.ports import Emit, Executor
from verdag.engine.agent import Runtime
from verdag.engine.executors.local import LocalExecutor
from verdag.engine.executors.remote import RemoteExecutor, StoredLogs
from verdag.engine.store.database import Store
from verdag.engine.taskapi import TaskApi

CALLBACK_SECONDS = 10.0


@asynccontextmanager
async def open_executor(store: Store, runtime: Runtime, emit: Emit) -> AsyncIterator[Executor]:
    async with AsyncExitStack() as parts:
        if store.settings.executor == "local":
            local = LocalExecutor(runtime, TaskApi(store), emit)
            parts.push_async_callback(_close, local)
            yield local
            return
        logs = StoredLogs(store)
        parts.callback(logs.flush)
        on_server = LocalExecutor(runtime, TaskApi(store), emit, logs.sink)
        parts.push_async_callback(_close, on_server)
        remote = _remote(store, on_server)
        remote.start()
        parts.push_async_callback(remote.close)
        yield remote


def _remote(store: Store, on_server: LocalExecutor) -> RemoteExecutor:
    if store.settings.executor == "celery":
        from verdag.engine.executors.celery import CeleryExecutor

        return CeleryExecutor(store, on_server)
    from verdag.engine.executors.kubernetes import KubernetesExecutor

    return KubernetesExecutor(store, on_server)


async def _close(executor: LocalExecutor) -> None:
    """What still runs is stopped at once. Callbacks get a little longer, but may not keep the server up."""
    closing = asyncio.create_task(executor.close())
    await asyncio.wait([closing], timeout=CALLBACK_SECONDS)
    await executor.close(wait_for_callbacks=False)
    await closing
