"""One task by itself, outside any run: what `verdag tasks test` does."""

import asyncio
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from verdag.core import timetables
from verdag.core.model.attempts import Assignment, Fired, Outcome, Report
from verdag.core.model.instances import Deferral, Resumption
from verdag.core.model.params import check_conf
from verdag.core.model.ports import Message
from verdag.core.model.runs import Run
from verdag.core.model.spec import DagSpec, TaskSpec
from verdag.core.model.states import RunState
from verdag.dagfiles.load import LoadedDag
from verdag.engine.agent import Runtime
from verdag.engine.agent.foreground import Foreground
from verdag.engine.store import runs
from verdag.engine.store.database import Store
from verdag.engine.taskapi import TaskApi
from verdag.reports.log_view import readable

RESULT = "return_value"
_TIMED_OUT = Resumption("__fail__", {"error": "Trigger timeout"})
_OK = {"type": "OKResponse", "ok": True}


def trial_run(store: Store, spec: DagSpec, run_id: str | None, overrides: dict[str, Any]) -> Run:
    """A stored run, or one that is made up, with the given conf and logical date."""
    now = datetime.now(UTC)
    if run_id is None:
        run = Run(dag_id=spec.dag_id, run_id=f"test__{now.isoformat()}", version_key=0, run_after=now, start_date=now)
        overrides = {"logical_date": now, "uid": uuid.uuid4().hex, **overrides}
    else:
        with store.read() as tx:
            run = runs.get_run(tx, spec.dag_id, run_id)
    if moment := overrides.get("logical_date"):
        start, end = timetables.manual_interval(spec, moment)
        run = replace(run, data_interval_start=start, data_interval_end=end)
    run = replace(run, standalone=True, state=RunState.RUNNING, **overrides)
    check_conf(spec, run.conf)
    return run


class Trial:
    """A `ControlPlane` that keeps what the task writes of itself in memory, and passes the rest to the store."""

    def __init__(
        self, store: Store, dag: LoadedDag, run: Run, results: dict[str, Any], say: Callable[[str], None]
    ) -> None:
        self._stored = TaskApi(store)
        self._dag = dag
        self._run = run
        self._say = say
        self._mapped = {task.task_id for task in dag.spec.tasks if task.mapping}
        self._xcoms: dict[tuple[str, str], dict[int, Any]] = {}
        self._state: dict[str, Any] = {}
        for task_id, result in results.items():
            by_index = dict(enumerate(result)) if task_id in self._mapped and isinstance(result, list) else {-1: result}
            self._xcoms[task_id, RESULT] = by_index
            for key, value in result.items() if isinstance(result, dict) else ():  # as with `multiple_outputs`
                self._xcoms.setdefault((task_id, key), {-1: value})

    async def run(self, task: TaskSpec, map_index: int, runtime: Runtime, terminal: Foreground) -> Report:
        """One try, through its pokes and deferrals."""
        now = datetime.now(UTC)
        assignment = Assignment(
            token="trial", run=self._run, code=self._dag.code, task_id=task.task_id, map_index=map_index, start_date=now
        )
        while True:
            report = await terminal.run(assignment, self)
            if report.outcome is Outcome.RESCHEDULED and report.reschedule_at:
                await asyncio.sleep((report.reschedule_at - datetime.now(UTC)).total_seconds())
                assignment = replace(assignment, reschedules=assignment.reschedules + 1, first_poke_at=now)
            elif report.outcome is Outcome.DEFERRED and report.deferral:
                if isinstance(ending := await self._wait(runtime, assignment, report.deferral), Report):
                    return ending
                assignment = replace(assignment, resumption=ending.resumption)
            else:
                return report

    async def _wait(self, runtime: Runtime, assignment: Assignment, deferral: Deferral) -> Fired | Report:
        def show(lines: bytes) -> None:
            for line in lines.splitlines():
                self._say(readable(line))

        try:
            async with asyncio.timeout(deferral.timeout):
                return await runtime.watch(assignment, deferral, self, show)
        except TimeoutError:
            return Fired(assignment.token, _TIMED_OUT)

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        kind = request["type"]
        if kind.startswith("SetRendered"):
            return None
        if kind.endswith("TaskStateStore"):
            return self._of_state(kind, request)
        if kind in ("SetXCom", "DeleteXCom"):
            self._write_xcom(request)
            return None
        if kind == "GetTICount" and not self._run.key and request.get("run_ids") == [self._run.run_id]:
            # The SDK asks only to find the index that a task of a mapped group reads.
            return {"type": "TICount", "count": max(assignment.map_index + 1 if assignment else 0, 1)}
        if kind.startswith("GetXCom") and (request["dag_id"], request["run_id"]) == (
            self._run.dag_id,
            self._run.run_id,
        ):
            if (values := self._xcoms.get((request["task_id"], request["key"]))) is not None:
                return _read_xcom(request, values)
            if not self._run.key:
                task_id = request["task_id"]
                self._say(f"`{task_id}` has not run, so it has no XCom. Give --xcom '{task_id}=JSON' or --run-id.")
        return await self._stored.ask(assignment, request)

    def _write_xcom(self, request: Message) -> None:
        values = self._xcoms.setdefault((request["task_id"], request["key"]), {})
        values.pop(_index(request), None)
        if request["type"] == "SetXCom":
            values[_index(request)] = request["value"]

    def _of_state(self, kind: str, request: Message) -> Message:
        key = request.get("key", "")
        if kind.startswith("Get"):
            missing = {"type": "ErrorResponse", "error": "TASK_STORE_NOT_FOUND"}
            return {"type": "TaskStateStoreResult", "value": self._state[key]} if key in self._state else missing
        if kind.startswith("Set"):
            self._state[key] = request["value"]
        else:
            self._state = {name: value for name, value in self._state.items() if key and name != key}
        return _OK


def _index(request: Message) -> int:
    index: int | None = request.get("map_index")
    return -1 if index is None else index


def _read_xcom(request: Message, by_index: dict[int, Any]) -> Message:
    values = list(by_index.values())
    match request["type"]:
        case "GetXComCount":
            return {"type": "XComCountResponse", "len": len(values)}
        case "GetXComSequenceSlice":
            part = slice(request["start"], request["stop"], request["step"])
            return {"type": "XComSequenceSliceResult", "root": values[part]}
        case "GetXComSequenceItem" if -len(values) <= request["offset"] < len(values):
            return {"type": "XComSequenceIndexResult", "root": values[request["offset"]]}
        case "GetXComSequenceItem":
            return {"type": "ErrorResponse", "error": "XCOM_NOT_FOUND"}
    return {"type": "XComResult", "key": request["key"], "value": by_index.get(_index(request))}
