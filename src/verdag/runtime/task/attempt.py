"""Runs one attempt through the SDK's own `run` and `finalize`, and makes a report of what the SDK says."""

import os
import time
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from typing import Any, ClassVar

import structlog
from airflow.sdk import exceptions as raised
from airflow.sdk.execution_time import comms as sdk
from airflow.sdk.execution_time import task_runner

from verdag.core.model import wire
from verdag.core.model.attempts import Assignment, Outcome, Report
from verdag.core.model.errors import VerdagError
from verdag.core.model.instances import Deferral, Resumption
from verdag.core.model.reasons import Why
from verdag.runtime import failures, forkserver, stored_code, unstorable
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.sdk import private_for_tasks, xcom_backend
from verdag.runtime.sdk.comms import Comms
from verdag.runtime.sdk.masking import secrets
from verdag.runtime.task import (
    instances,
    non_finite,
    outlets,
    purging,
    scratch,
    skipping,
    termination,
    virtualenv_relay,
)

_ENDINGS = (sdk.SucceedTask, sdk.TaskState, sdk.RetryTask, sdk.RescheduleTask, sdk.DeferTask, sdk.AwaitInputTask)
_TIMEOUTS = (raised.AirflowTaskTimeout, raised.AirflowSensorTimeout)

log = structlog.get_logger(logger_name="task")


class Attempt:
    current: ClassVar["Attempt"]

    def __init__(self, assignment: Assignment, comms: Comms, loaded: LoadedFile) -> None:
        self.assignment = assignment
        self.comms = comms
        self.spent = False  # it changed objects that another attempt in this process would see
        self.error: BaseException | None = None
        self.failure: BaseException | None = None  # why it failed, which a skip or a deferral is not
        self.exported: dict[str, str] = {}  # the AIRFLOW_CTX_* variables
        self._loaded = loaded
        self._pid = os.getpid()
        self._choice = skipping.new_choice()
        self._result: sdk.SetXCom | None = None
        self._ending: Any = None
        self._terminated = False
        self._ti: Any = None

    def run(self) -> bool:
        """Whether the process is fit for another attempt."""
        Attempt.current = self
        self.comms.listener = self._intercept
        began = time.time()
        stored_code.begin_attempt(self.assignment.run)
        try:
            self._ti = ti = instances.task_instance(
                self.assignment, instances.operator_of(self.assignment, self._loaded)
            )
            context = ti.get_template_context()
        except Exception as obstacle:
            self._report(self._could_not_start(obstacle))
            return False
        os.environ[wire.ATTEMPT_VARIABLE] = str(ti.id)
        try:
            listeners = task_runner.get_listener_manager()  # type: ignore[attr-defined]
            listeners.hook.on_starting(component=task_runner.TaskRunnerMarker())
        except Exception:
            log.exception("A listener failed")
        if not self.assignment.resumption and xcom_backend.purges():
            purging.purge_earlier_xcoms(self.comms, self._place)

        state, _, error = task_runner.run(ti, context, log)
        self.leave_if_copy()
        stored_code.end_attempt()
        self._leave_if_stopped()
        scratch.warn_of_writes(self.assignment.code, began)
        try:
            if self.comms.hear_of_children() and not self._result:
                self._result = self._result_of_child()
            self._report(report := self._outcome(error))
        except Exception as obstacle:  # as if the task had raised it, so its retries and callbacks hold
            error = obstacle
            log.exception("The task's outcome could not be reported")
            self._ending, state = private_for_tasks.fail_task(ti, error, log, context)
            ti.state = state
            self._report(report := self._outcome(error))
        context["exception"] = self.failure = error
        task_runner.finalize(ti, state, context, log, error)
        self.leave_if_copy()
        self._leave_if_stopped()
        return report.outcome is not Outcome.FAILED and error is None and not self.spent

    def forget(self) -> None:
        """Undo what the SDK leaves behind in a process."""
        termination.stop_handling()
        self.comms.listener = None
        for name in self.exported:
            os.environ.pop(name, None)

    def _intercept(self, message: Any) -> bool:
        if isinstance(message, sdk.SetXCom):
            own = (message.task_id, message.run_id) == (self.assignment.task_id, self.assignment.run.run_id)
            if own and message.key == "return_value":
                self._result = message
        elif isinstance(message, _ENDINGS):
            self._ending = message
            return True
        elif isinstance(message, sdk.SkipDownstreamTasks):
            self._choice.skip(message.tasks)
            return True
        elif (
            message.type == "SetExecutionTimeout"
        ):  # `task_patches` has told the agent, since 3.3 sends no such message
            return True
        return False

    @property
    def _place(self) -> dict[str, Any]:
        return {name: getattr(self._ti, name) for name in ("dag_id", "run_id", "task_id", "map_index")}

    def _result_of_child(self) -> sdk.SetXCom | None:
        place = self._place
        stored = getattr(self.comms.send(sdk.GetXCom(key="return_value", **place)), "value", None)
        return None if stored is None else sdk.SetXCom.model_construct(key="return_value", value=stored, **place)

    def _report(self, report: Report) -> None:
        self.comms.share_secrets(wait=False)
        self.comms.channel.send(report)

    def _could_not_start(self, error: Exception) -> Report:
        detail = failures.one_line(str(error)) if isinstance(error, VerdagError) else failures.headline(error)
        log.error(f"The task could not be started. {detail}")
        return Report(
            token=self.assignment.token,
            outcome=Outcome.FAILED,
            why=Why.COULD_NOT_START,
            detail=detail,
            callbacks_pending=True,
        )

    def _outcome(self, error: BaseException | None) -> Report:
        ending = self._ending
        fields: dict[str, Any]
        if isinstance(ending, sdk.SucceedTask):
            fields = self._success(ending)
        elif isinstance(ending, sdk.RescheduleTask):
            fields = {"outcome": Outcome.RESCHEDULED, "reschedule_at": _plain(ending.reschedule_date)}
        elif isinstance(ending, sdk.DeferTask):
            unstorable.check("The trigger's arguments", ending.trigger_kwargs)
            unstorable.check("The deferral's `kwargs`", ending.next_kwargs)
            timeout = ending.trigger_timeout.total_seconds() if ending.trigger_timeout is not None else None
            trigger_kwargs, next_kwargs = non_finite.wrapped([ending.trigger_kwargs, ending.next_kwargs])
            deferral = Deferral(ending.classpath, ending.next_method, trigger_kwargs, next_kwargs, timeout)
            fields = {"outcome": Outcome.DEFERRED, "deferral": deferral}
        elif isinstance(ending, sdk.AwaitInputTask):
            unstorable.check("The request's `kwargs`", ending.next_kwargs)
            timeout = None if ending.timeout is None else ending.timeout.total_seconds()
            resumption = Resumption(ending.next_method, non_finite.wrapped(ending.next_kwargs))
            fields = {"outcome": Outcome.AWAITING_INPUT, "resumption": resumption, "response_timeout": timeout}
        elif ending is not None and ending.state == "skipped":
            said = failures.one_line(str(self.error)) if isinstance(self.error, raised.AirflowSkipException) else ""
            fields = {"outcome": Outcome.SKIPPED, "detail": said or None}
        else:
            fields = self._failure(ending, error)
        name = secrets.hide(self._ti.rendered_map_index)
        return Report(token=self.assignment.token, rendered_map_index=name, **fields)

    def _success(self, ending: sdk.SucceedTask) -> dict[str, Any]:
        decision = self._choice.decision(self._ti.task, can_skip_others=self.assignment.can_skip_others)
        fields: dict[str, Any] = {"outcome": Outcome.SUCCESS, "skip_decision": decision}
        if ending.task_outlets or ending.outlet_events:
            fields["task_outlets"] = tuple(each.model_dump(mode="json") for each in ending.task_outlets or ())
            fields["outlet_events"] = tuple(map(outlets.event_of, ending.outlet_events or ()))
        if self._result:
            length = self._result.mapped_length
            if length is None and self._choice.skipped and isinstance(self._result.value, list):
                length = len(self._result.value)
            fields |= {"has_result": True, "map_length": length}
        return fields

    def _failure(self, ending: Any, error: BaseException | None) -> dict[str, Any]:
        retried = isinstance(ending, sdk.RetryTask)
        fields: dict[str, Any] = {
            "outcome": Outcome.FAILED,
            "why": Why.TIMED_OUT if isinstance(error, _TIMEOUTS) else Why.RAISED,
            # The SDK has called the callbacks for what it decided, so the scheduler must not decide otherwise.
            "retryable": retried or self.assignment.try_number > self.assignment.max_tries,
            "retry_delay": ending.retry_delay_seconds if retried else None,
        }
        if isinstance(error, raised.TaskDeferralTimeout):
            fields["why"] = Why.TRIGGER_TIMEOUT
        elif isinstance(error, raised.TaskDeferralError):
            fields["why"] = Why.TRIGGER_FAILED
        if error:
            fields |= {"detail": failures.headline(error), "error": failures.end_of_traceback(error)}
            if isinstance(error, raised.AirflowTaskTimeout) and (limit := self._ti.task.execution_timeout):
                fields["detail"] = f"its execution_timeout is {limit.total_seconds():g} s"
        elif isinstance(self.error, raised.DagRunTriggerException):
            fields["detail"] = f"the run of `{self.error.trigger_dag_id}` failed, or already existed"
        return fields

    def on_terminate(self, *_: object) -> None:
        """The SDK only calls `on_kill`, and lets the task go on until it is killed. We also unwind it."""
        if os.getpid() != self._pid:  # a fork whose own handler passes the signal on to this one
            termination.die()
        if not self._terminated:
            self._terminated = True
            try:
                self._ti.task.on_kill()
            except Exception:
                log.exception("on_kill failed")
            raise raised.AirflowTaskTerminated("The task's process was told to stop.")

    def leave_if_copy(self, error: BaseException | None = None) -> None:
        """A fork that comes back out of the task's code must not push a result in the task's name."""
        if os.getpid() == self._pid:
            return
        status = error.code or 0 if isinstance(error, SystemExit) else int(error is not None)
        if error and not isinstance(error, SystemExit):
            log.error("A process that the task forked failed", exc_info=error)
        forkserver.flush_output()
        os._exit(status if isinstance(status, int) else 1)

    def _leave_if_stopped(self) -> None:
        """Without a report: whoever stopped the task decides its state, and has its callbacks called."""
        if self._terminated:
            forkserver.flush_output()
            termination.die()

    def surroundings(self, operator: Any) -> AbstractContextManager[None]:
        return virtualenv_relay.serving(self.comms) if virtualenv_relay.is_needed_by(operator) else nullcontext()


def _plain(moment: datetime) -> datetime:
    return datetime.fromtimestamp(moment.timestamp(), UTC)
