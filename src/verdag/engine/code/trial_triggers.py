"""What a task gets under `verdag dags test` when it triggers a DAG.

Airflow queues the run and leaves it to a scheduler. A test must not start work on a server that shares its database, so
here the run is queued in a scratch one, where the request meets the same checks.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cached_property

from msgspec.structs import replace

from verdag.core.model.attempts import Assignment
from verdag.core.model.errors import Conflict, Unsupported, VerdagError
from verdag.core.model.ports import ControlPlane, Message
from verdag.dagfiles.found import LoadedDag
from verdag.engine import operations
from verdag.engine.agent import Runtime
from verdag.engine.code import registration
from verdag.engine.code.timetable_answers import interval_for
from verdag.engine.store.database import Store
from verdag.engine.store.scratch import scratch_store
from verdag.engine.taskapi import triggering
from verdag.engine.taskapi.calls import OK
from verdag.engine.taskapi.dispatcher import as_error

_WAITS = ("GetDagRunState", "GetDRCount")


class TrialTriggers(ExitStack):
    """A `ControlPlane` around another. Leaving it removes the scratch database."""

    def __init__(self, plane: ControlPlane, runtime: Runtime, find: Callable[[str], Awaitable[LoadedDag]]) -> None:
        super().__init__()
        self._plane, self._runtime, self._find = plane, runtime, find
        self._found: dict[str, LoadedDag] = {}
        self._one_at_a_time = asyncio.Lock()
        self.triggered: dict[str, set[str]] = {}  # the ids of the runs, by DAG

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        try:
            if assignment and request.get("type") == "TriggerDagRun":
                async with self._one_at_a_time:
                    return await self._trigger(assignment, request)
            if request.get("type") in _WAITS:
                self._check_not_awaited(request)
        except VerdagError as problem:
            return as_error(problem)
        return await self._plane.ask(assignment, request)

    @cached_property
    def _store(self) -> Store:
        return self.enter_context(scratch_store(self._runtime.settings))

    async def _trigger(self, assignment: Assignment, request: Message) -> Message:
        dag_id, wanted, now = request["dag_id"], triggering.run_wanted(request), datetime.now(UTC)
        if (dag := self._found.get(dag_id)) is None:
            dag = await self._find(dag_id)
            with self._store.write(durable=False) as tx:
                registration.register(tx, dag.spec, dag.code, now)
            self._found[dag_id] = dag
        if wanted.logical_date:
            interval = await interval_for(self._runtime.evaluate, dag.spec, dag.code, wanted.run_after or now)
            wanted = replace(wanted, inferred_interval=interval)
        try:
            with operations.begin(self._store, assignment.run.triggering_user, now) as op:
                operations.trigger(op, dag_id, wanted)
        except Conflict as conflict:
            if not request.get("reset_dag_run"):
                return triggering.exists_already(conflict)
        self.triggered.setdefault(dag_id, set()).add(request["run_id"])
        return OK

    def _check_not_awaited(self, request: Message) -> None:
        asked = [request.get("run_id"), *(request.get("run_ids") or ())]
        if not self.triggered.get(request["dag_id"], set()).isdisjoint(asked):
            raise Unsupported(
                f"`verdag dags test` does not run `{request['dag_id']}`, so this task would wait for it for ever.",
                "Pass over the task with --mark-success-pattern, or use `verdag serve`.",
            )
