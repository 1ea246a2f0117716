"""TriggerDagRunOperator's request. It is the only one that would do its work twice if it came twice."""

import hashlib
from datetime import datetime

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from verdag.core.model.errors import Conflict, InvalidInput
from verdag.core.model.ports import Message
from verdag.core.model.runs import Run, RunType
from verdag.engine import operations
from verdag.engine.store import dags, other_runs, triggered_runs
from verdag.engine.taskapi.calls import OK, Call, error, moment, needs_server

RUN_ID_XCOM = "trigger_run_id"  # the operator's link to the run is made from it
# What the server adds to the request for a DAG with a custom timetable: the inferred interval, or why there is none.
INTERVAL, NO_INTERVAL = "verdag_data_interval", "verdag_no_data_interval"


def trigger(call: Call, request: Message) -> Message:
    own, dag_id, resets = call.attempt.run, request["dag_id"], bool(request.get("reset_dag_run"))
    if own.standalone:
        raise needs_server(f"Triggering `{dag_id}`")
    wanted = run_wanted(request)
    asker = call.attempt.token, call.attempt.try_number  # a callback has no token
    digest = hashlib.sha256(msgspec.json.encode([asker, dag_id, wanted, resets], order="deterministic")).hexdigest()
    with operations.begin(call.store, own.triggering_user, call.now) as op:
        call.guard(op.tx)
        dags.find_dag(op.tx, dag_id, lock=True)  # another server may still be at work on the first copy
        if triggered_runs.was_done(op.tx, call.place, digest):
            return OK
        if cause := request.get(NO_INTERVAL):
            raise InvalidInput(f"`{dag_id}` cannot be triggered. {cause}")
        interval = msgspec.convert(request.get(INTERVAL), tuple[datetime, datetime] | None)
        try:
            run = operations.trigger(op, dag_id, replace(wanted, inferred_interval=interval))
        except Conflict as conflict:
            if not resets:
                return exists_already(conflict)
            if (existing := _in_the_way(call, op.tx, dag_id, wanted)) is None:
                raise
            run = existing
            operations.clear(op._replace(user=f"{own.dag_id}.{call.attempt.task_id}"), [run], operations.Clear())
        triggered_runs.record(op.tx, call.place, dag_id, request["run_id"], run.run_id, digest)
    return OK


def run_wanted(request: Message) -> operations.RunRequest:
    return operations.RunRequest(
        run_id=request["run_id"],
        conf=request.get("conf") or {},
        logical_date=moment(request.get("logical_date")),
        run_after=moment(request.get("run_after")),
        note=request.get("note"),
        run_type=RunType.OPERATOR_TRIGGERED,
        triggered_by="operator",
    )


def exists_already(conflict: Conflict) -> Message:
    return error("DAGRUN_ALREADY_EXISTS", message=conflict.message)


def real_run_ids(call: Call, tx: Connection, dag_id: str | None, run_ids: list[str]) -> list[str]:
    """The SDK cannot be told that it has reset a run of another id, so it goes on using the id that it asked for."""
    real = triggered_runs.real_run_ids(tx, call.place, dag_id) if run_ids and call.assignment else {}
    return [real.get(each, each) for each in run_ids]


def _in_the_way(call: Call, tx: Connection, dag_id: str, wanted: operations.RunRequest) -> Run | None:
    """The run with the wanted id, or else the one with the wanted logical date."""
    run = call.find_run(tx, dag_id, wanted.run_id) if wanted.run_id else None
    if run is None and wanted.logical_date:
        return other_runs.first_run(tx, other_runs.seen_from(call.run, dag_id, logical_dates=[wanted.logical_date]))
    return run
