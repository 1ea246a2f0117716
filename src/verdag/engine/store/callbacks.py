"""The queue of callbacks. Each change is guarded on the claim's token, so late or repeated news changes nothing."""

import hashlib
import logging
import secrets
from collections.abc import Callable, Collection
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, delete, exists, false, func, insert, or_, select, update

from verdag.core.model import limits
from verdag.core.model.callbacks import (
    CALLBACK_SECONDS,
    KINDS,
    LISTENERS_AT_ONCE,
    CallbackEnd,
    CallbackNews,
    CallbackState,
    Payload,
)
from verdag.core.model.listeners import LISTENER_KINDS, ProjectListeners, timeout_of
from verdag.core.model.runs import Run
from verdag.engine.store import dialects, listener_batches, wakeup
from verdag.engine.store.tables.callbacks import callback

log = logging.getLogger(__name__)

MOST_PLACEMENTS = 5
_ENDED = (CallbackState.SUCCESS, CallbackState.FAILED)
_UNDER_WAY = (CallbackState.CLAIMED, CallbackState.RUNNING)
ANY_TO_SERVE = exists().where(
    or_(*(callback.c.state == each for each in (CallbackState.QUEUED, *_UNDER_WAY))), callback.c.standalone == false()
)
_PAYLOADS: msgspec.json.Decoder[Payload] = msgspec.json.Decoder(Payload)
_IS_LISTENERS = callback.c.kind.in_(LISTENER_KINDS)
_other = callback.alias("other")
# Of those with one ordering key, the first that is queued, when none is under way.
_HAS_ITS_TURN = (callback.c.state == CallbackState.QUEUED) & ~(
    exists().where(_other.c.state.in_(_UNDER_WAY), _other.c.order_key == callback.c.order_key)
    | exists().where(
        _other.c.state == CallbackState.QUEUED,
        _other.c.order_key == callback.c.order_key,
        _other.c.key < callback.c.key,
    )
)


class StoredCallback(NamedTuple):
    key: int
    kind: str
    state: CallbackState
    detail: str | None  # why it failed, or why it was queued again
    hostname: str | None
    created_at: datetime
    start_date: datetime | None
    end_date: datetime | None


class Claimed(NamedTuple):
    token: str
    payload: Payload
    version_key: int | None
    timeout: float


class UnderWay(NamedTuple):
    token: str
    state: CallbackState
    claimed_by: str
    heartbeat_at: datetime


_STORED = select(*(callback.c[name] for name in StoredCallback._fields))


def add_callback(
    tx: Connection,
    payload: Payload,
    now: datetime,
    *,
    run: Run | None = None,
    version_key: int | None = None,
    order_key: str | None = None,
    timeout: float = CALLBACK_SECONDS,
    queue: str | None = None,
) -> int:
    """Gives its key. The commit wakes whoever calls it.

    Without a version it has only the project, as that is when it is called. Those with the same `order_key` are called
    one at a time, in the order in which they were added. `queue` says which workers may call it.
    """
    row = {
        "kind": str(payload.__struct_config__.tag),
        "payload": msgspec.json.encode(payload).decode(),
        "run_key": run and run.key,
        "standalone": bool(run and run.standalone),
        "version_key": version_key,
        "order_key": order_key and _hashed(order_key),
        "timeout": timeout,
        "queue": queue,
        "state": CallbackState.QUEUED,
        "placements": 0,
        "created_at": now,
        "log": b"",
    }
    wakeup.after_commit(tx)
    key: int = tx.execute(insert(callback).returning(callback.c.key), row).scalar_one()
    return key


def drop_ended(tx: Connection, order_key: str) -> None:
    tx.execute(delete(callback).where(callback.c.state.in_(_ENDED), callback.c.order_key == _hashed(order_key)))


def count_queued(tx: Connection, order_key: str) -> int:
    these = (callback.c.state == CallbackState.QUEUED) & (callback.c.order_key == _hashed(order_key))
    return tx.scalar(select(func.count()).where(these)) or 0


def _hashed(order_key: str) -> str:
    return hashlib.sha256(order_key.encode(errors="replace")).hexdigest()


def find_callback(tx: Connection, key: int) -> StoredCallback | None:
    row = tx.execute(_STORED.where(callback.c.key == key)).first()
    return StoredCallback(*row) if row else None


def of_run(tx: Connection, run_key: int, kind: str | None = None) -> list[StoredCallback]:
    """In the order in which they were added."""
    found = tx.execute(_STORED.where(callback.c.run_key == run_key).order_by(callback.c.key))
    return [StoredCallback(*row) for row in found if kind in (None, row.kind)]


def read_log(tx: Connection, key: int) -> bytes:
    """JSON lines, as in a try's log."""
    return tx.scalar(select(callback.c.log).where(callback.c.key == key)) or b""


def served() -> ColumnElement[bool]:
    return (callback.c.standalone == false()) & callback.c.kind.in_(KINDS)


def for_triggerer(
    kinds: Collection[str], queues: Collection[str] | None, *, any_queue: bool, has_project: bool
) -> ColumnElement[bool]:
    """With `any_queue`, also those that name none."""
    which = served() & callback.c.kind.in_(kinds)
    if queues is not None:
        which &= callback.c.queue.in_(queues) | (callback.c.queue.is_(None) if any_queue else false())
    return which if has_project else which & callback.c.version_key.is_not(None)


def claimed_by(claimant: str) -> ColumnElement[bool]:
    return callback.c.claimed_by == claimant


def standalone(run_key: int) -> ColumnElement[bool]:
    return (callback.c.run_key == run_key) & callback.c.kind.in_(KINDS)


def any_ready(tx: Connection, which: ColumnElement[bool]) -> bool:
    return bool(tx.scalar(select(exists().where(which, _HAS_ITS_TURN))))


def any_to_claim(tx: Connection, which: ColumnElement[bool], by: str) -> bool:
    return any_ready(tx, which if _room_for_listeners(tx, by) else which & ~_IS_LISTENERS)


def _room_for_listeners(tx: Connection, by: str) -> int:
    return max(LISTENERS_AT_ONCE - len(under_way(tx, claimed_by(by) & _IS_LISTENERS)), 0)


def waiting_queues(tx: Connection) -> set[str | None]:
    return set(
        tx.scalars(select(callback.c.queue).where(served(), callback.c.state == CallbackState.QUEUED).distinct())
    )


def under_way(tx: Connection, which: ColumnElement[bool]) -> list[UnderWay]:
    query = select(*(callback.c[name] for name in UnderWay._fields))
    return [UnderWay(*row) for row in tx.execute(query.where(which, callback.c.state.in_(_UNDER_WAY)))]


def claim(tx: Connection, which: ColumnElement[bool], by: str, limit: int, now: datetime) -> list[Claimed]:
    """The oldest that have their turn. Listeners come last, so that a backlog of theirs holds up no alert."""
    dialects.advisory_lock(tx, "callbacks")
    query = select(callback.c.key, callback.c.payload, callback.c.version_key, callback.c.timeout, callback.c.order_key)
    query, claimed = query.where(which, _HAS_ITS_TURN).order_by(callback.c.key), []
    rows = [*tx.execute(query.where(~_IS_LISTENERS).limit(limit))]
    rows += tx.execute(query.where(_IS_LISTENERS).limit(min(limit - len(rows), _room_for_listeners(tx, by))))
    for row in rows:
        token = secrets.token_hex(16)
        values = {"state": CallbackState.CLAIMED, "token": token, "claimed_by": by, "heartbeat_at": now}
        tx.execute(update(callback).where(callback.c.key == row.key).values(values))
        try:
            one = Claimed(token, _PAYLOADS.decode(row.payload), row.version_key, row.timeout)
        except msgspec.DecodeError as error:
            end(tx, token, CallbackEnd(f"What was stored for it cannot be read: {error}."), now)
        else:
            claimed.append(_with_followers(tx, one, row.order_key))
    return claimed


def _with_followers(tx: Connection, first: Claimed, order_key: str | None) -> Claimed:
    if not (isinstance(first.payload, ProjectListeners) and order_key):
        return first
    payload = listener_batches.gather(tx, first.token, first.payload, order_key)
    return first if payload is first.payload else first._replace(payload=payload, timeout=timeout_of(payload))


def find_claimed(tx: Connection, token: str) -> Claimed | None:
    query = select(callback.c.payload, callback.c.version_key, callback.c.timeout).where(callback.c.token == token)
    row = tx.execute(query).first()
    return Claimed(token, _PAYLOADS.decode(row.payload), row.version_key, row.timeout) if row else None


def hear(tx: Connection, news: CallbackNews, now: datetime, on_log: Callable[[int, bytes], None] | None = None) -> bool:
    """Whether the claim held. A callback may begin only when this has said so of `begins_on`, and is committed.

    `on_log` is given the lines that are new, after their offset.
    """
    this = update(callback).where(callback.c.token == news.token)
    if not tx.execute(this.values(heartbeat_at=now)).rowcount:
        return False
    if news.begins_on is not None:
        begun = {"state": CallbackState.RUNNING, "hostname": news.begins_on, "start_date": now, "detail": None}
        tx.execute(this.where(callback.c.state == CallbackState.CLAIMED).values(begun))
    if news.log:
        kept = tx.scalar(select(callback.c.log).where(callback.c.token == news.token)) or b""
        if 0 <= news.log_offset <= len(kept) < news.log_offset + len(news.log) <= 2 * limits.CALLBACK_LOG_BYTES:
            tx.execute(this.values(log=kept[: news.log_offset] + news.log))
            if on_log:
                on_log(len(kept), news.log[len(kept) - news.log_offset :])
    if news.end and not listener_batches.queue_the_rest(tx, news):
        end(tx, news.token, news.end, now)
    return True


def lose(tx: Connection, token: str, cause: str, now: datetime, *, only_unbegun: bool = False) -> None:
    """Its agent will say no more."""
    state = tx.scalar(select(callback.c.state).where(callback.c.token == token).with_for_update())
    if state == CallbackState.RUNNING and not only_unbegun:
        end(tx, token, CallbackEnd(f"It was lost after it began, and is not called again: {cause}."), now)
    elif state == CallbackState.CLAIMED:
        end(tx, token, CallbackEnd(f"It was lost before it began: {cause}.", never_began=True), now)


def end(tx: Connection, token: str, how: CallbackEnd, now: datetime) -> None:
    query = select(callback.c.key, callback.c.kind, callback.c.placements).where(callback.c.token == token)
    if not (row := tx.execute(query.with_for_update()).first()):
        return
    values: dict[str, Any] = {"token": None, "detail": how.failure and how.failure[: limits.ERROR_CHARS]}
    if how.never_began and row.placements < MOST_PLACEMENTS:
        values |= {"state": CallbackState.QUEUED, "placements": row.placements + 1, "start_date": None, "log": b""}
    else:
        values |= {"state": CallbackState.SUCCESS if how.failure is None else CallbackState.FAILED, "end_date": now}
        if row.kind in LISTENER_KINDS:
            values["payload"] = ""  # it repeats a whole run
        if how.failure is not None:
            log.warning("Callback %d (%s) failed. %s", row.key, row.kind, values["detail"])
    tx.execute(update(callback).where(callback.c.key == row.key).values(values))
    wakeup.after_commit(tx)
