"""Serves every bundle: one `DagSync` for each, on its folder or on the version that the database names.

Servers that share a database may be given different lists, as during a deploy. The list of the one that started last
holds for as long as it lives, so they do not take turns.
"""

import asyncio
import contextlib
import logging
import shutil
from collections.abc import Callable, Collection, Coroutine, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection

from verdag.core.model.dag_bundles import BundleConfig
from verdag.core.model.errors import VerdagError
from verdag.engine.code import publishing
from verdag.engine.code.bundles import checkouts
from verdag.engine.code.bundles.config import folder_of, version_of_folder
from verdag.engine.code.bundles.fetching import Fetch, Fetcher
from verdag.engine.code.dag_sync import RETRY_SECONDS, Compile, DagSync
from verdag.engine.code.file_watcher import watch
from verdag.engine.code.served_folder import ServedFolder
from verdag.engine.scheduler.lease import Lease, is_living
from verdag.engine.store import code, dag_bundles, dag_files
from verdag.engine.store.dag_bundles import StoredBundle
from verdag.engine.store.database import Store
from verdag.settings import Settings

log = logging.getLogger(__name__)


class _Served(NamedTuple):
    folder: ServedFolder
    sync: DagSync
    task: asyncio.Task[None]


class _Look(NamedTuple):
    folders: dict[str, ServedFolder]
    to_fetch: dict[str, StoredBundle]
    asked: Collection[str]  # the bundles with files that wait for an import


def configure(tx: Connection, settings: Settings, configs: Sequence[BundleConfig], by: str | None) -> None:
    """Makes these the bundles that are served. The DAGs of any other get no new runs, and keep their history."""
    dag_bundles.lock(tx)
    for config in configs:
        folder = folder_of(config, settings)
        dag_bundles.configure(tx, config.name, config.digest(), str(folder) if folder else None, by)
        if folder:
            dag_files.forget_file(tx, dag_files.FETCH, config.name)
    for name in dag_bundles.deactivate_all_but(tx, [each.name for each in configs]):
        log.warning("The bundle %s is no longer served.", name)
        for file in sorted(dag_files.known_files(tx, name)):
            publishing.withdraw(tx, file, name)
        dag_files.forget_import_errors(tx, name)


def checked_out(tx: Connection, settings: Settings, stored: StoredBundle) -> ServedFolder | None:
    """None for a bundle that no fetch has brought yet."""
    if not stored.fetched:
        return None
    checkouts.check_out(tx, settings.home, stored.fetched, checkouts.Use.TASKS)  # or the scheduler would have to
    root = checkouts.check_out(tx, settings.home, stored.fetched, checkouts.Use.IMPORTS)
    return ServedFolder(root, stored.fetched, stored.revision)


class BundleSync:
    def __init__(
        self,
        store: Store,
        configs: Sequence[BundleConfig],
        lease: Lease,
        compile_file: Compile,
        fetch: Fetch,
        clock: Callable[[], datetime],
    ) -> None:
        self._store, self._lease = store, lease
        self._configs = {each.name: each for each in configs}
        self._compile, self._fetch, self._clock = compile_file, fetch, clock
        self._served: dict[str, _Served] = {}
        self._fetchers: dict[str, tuple[Fetcher, asyncio.Task[None]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._tidied: object = None
        self._trouble: dict[str | None, str] = {}
        self._wanted = asyncio.Event()

    def start(self) -> None:
        """Before the scheduler's first step, which must make no run of a bundle that is gone."""
        with self._store.write(wake=True) as tx:
            self._lease.renew(tx, self._clock())  # or another server would take this one for dead
            self._configure(tx)

    def wake(self) -> None:
        self._wanted.set()

    async def run(self) -> None:
        """Until cancelled."""
        try:
            while True:
                self._wanted.clear()
                try:
                    self._follow(await asyncio.to_thread(self._look))
                    self._trouble.pop(None, None)
                except (VerdagError, OSError) as error:
                    self._note_trouble(None, error)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(RETRY_SECONDS if self._trouble else self._settings.recompile_interval):
                        await self._wanted.wait()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def _settings(self) -> Settings:
        return self._store.settings

    def _look(self) -> _Look:
        with self._store.read() as tx:
            is_orphaned = self._is_orphaned(tx, stored := dag_bundles.read_bundles(tx))
        if is_orphaned:
            with self._store.write(wake=True) as tx:
                dag_bundles.lock(tx)
                if self._is_orphaned(tx, dag_bundles.read_bundles(tx)):
                    self._configure(tx)
                stored = dag_bundles.read_bundles(tx)
        active = {name: each for name, each in stored.items() if each.is_active}
        ours = {each.digest() for each in self._configs.values()}
        with self._store.read() as tx:
            folders = {name: folder for name, each in active.items() if (folder := self._folder(tx, each))}
            self._tidy(tx, stored)
            to_fetch = {name: each for name, each in active.items() if not each.folder and each.config_digest in ours}
            return _Look(folders, to_fetch, dag_files.count_asked(tx))

    def _configure(self, tx: Connection) -> None:
        configure(tx, self._settings, list(self._configs.values()), self._lease.id)

    def _is_orphaned(self, tx: Connection, stored: dict[str, StoredBundle]) -> bool:
        owners = {each.configured_by for each in stored.values() if each.is_active}
        return self._lease.id not in owners and not any(is_living(tx, self._settings.home, each) for each in owners)

    def _folder(self, tx: Connection, stored: StoredBundle) -> ServedFolder | None:
        """A plain folder is served only by those who list it as the database does."""
        if stored.folder:
            config = self._configs.get(stored.name)
            root = config and config.digest() == stored.config_digest and folder_of(config, self._settings)
            return ServedFolder(root, version_of_folder(config), stored.revision) if config and root else None
        try:
            folder = checked_out(tx, self._settings, stored)
        except (VerdagError, OSError) as error:  # which must not hold up the other bundles
            self._note_trouble(stored.name, error)
            return None
        self._trouble.pop(stored.name, None)
        return folder

    def _tidy(self, tx: Connection, stored: dict[str, StoredBundle]) -> None:
        if (state := [(name, each.revision) for name, each in stored.items()]) == self._tidied:
            return
        self._tidied, home = state, self._settings.home
        current = {each.fetched.snapshot for each in stored.values() if each.fetched and each.is_active}
        checkouts.drop_unused(home, current | code.digests_in_use(tx))
        for each in stored.values():
            if each.folder or not each.is_active:
                shutil.rmtree(checkouts.folder_of_bundle(home, each.name) / "clone", ignore_errors=True)

    def _follow(self, look: _Look) -> None:
        for name, served in list(self._served.items()):
            if served.folder != look.folders.get(name) or served.task.done():
                self._served.pop(name).task.cancel()
        for name, folder in look.folders.items():
            if name not in self._served:
                sync = DagSync(self._store, self._compile, self._clock, folder, on_freed_id=self._wake_every_sync)
                self._served[name] = _Served(folder, sync, self._started(self._serve(sync)))
            elif name in look.asked:
                self._served[name].sync.wake()
        for name, (_, task) in list(self._fetchers.items()):
            if name not in look.to_fetch or task.done():
                self._fetchers.pop(name)[1].cancel()
        for name, stored in look.to_fetch.items():
            if name not in self._fetchers:
                fetcher = Fetcher(self._store, self._configs[name], self._fetch, self._clock)
                self._fetchers[name] = fetcher, self._started(fetcher.run(self.wake))
            elif stored.refresh_asked:
                self._fetchers[name][0].wake()

    async def _serve(self, sync: DagSync) -> None:
        async with asyncio.TaskGroup() as parts:
            parts.create_task(sync.run())
            parts.create_task(watch(sync.watched, sync.cares_for, sync.wake, but=self._settings.home))

    def _started(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def ended(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                log.error("A bug in Verdag stopped the work on a bundle, which will be started again.", exc_info=error)
                asyncio.get_running_loop().call_later(RETRY_SECONDS, self.wake)

        self._tasks.add(task := asyncio.create_task(job))
        task.add_done_callback(ended)
        return task

    def _wake_every_sync(self) -> None:
        for served in self._served.values():
            served.sync.wake()

    def _note_trouble(self, bundle: str | None, error: Exception) -> None:
        if self._trouble.get(bundle) != str(error):
            what = f"unpack the bundle {bundle}" if bundle else "look at the DAG bundles"
            log.error("Cannot %s, and will keep trying: %s", what, error)
        self._trouble[bundle] = str(error)
