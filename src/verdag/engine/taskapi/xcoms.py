"""XComs, one at a time and as the sequence of a mapped task."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from verdag.core.model.errors import NotFound, Unsupported
from verdag.core.model.ports import Message
from verdag.core.model.reasons import label
from verdag.engine.store import other_runs, task_data, xcoms, xcoms_to_purge
from verdag.engine.store.task_data import Place
from verdag.engine.store.xcoms import Series
from verdag.engine.taskapi import triggering
from verdag.engine.taskapi.calls import Call, Handler, error, no_such_run

_ABSENT = object()


def get_xcom(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        if request.get("include_prior_dates"):
            value = next(iter(_with_earlier_runs(call, tx, request, _map_index(request))), None)
        else:
            series = _series(call, tx, request)
            value = series and xcoms.get_xcom(tx, series, _map_index(request))
    return {"type": "XComResult", "key": request["key"], "value": value}


def count(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        series = _series(call, tx, request)
        return {"type": "XComCountResponse", "len": len(_indexes(call, tx, series)) if series else 0}


def get_item(call: Call, request: Message) -> Message:
    offset = request["offset"]
    with call.store.read() as tx:
        series = _series(call, tx, request)
        while series and -len(indexes := _indexes(call, tx, series)) <= offset < len(indexes):
            if (value := xcoms.get_xcom(tx, series, indexes[offset], _ABSENT)) is not _ABSENT:
                return {"type": "XComSequenceIndexResult", "root": value}
            call.sequences.forget(series)  # it was deleted since the indexes were read
    return error("XCOM_NOT_FOUND", **{name: request[name] for name in ("dag_id", "run_id", "task_id", "key", "offset")})


def get_slice(call: Call, request: Message) -> Message:
    part = slice(request.get("start"), request.get("stop"), request.get("step") or 1)
    with call.store.read() as tx:
        if request.get("include_prior_dates"):
            values = _with_earlier_runs(call, tx, request, None)[part]
        else:
            series = _series(call, tx, request)
            values = xcoms.values_at(tx, series, _indexes(call, tx, series)[part]) if series else []
    return {"type": "XComSequenceSliceResult", "root": values}


def set_xcom(call: Call, request: Message) -> None:
    with call.store.write(durable=_outlives_database(call)) as tx:
        series, map_index = _writable(call, tx, request), _map_index(request)
        place = Place(series.run_key, series.task_id, map_index)
        if place != call.place and task_data.standing(tx, place) is None:
            raise NotFound(f"The run `{request['run_id']}` has no task `{label(series.task_id, map_index)}`.")
        value, is_result = request.get("value"), bool(request.get("dag_result"))
        if series.key == triggering.RUN_ID_XCOM and isinstance(value, str):
            [value] = triggering.real_run_ids(call, tx, None, [value])
        xcoms.set_xcom(tx, series, map_index, value, call.now, is_dag_result=is_result)
        if request.get("backend_purges"):
            xcoms_to_purge.remember(tx, place, series.key, value)
    call.sequences.forget(series)


def delete_xcom(call: Call, request: Message) -> None:
    with call.store.write(durable=_outlives_database(call)) as tx:
        series, map_index = _writable(call, tx, request), _map_index(request)
        if xcoms.delete_xcom(tx, series, map_index) and request.get("backend_purges"):  # as it has just done
            xcoms_to_purge.forget(tx, Place(series.run_key, series.task_id, map_index), series.key)
    call.sequences.forget(series)


def _outlives_database(call: Call) -> bool:
    """Whether the task could report success after a crash has dropped its write.

    If not, the write need not wait for the disk: the report's commit comes after it in the same log.
    """
    return not call.store.is_sqlite or call.store.settings.executor != "local"


def _map_index(request: Message) -> int:
    index: int | None = request.get("map_index")
    return -1 if index is None else max(index, -1)


def _series(call: Call, tx: Connection, request: Message) -> Series | None:
    run = call.find_run(tx, request["dag_id"], request["run_id"])
    return Series(run.key, request["task_id"], request["key"]) if run else None


def _indexes(call: Call, tx: Connection, series: Series) -> Sequence[int]:
    return call.sequences.indexes(tx, series, call.assignment.token if call.assignment else "", call.now)


def _writable(call: Call, tx: Connection, request: Message) -> Series:
    call.guard(tx)
    if (series := _series(call, tx, request)) is None:
        raise no_such_run(request)
    if call.attempt.run.standalone and series.run_key != call.attempt.run.key:
        raise Unsupported("Under `verdag run` a task cannot change the XComs of another run.", "Use `verdag serve`.")
    return series


def _with_earlier_runs(call: Call, tx: Connection, request: Message, map_index: int | None) -> list[Any]:
    if (run := call.find_run(tx, request["dag_id"], request["run_id"])) is None:
        return []
    seen = other_runs.seen_from(call.run, run.dag_id)
    return xcoms.values_until(tx, seen, run, request["task_id"], request["key"], map_index)


HANDLERS: dict[str, Handler] = {
    "GetXCom": get_xcom,
    "GetXComCount": count,
    "GetXComSequenceItem": get_item,
    "GetXComSequenceSlice": get_slice,
    "SetXCom": set_xcom,
    "DeleteXCom": delete_xcom,
}
