"""Calls a callback of the stored queue. Each kind has one case here, which raises if the callback failed."""

from pathlib import Path

import structlog

from verdag.core.model import wire
from verdag.core.model.attempts import Callback
from verdag.core.model.callbacks import Payload, assignment_of
from verdag.core.model.deadlines import DeadlineCallback
from verdag.core.model.listeners import ProjectListeners, RunListeners
from verdag.extractor.project import enter
from verdag.runtime import deadlines, failures, stored_code
from verdag.runtime.channel import AgentGone
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.compiler.project import names_of, project_of
from verdag.runtime.task import callbacks

log = structlog.get_logger(logger_name="callback")


def _call(payload: Payload, loaded: LoadedFile | None) -> None:
    match payload:
        case Callback():
            assert loaded
            callbacks.call(payload, loaded)
        case DeadlineCallback():
            assert loaded
            deadlines.call(payload, loaded)
        case RunListeners() | ProjectListeners():
            from verdag.runtime.task import listeners  # it imports parts of Airflow that no task needs

            listeners.call(payload, loaded)


def call(order: wire.CallBack, loaded: LoadedFile | None) -> str | None:
    """Gives why it failed, if it did."""
    try:
        if not loaded:
            project = project_of(Path(order.code.root), order.code.file or "_", order.code.layout)
            if order.code.file:
                stored_code.use(order.code, names_of(project), assignment_of(order.payload))
            enter(project)
        _call(order.payload, loaded)
    except AgentGone:
        raise
    except callbacks.AlreadyLogged as failure:
        return str(failure)
    except BaseException as error:
        log.error("The callback failed", exc_info=error)
        return failures.headline(error)
    return None
