"""Keeps the stored DAGs in step with their folder, importing only the files that a change touches."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from enum import Enum, auto

from verdag.control import folders
from verdag.control.folders import Folder, FolderChanged
from verdag.model.compiled import CompiledFile
from verdag.model.errors import StoreUnavailable, VerdagError
from verdag.model.runs import Code
from verdag.server import publishing
from verdag.server.survey import Survey, surroundings
from verdag.store import code, dag_files
from verdag.store.dag_files import KnownFile
from verdag.store.database import Store

log = logging.getLogger(__name__)

Compile = Callable[[Code], Awaitable[CompiledFile]]

WHOLE_FOLDER = "."  # the file of an import error that concerns them all
RETRY_SECONDS = 2.0
SURVEY_LIFE = timedelta(minutes=15)  # after this, whatever another server changed is put right


class Need(Enum):
    COMPILE = auto()
    REREAD = auto()  # compile again, for what it reads from outside
    PUBLISH = auto()


class Library:
    """Each file is worked on by itself, so a slow import delays no other file's edit."""

    def __init__(self, store: Store, compile_file: Compile, clock: Callable[[], datetime]) -> None:
        self._store = store
        self._settings = store.settings
        self._folder = Folder(store.settings.dags, store.settings)
        self._compile = compile_file
        self._clock = clock
        self._survey: Survey | None = None
        self._surveyed_at = clock()
        self._tidied: Survey | None = None  # the last whose missing files have been withdrawn
        self._compiled_at: dict[str, datetime] = {}  # by this process
        self._unreadable: dict[str, str] = {}
        self._trouble: str | None = None
        self._working: dict[str, asyncio.Task[None]] = {}
        self._lanes = {need: asyncio.Semaphore(min(max(os.cpu_count() or 2, 2), 8)) for need in Need}
        self._writing = asyncio.Lock()
        self._wanted = asyncio.Event()

    def wake(self) -> None:
        self._wanted.set()

    async def run(self) -> None:
        """Until cancelled. It also looks on an interval, since some file systems tell of no changes."""
        try:
            while True:
                await self.refresh()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._wanted.wait(), self._settings.recompile_interval)
        finally:
            for task in self._working.values():
                task.cancel()

    async def refresh(self) -> None:
        """Starts the work that the folder needs now."""
        self._wanted.clear()
        before, busy = self._survey, set(self._working)
        try:
            async with self._writing:
                survey, needs = await asyncio.to_thread(self._look)
        except (VerdagError, OSError) as error:
            self._try_again(error)
            return
        self._trouble = None
        if survey is not before and busy.difference(self._working):  # these ended too soon to see the new survey
            self.wake()
        for file, need in needs.items():
            if survey and file not in busy:
                self._working[file] = asyncio.create_task(self._work(survey, file, need))

    async def settle(self) -> None:
        """Refreshes until nothing is left to do."""
        self.wake()
        while self._wanted.is_set():
            await self.refresh()
            await asyncio.gather(*self._working.values())

    def _look(self) -> tuple[Survey | None, dict[str, Need]]:
        now = self._clock()
        try:
            survey = self._current_survey(now)
        except (StoreUnavailable, FolderChanged):
            raise
        except VerdagError as error:
            self._set_folder_error(str(error), now)
            return None, {}
        self._set_folder_error(None, now)
        with self._store.read() as tx:
            known = dag_files.known_files(tx)
        if survey is not self._tidied and (gone := known.keys() - survey.dag_files.keys()):
            with self._store.write() as tx:
                for file in sorted(gone):
                    publishing.withdraw(tx, file)
        self._tidied = survey
        needs = {file: self._need(survey, known.get(file), now) for file in survey.dag_files}
        return survey, {file: need for file, need in needs.items() if need}

    def _current_survey(self, now: datetime) -> Survey:
        manifest = self._folder.scan()
        for name in self._folder.unreadable.keys() - self._unreadable.keys():
            log.warning("Leaving out %s: %s.", self._folder.root / name, self._folder.unreadable[name])
        self._unreadable = self._folder.unreadable
        survey = self._survey if now - self._surveyed_at < SURVEY_LIFE else None
        if survey and (survey.manifest, survey.surroundings) == (manifest, surroundings()) and survey.copy.is_dir():
            return survey
        self._folder.save(self._store, manifest, now)
        with self._store.read() as tx:
            copy = folders.local_copy(tx, self._settings.home, manifest.digest())
            folders.drop_old_copies(self._settings.home, code.digests_in_use(tx))
        folders.link_neighbours(self._settings.home, self._folder.root)
        try:
            self._survey, self._surveyed_at = Survey(manifest, copy), now
        except VerdagError as error:
            raise VerdagError(str(error).replace(str(copy), str(self._folder.root))) from None
        return self._survey

    def _need(self, survey: Survey, known: KnownFile | None, now: datetime) -> Need | None:
        if known is None or not survey.is_compiled(known):
            return Need.COMPILE
        if last := self._compiled_at.get(known.file):
            # Its last import ended some time after the last look, so a whole interval would skip every other.
            if known.reads_outside and (now - last).total_seconds() >= self._settings.recompile_interval / 2:
                return Need.REREAD
        elif known.reads_outside or known.failed:  # a restart may come with the package that it lacked
            return Need.REREAD
        return None if survey.is_published(known) else Need.PUBLISH

    async def _work(self, survey: Survey, file: str, need: Need) -> None:
        try:
            async with self._lanes[need]:
                if survey is not self._survey:  # overtaken while it waited
                    return
                compiled = await asyncio.to_thread(self._stored, file) if need is Need.PUBLISH else None
                if compiled is None:
                    compiled = await self._compile(survey.code(file))
                    self._compiled_at[file] = self._clock()
                async with self._writing:
                    if await asyncio.to_thread(self._publish, survey, compiled):
                        self.wake()
        except (VerdagError, OSError) as error:
            self._try_again(error)
        except Exception:
            log.exception("Could not take in %s.", file)
        finally:
            del self._working[file]
            if survey is not self._survey:  # the folder has changed meanwhile
                self.wake()

    def _stored(self, file: str) -> CompiledFile | None:
        with self._store.read() as tx:
            return dag_files.read_compiled(tx, file)

    def _publish(self, survey: Survey, compiled: CompiledFile) -> bool:
        if self._survey and survey is not self._survey:
            self._survey.settled.discard(compiled.file)
            if compiled.file not in self._survey.dag_files:
                return False
        known = survey.describe(compiled)
        with self._store.write(wake=True) as tx:
            freed_an_id = publishing.publish(tx, self._folder.root, survey, known, compiled, self._clock())
        survey.settled.add(compiled.file)
        return freed_an_id

    def _set_folder_error(self, message: str | None, now: datetime) -> None:
        with self._store.write() as tx:
            if dag_files.set_import_error(tx, WHOLE_FOLDER, message, now) and message:
                log.error("%s The DAGs stay as they were.", message)

    def _try_again(self, error: Exception) -> None:
        if not isinstance(error, FolderChanged) and str(error) != self._trouble:
            log.error("Cannot take in changes to the DAG folder, and will keep trying: %s", error)
        self._trouble = str(error)
        asyncio.get_running_loop().call_later(RETRY_SECONDS, self.wake)
