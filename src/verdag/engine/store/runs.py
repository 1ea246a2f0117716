"""Runs and their verdicts."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, bindparam, insert, select, update

from verdag.core.model.errors import Conflict, NotFound
from verdag.core.model.instances import first_instances
from verdag.core.model.runs import LATEST, Run
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import RunState
from verdag.engine.store import dialects
from verdag.engine.store.instances import add_instances
from verdag.engine.store.tables.runs import dag_run, verdict

RUN_COLUMNS = [dag_run.c[name] for name in Run.__struct_fields__]
# Building a statement costs more than running it, so those that every run needs are built once.
_THIS = dag_run.c.key == bindparam("this")
_READ = select(*RUN_COLUMNS).where(_THIS)
_LOCK = _READ.with_for_update(key_share=True)
_SAVE = update(dag_run).where(_THIS)
_CHANGE = _SAVE.values(revision=dag_run.c.revision + 1)
_ADVANCE = _CHANGE.where(
    dag_run.c.owner == bindparam("by"),  # the fence: a replaced owner writes nothing
    dag_run.c.revision == bindparam("seen"),  # and neither does one with a stale cache
)


class StoredVerdict(Struct, frozen=True):
    run_state: RunState
    decision: str
    reasons: list[str]
    created_at: datetime


def as_run(row: Sequence[Any]) -> Run:
    """From a row that begins with `RUN_COLUMNS`."""
    return Run(**dict(zip(Run.__struct_fields__, row, strict=False)))


def create_run(tx: Connection, run: Run, spec: DagSpec, now: datetime) -> Run:
    """Stores the run with its task instances. After a `Conflict` the transaction can go on."""
    run = replace(run, queued_at=run.queued_at or now)
    values = {name: value for name, value in asdict(run).items() if name != "key"}
    statement = dialects.insert_into(tx, dag_run).on_conflict_do_nothing().returning(dag_run.c.key)
    if (key := tx.scalar(statement, {**values, "updated_at": now})) is None:
        if find_run(tx, run.dag_id, run.run_id):
            raise Conflict(f"`{run.dag_id}` already has a run `{run.run_id}`.", "Choose another run id.")
        raise Conflict(f"`{run.dag_id}` already has a run for {run.logical_date}.", "Clear it, or choose another date.")
    add_instances(tx, key, spec, [instance for task in spec.tasks for instance in first_instances(task)], now)
    return replace(run, key=key)


def find_run(tx: Connection, dag_id: str, run_id: str) -> Run | None:
    """`latest` finds the run that was made last."""
    query = select(*RUN_COLUMNS).where(dag_run.c.dag_id == dag_id)
    query = query.order_by(dag_run.c.key.desc()) if run_id == LATEST else query.where(dag_run.c.run_id == run_id)
    row = tx.execute(query.limit(1)).first()
    return as_run(row) if row else None


def get_run(tx: Connection, dag_id: str, run_id: str) -> Run:
    if run := find_run(tx, dag_id, run_id):
        return run
    if newest := find_run(tx, dag_id, LATEST):
        raise NotFound(f"`{dag_id}` has no run `{run_id}`.", f"Its newest, or `{LATEST}`, is `{newest.run_id}`.")
    raise NotFound(f"There is no run of `{dag_id}`.", "Check the id, which is case-sensitive, and VERDAG_HOME.")


def dags_with_run(tx: Connection, run_id: str) -> list[str]:
    """Among the runs of `verdag run`."""
    return list(tx.scalars(select(dag_run.c.dag_id).where(dag_run.c.run_id == run_id, dag_run.c.standalone)))


def read_run(tx: Connection, key: int, *, lock: bool = False) -> Run | None:
    """With `lock`, no one else changes the run or its instances until this transaction ends."""
    row = tx.execute(_LOCK if lock else _READ, {"this": key}).first()
    return as_run(row) if row else None


def change_run(tx: Connection, key: int, now: datetime, **values: Any) -> None:
    """For anyone but the owner. Lock the run first, and call this even if only its instances changed.

    The new revision tells the owner that what it remembers is out of date.
    """
    tx.execute(_CHANGE, {"this": key, "updated_at": now, **values})


def advance(tx: Connection, run: Run) -> bool:
    """The owner's first write to a run in a transaction. It locks the run, and says whether `run` is still true."""
    landed = tx.execute(_ADVANCE, {"this": run.key, "by": run.owner, "seen": run.revision}).rowcount == 1
    run.revision += landed
    return landed


def save_run(tx: Connection, run: Run, now: datetime, **values: Any) -> None:
    """For the owner, after `advance`."""
    tx.execute(_SAVE, {"this": run.key, "updated_at": now, **values})
    for name, value in values.items():
        setattr(run, name, value)


def add_verdict(
    tx: Connection, key: int, state: RunState, decision: str, reasons: Sequence[str], now: datetime
) -> None:
    values = {"run_key": key, "run_state": state, "decision": str(decision), "reasons": reasons, "created_at": now}
    tx.execute(insert(verdict), values)
    tx.execute(_SAVE, {"this": key, "decision": str(decision)})


def verdicts(tx: Connection, key: int) -> list[StoredVerdict]:
    """Oldest first."""
    columns = [verdict.c[name] for name in StoredVerdict.__struct_fields__]
    rows = tx.execute(select(*columns).where(verdict.c.run_key == key).order_by(verdict.c.key))
    return [StoredVerdict(*row) for row in rows]
