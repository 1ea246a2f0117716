"""The triggerers, and their claims on the triggers of deferred tasks.

A deferred task instance is itself the offer, so its trigger goes on whatever becomes of its run's owner. One heartbeat
covers all of a triggerer's claims, and removing the triggerer frees them.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, bindparam, delete, exists, false, or_, select, update

from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.states import TaskState
from verdag.engine.store import dialects
from verdag.engine.store.tables.runs import dag_run, owner, task_instance
from verdag.engine.store.tables.triggerers import trigger_claim, triggerer

_IS_LIVE = exists().where(task_instance.c.token == trigger_claim.c.token, task_instance.c.token.is_not(None))
_IS_FREE = trigger_claim.c.triggerer.is_(None) & (trigger_claim.c.is_over == false())


class Triggerer(NamedTuple):
    id: str
    hostname: str
    queues: frozenset[str] | None
    heard_at: datetime


class Waiting(NamedTuple):
    """A deferred task instance whose trigger nobody runs."""

    token: str
    run_key: int
    task_id: str
    map_index: int


class Held(NamedTuple):
    is_live: bool  # its task is still deferred on it
    is_over: bool


def take_turn(tx: Connection) -> None:
    """Before any change to more than one claim or offer."""
    dialects.advisory_lock(tx, "triggerers")


def read_triggerers(tx: Connection) -> list[Triggerer]:
    return [Triggerer(*row) for row in tx.execute(select(triggerer).order_by(triggerer.c.hostname, triggerer.c.id))]


def some_server_runs_triggers(tx: Connection) -> bool:
    """As during a rollout. Triggerers then run none, since the copy that fired second would get `on_kill`."""
    return bool(tx.scalar(select(exists().where(owner.c.serves, owner.c.uses_triggerers.is_not(True)))))


def renew(tx: Connection, which: Triggerer) -> None:
    row = dialects.insert_into(tx, triggerer).values(which._asdict())
    tx.execute(row.on_conflict_do_update(index_elements=[triggerer.c.id], set_={"heard_at": which.heard_at}))


def remove(tx: Connection, triggerer_id: str) -> None:
    tx.execute(delete(triggerer).where(triggerer.c.id == triggerer_id))


def remove_silent(tx: Connection, heard_before: datetime) -> list[str]:
    """Gives their hosts."""
    return list(
        tx.scalars(delete(triggerer).where(triggerer.c.heard_at < heard_before).returning(triggerer.c.hostname))
    )


def _unclaimed(queues: Collection[str] | None, *columns: Any) -> Select[Any]:
    query = (
        select(*columns)
        .join_from(task_instance, dag_run)
        .outerjoin(trigger_claim, trigger_claim.c.token == task_instance.c.token)
        .where(task_instance.c.token.is_not(None), task_instance.c.state == TaskState.DEFERRED, ~dag_run.c.standalone)
        .where(or_(trigger_claim.c.token.is_(None), _IS_FREE))
    )
    return query if queues is None else query.where(task_instance.c.queue.in_(queues))


def waiting_versions(tx: Connection, queues: Collection[str] | None) -> list[int]:
    return list(tx.scalars(_unclaimed(queues, dag_run.c.version_key).distinct()))


def waiting_queues(tx: Connection) -> set[str]:
    return set(tx.scalars(_unclaimed(None, task_instance.c.queue).distinct()))


def waiting(
    tx: Connection, queues: Collection[str] | None, versions: Collection[int] | None = None, limit: int | None = None
) -> list[Waiting]:
    query = _unclaimed(queues, *(task_instance.c[name] for name in Waiting._fields))
    query = query if versions is None else query.where(dag_run.c.version_key.in_(versions))
    return [Waiting._make(row) for row in tx.execute(query.limit(limit))]


def claim(tx: Connection, triggers: Sequence[Waiting], by: str | None) -> None:
    """With None, it only records that no triggerer takes them."""
    if rows := [{**each._asdict(), "triggerer": by, "is_over": False} for each in triggers]:
        insert = dialects.insert_into(tx, trigger_claim)
        taking = {"index_elements": [trigger_claim.c.token], "set_": {"triggerer": insert.excluded.triggerer}}
        tx.execute(insert.on_conflict_do_update(**taking, where=_IS_FREE), rows)


def claims_of(tx: Connection, by: str) -> dict[str, Held]:
    query = select(trigger_claim.c.token, _IS_LIVE, trigger_claim.c.is_over).where(trigger_claim.c.triggerer == by)
    return {token: Held(bool(is_live), is_over) for token, is_live, is_over in tx.execute(query)}


def is_claimed(tx: Connection, token: str) -> bool:
    return tx.scalar(select(trigger_claim.c.triggerer).where(trigger_claim.c.token == token)) is not None


def note_over(tx: Connection, token: str) -> None:
    tx.execute(update(trigger_claim).where(trigger_claim.c.token == token).values(is_over=True))


def drop_claims(tx: Connection, tokens: Collection[str]) -> None:
    if tokens:
        statement = delete(trigger_claim).where(trigger_claim.c.token == bindparam("this"))
        tx.execute(statement, [{"this": token} for token in tokens])


def leftover_claims(tx: Connection) -> list[str]:
    """Those that have neither a triggerer nor a deferred task."""
    return list(tx.scalars(select(trigger_claim.c.token).where(trigger_claim.c.triggerer.is_(None), ~_IS_LIVE)))


def forget_all(tx: Connection) -> None:
    """For a server that runs triggers itself."""
    tx.execute(delete(trigger_claim))
    tx.execute(delete(triggerer))


def follows_running_trigger(tx: Connection, run_key: int, instance: Instance, heard_since: datetime) -> bool:
    """Whether a trigger of this instance may still be running, as when its `on_kill` has not ended."""
    query = select(trigger_claim.c.token).join_from(trigger_claim, triggerer)
    query = query.where(
        trigger_claim.c.run_key == run_key,
        trigger_claim.c.task_id == instance.task_id,
        trigger_claim.c.map_index == instance.map_index,
        trigger_claim.c.is_over == false(),
        triggerer.c.heard_at >= heard_since,
    )
    return tx.scalar(query.limit(1)) is not None


def without_triggerer(tx: Connection, run_key: int) -> tuple[InstanceKey, ...]:
    """The run's deferred instances whose triggerer was lost, or whose queue has none."""
    query = select(trigger_claim.c.task_id, trigger_claim.c.map_index)
    rows = tx.execute(query.where(trigger_claim.c.run_key == run_key, _IS_FREE, _IS_LIVE))
    return tuple(sorted((task_id, map_index) for task_id, map_index in rows))
