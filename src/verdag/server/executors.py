"""Chooses where a server's attempts run."""

from contextlib import AbstractAsyncContextManager

from verdag.agent import Runtime
from verdag.executors.local import LocalExecutor
from verdag.model.errors import Unsupported
from verdag.model.ports import Emit, Executor
from verdag.store.database import Store
from verdag.taskapi import TaskApi


def open_executor(store: Store, runtime: Runtime, emit: Emit) -> AbstractAsyncContextManager[Executor]:
    if store.settings.executor != "local":
        raise Unsupported(f"This release has no {store.settings.executor} executor.", "Use --executor local.")
    return LocalExecutor(runtime, TaskApi(store), emit, store.settings)
