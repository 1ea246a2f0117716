"""What a server adds to the scheduler: it makes the runs that fall due, and acts on those that end."""

import logging
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from verdag.core.model.assets import EventSource
from verdag.core.model.attempts import Report
from verdag.core.model.errors import InvalidInput, Unsupported
from verdag.core.model.instances import Instance
from verdag.core.model.runs import Code, Run
from verdag.core.model.set_aside import Kind
from verdag.core.model.states import RUN_ENDED, RunState
from verdag.core.model.versions import Version
from verdag.engine.code import recent_edits
from verdag.engine.code.locating import locate
from verdag.engine.operations import assets, backfills, schedules
from verdag.engine.scheduler.extension import SchedulerExtension
from verdag.engine.scheduler.set_aside import SetAside
from verdag.engine.store import asset_events, dag_files, dags
from verdag.engine.store import backfills as stored_backfills
from verdag.engine.store.dag_files import WHOLE_FOLDER
from verdag.engine.store.dags import StoredDag
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

RUNS_AT_ONCE = 50  # for each look, so that a thousand DAGs at midnight hold up no report
AFTER_OTHERS = timedelta(seconds=0.25)  # when another server, or an import, was at work on the same thing
LONGEST_WAIT_IN_TIMEOUTS = 10  # for an edit to be imported, which may have to wait for many other files

Create = Callable[[Store, Connection, StoredDag, datetime], Run | None]


class ServerExtension(SchedulerExtension):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._refused: set[int] = set()  # versions that this release cannot read
        self._waiting_since: dict[str, datetime] = {}  # by DAG, for an edit
        self.on_notice: Callable[[], None] = lambda: None
        self.on_callbacks: Callable[[], None] = lambda: None
        self.on_deadline: Callable[[datetime | None], None] = lambda _: None
        self.on_watchers: Callable[[], None] = lambda: None
        self.on_timetables: Callable[[], None] = lambda: None
        self.on_compile_request: Callable[[], None] = lambda: None

    def look(self, tx: Connection, now: datetime, set_aside: SetAside | None = None) -> datetime | None:
        set_aside = SetAside(self._store, owner="") if set_aside is None else set_aside
        outlook = dags.outlook(tx, now)
        self.has_listeners = outlook.has_listeners
        again = [outlook.next_due]
        at_once = RUNS_AT_ONCE + len(set_aside)
        if outlook.schedules_due:
            due = set_aside.each(Kind.SCHEDULE, dags.due_by_schedule(tx, now, at_once, self._refused))
            again += [self._create(tx, dag_id, schedules.create_scheduled_run, now) for dag_id in due]
        if outlook.new_events:
            waiting = set_aside.each(Kind.SCHEDULE, dags.with_new_events(tx, now, at_once, self._refused))
            again += [self._create(tx, dag_id, assets.create_asset_run, now) for dag_id in waiting]
        if outlook.open_backfills:
            keys = [each.key for each in stored_backfills.list_backfills(tx, only_open=True)]
            again += [self._advance(tx, key, now) for key in set_aside.each(Kind.BACKFILL, keys)]
        if outlook.open_callbacks:
            self.on_callbacks()
        self.on_deadline(outlook.next_deadline)
        if outlook.has_watchers:
            self.on_watchers()
        if outlook.timetables_to_ask:
            self.on_timetables()
        if outlook.files_to_compile:
            self.on_compile_request()
        if outlook.next_notice and outlook.next_notice <= now:
            self.on_notice()
        else:
            again.append(outlook.next_notice)
        return min(filter(None, again), default=None)

    def task_succeeded(
        self, tx: Connection, run: Run, version: Version, instance: Instance, report: Report, now: datetime
    ) -> None:
        task = next(task for task in version.spec.tasks if task.task_id == instance.task_id)
        updates = assets.updates_of(task, report)
        if version.contract and version.contract.hold_asset_events:
            asset_events.hold(tx, run.key, instance, updates)
        else:
            asset_events.emit(tx, EventSource(run.dag_id, run.run_id, *instance.key), updates, now)

    def run_ended(self, tx: Connection, run: Run, version: Version, now: datetime) -> None:
        if run.state == RunState.FAILED and not run.timed_out and schedules.pause_if_failing(tx, version.spec, now):
            log.warning("Paused %s: its last %d runs failed.", run.dag_id, version.spec.max_consecutive_failed_dag_runs)

    def consumed_events(self, tx: Connection, run: Run) -> tuple[dict[str, Any], ...]:
        return assets.triggering_events(tx, run)

    def locate(self, tx: Connection, version: Version) -> Code:
        return locate(tx, self._store.settings, version)

    def stored(self, run: Run, instances: Iterable[Instance]) -> None:
        if run.state in RUN_ENDED:
            log.info("%s %s ended %s: %s.", run.dag_id, run.run_id, run.state, run.decision)

    def _create(self, tx: Connection, dag_id: str, create: Create, now: datetime) -> datetime:
        """Gives the time of the next look: at once, since this DAG or others may have more due."""
        if not (dag := dags.try_to_lock(tx, dag_id, now)) or self._waits_for_edit(tx, dag, now):
            return now + AFTER_OTHERS
        try:
            if run := create(self._store, tx, dag, now):
                log.info("%s %s is due.", run.dag_id, run.run_id)
        except (Unsupported, InvalidInput) as error:
            self._refused.add(dag.version_key)
            log.error("Not scheduling %s: %s", dag_id, error)
        return now

    def _waits_for_edit(self, tx: Connection, dag: StoredDag, now: datetime) -> bool:
        """So that a run which falls due during a deploy, or right after a restart, gets the new code."""
        settings, file = self._store.settings, dag.file or ""
        if since := self._waiting_since.get(dag.dag_id):
            has_time = (now - since).total_seconds() < LONGEST_WAIT_IN_TIMEOUTS * settings.import_timeout
            if not (waits := has_time and dag_files.is_asked(tx, file, dag.bundle)):
                del self._waiting_since[dag.dag_id]
            return waits
        if not recent_edits.is_edited(self._store, tx, dag, serving=True) or dag_files.has_import_error(
            tx, WHOLE_FOLDER, dag.bundle
        ):
            return False
        dag_files.ask_to_compile(tx, file, dag.bundle)  # the next look passes this on
        self._waiting_since[dag.dag_id] = now
        return True

    def _advance(self, tx: Connection, key: int, now: datetime) -> datetime | None:
        if not (backfill := stored_backfills.try_to_lock(tx, key)):
            return now + AFTER_OTHERS
        if (dag := dags.find_dag(tx, backfill.dag_id)) and self._waits_for_edit(tx, dag, now):
            return now + AFTER_OTHERS
        try:
            return now if backfills.advance(self._store, tx, backfill, now) else None
        except (Unsupported, InvalidInput):  # left to a server that can read the DAG
            return None
