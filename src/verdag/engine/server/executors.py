"""Chooses where a server's attempts run."""

import functools
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from verdag.core.model.ports import Emit, Executor
from verdag.core.model.questions import Evaluate
from verdag.engine.agent import Runtime
from verdag.engine.code.dag_sync import Compile
from verdag.engine.code.triggered_intervals import WithIntervals
from verdag.engine.executors.local import LocalExecutor
from verdag.engine.executors.local_agent.adoption import Adoption
from verdag.engine.executors.local_agent.executor import LocalAgentExecutor
from verdag.engine.executors.remote import RemoteExecutor, StoredLogs
from verdag.engine.store.database import Store
from verdag.engine.taskapi import TaskApi


@asynccontextmanager
async def open_executor(
    store: Store, emit: Emit, stops_tasks: Callable[[], bool]
) -> AsyncIterator[tuple[Executor, Compile, Evaluate]]:
    """With what imports DAG files and asks their code, in the same processes. `stops_tasks` is asked at the end."""
    plane = WithIntervals(store, TaskApi(store))
    async with AsyncExitStack() as parts:
        if store.settings.executor == "local":
            local = LocalAgentExecutor(store, plane, emit)
            plane.evaluate = local.evaluate
            await local.start()
            parts.push_async_callback(lambda: local.close(stop_tasks=stops_tasks()))
            yield local, local.compile, local.evaluate
            return
        runtime = await parts.enter_async_context(Runtime(store.settings, plane))
        plane.evaluate = runtime.evaluate
        adoption = Adoption(store, plane)  # of local tasks from before a change of executor
        await adoption.start()
        parts.push_async_callback(adoption.close)
        logs = StoredLogs(store)
        parts.callback(logs.flush)
        on_server = LocalExecutor(runtime, plane, emit, logs.sink)
        parts.push_async_callback(on_server.shut_down)
        remote = _remote(store, on_server, runtime.evaluate)
        remote.start()
        parts.push_async_callback(remote.close)
        yield remote, functools.partial(runtime.compile, check=True), runtime.evaluate


def _remote(store: Store, on_server: LocalExecutor, evaluate: Evaluate) -> RemoteExecutor:
    if store.settings.executor == "celery":
        from verdag.engine.executors.celery import CeleryExecutor

        return CeleryExecutor(store, on_server)
    from verdag.engine.executors.kubernetes import KubernetesExecutor
    from verdag.engine.executors.kubernetes.mutation import PodMutation

    return KubernetesExecutor(store, on_server, PodMutation(store.settings.kubernetes_namespace, evaluate))
