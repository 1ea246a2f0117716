"""Deferred tasks and their real triggers."""

import asyncio
import os

import pytest

from tests.runtime.world import Forgetful, assignment_for, until
from verdag.core.model.instances import Deferral
from verdag.engine.agent import SHUTTING_DOWN

TRIGGERS = """
import asyncio, os
from datetime import UTC, datetime
from pathlib import Path
from airflow.sdk import BaseHook, Variable
from airflow.triggers.base import BaseTrigger, TaskFailedEvent, TaskSkippedEvent, TaskSuccessEvent, TriggerEvent

HERE = Path(__file__).parent
WAITING = []

class Does(BaseTrigger):
    def __init__(self, what):
        super().__init__()
        self.what = what

    def serialize(self):
        return "triggers.Does", {"what": self.what}

    async def run(self):
        print("trigger of", self.task_instance.task_id)
        match self.what:
            case "connects":
                one, other = await BaseHook.aget_connection("warehouse"), BaseHook.get_connection("warehouse")
                self.log.info("password %s", one.password)
                yield TriggerEvent([one.login, other.login, await asyncio.to_thread(Variable.get, "for_trigger")])
            case "raises":
                raise OSError("the feed is down")
            case "silent":
                return
            case "succeeds":
                yield TaskSuccessEvent(xcoms={"return_value": [1, 2]})
            case "skips":
                yield TaskSkippedEvent()
            case "fails":
                yield TaskFailedEvent()
            case "crashes_once" if not (HERE / "crashed").exists():
                (HERE / "crashed").touch()
                os._exit(1)
            case "never":
                (HERE / "waiting").touch()
                await asyncio.Event().wait()
            case "gathers":
                WAITING.append(asyncio.Event())
                if len(WAITING) == 1000:
                    [each.set() for each in WAITING]
                await WAITING[-1].wait()
                yield TriggerEvent(os.getpid())
            case _:
                yield TriggerEvent({"what": self.what, "at": datetime(2026, 1, 2, tzinfo=UTC)})

    async def on_kill(self):
        (HERE / "killed").touch()

    async def cleanup(self):
        (HERE / "cleaned").touch()
"""

ABOVE = """
from airflow.providers.standard.sensors.date_time import DateTimeSensorAsync
from airflow.triggers.base import BaseTrigger, StartTriggerArgs, TriggerEvent
from triggers import Does

class Local(BaseTrigger):
    def serialize(self):
        return f"{__name__}_on_a_worker.Local", {}  # whose copy of the file has another path, and so another name

    async def run(self):
        yield TriggerEvent("local")

class Defers(BaseOperator):
    def execute(self, context):
        trigger = Local() if self.task_id == "local" else Does(self.task_id)
        timeout = timedelta(seconds=0.3) if self.task_id == "never" else None
        self.defer(trigger=trigger, method_name="resume", kwargs={"kept": (1, 2)}, timeout=timeout)

    def resume(self, context, event, kept=None):
        return repr([event, kept, context["ti"].try_number])

class Starts(Defers):
    template_fields = ("what",)
    what = "{{ task.task_id }}!"
    start_from_trigger = True
    start_trigger_args = StartTriggerArgs("triggers.Does", "resume", {"what": what})

    def execute(self, context):
        raise AssertionError("never called")
"""

BODY = """
note = lambda context: (HERE / f"{context['ti'].task_id}.called").touch()
for name in ("fires", "connects", "raises", "silent", "succeeds", "skips", "fails", "never", "local"):
    Defers(task_id=name, on_failure_callback=note, on_success_callback=note)
Starts(task_id="starts")
DateTimeSensorAsync(task_id="real", target_time="2020-01-01T00:00:00Z", start_from_trigger=True)
task(task_id="each")(lambda item: item).expand(item=dag.get_task("succeeds").output)
"""


@pytest.fixture(scope="module")
def ended(world):
    world.store_variable("for_trigger", "stored")
    return world.run(BODY, ABOVE, triggers=TRIGGERS)


def test_a_task_resumes_in_the_same_try_with_the_event_and_its_arguments(ended):
    assert ended.result("fires").startswith("[{'what': 'fires', 'at': datetime.datetime(2026, 1, 2,")
    assert ended.result("fires").endswith("(1, 2), 1]")
    assert "trigger of fires" in ended.log("fires")
    assert "trigger of connects" not in ended.log("fires")


def test_a_trigger_reads_connections_and_variables(ended):
    assert ended.result("connects").startswith("[['loader', 'loader', 'stored']")
    assert "password ***" in ended.log("connects")


def test_a_trigger_may_be_defined_in_the_dag_file(ended):
    assert ended.result("local").startswith("['local'")


def test_start_from_trigger_skips_execute_and_renders_templates(ended):
    assert "'what': 'starts!'" in ended.result("starts")
    assert ended["real"].state == "success"


@pytest.mark.parametrize(
    ("task_id", "why", "detail"),
    [
        ("raises", "trigger_failed", "the feed is down"),
        ("silent", "trigger_failed", "without an event"),
        ("fails", "trigger_failed", "ended the task"),
        ("never", "trigger_timeout", ""),
    ],
)
def test_a_trigger_can_fail_its_task(ended, task_id, why, detail):
    assert (ended[task_id].state, ended[task_id].reason.why) == ("failed", why)
    assert detail in (ended[task_id].reason.detail or "")
    assert (ended.folder / f"{task_id}.called").exists()
    assert not (ended.folder / "killed").exists()


def test_a_trigger_can_end_its_task(ended):
    assert (ended.result("succeeds"), ended.result("each[1]"), ended["skips"].state) == ([1, 2], 2, "skipped")
    assert (ended.folder / "succeeds.called").exists()


def watch(world, dag, what, token="token"):
    deferral = Deferral("triggers.Does", "resume", {"what": what})
    return world.runtime.watch(assignment_for(dag, "a", token), deferral, Forgetful(), len)


@pytest.fixture
def dag(world):
    return world.load("EmptyOperator(task_id='a')", triggers=TRIGGERS)


def test_a_thousand_triggers_wait_together_in_one_process(world, dag):
    async def all_fired():
        return await asyncio.gather(*(watch(world, dag, "gathers", str(number)) for number in range(1000)))

    [pid] = {fired.resumption.next_kwargs["event"] for fired in world.wait(all_fired())}
    assert pid != os.getpid()


def test_a_trigger_is_run_again_when_its_process_dies(world, dag):
    assert world.wait(watch(world, dag, "crashes_once")).failure is None


@pytest.mark.parametrize("message", [None, SHUTTING_DOWN])
def test_on_kill_is_called_unless_the_trigger_will_come_back(world, dag, message):
    folder = world.folder / dag.spec.dag_id

    async def cancel():
        job = asyncio.create_task(watch(world, dag, "never"))
        await until((folder / "waiting").exists)
        job.cancel(message)
        await until((folder / "cleaned").exists)

    world.wait(cancel())
    assert (folder / "killed").exists() == (message is None)
