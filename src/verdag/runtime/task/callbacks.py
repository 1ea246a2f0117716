"""Calls the callbacks that no attempt's own process can: a DAG's, and those of a task that ended elsewhere."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import structlog
from airflow.sdk.exceptions import AirflowException
from airflow.sdk.execution_time import task_runner
from airflow.sdk.execution_time.context import set_current_context
from airflow.sdk.listener import get_listener_manager

from verdag.core.model.attempts import Callback
from verdag.core.model.errors import VerdagError
from verdag.core.model.states import TaskState
from verdag.runtime import failures
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.sdk import task_patches
from verdag.runtime.sdk.private_for_tasks import TaskInstanceState
from verdag.runtime.task import instances

_STATES = {
    "success": TaskInstanceState.SUCCESS,
    "failure": TaskInstanceState.FAILED,
    "retry": TaskInstanceState.UP_FOR_RETRY,
}

log = structlog.get_logger(logger_name="callback")


class AlreadyLogged(Exception):
    """A callback has failed, and its log says why."""


def call(callback: Callback, loaded: LoadedFile) -> None:
    try:
        if callback.of == "dag":
            _of_dag(callback, loaded)
        else:
            _of_task(callback, loaded)
    except VerdagError as error:
        log.error(f"The {callback.of}'s {callback.on} callbacks were not called. {error}")
        raise AlreadyLogged(failures.headline(error)) from None


def _of_dag(callback: Callback, loaded: LoadedFile) -> None:
    run = callback.assignment.run
    if (dag := loaded.dags.get(run.dag_id)) and callback.assignment.task_id not in dag.task_dict:
        context: Any = {"dag": dag, "run_id": run.run_id}
    else:
        _, context = _context(callback, loaded)
    context["reason"] = callback.message
    functions = getattr(context["dag"], f"on_{callback.on}_callback") or []
    failure = None
    for function in functions if isinstance(functions, list | tuple) else [functions]:
        log.info(f"Calling the DAG's on_{callback.on}_callback")
        try:
            function(context)
        except (Exception, SystemExit) as error:
            log.exception("The callback failed")
            failure = failure or failures.headline(error)
    if failure:
        raise AlreadyLogged(failure)


def _of_task(callback: Callback, loaded: LoadedFile) -> None:
    """As the attempt's own process would have: callbacks, then email. The listeners are told apart from this."""
    ti, context = _context(callback, loaded)
    ti.state, ti.end_date = _STATES[callback.on], ti.end_date or datetime.now(UTC)
    if ti.task.is_mapped:
        with suppress(Exception), set_current_context(context):  # its input may be gone
            ti.render_templates(context)
    error = None if callback.on == "success" else AirflowException(callback.message)
    context["exception"], context["reason"] = error, callback.message
    get_listener_manager().clear()  # type: ignore[no-untyped-call]
    task_runner.finalize(ti, ti.state, context, log, error)


def _context(callback: Callback, loaded: LoadedFile) -> tuple[Any, Any]:
    ti: Any = instances.task_instance(callback.assignment, instances.operator_of(callback.assignment, loaded))
    ti.state = TaskInstanceState(callback.state) if callback.state not in (None, TaskState.NONE) else None
    ti.start_date, ti.end_date, ti.hostname = callback.assignment.start_date, callback.end_date, callback.hostname
    with task_patches.accepting_invalid_params():
        return ti, ti.get_template_context()
