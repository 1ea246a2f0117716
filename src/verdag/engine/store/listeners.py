"""Which hooks have listeners, and the calls for them that concern no run: those of assets and import errors."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

import msgspec
from sqlalchemy import Connection, delete, exists, insert, select

from verdag.core.model.callbacks import CallbackState
from verdag.core.model.listeners import (
    LISTENER_KINDS,
    RUN_KIND,
    AssetCall,
    AssetEventCall,
    AssetEventSnapshot,
    Hook,
    ImportErrorCall,
    ProjectCall,
    ProjectListeners,
    timeout_of,
)
from verdag.core.model.runs import Run
from verdag.engine.store import callbacks
from verdag.engine.store.tables.callbacks import callback
from verdag.engine.store.tables.listeners import listener_hook

_SERVED = listener_hook.c.run_key.is_(None)
ANY_SERVED = exists().where(_SERVED)
"""For a statement that runs anyway to ask, so that a project without listeners pays no query."""


def set_hooks_of_file(tx: Connection, bundle: str, file: str, hooks: Collection[str]) -> None:
    _set_hooks(tx, hashlib.sha256(msgspec.json.encode([bundle, file])).hexdigest(), hooks, None)


def set_hooks_of_run(tx: Connection, run: Run, hooks: Collection[str]) -> None:
    """For a run of `verdag run`, whose project need not be the served one."""
    _set_hooks(tx, run.uid, hooks, run.key)


def _set_hooks(tx: Connection, source: str, hooks: Collection[str], run_key: int | None) -> None:
    of_source = listener_hook.c.source == source
    if set(tx.scalars(select(listener_hook.c.hook).where(of_source))) != set(hooks):
        tx.execute(delete(listener_hook).where(of_source))
        if hooks:
            tx.execute(insert(listener_hook).values(source=source, run_key=run_key), [{"hook": each} for each in hooks])


def hooks_for(tx: Connection, run: Run | None = None) -> frozenset[str]:
    """Those that have a listener now."""
    which = listener_hook.c.run_key == run.key if run and run.standalone else _SERVED
    return frozenset(tx.scalars(select(listener_hook.c.hook).where(which).distinct()))


def runs_being_told(tx: Connection, run_keys: Collection[int]) -> set[int]:
    """Those of these runs whose listeners have a call that has not ended."""
    not_ended = callback.c.state.in_([CallbackState.QUEUED, CallbackState.CLAIMED, CallbackState.RUNNING])
    return set(tx.scalars(select(callback.c.run_key).where(not_ended, callback.c.kind == RUN_KIND))) & set(run_keys)


def output_so_far(tx: Connection, token: str) -> bytes | None:
    """None unless the token is that of a call of listeners."""
    query = select(callback.c.log).where(callback.c.token == token, callback.c.kind.in_(LISTENER_KINDS))
    output: bytes | None = tx.scalar(query)
    return output


def tell_of_assets(tx: Connection, calls: Sequence[ProjectCall], now: datetime) -> None:
    hooks = hooks_for(tx) if calls else ()
    _queue(tx, [each for each in calls if each.hook in hooks], "asset listeners", now)


def tell_of_asset_events(tx: Connection, events: Iterable[AssetEventSnapshot], now: datetime) -> None:
    pairs = ((AssetCall(Hook.ASSET_CHANGED, each.asset), AssetEventCall(Hook.ASSET_EVENT, each)) for each in events)
    tell_of_assets(tx, [call for pair in pairs for call in pair], now)


def tell_of_import_error(tx: Connection, path: str, message: str, now: datetime, *, is_new: bool) -> None:
    """A broken file is imported again and again, so its calls neither pile up behind a slow listener nor are kept."""
    hook, order_key = Hook.NEW_IMPORT_ERROR if is_new else Hook.EXISTING_IMPORT_ERROR, f"import error listeners {path}"
    if hook in hooks_for(tx) and (is_new or callbacks.count_queued(tx, order_key) < 2):
        callbacks.drop_ended(tx, order_key)
        _queue(tx, [ImportErrorCall(hook, path, message)], order_key, now)


def _queue(tx: Connection, calls: Sequence[ProjectCall], order_key: str, now: datetime) -> None:
    if calls:
        payload = ProjectListeners(calls=tuple(calls))
        callbacks.add_callback(tx, payload, now, order_key=order_key, timeout=timeout_of(payload))
