"""The runs that a scheduler owns: a cache of their rows, checked against each run's revision."""

import heapq
import logging
import weakref
from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection

from verdag.core.model.errors import VerdagError
from verdag.core.model.runs import Code
from verdag.core.model.set_aside import Kind
from verdag.core.model.states import RunState
from verdag.core.model.versions import Version
from verdag.core.planner import Graph
from verdag.engine.scheduler.active_run import ActiveRun
from verdag.engine.scheduler.depends_on_past import held_by_past, looks_back
from verdag.engine.scheduler.extension import SchedulerExtension
from verdag.engine.scheduler.set_aside import SetAside
from verdag.engine.store import instances, owners, runs
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)


class OwnedRuns:
    def __init__(self, store: Store, extension: SchedulerExtension, owner: str, set_aside: SetAside) -> None:
        self.store, self.extension, self.owner, self.set_aside = store, extension, owner, set_aside
        self.active: dict[int, ActiveRun] = {}
        self.opened: dict[int, ActiveRun] = {}  # locked in this transaction, so they may be changed
        self.loaded: set[int] = set()  # read afresh in this transaction
        self._graphs: weakref.WeakValueDictionary[int, Graph] = weakref.WeakValueDictionary()
        self._forgotten: set[int] = set()
        self._alarms: list[tuple[datetime, int]] = []
        self._alarm_of: dict[int, datetime] = {}

    def begin(self) -> None:
        self.opened, self.loaded = {}, set()

    def forget_all(self) -> None:
        self._forgotten.update(self.active)
        self.active, self._alarms, self._alarm_of = {}, [], {}

    def take_released(self) -> list[int]:
        """The runs that were owned at the last call and are not now."""
        released, self._forgotten = sorted(key for key in self._forgotten if key not in self.active), set()
        return released

    def forget(self, key: int) -> None:
        self.active.pop(key, None)
        self._forgotten.add(key)
        self._alarm_of.pop(key, None)

    def open(self, tx: Connection, key: int) -> ActiveRun | None:
        """The run as it truly is, or None if it is no longer this scheduler's."""
        if (Kind.RUN, key) in self.set_aside:
            return None
        self.set_aside.current = Kind.RUN, key
        if key in self.opened:
            return self.opened[key]
        active = self.active.get(key)
        if active is None or not runs.advance(tx, active.run):
            active = self._load(tx, key, paused=bool(active and active.paused))
        if active:
            self.opened[key] = active
        return active

    def refresh(self, tx: Connection) -> None:
        """Notices what others did: runs that were gained or lost, cleared, marked, paused or unblocked."""
        owned = {each.key: each for each in owners.owned_runs(tx, self.owner)}
        for key in self.active.keys() - owned.keys():
            self.forget(key)
        for key, row in owned.items():
            active = self.active.get(key)
            if active is None or active.run.revision != row.revision:
                active = self.open(tx, key)
            elif looks_back(active.run, active.graph):
                self.set_aside.current = Kind.RUN, key
                self.consult_past(tx, active)
            if active:
                active.paused = row.paused and not active.run.standalone
        self.set_aside.current = None

    def consult_past(self, tx: Connection, active: ActiveRun) -> None:
        held = frozenset(held_by_past(tx, active.run, active.graph))
        if held != active.held and self.open(tx, active.run.key) is active:
            active.hold(held)

    def set_alarm(self, active: ActiveRun) -> None:
        key, due = active.run.key, active.next_due
        if due is None:
            self._alarm_of.pop(key, None)
        elif self._alarm_of.get(key) != due:
            self._alarm_of[key] = due
            heapq.heappush(self._alarms, (due, key))

    @property
    def next_alarm(self) -> datetime | None:
        while self._alarms and self._alarm_of.get(self._alarms[0][1]) != self._alarms[0][0]:
            heapq.heappop(self._alarms)
        return self._alarms[0][0] if self._alarms else None

    def ringing(self, now: datetime) -> Iterator[int]:
        while (due := self.next_alarm) and due <= now:
            _, key = heapq.heappop(self._alarms)
            del self._alarm_of[key]
            yield key

    def _code(self, tx: Connection, version: Version) -> Code:
        try:
            return self.extension.locate(tx, version)
        except VerdagError as error:
            log.error("The tasks of `%s` will fail. %s", version.spec.dag_id, error)
            return version.code

    def _load(self, tx: Connection, key: int, *, paused: bool) -> ActiveRun | None:
        self.forget(key)
        run = runs.read_run(tx, key, lock=True)
        if run is None or run.owner != self.owner or run.state != RunState.RUNNING:
            return None
        runs.advance(tx, run)
        version = self.store.version(tx, run.version_key)
        graph = self._graphs.get(version.key) or self._graphs.setdefault(version.key, Graph(version.spec))
        code, events = self._code(tx, version), self.extension.consumed_events(tx, run)
        rows = instances.read_instances(tx, key)
        active = self.active[key] = ActiveRun(
            run, version, graph, rows, code, events, self.store.settings.max_map_length
        )
        active.paused = paused
        active.hold(frozenset(held_by_past(tx, run, graph)))
        self.loaded.add(key)
        return active
