"""Calls the listeners that Airflow calls in its scheduler, API server and DAG processor."""

import os
import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import structlog
from airflow.listeners.listener import get_listener_manager
from airflow.listeners.types import AssetEvent
from airflow.serialization.definitions.assets import SerializedAsset, SerializedAssetAlias

from verdag.core.model.listeners import (
    CALL_LOGGER,
    AliasCall,
    AssetCall,
    AssetEventCall,
    AssetSnapshot,
    Hook,
    ImportErrorCall,
    ProjectCall,
    ProjectListeners,
    RunCall,
    RunListeners,
)
from verdag.runtime import failures, logs
from verdag.runtime.channel import AgentGone
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.task.callbacks import AlreadyLogged

Call = tuple[str, dict[str, Any]]  # a hook and its arguments

log = structlog.get_logger(logger_name="listener")


class ListenerProcess:
    """The `component` that `on_starting` and `before_stopping` are given."""


class ListenerTimeout(BaseException):
    """Not an `Exception`, which the very loop that hangs may catch."""


def call(payload: RunListeners | ProjectListeners, loaded: LoadedFile | None) -> None:
    if isinstance(payload, RunListeners):
        _call_for_run(payload, loaded)
    else:
        _call_each(get_listener_manager(), [(each.hook, _arguments(each)) for each in payload.calls], payload.seconds)


def _call_for_run(payload: RunListeners, loaded: LoadedFile | None) -> None:
    from verdag.runtime.sdk import listener_models, openlineage  # Airflow's models take a while to import

    if payload.base_url:
        os.environ["AIRFLOW__API__BASE_URL"] = payload.base_url
    manager, snapshot = get_listener_manager(), payload.snapshot
    objects = listener_models.RunObjects(snapshot, _serialized_dag(snapshot.run.dag_id, loaded))
    objects.answer_queries()
    calls: list[Call] = []
    for each in payload.calls:
        if isinstance(each, RunCall):
            calls.append((each.hook, {"dag_run": objects.dag_run, "msg": each.message}))
        else:
            arguments = {
                "previous_state": None if each.is_mark else listener_models.TaskInstanceState.RUNNING,
                "task_instance": objects.task_instance(each.instance, with_task=not each.is_mark),
            }
            calls.append((each.hook, arguments | ({"error": each.error} if each.hook == Hook.TASK_FAILED else {})))
    with openlineage.emitting(objects.dag_run, snapshot.verdict, payload.seconds):
        _call_each(manager, calls, payload.seconds, f"{snapshot.run.dag_id} {snapshot.run.run_id} ")


def _serialized_dag(dag_id: str, loaded: LoadedFile | None) -> Any:
    """As Airflow's scheduler has it."""
    from airflow.serialization.serialized_objects import DagSerialization

    try:
        if loaded and dag_id in loaded.dags:
            return DagSerialization.from_dict(DagSerialization.to_dict(loaded.dags[dag_id]))
    except Exception as error:
        log.warning(f"Airflow cannot serialize `{dag_id}`, so listeners get the DAG as it is.", exc_info=error)
        return loaded and loaded.dags[dag_id]
    log.warning(f"The run's file no longer gives the DAG `{dag_id}`, so `dag_run.dag` is None.")
    return None


def _arguments(call: ProjectCall) -> dict[str, Any]:
    match call:
        case AssetCall():
            return {"asset": _asset(call.asset)}
        case AliasCall():
            return {"asset_alias": _alias(call.name)}
        case AssetEventCall(event=event):
            emitted = AssetEvent(
                asset=_asset(event.asset),
                extra=event.extra,
                source_dag_id=event.source_dag_id,
                source_task_id=event.source_task_id,
                source_run_id=event.source_run_id,
                source_map_index=event.source_map_index,
                source_aliases=list(map(_alias, event.aliases)),
                partition_key=None,
            )
            return {"asset_event": emitted}
        case ImportErrorCall():
            return {"filename": call.path, "stacktrace": call.message}


def _asset(asset: AssetSnapshot) -> SerializedAsset:
    return SerializedAsset(name=asset.name, uri=asset.uri, group=asset.group, extra=asset.extra, watchers=[])


def _alias(name: str) -> SerializedAssetAlias:
    return SerializedAssetAlias(name=name, group="asset")


def _call_each(manager: Any, calls: Iterable[Call], seconds: float, about: str = "") -> None:
    """A listener that fails keeps back neither another listener nor the next call."""
    lifecycle, failure = {"component": ListenerProcess()}, None
    for hook, arguments in [("on_starting", lifecycle), *calls, ("before_stopping", lifecycle)]:
        logs.record("info", about + hook, CALL_LOGGER)
        for caller in _one_for_each_listener(manager, hook):
            try:
                with _time_limit(seconds):
                    caller(**arguments)
            except AgentGone:
                raise
            except (Exception, SystemExit, ListenerTimeout) as error:
                log.error("A listener failed", exc_info=error)
                failure = failure or f"`{hook}`: {failures.headline(error)}"
    if failure:
        raise AlreadyLogged(failure)


def _one_for_each_listener(manager: Any, hook: str) -> list[Any]:
    """In pluggy's order. A wrapper must be called once, around all the others."""
    whole = getattr(manager.hook, hook)
    if any(each.wrapper or each.hookwrapper for each in whole.get_hookimpls()):
        return [whole]
    listeners = list({id(each.plugin): each.plugin for each in reversed(whole.get_hookimpls())}.values())
    return [manager.pm.subset_hook_caller(hook, [each for each in listeners if each is not one]) for one in listeners]


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise ListenerTimeout(f"It took more than {seconds:g} s. Give the calls that it waits for a timeout.")

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
