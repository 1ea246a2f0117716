"""Runs and their verdicts.

Each change to a run is a named operation. It lands only if the row is as the caller last saw it, follows
`RUN_TRANSITIONS`, brings the given `Run` up to date, and raises its revision, which tells the run's owner to read it
again. Call one after `read_run(lock=True)` or, as the owner, after `advance`.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, bindparam, insert, select, update

from verdag.core.model.backfills import Backfill
from verdag.core.model.errors import Conflict, NotFound
from verdag.core.model.evidence import Verdict
from verdag.core.model.instances import first_instances
from verdag.core.model.runs import LATEST, Run, RunType
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import RUN_ENDED, Actor, RunState, allowed_for_run
from verdag.engine.store import dialects
from verdag.engine.store.instances import add_instances
from verdag.engine.store.tables.runs import dag_run, verdict

RUN_COLUMNS = [dag_run.c[name] for name in Run.__struct_fields__]
# Building a statement costs more than running it, so those that every run needs are built once.
_THIS = dag_run.c.key == bindparam("this")
_READ = select(*RUN_COLUMNS).where(_THIS)
_LOCK = _READ.with_for_update(key_share=True)
_CHANGE = (
    update(dag_run)
    .where(_THIS, dag_run.c.revision == bindparam("seen"), dag_run.c.state == bindparam("was_state"))
    .values(revision=dag_run.c.revision + 1)
)
_ADVANCE = _CHANGE.where(dag_run.c.owner == bindparam("by"))  # the fence: a replaced owner writes nothing


class StoredVerdict(Struct, frozen=True):
    run_state: RunState
    decision: str
    reasons: list[str]
    created_at: datetime


def as_run(row: Sequence[Any]) -> Run:
    """From a row that begins with `RUN_COLUMNS`."""
    return Run(**dict(zip(Run.__struct_fields__, row, strict=False)))


def insert_run(tx: Connection, run: Run, spec: DagSpec, now: datetime) -> Run:
    """Stores the task instances too. After a `Conflict` the transaction can go on.

    A real run comes through `dagruns.create_run`. `tasks test` uses this to copy one to its scratch database.
    """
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
        raise NotFound(f"`{dag_id}` has no run `{run_id}`.", f"The one that was made last is `{newest.run_id}`.")
    raise NotFound(f"There is no run of `{dag_id}`.", "Check the id, which is case-sensitive, and VERDAG_HOME.")


def dags_with_run(tx: Connection, run_id: str) -> list[str]:
    """Among the runs of `verdag run`."""
    return list(tx.scalars(select(dag_run.c.dag_id).where(dag_run.c.run_id == run_id, dag_run.c.standalone)))


def read_run(tx: Connection, key: int, *, lock: bool = False) -> Run | None:
    """With `lock`, no one else changes the run or its instances until this transaction ends."""
    row = tx.execute(_LOCK if lock else _READ, {"this": key}).first()
    return as_run(row) if row else None


def advance(tx: Connection, run: Run) -> bool:
    """The owner's first write to a run in a transaction. It locks the run, and says whether `run` is still true."""
    landed = tx.execute(_ADVANCE, {**_as_seen(run), "by": run.owner}).rowcount == 1
    run.revision += landed
    return landed


def start(tx: Connection, run: Run, owner: str, now: datetime) -> None:
    """Starts a queued run, or takes over a running one."""
    _move(tx, run, Actor.SCHEDULER, RunState.RUNNING, now, owner=owner, start_date=run.start_date or now)


def give_way(tx: Connection, run: Run, now: datetime) -> None:
    """Queues a running run that has nothing under way. It keeps its `start_date`, which no other queued run has."""
    _move(tx, run, Actor.SCHEDULER, RunState.QUEUED, now, owner=None)


def time_out(tx: Connection, run: Run, now: datetime) -> None:
    _write(tx, run, now, timed_out=True)


def end(tx: Connection, run: Run, state: RunState, marked_by: str | None, now: datetime) -> None:
    """For `dagruns.end_run`, which also judges the run."""
    actor, mark = (Actor.PERSON, _mark(marked_by, now)) if marked_by else (Actor.SCHEDULER, {})
    _move(tx, run, actor, state, now, end_date=run.end_date or now, owner=None, **mark)


def reopen(tx: Connection, run: Run, now: datetime) -> None:
    """Lifts a person's mark from the run, and queues it again if it has ended."""
    _write(tx, run, now, queued_at=now, **_mark(None, now))
    if run.state in RUN_ENDED:
        _move(
            tx, run, Actor.PERSON, RunState.QUEUED, now, start_date=None, end_date=None, decision=None, timed_out=False
        )


def set_pending_failure(tx: Connection, run: Run, marked_by: str | None, now: datetime) -> None:
    """Who has marked the run `failed` while it still has teardowns to run, or None for nobody."""
    _write(tx, run, now, **_mark(marked_by, now))


def count_clear(tx: Connection, run: Run, version_key: int, now: datetime) -> None:
    """Some of its instances were cleared or deleted, and it goes on with this version."""
    _write(tx, run, now, clear_number=run.clear_number + 1, version_key=version_key)


def set_version(tx: Connection, run: Run, version_key: int, now: datetime) -> None:
    _write(tx, run, now, version_key=version_key)


def instances_changed(tx: Connection, run: Run, now: datetime) -> None:
    _write(tx, run, now)


def set_note(tx: Connection, run: Run, note: str | None, now: datetime) -> None:
    _write(tx, run, now, note=note)


def join_backfill(tx: Connection, run: Run, backfill: Backfill, now: datetime) -> None:
    conf = backfill.conf or run.conf
    _write(tx, run, now, backfill_id=backfill.key, run_type=RunType.BACKFILL, triggered_by="backfill", conf=conf)


def add_verdict(tx: Connection, run: Run, judged: Verdict, now: datetime) -> None:
    decision = judged.decision.value
    _write(tx, run, now, decision=decision)
    values = {"run_state": run.state, "decision": decision, "reasons": judged.reasons, "created_at": now}
    tx.execute(insert(verdict), {"run_key": run.key, **values})


def verdicts(tx: Connection, key: int) -> list[StoredVerdict]:
    """Oldest first."""
    columns = [verdict.c[name] for name in StoredVerdict.__struct_fields__]
    rows = tx.execute(select(*columns).where(verdict.c.run_key == key).order_by(verdict.c.key))
    return [StoredVerdict(*row) for row in rows]


def _mark(person: str | None, now: datetime) -> dict[str, Any]:
    return {"marked_by": person, "marked_at": now if person else None}


def _move(tx: Connection, run: Run, actor: Actor, state: RunState, now: datetime, **values: Any) -> None:
    if not allowed_for_run(actor, run.state, state):
        raise ValueError(f"the {actor} may not move the run {run.run_id} from {run.state} to {state}")
    _write(tx, run, now, state=state, **values)


def _write(tx: Connection, run: Run, now: datetime, **values: Any) -> None:
    if not tx.execute(_CHANGE, {**_as_seen(run), "updated_at": now, **values}).rowcount:
        raise changed_meanwhile(run)
    run.revision += 1
    for name, value in values.items():
        setattr(run, name, value)


def _as_seen(run: Run) -> dict[str, Any]:
    return {"this": run.key, "seen": run.revision, "was_state": run.state}


def changed_meanwhile(run: Run) -> Conflict:
    return Conflict(f"The run `{run.run_id}` changed meanwhile.", "Try again.")
