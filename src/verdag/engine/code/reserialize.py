"""Has every DAG file imported again now: by the server that is running, or else by this process."""

import asyncio
import functools
import os
import time
from pathlib import Path

from msgspec.structs import replace

from verdag.core.model.errors import VerdagError
from verdag.engine.agent import Runtime
from verdag.engine.code.dag_sync import DagSync
from verdag.engine.scheduler.lease import is_living
from verdag.engine.scheduler.service import utc_now
from verdag.engine.store import dag_files, owners
from verdag.engine.store.database import Store
from verdag.engine.taskapi import TaskApi
from verdag.settings import Settings

POLL_SECONDS = 0.2
PATIENCE_IN_TIMEOUTS = 3  # for the next file, in multiples of the import timeout


def reserialize(settings: Settings, folder: Path | None) -> None:
    """Returns when it is done. Without a server, `folder` defaults to the one that was last served."""
    with Store.open(settings) as store:
        with store.write(wake=True) as tx:
            dag_files.ask_to_compile_all(tx)
            folder = folder or dag_files.last_served_folder(tx) or settings.dags
        if _waited_for_server(store):
            return
    with Store.open(replace(settings, dags=Path(os.path.abspath(folder)))) as store:  # noqa: PTH100 (a link stays one)
        asyncio.run(_import_here(store))


def _waited_for_server(store: Store) -> bool:
    """False if there is none, or it has stopped meanwhile."""
    left, deadline = None, 0.0
    while True:
        with store.read() as tx:
            servers = [each.id for each in owners.read_owners(tx) if each.serves]
            if not any(is_living(tx, store.settings.home, server) for server in servers):
                return False
            if not (asked := sum(dag_files.count_asked(tx).values())):
                return True
        if asked != left:
            left, deadline = asked, time.monotonic() + PATIENCE_IN_TIMEOUTS * store.settings.import_timeout
        if time.monotonic() > deadline:
            raise VerdagError(f"The server has yet to import {asked:,} of the files.", "Its log says what holds it up.")
        time.sleep(POLL_SECONDS)


async def _import_here(store: Store) -> None:
    async with Runtime(store.settings, TaskApi(store)) as runtime:
        await DagSync(store, functools.partial(runtime.compile, check=True), utc_now).settle()
