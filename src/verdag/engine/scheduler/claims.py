"""How a server comes to own runs: it starts queued ones that have room, and takes over those of dead owners."""

import logging
from datetime import datetime

from sqlalchemy import Connection

from verdag.core.model.errors import InvalidInput, Unsupported
from verdag.core.model.set_aside import Kind
from verdag.core.model.states import RunState
from verdag.engine.dagruns import tell_listeners
from verdag.engine.scheduler.depends_on_past import only_waits_for_past
from verdag.engine.scheduler.extension import SchedulerExtension
from verdag.engine.scheduler.set_aside import SetAside
from verdag.engine.store import admission, dialects, owners, runs
from verdag.engine.store.admission import RunQueue
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)


class Claims:
    def __init__(self, store: Store, owner: str, set_aside: SetAside, extension: SchedulerExtension) -> None:
        self.store, self.owner, self.set_aside, self.extension = store, owner, set_aside, extension
        self._refused: set[int] = set()  # versions; their runs are left for a release that knows them

    def take(self, tx: Connection, now: datetime) -> datetime | None:
        """Returns when to look again, as when a run that was queued for later is due."""
        dialects.advisory_lock(tx, "claims")
        for key, version_key in owners.orphans(tx):
            self._claim(tx, key, version_key, RunState.RUNNING, now)
        self.set_aside.current = None
        later: list[datetime] = []
        for line in admission.run_queues(tx):
            if line.paused:
                continue
            if line.running < line.limit:
                later += self._fill(tx, line, now)
            elif self._give_way(tx, line, now):
                later.append(now)
            self.set_aside.current = None
        return min(later, default=None)

    def _fill(self, tx: Connection, line: RunQueue, now: datetime) -> list[datetime]:
        later = []
        for key, version_key, due_at, date in admission.front_of(tx, line, self._refused):
            if due_at > now:
                later.append(due_at)
            elif self._claim(tx, key, version_key, RunState.QUEUED, now) and date and date != line.first_date:
                later.append(now)  # it may have overtaken the run that it will wait for
        return later

    def _give_way(self, tx: Connection, line: RunQueue, now: datetime) -> bool:
        """In a full line, a run that only waits for the past changes places with an earlier one, or neither would end.

        A server moves only its own runs. To lock another's while holding the claims lock could deadlock.
        """
        running = admission.running_after(tx, line, line.first_date, self.owner) if line.first_date else []
        for key, version_key in running:
            if not self._may_work_on(tx, key, version_key):
                continue
            spec = self.store.version(tx, version_key).spec
            if "depends_on_past" not in spec.requires or not (run := runs.read_run(tx, key, lock=True)):
                continue
            if run.state != RunState.RUNNING or not only_waits_for_past(tx, run, spec):
                continue
            earlier = admission.earliest_of(tx, line, self._refused, now)
            if not (earlier and earlier.logical_date and run.logical_date and earlier.logical_date < run.logical_date):
                return False
            if has_started := self._claim(tx, earlier.key, earlier.version_key, RunState.QUEUED, now):
                runs.give_way(tx, run, now)
                log.info("%s %s waits for the past, and gives its place to an earlier run.", run.dag_id, run.run_id)
            return has_started
        return False

    def _claim(self, tx: Connection, key: int, version_key: int, state: RunState, now: datetime) -> bool:
        run = runs.read_run(tx, key, lock=True) if self._may_work_on(tx, key, version_key) else None
        if run is None or run.state != state:
            return False
        is_news = run.start_date is None  # not so after a takeover, or after it gave way
        runs.start(tx, run, self.owner, now)
        if is_news and self.extension.has_listeners:
            tell_listeners(self.store, tx, run, now, of_state=True)
        return True

    def _may_work_on(self, tx: Connection, key: int, version_key: int) -> bool:
        if (Kind.RUN, key) in self.set_aside:
            return False
        self.set_aside.current = Kind.RUN, key
        return self._understands(tx, version_key)

    def _understands(self, tx: Connection, version_key: int) -> bool:
        if version_key not in self._refused:
            try:
                self.store.version(tx, version_key)
            except (Unsupported, InvalidInput) as error:
                log.error("Its runs are not scheduled. %s", error)
                self._refused.add(version_key)
        return version_key not in self._refused
