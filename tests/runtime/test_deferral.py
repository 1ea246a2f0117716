"""Deferred tasks and their real triggers."""

import asyncio
import os
import shutil
from types import SimpleNamespace

import msgspec
import pytest
from msgspec.structs import replace

from tests.runtime.world import Forgetful, assignment_for, is_gone, until
from verdag.core.model.instances import Deferral, Resumption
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
            case "slow":
                await asyncio.sleep(0.8)
                yield TriggerEvent("slow")
            case "where":
                yield TriggerEvent(os.getpid())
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


def test_nan_and_the_infinities_come_through_a_stored_deferral(world):
    above = f"""{ABOVE}
class Unbounded(BaseOperator):
    def execute(self, context):
        self.defer(trigger=Does([float("-inf")]), method_name="resume", kwargs={{"kept": (float("inf"), float("nan"))}})

    def resume(self, context, event, kept):
        (HERE / "got").write_text(repr([event["what"], kept]))
"""
    dag = world.load("Unbounded(task_id='a')", above, triggers=TRIGGERS)

    def stored(value):
        return msgspec.json.decode(msgspec.json.encode(value), type=type(value))

    report = world.wait(world.runtime.run(assignment_for(dag, "a"), Forgetful(), len, id))
    fired = world.wait(world.runtime.watch(assignment_for(dag, "a"), stored(report.deferral), Forgetful(), len))
    resumed = assignment_for(dag, "a", resumption=stored(fired.resumption))
    world.wait(world.runtime.run(resumed, Forgetful(), len, id))
    assert (world.folder / dag.spec.dag_id / "got").read_text() == "[[-inf], (inf, nan)]"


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


LIMITED = """
SHORT, LONG = timedelta(seconds=0.4), timedelta(hours=1)

class Waits(BaseOperator):
    start_from_trigger = True

    def __init__(self, what="never", timeout=None, then=None, **options):
        super().__init__(**options)
        self.start_trigger_args = StartTriggerArgs("triggers.Does", "resume", {"what": what}, timeout=timeout)
        self.then = then

    def resume(self, context, event):
        if self.then and event != self.then:
            self.defer(trigger=Does(self.then), method_name="resume")

def note(context):
    with (HERE / "hooks").open("a") as file:
        file.write("called ")

Waits(task_id="alone", execution_timeout=SHORT, retries=1, retry_delay=0)
Waits(task_id="shorter", execution_timeout=SHORT, timeout=LONG)
Waits(task_id="longer", execution_timeout=LONG, timeout=SHORT)
Waits.partial(task_id="mapped", execution_timeout=SHORT).expand(timeout=[None, LONG])
Waits(task_id="in_time", what="fires", execution_timeout=LONG, pre_execute=note, on_execute_callback=note)
Defers(task_id="slow", execution_timeout=SHORT)
"""


@pytest.fixture(scope="module")
def limited(world):
    return world.run(LIMITED, ABOVE, triggers=TRIGGERS)


@pytest.mark.parametrize("label", ["alone", "shorter", "longer", "mapped[0]", "mapped[1]"])
def test_start_from_trigger_waits_no_longer_than_execution_timeout_or_its_own(limited, label):
    assert (limited[label].state, limited[label].reason.why) == ("failed", "trigger_timeout")
    assert limited[label].try_number == (2 if label == "alone" else 1)


def test_execution_timeout_does_not_bound_a_deferral_that_the_task_makes_itself(world, limited):
    assert limited.result("slow").startswith("['slow'")
    dag = world.load(LIMITED + "Waits(task_id='again', then='slow', execution_timeout=LONG)", ABOVE, triggers=TRIGGERS)
    first = world.wait(world.runtime.run(assignment_for(dag, "again"), Forgetful(), len, id))
    resumed = assignment_for(dag, "again", resumption=Resumption("resume", {"event": "first"}))
    second = world.wait(world.runtime.run(resumed, Forgetful(), len, id))
    assert (first.deferral.timeout, second.deferral.timeout) == (3600, None)


def test_the_hooks_before_execute_wait_until_the_trigger_has_fired(limited):
    assert (limited["in_time"].state, limited.wrote("hooks")) == ("success", "called called ")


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


@pytest.mark.parametrize("bound", [{"warm_parents": 2}, {"warm_memory_mb": 1}])
def test_the_trigger_processes_of_old_versions_are_within_the_bounds_on_warm_parents(world, dag, bound):
    folder = world.folder / dag.spec.dag_id

    def version(number):
        copy = shutil.copytree(folder, folder.with_name(f"{folder.name}_{number}"))
        return SimpleNamespace(spec=dag.spec, code=replace(dag.code, copy=str(copy)))

    async def deploy_while_one_waits():
        waiting = asyncio.create_task(watch(world, first, "never"))
        await until((folder / "waiting").exists)
        (folder / "waiting").unlink()
        pids = [(await watch(world, each, "where")).resumption.next_kwargs["event"] for each in later]
        await until(lambda: is_gone(pids[0]) and is_gone(pids[1]), seconds=20)
        undisturbed = not waiting.done() and not (folder / "waiting").exists()
        waiting.cancel()
        await asyncio.wait([waiting])
        return undisturbed

    first, *later = map(version, range(5))
    with world.isolation(None, **bound):
        assert world.wait(deploy_while_one_waits())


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
