"""Runs a throw-away task of our own, so that a real one finds its path imported, cached and paged in.

Nothing of the user's sees it: no listener, plugin, policy or XCom backend.
"""

import functools
import importlib
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any

from airflow.sdk import DAG, task
from airflow.sdk.bases.xcom import BaseXCom

from verdag.core.model import wire
from verdag.core.model.attempts import Assignment
from verdag.core.model.runs import Code, Run
from verdag.extractor.targets import Target
from verdag.extractor.wrapping import replaced
from verdag.runtime import logs
from verdag.runtime.sdk.comms import Comms
from verdag.runtime.task.attempt import Attempt

_RUNNER = "airflow.sdk.execution_time.task_runner"
# Each is replaced only while the throw-away task runs.
_COMMS = Target(f"{_RUNNER}:SUPERVISOR_COMMS", "The agent must not hear of the task.")
_XCOM = Target(f"{_RUNNER}:XCom", "The user's XCom backend must not see it.")
_LISTENERS = Target(f"{_RUNNER}:get_listener_manager", "The user's listeners must not see it.")
_MACROS = Target(
    "airflow.sdk.plugins_manager:integrate_macros_plugins", "The user's plugins must not be loaded for it."
)
_POLICY = Target("airflow.settings:get_airflow_context_vars", "The user's cluster policy must not see it.")

ROUNDS = 10  # Python specialises a function, by writing to it, after its eighth call
_IMPORTED_ON_FIRST_USE = (
    "_strptime",
    "airflow.sdk.definitions.retry_policy",
    "airflow.sdk.execution_time.cache",
    "airflow.sdk.execution_time.secrets.execution_api",
)


class _NoHooks:
    def __getattr__(self, _name: str) -> Callable[..., None]:
        return lambda **_: None


_NO_LISTENERS = SimpleNamespace(hook=_NoHooks())


class _StandIn:
    """Stands in for the loaded file and for the agent."""

    is_inherited, for_children = False, None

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
        self.order = wire.RunAttempt(Assignment(token="", run=run, code=Code("/", "warmup.py"), task_id="second"))
        self.last_notice: Any = None

    def send(self, notice: wire.Notice) -> None:
        wire.framed(notice)
        self.last_notice = notice

    def receive(self) -> Any:
        body = None
        if getattr(self.last_notice, "request", {}).get("type") == "GetXCom":
            body = {"type": "XComResult", "key": "return_value", "value": 1}
        return _over_the_wire(wire.Answer(self.last_notice.number, body))


def _over_the_wire(order: wire.Order) -> Any:
    return wire.decode_order(wire.framed(order)[wire.HEADER_BYTES :])


_stand_in = functools.cache(_StandIn)


def install() -> None:
    for module in _IMPORTED_ON_FIRST_USE:
        importlib.import_module(module)
    _stand_in().dags["warmup"].get_template_env().from_string("{{ a.b(1) | upper }}")
    for _ in range(ROUNDS):
        run_warmup_task()


def run_warmup_task() -> None:
    stand_in: Any = _stand_in()
    comms = Comms(stand_in)
    with (
        _COMMS.replaced(comms),
        _XCOM.replaced(BaseXCom),
        _LISTENERS.replaced(lambda: _NO_LISTENERS),
        _MACROS.replaced(lambda: None),
        _POLICY.replaced(lambda _: {}),
        replaced(logs, "write", lambda _: None),
    ):
        attempt = Attempt(_over_the_wire(stand_in.order).assignment, comms, stand_in)
        try:
            if not attempt.run():
                raise RuntimeError(f"The Task SDK could not run a plain task: {stand_in.last_notice}")
        finally:
            attempt.forget()
