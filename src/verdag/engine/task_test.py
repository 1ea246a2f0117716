"""One task by itself, outside any run: what `verdag tasks test` and `verdag tasks render` do."""

import asyncio
import difflib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.attempts import Assignment, Fired, Outcome, Report
from verdag.core.model.errors import InvalidInput, NotFound
from verdag.core.model.instances import TRIGGER_TIMED_OUT, Deferral, Instance
from verdag.core.model.params import check_conf
from verdag.core.model.ports import ControlPlane, Message
from verdag.core.model.questions import RenderedFields
from verdag.core.model.reasons import Reason, Why, label, listing
from verdag.core.model.runs import Run
from verdag.core.model.spec import DagSpec, TaskSpec, length_of
from verdag.core.model.states import RunState, TaskState
from verdag.core.model.wire import TrialOptions
from verdag.dagfiles.found import LoadedDag
from verdag.engine.agent import Runtime
from verdag.engine.agent.foreground import Foreground
from verdag.engine.code.timetable_answers import local_interval
from verdag.engine.operations.assets import triggering_events
from verdag.engine.store import runs, versions, xcoms
from verdag.engine.store.database import Store
from verdag.engine.store.instances import add_instances
from verdag.engine.store.xcoms import Series
from verdag.engine.taskapi import TaskApi, hitl, own_instance
from verdag.engine.taskapi.given_answer import GivenAnswer
from verdag.reports.log_view import readable

RESULT = "return_value"
_TOKEN = "trial"


class TrialRequest(Struct, frozen=True, kw_only=True):
    task_id: str
    map_index: int | None = None
    run_id: str | None = None  # of a stored run; otherwise one is made up
    undated_run_id: str | None = None  # for a made-up run that has no logical date
    conf: dict[str, Any] | None = None
    logical_date: datetime | None = None
    is_due_after_interval: bool = False  # as Airflow makes up a run; otherwise its `run_after` is now
    params: dict[str, Any] = {}  # the task's
    results: dict[str, Any] = {}  # of other tasks, by id
    answer: Sequence[str] = ()
    answer_params: Sequence[str] = ()


async def trial_run(store: Store, runtime: Runtime, dag: LoadedDag, wanted: TrialRequest) -> Run:
    """A stored run, or one that is made up, with the given conf and logical date."""
    spec, now, moment = dag.spec, datetime.now(UTC), wanted.logical_date
    if wanted.run_id is None:
        run_id = wanted.undated_run_id or f"test__{now.isoformat()}"
        run = Run(dag_id=spec.dag_id, run_id=run_id, version_key=0, run_after=now, start_date=now)
        moment = None if wanted.undated_run_id else moment or now
    else:
        with store.read() as tx:
            run = runs.get_run(tx, spec.dag_id, wanted.run_id)
    if moment:
        start, end = await local_interval(runtime.evaluate, spec, dag.code, moment)
        run = replace(run, logical_date=moment, data_interval_start=start, data_interval_end=end)
        if wanted.is_due_after_interval:
            run = replace(run, run_after=end)
    run = replace(run, standalone=True, state=RunState.RUNNING, conf=run.conf if wanted.conf is None else wanted.conf)
    _check_params(spec, run.conf, wanted)
    return run


def _check_params(spec: DagSpec, conf: dict[str, Any], wanted: TrialRequest) -> None:
    if not wanted.params:
        check_conf(spec, conf)
        return
    of_task = replace(spec.about, params=spec.about.params | spec.about_task(wanted.task_id).params)
    try:
        check_conf(replace(spec, about=of_task), wanted.params | conf)
    except InvalidInput as error:
        raise InvalidInput(error.message, "Correct --task-params, or the conf, which overrides it.") from None


def _task(spec: DagSpec, task_id: str) -> TaskSpec:
    tasks = {task.task_id: task for task in spec.tasks}
    if task_id not in tasks:
        nearest = difflib.get_close_matches(task_id, tasks, n=len(tasks) or 1, cutoff=0)
        raise NotFound(f"`{spec.dag_id}` has no task `{task_id}`.", f"It has {listing(nearest)}.")
    return tasks[task_id]


def _map_index(task: TaskSpec, given: int | None, max_map_length: int) -> int:
    if not task.mapping:
        if given not in (None, -1):
            raise InvalidInput(f"`{task.task_id}` is not mapped.", "Leave --map-index out.")
        return -1
    length = length_of(task.mapping.length)
    if length == 0:
        raise InvalidInput(f"`{task.task_id}` maps over an empty list, so it has no instance.")
    if (index := given or 0) not in range(length or max_map_length):
        remedy = f"Give --map-index, from 0 to {(length or max_map_length) - 1:,}."
        raise InvalidInput(f"`{task.task_id}` is mapped, and has no index {index}.", remedy)
    return index


class Trial:
    """A `ControlPlane` under which what the task writes of its run goes to a scratch database, and is not kept."""

    def __init__(
        self,
        store: Store,
        scratch: Store,
        dag: LoadedDag,
        run: Run,
        wanted: TrialRequest,
        say: Callable[[str], None],
        given: GivenAnswer,
    ) -> None:
        self._dag, self._run, self._params, self._say, self._given = dag, run, wanted.params, say, given
        self._scratch, self._scratch_run = scratch, run
        self._stored_api, self._scratch_api = TaskApi(store), TaskApi(scratch)
        self._in_scratch: set[tuple[str, str]] = set()  # XComs by task and key, which hide those of a stored run
        task, *_ = (_task(dag.spec, each) for each in (wanted.task_id, *wanted.results))
        index = _map_index(task, wanted.map_index, store.settings.max_map_length)
        self.label = label(task.task_id, index)
        with store.read() as tx:
            events = triggering_events(tx, run)
        self._assignment = Assignment(
            token=_TOKEN, run=run, code=dag.code, task_id=task.task_id, map_index=index, consumed_asset_events=events
        )
        self._prepare(task, index, wanted.results)

    def _prepare(self, task: TaskSpec, map_index: int, results: dict[str, Any]) -> None:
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

    async def render(self, runtime: Runtime) -> dict[str, str]:
        """The task's templated fields, masked. Raises `Unanswered`."""
        question = RenderedFields(self._run.dag_id, self._assignment, self._params)
        return await runtime.evaluate(self._dag.code, question, _SpeakingFor(self._assignment, self))

    async def run(self, runtime: Runtime, terminal: Foreground, *, post_mortem: bool = False) -> Report:
        """One try, through its pokes, deferrals and requests for input."""
        now = datetime.now(UTC)
        assignment = replace(self._assignment, start_date=now)
        while True:
            report = await terminal.run(assignment, self, TrialOptions(self._params, post_mortem))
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


class _SpeakingFor(NamedTuple):
    """A question has no assignment, and its templates ask for the XComs of one."""

    assignment: Assignment
    plane: ControlPlane

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        return await self.plane.ask(self.assignment, request)
