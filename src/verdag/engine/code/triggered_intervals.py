"""Gives a task's request to trigger a DAG the data interval that the DAG's custom timetable infers."""

import asyncio
from datetime import UTC, datetime

import msgspec

from verdag.core.model.attempts import Assignment
from verdag.core.model.errors import StoreUnavailable, VerdagError
from verdag.core.model.ports import ControlPlane, Message
from verdag.core.model.questions import Evaluate
from verdag.core.timetables import custom
from verdag.engine.code.locating import locate
from verdag.engine.code.timetable_answers import interval_for
from verdag.engine.store import dags
from verdag.engine.store.database import Store
from verdag.engine.taskapi import triggering
from verdag.engine.taskapi.calls import moment
from verdag.engine.taskapi.dispatcher import RETRY_SECONDS


async def with_interval(store: Store, evaluate: Evaluate, request: Message) -> Message:
    """Any other request comes back as it is. It raises only `StoreUnavailable`."""
    if request.get("type") != "TriggerDagRun" or not request.get("logical_date"):
        return request
    try:
        with store.read() as tx:
            dag = dags.find_dag(tx, str(request.get("dag_id")))
            if not (dag and custom.is_custom((version := store.version(tx, dag.version_key)).spec)):
                return request
            code = locate(tx, store.settings, version)
        # As in Airflow, a run that a task triggers covers the time at which it is to start.
        when = moment(request.get("run_after")) or datetime.now(UTC)
        return request | {triggering.INTERVAL: await interval_for(evaluate, version.spec, code, when)}
    except StoreUnavailable:
        raise
    except (VerdagError, msgspec.ValidationError) as error:
        return request | {triggering.NO_INTERVAL: str(error)}


class WithIntervals:
    """A `ControlPlane` around another. It must be given `evaluate` before a task runs."""

    evaluate: Evaluate

    def __init__(self, store: Store, plane: ControlPlane) -> None:
        self._store, self._plane = store, plane

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        while assignment:
            try:
                request = await with_interval(self._store, self.evaluate, request)
                break
            except StoreUnavailable:  # the task waits, as for any other request
                await asyncio.sleep(RETRY_SECONDS)
        return await self._plane.ask(assignment, request)
