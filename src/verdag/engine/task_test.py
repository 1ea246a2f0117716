"""One task by itself, outside any run: what `verdag tasks test` does."""

import asyncio
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from verdag.core.model.attempts import Assignment, Fired, Outcome, Report
from verdag.core.model.instances import TRIGGER_TIMED_OUT, Deferral, Instance
from verdag.core.model.params import check_conf
from verdag.core.model.ports import Message
from verdag.core.model.reasons import Reason, Why, label
from verdag.core.model.runs import Run
from verdag.core.model.spec import TaskSpec
from verdag.core.model.states import RunState, TaskState
from verdag.dagfiles.found import LoadedDag
from verdag.engine.agent import Runtime
from verdag.engine.agent.foreground import Foreground
from verdag.engine.code.timetable_answers import interval_for
from verdag.engine.store import runs, versions, xcoms
from verdag.engine.store.database import Store
from verdag.engine.store.instances import add_instances
from verdag.engine.store.xcoms import Series
from verdag.engine.taskapi import TaskApi, hitl, own_instance
from verdag.engine.taskapi.given_answer import GivenAnswer
from verdag.reports.log_view import readable
from verdag.settings import Settings

RESULT = "return_value"
_TOKEN = "trial"


async def trial_run(
    store: Store, runtime: Runtime, dag: LoadedDag, run_id: str | None, overrides: dict[str, Any]
) -> Run:
    """A stored run, or one that is made up, with the given conf and logical date."""
    spec, now = dag.spec, datetime.now(UTC)
    if run_id is None:
        run = Run(dag_id=spec.dag_id, run_id=f"test__{now.isoformat()}", version_key=0, run_after=now, start_date=now)
        overrides = {"logical_date": now, "uid": uuid.uuid4().hex, **overrides}
    else:
        with store.read() as tx:
            run = runs.get_run(tx, spec.dag_id, run_id)
    if moment := overrides.get("logical_date"):
        start, end = await interval_for(runtime.evaluate, spec, dag.code, moment)
        run = replace(run, data_interval_start=start, data_interval_end=end)
    run = replace(run, standalone=True, state=RunState.RUNNING, **overrides)
    check_conf(spec, run.conf)
    return run


class Trial:
    """A `ControlPlane` under which what the task writes of its run goes to a scratch database, and is not kept."""

    def __init__(
        self, store: Store, scratch: Store, dag: LoadedDag, run: Run, say: Callable[[str], None], given: GivenAnswer
    ) -> None:
        self._dag, self._run, self._say, self._given = dag, run, say, given
        self._scratch, self._scratch_run = scratch, run
        self._stored_api, self._scratch_api = TaskApi(store), TaskApi(scratch)
        self._in_scratch: set[tuple[str, str]] = set()  # XComs by task and key, which hide those of a stored run

    def prepare(self, task: TaskSpec, map_index: int, results: dict[str, Any]) -> None:
        """Copies the run to the scratch database, with this instance running and with the given results."""
        spec, now = self._dag.spec, datetime.now(UTC)
        mapped = {each.task_id for each in spec.tasks if each.mapping}
        lists = {task_id: each for task_id, each in results.items() if task_id in mapped and isinstance(each, list)}
        # The SDK counts instances to find the index that a task of a mapped group reads, so all have as many.
        indexes = range(max([map_index + 1, 1, *map(len, lists.values())]))
        rows = [
            Instance(task_id=each.task_id, map_index=index, try_number=1)
            for each in spec.tasks
            for index in (indexes if each.mapping else [-1])
        ]
        own = next(each for each in rows if each.key == (task.task_id, map_index))
        own.state, own.token, own.reason = TaskState.RUNNING, _TOKEN, Reason(Why.NO_PARENTS)
        with self._scratch.write() as tx:
            version_key = versions.add_version(tx, spec, self._dag.code, "", None, now, standalone=True)
            run = runs.insert_run(tx, replace(self._run, version_key=version_key), replace(spec, tasks=()), now)
            add_instances(tx, run.key, spec, rows, now)
            for task_id, result in results.items():
                members = result if isinstance(result, dict) else {}  # as with `multiple_outputs`
                for key, value in (members | {RESULT: result}).items():
                    self._in_scratch.add((task_id, key))
                    values = enumerate(lists.get(task_id, [value]), 0 if task_id in mapped else -1)
                    for index, item in values:
                        xcoms.set_xcom(tx, Series(run.key, task_id, key), index, item, now)
        self._scratch_run = run

    async def run(self, task: TaskSpec, map_index: int, runtime: Runtime, terminal: Foreground) -> Report:
        """One try, through its pokes, deferrals and requests for input."""
        now = datetime.now(UTC)
        assignment = Assignment(
            token=_TOKEN, run=self._run, code=self._dag.code, task_id=task.task_id, map_index=map_index, start_date=now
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
            elif report.outcome is Outcome.AWAITING_INPUT and report.resumption:
                assignment = replace(assignment, resumption=replace(report.resumption, event=self._given.event))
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
            return Fired(assignment.token, TRIGGER_TIMED_OUT)

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        if assignment and request["type"] in hitl.HANDLERS:
            return self._given.reply_to(label(assignment.task_id, assignment.map_index), request)
        if assignment and self._is_for_scratch(request):
            return await self._scratch_api.ask(replace(assignment, run=self._scratch_run), request)
        return await self._stored_api.ask(assignment, request)

    def _is_for_scratch(self, request: Message) -> bool:
        kind, is_made_up = request["type"], not self._run.key
        if kind == "GetTICount":
            return is_made_up and request.get("run_ids") == [self._run.run_id]
        if "XCom" not in kind:
            return kind in own_instance.HANDLERS or kind == "UpdateDagRunNote"
        series = request["task_id"], request["key"]
        is_own_run = (request["dag_id"], request["run_id"]) == (self._run.dag_id, self._run.run_id)
        if not kind.startswith("Get"):
            self._in_scratch.update([series] if is_own_run else [])
            return True
        if is_own_run and is_made_up and series not in self._in_scratch:
            self._say(f"`{series[0]}` has not run, so it has no XCom. Give --xcom '{series[0]}=JSON' or --run-id.")
        return is_own_run and series in self._in_scratch


@contextmanager
def scratch_store(settings: Settings) -> Iterator[Store]:
    with (
        tempfile.TemporaryDirectory(prefix="verdag-") as home,
        Store.open(replace(settings, home=Path(home), database_url=None)) as store,
    ):
        yield store
