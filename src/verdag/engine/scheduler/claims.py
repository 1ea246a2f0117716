"""How a server comes to own runs: it starts queued ones that have room, and takes over those of dead owners."""

import logging
from datetime import datetime

from sqlalchemy import Connection

from verdag.core.model.errors import InvalidInput, Unsupported
from verdag.core.model.states import RunState
from verdag.engine.store import admission, dialects, owners, runs
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)


class Claims:
    def __init__(self, store: Store, owner: str) -> None:
        self.store, self.owner = store, owner
        self._refused: set[int] = set()  # versions; their runs are left for a release that knows them

    def take(self, tx: Connection, now: datetime) -> datetime | None:
        """Returns when a run that was queued for later is due."""
        dialects.advisory_lock(tx, "claims")
        for key, version_key in owners.orphans(tx):
            self._claim(tx, key, version_key, RunState.RUNNING, now)
        later = []
        for line in admission.run_queues(tx):
            if line.paused or line.running >= line.limit:
                continue
            for key, version_key, run_after in admission.front_of(tx, line, self._refused):
                if run_after > now:
                    later.append(run_after)
                else:
                    self._claim(tx, key, version_key, RunState.QUEUED, now)
        return min(later, default=None)

    def _claim(self, tx: Connection, key: int, version_key: int, state: RunState, now: datetime) -> None:
        run = runs.read_run(tx, key, lock=True) if self._understands(tx, version_key) else None
        if run and run.state == state:
            runs.start(tx, run, self.owner, now)

    def _understands(self, tx: Connection, version_key: int) -> bool:
        if version_key not in self._refused:
            try:
                self.store.version(tx, version_key)
            except (Unsupported, InvalidInput) as error:
                log.error("Its runs are not scheduled. %s", error)
                self._refused.add(version_key)
        return version_key not in self._refused
