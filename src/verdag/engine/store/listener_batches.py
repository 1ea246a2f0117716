"""Lets a backlog of the project's listener calls share a process: asset events can come faster than processes start."""

import logging
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, delete, select, update

from verdag.core.model import limits
from verdag.core.model.callbacks import CallbackNews, CallbackState
from verdag.core.model.listeners import CALL_LOGGER, CALLS_IN_A_PROCESS, PROJECT_KIND, ProjectListeners, timeout_of
from verdag.engine.store import wakeup
from verdag.engine.store.tables.callbacks import callback

log = logging.getLogger(__name__)


def gather(tx: Connection, token: str, first: ProjectListeners, order_key: str) -> ProjectListeners:
    """The claimed callback takes over the calls that wait behind it."""
    query = select(callback.c.key, callback.c.payload).filter_by(state=CallbackState.QUEUED, order_key=order_key)
    calls, taken, size = first.calls, [], 0
    for key, text in tx.execute(query.order_by(callback.c.key).limit(CALLS_IN_A_PROCESS)).all():
        try:
            more = msgspec.json.decode(text, type=ProjectListeners).calls
        except msgspec.DecodeError:  # it fails in its own turn
            break
        if len(calls) + len(more) > CALLS_IN_A_PROCESS or (size := size + len(text)) > limits.MIB:
            break
        calls += more
        taken.append(key)
    if not taken:
        return first
    payload = replace(first, calls=calls)
    _store(tx, token, payload)
    tx.execute(delete(callback).where(callback.c.key.in_(taken)))
    return payload


def queue_the_rest(tx: Connection, last: CallbackNews) -> bool:
    """Whether its process ended in one call, and those after it are queued again. Only a whole log can show that."""
    if not (last.end and last.end.failure):
        return False
    query = select(callback.c.payload, callback.c.log).filter_by(state=CallbackState.RUNNING, kind=PROJECT_KIND)
    row = tx.execute(query.where(callback.c.token == last.token)).first()
    if not row or len(row.log) != last.log_offset + len(last.log) or len(row.log) >= limits.CALLBACK_LOG_BYTES:
        return False
    payload = msgspec.json.decode(row.payload, type=ProjectListeners)
    begun = row.log.count(CALL_LOGGER.encode()) - 1  # the first is `on_starting`
    if not 0 < begun < len(payload.calls):
        return False
    log.warning("A call of `%s` was cut off, and is not repeated. %s", payload.calls[begun - 1].hook, last.end.failure)
    rest = replace(payload, calls=payload.calls[begun:])
    _store(tx, last.token, rest, state=CallbackState.QUEUED, token=None, start_date=None, log=b"")
    wakeup.after_commit(tx)
    return True


def _store(tx: Connection, claim: str, payload: ProjectListeners, **more: Any) -> None:
    values = {"payload": msgspec.json.encode(payload).decode(), "timeout": timeout_of(payload), **more}
    tx.execute(update(callback).where(callback.c.token == claim).values(values))
