"""Keeps one bundle fetched. What a fetch brings goes into the database, and every server takes it from there."""

import asyncio
import contextlib
import fcntl
import logging
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from verdag.core.model.dag_bundles import BundleConfig, BundleVersion, Fetched
from verdag.core.model.errors import StoreUnavailable, VerdagError
from verdag.engine.code.bundles import checkouts
from verdag.engine.store import dag_bundles, dag_files
from verdag.engine.store.dag_bundles import StoredBundle
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

Fetch = Callable[[BundleConfig, Path], Awaitable[Fetched]]
"""Runs the bundle's own class, which keeps what it needs in the given folder. Raises `VerdagError`."""

SHORTEST_INTERVAL = 1.0
FIRST_RETRY_SECONDS = 5.0  # doubled after each failure, up to the bundle's interval
DEFAULT_INTERVAL = 300.0
_LOCK_POLL_SECONDS = 0.2


class Fetcher:
    def __init__(self, store: Store, config: BundleConfig, fetch: Fetch, clock: Callable[[], datetime]) -> None:
        self._store, self._config, self._fetch, self._clock = store, config, fetch, clock
        self._folder = checkouts.folder_of_bundle(store.settings.home, config.name)
        given = config.kwargs.get("refresh_interval")
        self._interval = given if isinstance(given, int | float) else DEFAULT_INTERVAL  # until its class has said
        self._warned: set[str] = set()
        self._wanted = asyncio.Event()

    def wake(self) -> None:
        self._wanted.set()

    async def run(self, changed: Callable[[], None]) -> None:
        """Until cancelled."""
        retry = FIRST_RETRY_SECONDS
        while True:
            try:
                succeeded = await self.refresh()
            except (StoreUnavailable, OSError) as error:
                log.error("Cannot fetch the bundle %s, and will keep trying: %s", self._config.name, error)
                succeeded = False
                await asyncio.sleep(SHORTEST_INTERVAL)
            self._wanted.clear()  # a request that came meanwhile is still in the database
            changed()
            pause = self._interval if succeeded else min(retry, self._interval)
            retry = FIRST_RETRY_SECONDS if succeeded else 2 * pause
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(max(pause, SHORTEST_INTERVAL)):
                    await self._wanted.wait()

    async def refresh(self) -> bool:
        """False if the fetch failed, or is overtaken and should be made again."""
        async with self._own_storage() as storage:
            seen = await asyncio.to_thread(self._read)
            if not (seen and seen.is_active and seen.config_digest == self._config.digest()):
                return False
            try:
                async with self._telling_if_slow(seen):
                    fetched = await self._fetch(self._config, storage)
                self._note(fetched)
                return await asyncio.to_thread(self._keep, seen, fetched)
            except StoreUnavailable:
                raise
            except (VerdagError, OSError) as error:
                # A clone that was cut off, or holds a stale lock, would fail for good.
                await asyncio.to_thread(shutil.rmtree, storage, ignore_errors=True)
                await asyncio.to_thread(self._report, seen, str(error), ends_request=True)
                return False

    @contextlib.asynccontextmanager
    async def _own_storage(self) -> AsyncIterator[Path]:
        """Other settings get another folder, since a clone goes on fetching from where it was made."""
        clones = self._folder / "clone"
        clones.parent.mkdir(parents=True, exist_ok=True)
        clones.mkdir(mode=0o700, exist_ok=True)  # a clone may hold a URL with credentials
        with (self._folder / "clone.lock").open("w") as lock:
            while True:
                with contextlib.suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                await asyncio.sleep(_LOCK_POLL_SECONDS)
            storage = clones / self._config.digest()[:16]
            for other in set(clones.iterdir()) - {storage}:
                await asyncio.to_thread(shutil.rmtree, other, ignore_errors=True)
            yield storage

    @contextlib.asynccontextmanager
    async def _telling_if_slow(self, seen: StoredBundle) -> AsyncIterator[None]:
        """A first clone may rightly take minutes, and people should not have to guess meanwhile."""
        settings, has_ended = self._store.settings, asyncio.Event()

        async def tell() -> None:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(settings.import_timeout):
                    await has_ended.wait()
                    return
            cause = f"The fetch has taken {settings.import_timeout:g} s, and gets {settings.bundle_timeout:g} s."
            with contextlib.suppress(StoreUnavailable):
                await asyncio.to_thread(self._report, seen, cause, ends_request=False)

        telling = asyncio.create_task(tell())
        try:
            yield
        finally:
            has_ended.set()
            await telling  # so that it cannot write over what comes of the fetch

    def _note(self, fetched: Fetched) -> None:
        self._interval = fetched.refresh_interval
        for warning in set(fetched.warnings) - self._warned:
            log.warning("The bundle %s: %s", self._config.name, warning)
            self._warned.add(warning)

    def _read(self) -> StoredBundle | None:
        with self._store.read() as tx:
            return dag_bundles.find_bundle(tx, self._config.name)

    def _keep(self, seen: StoredBundle, fetched: Fetched) -> bool:
        name, now = seen.name, self._clock()
        version = _known_version(seen, fetched) or checkouts.store_files(self._store, name, fetched, now)
        is_new = version != seen.fetched
        with self._store.write(wake=is_new) as tx:
            dag_bundles.lock(tx)
            if not dag_bundles.advance(tx, seen, version, now):
                return False
            if is_new:
                dag_files.ask_to_compile_all(tx, name)
            if seen.refresh_asked:
                dag_bundles.end_request(tx, name)
            has_recovered = dag_files.set_import_error(tx, dag_files.FETCH, None, now, name)
        if is_new or has_recovered:
            log.info("Fetched the bundle %s%s.", name, f" at {version.version}" if version.version else "")
        return True

    def _report(self, seen: StoredBundle, cause: str, *, ends_request: bool) -> None:
        kept = ""
        if seen.fetched:
            kept = (
                f" Its DAGs stay at {seen.fetched.version}." if seen.fetched.version else " Its DAGs stay as they are."
            )
        message = f"The bundle `{seen.name}` could not be fetched.{kept}\n{cause}"
        with self._store.write() as tx:
            dag_bundles.lock(tx)
            if not dag_bundles.has_revision(tx, seen.name, seen.revision):
                return
            if ends_request and seen.refresh_asked:
                dag_bundles.end_request(tx, seen.name)
            if (ends_request or not _has_failed(tx, seen)) and dag_files.set_import_error(
                tx, dag_files.FETCH, message, self._clock(), seen.name
            ):
                log.error("%s", message)


def _has_failed(tx: Connection, bundle: StoredBundle) -> bool:
    return dag_files.has_import_error(tx, dag_files.FETCH, bundle.name)


def _known_version(seen: StoredBundle, fetched: Fetched) -> BundleVersion | None:
    """A version's files are read once, unless the bundle's settings have changed."""
    known = seen.fetched if seen.refreshed_at and fetched.version else None
    is_same = known and (known.version, known.url, known.subdir) == (fetched.version, fetched.url, fetched.subdir)
    return known if is_same else None
