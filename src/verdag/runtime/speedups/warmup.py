"""Runs a throw-away task of our own, so that a real one finds its path imported, cached and paged in.

Nothing of the user's sees it: no listener, plugin, policy or XCom backend.
"""

import functools
import importlib
import uuid
from datetime import UTC, datetime
from typing import Any

from airflow import settings
from airflow.sdk import DAG, plugins_manager, task
from airflow.sdk.bases.xcom import BaseXCom
from airflow.sdk.execution_time import task_runner

from verdag.core.model import wire
from verdag.core.model.attempts import Assignment
from verdag.core.model.runs import Code, Run
from verdag.runtime import logs
from verdag.runtime.sdk.comms import Comms
from verdag.runtime.sdk.patching import replaced
from verdag.runtime.speedups.sdk_caches import NO_LISTENERS
from verdag.runtime.task.attempt import Attempt

ROUNDS = 10  # Python specialises a function, by writing to it, after its eighth call
_IMPORTED_ON_FIRST_USE = (
    "_strptime",
    "airflow.sdk.definitions.retry_policy",
    "airflow.sdk.execution_time.cache",
    "airflow.sdk.execution_time.secrets.execution_api",
)


class _Stage:
    """Stands in for the loaded file and for the agent."""

    def __init__(self) -> None:
        with DAG("warmup", schedule=None, auto_register=False) as dag:

            @task
            def step(value: Any) -> Any:
                return value + 1

            step.override(task_id="second")(step(0))
        self.dags = {dag.dag_id: dag}
        now = datetime.now(UTC)
        moments: dict[str, Any] = dict.fromkeys(("logical_date", "data_interval_start", "data_interval_end"), now)
        run = Run(uid=uuid.uuid4().hex, dag_id=dag.dag_id, run_id="r", version_key=0, run_after=now, **moments)
        order = wire.RunAttempt(Assignment(token="", run=run, code=Code("/", "warmup.py"), task_id="second"))
        self.order = order
        self._question: Any = None

    def send(self, notice: wire.Notice) -> None:
        wire.framed(notice)
        self._question = notice

    def receive(self) -> Any:
        body = None
        if getattr(self._question, "request", {}).get("type") == "GetXCom":
            body = {"type": "XComResult", "key": "return_value", "value": 1}
        return _over_the_wire(wire.Answer(self._question.number, body))


def _over_the_wire(order: wire.Order) -> Any:
    return wire.decode_order(wire.framed(order)[wire.HEADER_BYTES :])


_stage = functools.cache(_Stage)


def warm_up() -> None:
    for module in _IMPORTED_ON_FIRST_USE:
        importlib.import_module(module)
    _stage().dags["warmup"].get_template_env().from_string("{{ a.b(1) | upper }}")
    for _ in range(ROUNDS):
        run_warmup_task()


def run_warmup_task() -> None:
    stage: Any = _stage()
    comms = Comms(stage)
    vars(task_runner).setdefault("SUPERVISOR_COMMS", None)
    with (
        replaced(task_runner, SUPERVISOR_COMMS=comms, XCom=BaseXCom, get_listener_manager=lambda: NO_LISTENERS),
        replaced(plugins_manager, integrate_macros_plugins=lambda: None),
        replaced(settings, get_airflow_context_vars=lambda _: {}),
        replaced(logs, write=lambda _: None),
    ):
        attempt = Attempt(_over_the_wire(stage.order).assignment, comms, stage)
        if not attempt.run():
            raise RuntimeError(f"The Task SDK could not run a plain task: {stage._question}")
        attempt.forget()
