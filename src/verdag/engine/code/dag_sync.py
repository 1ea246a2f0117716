"""Keeps the stored DAGs in step with their project, importing only the files that a change touches."""

import asyncio
import contextlib
import logging
import os
from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from enum import Enum, auto
from pathlib import Path

from msgspec.structs import replace

from verdag.core.model.compiled import CompiledFile
from verdag.core.model.errors import LimitExceeded, StoreUnavailable, VerdagError
from verdag.core.model.runs import Code
from verdag.dagfiles import project
from verdag.engine.code import publishing, stored_snapshots
from verdag.engine.code.project_scan import Scan, Scanner, is_about_code
from verdag.engine.code.reimports import Lane, Reimports
from verdag.engine.code.served_folder import ServedFolder
from verdag.engine.code.stored_snapshots import Folder, FolderChanged
from verdag.engine.code.sync_plan import SyncPlan, surroundings
from verdag.engine.code.worker_snapshot import WorkerSnapshot
from verdag.engine.store import code, dag_files
from verdag.engine.store.dag_files import WHOLE_FOLDER, KnownFile
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

Compile = Callable[[Code], Awaitable[CompiledFile]]

RETRY_SECONDS = 2.0
QUICK_RETRIES = 5
SURVEY_LIFE = timedelta(minutes=15)  # after this, whatever another server changed is put right


class Need(Enum):
    COMPILE = auto()
    REIMPORT = auto()  # compile again, though its code is the same
    PUBLISH = auto()


class DagSync:
    """Each file is worked on by itself, so a slow import delays no other file's edit."""

    def __init__(
        self,
        store: Store,
        compile_file: Compile,
        clock: Callable[[], datetime],
        served: ServedFolder | None = None,
        *,
        on_freed_id: Callable[[], None] = lambda: None,
    ) -> None:
        """By default it serves the DAG folder. `on_freed_id` is for other bundles, which may wait for that DAG id."""
        self._store = store
        self._settings = settings = store.settings
        self._served = served = served or ServedFolder(settings.dags)
        self._folder = Folder(served.root, settings)
        self._scanner = Scanner(self._folder, settings.airflow_home)
        self._publisher = publishing.Publisher(store, self._folder, served)
        self._for_workers = WorkerSnapshot(store, self._scanner, served)
        self._on_freed_id = on_freed_id
        self._has_freed_an_id = False
        self._compile = compile_file
        self._clock = clock
        width = min(max(os.cpu_count() or 2, 2), 8)
        self._reimports = Reimports(settings.recompile_interval, width, self._folder.status, clock())
        self._plan: SyncPlan | None = None
        self._planed_at = clock()
        self._tidied: SyncPlan | None = None  # the last whose missing files have been withdrawn
        self._inputs: set[str] = set()  # of all files
        self._unreadable: dict[str, str] = {}
        self._unsteady: Counter[str] = Counter()  # imports in a row whose code changed under them
        self._trouble: str | None = None
        self._working: dict[str, asyncio.Task[None]] = {}
        self._room = {need: asyncio.Semaphore(width + (need is Need.REIMPORT)) for need in Need}
        self._pause: asyncio.TimerHandle | None = None
        self._writing = asyncio.Lock()
        self._wanted = asyncio.Event()

    def wake(self) -> None:
        self._wanted.set()

    def watched(self) -> frozenset[Path]:
        """The folders of the project, and the files that imports read elsewhere in it."""
        scan = self._plan and self._plan.scan
        names = ["", *scan.folders, *(name for name in self._inputs if name not in scan.listed)] if scan else [""]
        return frozenset(Path(self._folder.path(name)) for name in names)

    def cares_for(self, basename: str) -> bool:
        """Whether a change to a file or folder of this name may matter. Data changes often, and seldom does."""
        may_be_code = project.is_source(basename) or is_about_code(basename) or not project.suffix_of(basename)
        return (
            may_be_code
            or self._reimports.has_read(basename)
            or basename.startswith("..")
            or self._for_workers.is_needed
        )

    async def run(self) -> None:
        """Until cancelled. It also looks on an interval, since some file systems tell of no changes."""
        try:
            while True:
                await self.refresh()
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(self._settings.recompile_interval):
                        await self._wanted.wait()
        finally:
            self._reimports.on_interval.due.clear()
            self._reimports.on_rota.due.clear()
            for task in self._working.values():
                task.cancel()

    async def refresh(self) -> None:
        """Starts the work that the project needs now."""
        self._wanted.clear()
        before, busy = self._plan, set(self._working)
        try:
            async with self._writing:
                needs, in_step = await asyncio.to_thread(self._look)
        except (VerdagError, OSError) as error:
            self._try_again(error)
            return
        self._trouble = None
        self._tell_of_freed_ids()
        if self._plan is not before and busy.difference(self._working):  # these ended too soon to see the new plan
            self.wake()
        for file, need in needs.items():
            if file not in busy:
                self._start(file, need)
        reimports = self._reimports
        reimports.on_interval.due, reimports.on_rota.due = reimports.find_due(in_step, self._clock())
        self._start_reimports()

    async def settle(self) -> None:
        """Refreshes until nothing is left to do that the budgets allow."""
        self.wake()
        while self._wanted.is_set():
            await self.refresh()
            while self._working:
                await asyncio.gather(*self._working.values())

    def _tell_of_freed_ids(self) -> None:
        if self._has_freed_an_id:
            self._has_freed_an_id = False
            self._on_freed_id()

    def _start(self, file: str, need: Need, lane: Lane | None = None) -> None:
        if self._plan and file not in self._working:
            self._working[file] = asyncio.create_task(self._work(self._plan, file, need, lane))
            if lane:
                lane.running += 1

    def _start_reimports(self) -> None:
        if self._pause:
            self._pause.cancel()
        waits = []
        for lane in (self._reimports.on_interval, self._reimports.on_rota):
            while lane.due and lane.running < lane.width:
                if wait := lane.budget.seconds_to_wait(self._clock()):
                    waits.append(wait)
                    break
                self._start(lane.due.popleft(), Need.REIMPORT, lane)
        self._pause = asyncio.get_running_loop().call_later(min(waits), self._start_reimports) if waits else None

    def _look(self) -> tuple[dict[str, Need], list[KnownFile]]:
        """What each file needs, and the files whose code needs nothing."""
        now = self._clock()
        with self._store.read() as tx:
            known = dag_files.known_files(tx, self._served.name)
        self._inputs = {name for each in known.values() for name in each.inputs}
        try:
            scan = self._scanner.scan(self._inputs)
            plan = self._current_plan(scan, now)
        except (StoreUnavailable, FolderChanged):
            raise
        except VerdagError as error:
            self._set_error(WHOLE_FOLDER, f"{error} The DAGs stay as they were.", now)
            return {}, []
        self._set_error(WHOLE_FOLDER, self._for_workers.update(scan, self._inputs, now), now)
        if plan is not self._tidied and (gone := known.keys() - plan.dag_files.keys()):
            with self._store.write() as tx:
                for file in sorted(gone) if self._served.may_write(tx) else ():
                    self._has_freed_an_id |= publishing.withdraw(tx, file, self._served.name)
        self._tidied = plan
        # The longest ago first, so that a stream of commits leaves no file behind for ever.
        imported_at = {file: each.compiled_at.timestamp() for file, each in known.items() if each.compiled_at}
        in_turn = sorted(plan.dag_files, key=lambda file: imported_at.get(file, 0))
        needs = {file: need for file in in_turn if (need := _need(plan, known.get(file)))}
        # A file that waits for a DAG id is published again at every look, and must still be imported in its turn.
        return needs, [known[file] for file in plan.dag_files if needs.get(file) is not Need.COMPILE]

    def _current_plan(self, scan: Scan, now: datetime) -> SyncPlan:
        for name in self._folder.unreadable.keys() - self._unreadable.keys():
            log.warning("Leaving out %s: %s.", self._folder.path(name), self._folder.unreadable[name])
        self._unreadable = self._folder.unreadable
        plan = self._plan if now - self._planed_at < SURVEY_LIFE else None
        if plan and (plan.scan.files, plan.surroundings) == (scan.files, surroundings(scan)):
            plan.scan.listed, plan.scan.folders = scan.listed, scan.folders
            return plan
        with self._store.read() as tx:
            stored_snapshots.drop_old_copies(self._settings.home, code.digests_in_use(tx))
        self._plan, self._planed_at = SyncPlan(self._scanner, scan, self._served), now
        return self._plan

    async def _work(self, plan: SyncPlan, file: str, need: Need, lane: Lane | None) -> None:
        try:
            async with self._room[need]:
                if plan is not self._plan or file not in plan.dag_files:  # overtaken while it waited
                    return
                stored = await asyncio.to_thread(self._stored, file) if need is Need.PUBLISH else None
                compiled, compiled_at = stored or (await self._import(plan, file, lane), self._clock())
                async with self._writing:
                    if await asyncio.to_thread(self._publish, compiled, compiled_at, need):
                        self.wake()
            self._unsteady.pop(file, None)
        except FolderChanged as error:
            await self._note_unsteady(file, error)
        except LimitExceeded as error:  # trying again at once would not help
            log.error("Could not take in %s. %s", file, error)
        except (VerdagError, OSError) as error:
            self._try_again(error)
        except Exception:
            log.exception("Could not take in %s.", file)
        finally:
            del self._working[file]
            if plan is not self._plan:  # the folder has changed meanwhile
                self.wake()
            if lane:
                lane.running -= 1
                self._start_reimports()

    async def _import(self, plan: SyncPlan, file: str, lane: Lane | None) -> CompiledFile:
        compiled = await self._compile(self._served.code(file))
        # An import that was cut off has not said what it read.
        compiled = replace(compiled, inputs={file: plan.scan.files[file].sha256} | compiled.inputs)
        self._reimports.note(compiled, lane, self._clock())
        return compiled

    def _stored(self, file: str) -> tuple[CompiledFile, datetime] | None:
        with self._store.read() as tx:
            return dag_files.read_compiled(tx, file, self._served.name)

    def _publish(self, compiled: CompiledFile, compiled_at: datetime, need: Need) -> bool:
        """Whether to look again. It goes by the latest plan, which may be newer than the import."""
        if not (plan := self._plan) or compiled.file not in plan.dag_files:
            return False
        known, now = plan.describe(compiled, compiled_at), self._clock()
        has_new_inputs = not self._inputs.issuperset(known.inputs)
        self._inputs = self._inputs.union(known.inputs) if has_new_inputs else self._inputs
        if self._for_workers.lacks(known.inputs):
            self._for_workers.update(plan.scan, self._inputs, now)
        freed_an_id = self._publisher.publish(
            plan.manifest(known), known, compiled, now, same_code=need is Need.REIMPORT
        )
        plan.settled.add(compiled.file)
        self._has_freed_an_id |= freed_an_id
        return freed_an_id or (has_new_inputs and not plan.scan.listed.keys() >= set(known.inputs))

    async def _note_unsteady(self, file: str, error: FolderChanged) -> None:
        """After a few tries it is an import error, and is left to the next look."""
        self._unsteady[file] += 1
        if self._unsteady[file] < QUICK_RETRIES:
            self._try_again(error)
            return
        message = (
            f"{file}: {error.message} That has happened at every import. Do not rewrite or remove a module in use."
        )
        with contextlib.suppress(StoreUnavailable):
            await asyncio.to_thread(self._set_error, file, message, self._clock())

    def _set_error(self, file: str, message: str | None, now: datetime) -> None:
        with self._store.write() as tx:
            is_ours = self._served.may_write(tx)
            if is_ours and dag_files.set_import_error(tx, file, message, now, self._served.name) and message:
                log.error("%s", message)

    def _try_again(self, error: Exception) -> None:
        if not isinstance(error, FolderChanged) and str(error) != self._trouble:
            log.error("Cannot take in changes to %s, and will keep trying: %s", self._folder.root, error)
        self._trouble = str(error)
        asyncio.get_running_loop().call_later(RETRY_SECONDS, self.wake)


def _need(plan: SyncPlan, known: KnownFile | None) -> Need | None:
    if known is None or not plan.is_compiled(known):
        return Need.COMPILE
    return None if plan.is_published(known) else Need.PUBLISH
