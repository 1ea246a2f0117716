"""Earlier runs and other DAGs: what ExternalTaskSensor, TriggerDagRunOperator and the context ask for."""

from typing import Any

from sqlalchemy import Connection

from verdag.core.model.errors import NotFound
from verdag.core.model.ports import Message
from verdag.core.model.runs import Run
from verdag.core.model.states import TERMINAL, RunState, TaskState
from verdag.engine import operations
from verdag.engine.store import dags, other_runs
from verdag.engine.taskapi import triggering
from verdag.engine.taskapi.calls import OK, Call, Handler, moment, needs_server, no_such_run, written

_DATES = ("data_interval_start", "data_interval_end", "start_date", "end_date")


def get_run(call: Call, request: Message) -> Message:
    return {"type": "DagRunResult", **_described(_named_run(call, request))}


def get_run_state(call: Call, request: Message) -> Message:
    return {"type": "DagRunStateResult", "state": _named_run(call, request).state.value}


def count_runs(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        run_ids = triggering.real_run_ids(call, tx, request["dag_id"], request.get("run_ids") or [])
        seen = _seen(call, tx, {**request, "run_ids": run_ids})
        return {"type": "DRCount", "count": other_runs.count_runs(tx, seen, request.get("states"))}


def previous_run(call: Call, request: Message) -> Message:
    before = moment(request.get("logical_date"))
    with call.store.read() as tx:
        run = before and other_runs.previous_run(tx, _seen(call, tx, request), before, request.get("state"))
    return {"type": "PreviousDagRunResult", "dag_run": run and _described(run)}


def previous_successful_run(call: Call, request: Message) -> Message:
    own = call.attempt.run
    with call.store.read() as tx:
        seen = other_runs.seen_from(own, own.dag_id)
        run = own.logical_date and other_runs.previous_run(tx, seen, own.logical_date, RunState.SUCCESS)
    return {"type": "PrevSuccessfulDagRunResult", **{name: written(getattr(run, name, None)) for name in _DATES}}


def previous_instance(call: Call, request: Message) -> Message:
    which = request["task_id"], request.get("map_index", -1), moment(request.get("logical_date")), request.get("state")
    with call.store.read() as tx:
        found = other_runs.previous_instance(tx, _seen(call, tx, request), *which)
    if found is None:
        return {"type": "PreviousTIResult", "task_instance": None}
    instance, run_id, logical_date = found
    start, end = instance.start_date, instance.end_date
    described = {
        "dag_id": request["dag_id"],
        "run_id": run_id,
        "task_id": instance.task_id,
        "map_index": instance.map_index,
        "try_number": instance.try_number,
        "state": _state(instance.state),
        "logical_date": written(logical_date),
        "start_date": written(start),
        "end_date": written(end),
        "duration": (end - start).total_seconds() if start and end else None,
    }
    return {"type": "PreviousTIResult", "task_instance": described}


def count_instances(call: Call, request: Message) -> Message:
    states = [TaskState.NONE if state == "null" else state for state in request.get("states") or ()]
    with call.store.read() as tx:
        seen, task_ids = _seen(call, tx, request), request.get("task_ids") or None
        if (group := _group(call, tx, request)) is not None:
            task_ids = group.intersection(task_ids or group)
        count = other_runs.count_instances(tx, seen, task_ids, request.get("map_index"), states)
    return {"type": "TICount", "count": count}


def instance_states(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        seen, task_ids = _seen(call, tx, request), request.get("task_ids") or None
        if (group := _group(call, tx, request)) is not None:
            task_ids = group.union(task_ids or ())  # where a count takes the intersection, as in Airflow
        rows = other_runs.instance_states(tx, seen, task_ids, request.get("map_index"))
    states: dict[str, dict[str, str | None]] = {}
    for row in rows:
        name = row.task_id if row.map_index < 0 else f"{row.task_id}_{row.map_index}"
        states.setdefault(row.run_id, {})[name] = _state(row.state)
    return {"type": "TaskStatesResult", "task_states": states}


def breadcrumbs(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        seen = other_runs.seen_from(call.run, request["dag_id"], [request["run_id"]])
        rows = other_runs.instance_states(tx, seen, states=TERMINAL)
    kept = ("task_id", "map_index", "operator", "duration")
    crumbs = [{"state": row.state.value, **{name: getattr(row, name) for name in kept}} for row in rows]
    return {"type": "TaskBreadcrumbsResult", "breadcrumbs": crumbs}


def get_dag(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        _check_known(call, tx, request["dag_id"])
        served = dags.find_dag(tx, request["dag_id"])
        version = call.store.version(tx, _version_key(call, tx, request["dag_id"]))
    return {
        "type": "DagResult",
        "dag_id": request["dag_id"],
        "is_paused": served.is_paused if served else False,
        "bundle_name": version.code.bundle_name,
        "bundle_version": version.bundle_version,
        "relative_fileloc": version.code.file,
        "owners": ", ".join(version.spec.about.owners),
        "tags": sorted(version.spec.about.tags),
        "next_dagrun": written(served.next_slot.logical_date if served and served.next_slot else None),
    }


def set_note(call: Call, request: Message) -> Message:
    """An empty note removes the run's note, and None leaves it."""
    if request.get("note") is not None:
        own = call.attempt
        with operations.begin(call.store, f"{own.run.dag_id}.{own.task_id}", call.now) as op:
            call.guard_shared(op.tx)
            operations.note_run(op, own.run, request["note"])
    return OK


def _seen(call: Call, tx: Connection, request: Message) -> other_runs.Condition:
    _check_known(call, tx, request["dag_id"])
    dates = [date for each in request.get("logical_dates") or () if (date := moment(each))]
    return other_runs.seen_from(call.run, request["dag_id"], request.get("run_ids"), dates)


def _check_known(call: Call, tx: Connection, dag_id: str) -> None:
    """Or a sensor under `verdag run` would wait for a run that nothing can make."""
    own = call.run
    if own and own.standalone and dag_id != own.dag_id and dags.find_dag(tx, dag_id) is None:
        raise needs_server(f"Asking about the DAG `{dag_id}`")


def _named_run(call: Call, request: Message) -> Run:
    with call.store.read() as tx:
        _check_known(call, tx, request["dag_id"])
        run_ids = triggering.real_run_ids(call, tx, request["dag_id"], [request["run_id"]])
        run = other_runs.first_run(tx, other_runs.seen_from(call.run, request["dag_id"], run_ids))
    if run is None:
        raise no_such_run(request)
    return run


def _version_key(call: Call, tx: Connection, dag_id: str) -> int:
    own = call.run
    return own.version_key if own and own.dag_id == dag_id else dags.get_dag(tx, dag_id).version_key


def _group(call: Call, tx: Connection, request: Message) -> set[str] | None:
    if not (group_id := request.get("task_group_id")):
        return None
    spec = call.store.version(tx, _version_key(call, tx, request["dag_id"])).spec
    if group_id not in spec.about.groups:
        raise NotFound(f"`{spec.dag_id}` has no task group `{group_id}`.")
    return set(operations.tasks_in_group(spec, group_id))


def _state(state: TaskState) -> str | None:
    return None if state == TaskState.NONE else state.value


def _described(run: Run) -> dict[str, Any]:
    """As the SDK's `DagRun`."""
    return {
        "dag_id": run.dag_id,
        "run_id": run.run_id,
        "run_type": run.run_type.value,
        "state": run.state.value,
        "conf": run.conf,
        "clear_number": run.clear_number,
        "triggering_user_name": run.triggering_user,
        "note": run.note,
        "consumed_asset_events": [],
        "partition_key": None,
        **{name: written(getattr(run, name)) for name in ("logical_date", "run_after", *_DATES)},
    }


HANDLERS: dict[str, Handler] = {
    "GetDagRun": get_run,
    "GetDagRunState": get_run_state,
    "GetDRCount": count_runs,
    "GetPreviousDagRun": previous_run,
    "GetPrevSuccessfulDagRun": previous_successful_run,
    "GetPreviousTI": previous_instance,
    "GetTICount": count_instances,
    "GetTaskStates": instance_states,
    "GetTaskBreadcrumbs": breadcrumbs,
    "GetDag": get_dag,
    "TriggerDagRun": triggering.trigger,
    "UpdateDagRunNote": set_note,
}
