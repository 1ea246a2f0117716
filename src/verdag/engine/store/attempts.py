"""Live attempts, as processes other than the run's owner see them: claims, heartbeats and the inbox."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, Text, bindparam, delete, exists, insert, or_, select, type_coerce, update

from verdag.core.model.attempts import Event
from verdag.core.model.instances import Instance
from verdag.core.model.policies import Mutation
from verdag.core.model.states import HOLDS_SLOT, TaskState
from verdag.engine.store import dialects
from verdag.engine.store.instances import INSTANCE_COLUMNS, as_instance
from verdag.engine.store.tables.remote import busy_agent
from verdag.engine.store.tables.runs import dag_run, inbox, task_instance

_TOKENS_IN_A_QUERY = 1_000  # both databases limit the number of parameters
_WITH_TOKEN = task_instance.c.token == bindparam("of_token")
_EVENTS: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
_INBOX = (
    select(inbox.c.key, inbox.c.run_key, type_coerce(inbox.c.event, Text))
    .join_from(inbox, dag_run)
    .where(or_(dag_run.c.owner == bindparam("by"), dag_run.c.end_date.is_not(None)))
    .order_by(inbox.c.key)
    .limit(10_000)
)


class Placed(NamedTuple):
    """An attempt that is queued or running."""

    token: str
    claimed_by: str | None
    version_key: int
    task_id: str
    state: TaskState
    mutation: Mutation | None


def placed(tx: Connection) -> dict[str, Placed]:
    """All of them, by token, the longest queued first."""
    query = (
        select(
            task_instance.c.token,
            task_instance.c.claimed_by,
            dag_run.c.version_key,
            task_instance.c.task_id,
            task_instance.c.state,
            task_instance.c.mutation,
        )
        .join_from(task_instance, dag_run)
        .where(task_instance.c.token.is_not(None), task_instance.c.state.in_(HOLDS_SLOT), ~dag_run.c.standalone)
        .order_by(task_instance.c.queued_at)
    )
    return {row.token: Placed(*row) for row in tx.execute(query)}


def live(tx: Connection, tokens: Sequence[str]) -> set[str]:
    """Those of them that still name an attempt or a deferral."""
    every = select(task_instance.c.token).where(task_instance.c.token.is_not(None))
    if len(tokens) > _TOKENS_IN_A_QUERY:
        return set(tx.scalars(every)).intersection(tokens)
    return set(tx.scalars(every.where(task_instance.c.token.in_(tokens)))) if tokens else set()


def find_attempt(tx: Connection, token: str) -> tuple[int, Instance] | None:
    """The run's key and the instance, while the token is live."""
    row = tx.execute(select(*INSTANCE_COLUMNS, task_instance.c.run_key).where(_WITH_TOKEN), {"of_token": token}).first()
    return (row.run_key, as_instance(row)) if row else None


def claim(tx: Connection, token: str, by: str, now: datetime) -> bool:
    """Only the first claimant may run the attempt. It may ask again, in case the answer was lost."""
    free = or_(task_instance.c.claimed_by.is_(None), task_instance.c.claimed_by == by)
    statement = update(task_instance).where(_WITH_TOKEN, free).values(claimed_by=by, heartbeat_at=now)
    return tx.execute(statement, {"of_token": token}).rowcount == 1


def heartbeat(tx: Connection, token: str, now: datetime) -> bool:
    """False tells the agent that its attempt was superseded."""
    statement = update(task_instance).where(_WITH_TOKEN).values(heartbeat_at=now)
    return tx.execute(statement, {"of_token": token}).rowcount == 1


def follows_busy_agent(tx: Connection, run_key: int, instance: Instance, heard_since: datetime) -> bool:
    """Whether an earlier attempt of this instance may still be running."""
    earlier = exists().where(
        busy_agent.c.run_key == run_key,
        busy_agent.c.task_id == instance.task_id,
        busy_agent.c.map_index == instance.map_index,
        busy_agent.c.token != instance.token,
        busy_agent.c.heard_at >= heard_since,
    )
    return bool(tx.scalar(select(earlier)))


def add_busy_agent(tx: Connection, run_key: int, instance: Instance, now: datetime) -> None:
    row = {"run_key": run_key, "task_id": instance.task_id, "map_index": instance.map_index, "heard_at": now}
    tx.execute(dialects.insert_into(tx, busy_agent).on_conflict_do_nothing(), {"token": instance.token, **row})


def renew_busy_agent(tx: Connection, token: str, now: datetime) -> None:
    tx.execute(update(busy_agent).where(busy_agent.c.token == token).values(heard_at=now))


def busy_agent_heard_at(tx: Connection, token: str) -> datetime | None:
    heard_at: datetime | None = tx.scalar(select(busy_agent.c.heard_at).where(busy_agent.c.token == token))
    return heard_at


def remove_busy_agent(tx: Connection, token: str) -> None:
    tx.execute(delete(busy_agent).where(busy_agent.c.token == token))


def post(tx: Connection, event: Event) -> bool:
    """Leaves an event for the run's owner, unless its token is no longer live. Wake the schedulers after it."""
    run_key = tx.scalar(select(task_instance.c.run_key).where(_WITH_TOKEN), {"of_token": event.token})
    if run_key is not None:
        tx.execute(insert(inbox), {"run_key": run_key, "event": event})
    return run_key is not None


def take_posted(tx: Connection, by: str, but_runs: Collection[int]) -> list[tuple[int, str]]:
    """Removes and returns the events for this owner's runs, each with its run's key. Those of ended runs go too.

    They are left for `read_event`, so that one which cannot be read is laid to its run.
    """
    rows = tx.execute(_INBOX.where(inbox.c.run_key.not_in(but_runs)) if but_runs else _INBOX, {"by": by}).all()
    if rows:
        tx.execute(delete(inbox).where(inbox.c.key.in_([row.key for row in rows])))
    return [(run_key, event) for _, run_key, event in rows]


def read_event(text: str) -> Event:
    return _EVENTS.decode(text)


def silent(tx: Connection, by: str, heard_before: datetime, queued_before: datetime) -> list[tuple[str, bool]]:
    """Each of an owner's attempts that is overdue, and whether it ever started."""
    heartbeat_at = task_instance.c.heartbeat_at
    query = (
        select(task_instance.c.token, task_instance.c.claimed_by.is_not(None))
        .where(
            task_instance.c.token.is_not(None),
            task_instance.c.state.in_(HOLDS_SLOT),
            exists().where(dag_run.c.key == task_instance.c.run_key, dag_run.c.owner == by),
            or_(heartbeat_at < heard_before, heartbeat_at.is_(None) & (task_instance.c.queued_at < queued_before)),
        )
        .order_by(task_instance.c.run_key, task_instance.c.task_id, task_instance.c.map_index)
        .with_for_update(skip_locked=True)  # so that no claim slips in between this and giving it up
    )
    return [(token, bool(started)) for token, started in tx.execute(query)]
