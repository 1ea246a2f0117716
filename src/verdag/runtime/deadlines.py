"""The user's side of a deadline alert: its custom reference, the Variable of its interval, and its callback."""

import asyncio
import inspect
import pkgutil
from collections.abc import Callable
from datetime import datetime
from types import SimpleNamespace
from typing import Any, NoReturn

import msgspec
import pendulum
from airflow.sdk import DAG, Variable

from verdag.core.model.deadline_alerts import CustomReference, DeadlineAlert
from verdag.core.model.deadlines import DeadlineCallback
from verdag.core.model.errors import VerdagError
from verdag.core.model.questions import DeadlineTerms
from verdag.extractor.airflow_names import VERSION
from verdag.extractor.deadlines import alerts_of, deadline_of
from verdag.extractor.values import moment
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.compiler.deadlines import EVALUATE, NO_DATABASE, WITHOUT_DATABASE
from verdag.runtime.compiler.load import written as written_by_hand
from verdag.runtime.sdk import masking


def terms(question: DeadlineTerms, dag: DAG) -> tuple[datetime | None, float]:
    alert = question.alert
    interval = (alert.interval or 0.0) if alert.interval_variable is None else _seconds_in(alert.interval_variable)
    if not isinstance(alert.reference, CustomReference):
        return None, interval
    return _evaluate(_find(dag, question.position, alert).reference, question), interval


def _seconds_in(key: str) -> float:
    remedy = "Set it to a whole number of seconds."
    if (value := Variable.get(key, default=None)) is None:
        raise VerdagError(f"The Variable `{key}`, which holds its interval, is not set.", remedy)
    try:
        return float(int(value))
    except (ValueError, OverflowError):
        raise VerdagError(f"The Variable `{key}`, which holds its interval, is not a whole number.", remedy) from None


class _NoSession:
    def __getattr__(self, name: str) -> NoReturn:
        raise VerdagError(f"Its reference {NO_DATABASE}", WITHOUT_DATABASE)


def _evaluate(written: Any, question: DeadlineTerms) -> datetime | None:
    """As in Airflow, the reference keeps only what it serializes, and gets only the arguments that it asks for."""
    reference = type(written).deserialize_reference(written.serialize_reference())
    evaluate, run = getattr(reference, EVALUATE), question.run
    offered: dict[str, Any] = {"dag_id": run.dag_id, "run_id": run.run_id}
    wanted = getattr(reference, "required_kwargs", None)
    if VERSION >= (3, 4):
        offered["dagrun"] = SimpleNamespace(**msgspec.structs.asdict(run))
        wanted = [name for name in offered if _accepts(evaluate, name)] if wanted is None else wanted
    if unknown := sorted(set(wanted or ()) - offered.keys()):
        raise VerdagError(f"Its reference requires {', '.join(unknown)}.", f"It can have {', '.join(offered)}.")
    time = evaluate(session=_NoSession(), **{name: offered[name] for name in wanted or ()})
    if time is not None and not (isinstance(time, datetime) and time.tzinfo):
        raise VerdagError("Its reference gave no datetime with a time zone.", "Return one, or None for no deadline.")
    return moment(time)


def call(missed: DeadlineCallback, loaded: LoadedFile) -> None:
    callback = _callback_of(missed, loaded)
    masking.note_arguments(callback.kwargs)
    function = pkgutil.resolve_name(callback.path)
    deadline = {"id": missed.deadline_id, "deadline_time": pendulum.instance(missed.deadline_time)}
    context = {"dag_run": missed.dag_run, "deadline": deadline}
    arguments = callback.kwargs | ({"context": context} if _accepts(function, "context") else {})
    if missed.alert.callback_type == "async":
        asyncio.run(_await(function, arguments))
    elif inspect.iscoroutinefunction(function):  # calling it would do nothing, and look like a success
        raise VerdagError(
            f"{missed.alert.callback} is async, and a SyncCallback does not await it.", "Use AsyncCallback."
        )
    elif callable(made := function(**arguments)):  # it was a class, such as a notifier
        _call_instance(made, context)


def _callback_of(missed: DeadlineCallback, loaded: LoadedFile) -> Any:
    if loaded.places in written_by_hand:
        return SimpleNamespace(path=missed.alert.callback, kwargs={})
    if not (dag := loaded.dags.get(missed.dag_id)):
        raise VerdagError(f"{loaded.places.file} no longer gives `{missed.dag_id}`.")
    return _find(dag, missed.position, missed.alert).callback


async def _await(function: Callable[..., Any], arguments: dict[str, Any]) -> None:
    import greenback

    await greenback.ensure_portal()  # as in Airflow's triggerer, for synchronous calls of the SDK
    await function(**arguments)


def _call_instance(made: Callable[..., Any], context: dict[str, Any]) -> None:
    by_position = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.VAR_POSITIONAL)
    if _accepts(made, "context"):
        made(context=context)
    elif (taken := inspect.signature(made).parameters.values()) and all(each.kind in by_position for each in taken):
        made(context)
    else:
        made()


def _accepts(function: Callable[..., Any], name: str) -> bool:
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return True
    return name in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


def _find(dag: DAG, position: int, wanted: DeadlineAlert) -> Any:
    """This import may differ from the one that made the spec, such as in a date that comes from the clock."""
    alerts = alerts_of(dag)
    for alert in (*alerts[position : position + 1], *alerts):
        found = deadline_of(alert)
        if (found.get("name"), found["callback"]) == (wanted.name, wanted.callback):
            return alert
    raise VerdagError(f"`{dag.dag_id}` no longer has this deadline alert.", "Define it at every import of the file.")
