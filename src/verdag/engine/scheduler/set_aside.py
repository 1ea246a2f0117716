"""A step is one transaction, so a fault in one run would stop them all. Its run is set aside and tried again later."""

import contextlib
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from sqlalchemy import Connection

from verdag.core.model.errors import StoreLocked, StoreUnavailable, VerdagError
from verdag.core.model.set_aside import Kind, Listed, Subject
from verdag.engine.store import set_aside as stored
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

K = TypeVar("K", int, str)

FIRST_WAIT = timedelta(seconds=1)
LONGEST_WAIT = timedelta(minutes=1)
FORGIVEN_AFTER = timedelta(minutes=10)  # a fault that comes back sooner goes on with the longer wait


@dataclass
class _Entry:
    listed: Listed
    cause: str
    wait: timedelta
    retry_at: datetime


class SetAside:
    def __init__(self, store: Store, owner: str) -> None:
        self.current: Subject | None = None  # what is being worked on, should something go wrong
        self._store, self._owner = store, owner
        self._waiting: dict[Subject, _Entry] = {}
        self._on_trial: dict[Subject, _Entry] = {}
        self._passed: dict[Subject, _Entry] = {}
        self._is_shown = False

    def __contains__(self, subject: Subject) -> bool:
        return subject in self._waiting

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def runs(self) -> set[int]:
        return {int(key) for kind, key in self._waiting if kind == Kind.RUN}

    @property
    def next_retry(self) -> datetime | None:
        return min((entry.retry_at for entry in self._waiting.values()), default=None)

    def each(self, kind: Kind, keys: Iterable[K]) -> Iterator[K]:
        """Those that are not set aside. Each is `current` until the next is asked for."""
        for key in keys:
            if (kind, key) not in self._waiting:
                self.current = kind, key
                yield key
        self.current = None

    def add_culprit(self, error: Exception, now: datetime) -> bool:
        """After a step has failed. False if that was not the fault of one run, schedule or backfill."""
        subject, self.current = self.current, None
        if subject is None or (isinstance(error, StoreUnavailable) and not isinstance(error, StoreLocked)):
            return False
        earlier = self._waiting.get(subject) or self._on_trial.pop(subject, None) or self._passed.pop(subject, None)
        if earlier and now > earlier.retry_at + FORGIVEN_AFTER:
            earlier = None
        wait = min(2 * earlier.wait, LONGEST_WAIT) if earlier else FIRST_WAIT
        is_bug = not isinstance(error, VerdagError | OSError)
        cause = f"A bug in Verdag raised {type(error).__name__}." if is_bug else str(error)
        entry = self._waiting[subject] = _Entry(self._describe(subject), cause, wait, now + wait)
        log.error(
            "%s is set aside, so that others go on, and is tried again in %g s. %s",
            *(entry.listed, wait.total_seconds(), cause),
            exc_info=error if is_bug and not (earlier and earlier.cause == cause) else None,
        )
        return True

    def begin_trials(self, now: datetime) -> None:
        """In a step that looks at everything."""
        for subject in [subject for subject, entry in self._waiting.items() if entry.retry_at <= now]:
            self._on_trial[subject] = self._waiting.pop(subject)

    def show(self, tx: Connection) -> None:
        """At the end of that step."""
        if self._waiting or self._is_shown:
            self._is_shown = True
            stored.show(tx, self._owner, [entry.listed for entry in self._waiting.values()])

    def end_trials(self, now: datetime) -> None:
        """That step has succeeded."""
        self._is_shown = bool(self._waiting)
        for entry in self._on_trial.values():
            log.info("%s is no longer set aside.", entry.listed)
        recent = {subject: each for subject, each in self._passed.items() if now <= each.retry_at + FORGIVEN_AFTER}
        self._passed, self._on_trial = recent | self._on_trial, {}

    def _describe(self, subject: Subject) -> Listed:
        with contextlib.suppress(VerdagError), self._store.read() as tx:
            return stored.describe(tx, subject)
        return Listed(subject[0], "", str(subject[1]))
