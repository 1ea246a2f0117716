"""`verdag db clean`: deletes old history in short transactions, so that a server can keep working beside it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from msgspec import Struct

from verdag.engine.operations.operation import Operation, begin
from verdag.engine.store import code, event_log, pruning
from verdag.engine.store.database import Store

RUNS_AT_ONCE = 50
ROWS_AT_ONCE = 5_000


class Pruning(Struct, frozen=True):
    before: datetime
    force: bool = False  # runs that were not accepted go too
    dag_ids: tuple[str, ...] = ()  # none for all

    @property
    def runs(self) -> pruning.Condition:
        old = pruning.old_runs(self.before, self.dag_ids)
        return old if self.force else old & pruning.ACCEPTED


def count_runs(store: Store, wanted: Pruning) -> tuple[int, int]:
    """How many would go, and how many as old stay because they were not accepted."""
    with store.read() as tx:
        going = pruning.count_runs(tx, wanted.runs)
        return going, pruning.count_runs(tx, pruning.old_runs(wanted.before, wanted.dag_ids)) - going


def prune(store: Store, wanted: Pruning, user: str, now: datetime) -> dict[str, int]:
    """How many of each thing were deleted. If it is interrupted, running it again does the rest."""
    with store.read() as tx:
        keys = pruning.run_keys(tx, wanted.runs)
    deleted = {"runs": 0}
    for start in range(0, len(keys), RUNS_AT_ONCE):
        with _batch(store, user, now) as op:
            op.deleted_runs.extend(pruning.delete_runs(op.tx, keys[start : start + RUNS_AT_ONCE], wanted.runs))
        deleted["runs"] += len(op.deleted_runs)
    for name, (table, which) in pruning.leftovers(wanted.before, now, wanted.dag_ids).items():
        deleted[name], count = 0, ROWS_AT_ONCE
        while count == ROWS_AT_ONCE:
            with _batch(store, user, now) as op:
                count = pruning.delete_some(op.tx, table, which, ROWS_AT_ONCE)
            deleted[name] += count
    with store.write() as tx:
        deleted["code snapshots"] = code.prune_code(tx, now)
        event_log.record(tx, now, "db_clean", user, extra={"before": wanted.before, "force": wanted.force, **deleted})
    return deleted


@contextmanager
def _batch(store: Store, user: str, now: datetime) -> Iterator[Operation]:
    with begin(store, user, now) as op:
        began = time.monotonic()
        yield op
        held = time.monotonic() - began
    store.let_others_write(held)
