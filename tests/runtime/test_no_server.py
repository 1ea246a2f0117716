"""What becomes of a task whose requests nobody answers, as during a restart."""

import asyncio
import os
import signal

from tests.runtime.world import assignment_for, is_gone, until
from verdag.core.model import wire
from verdag.core.model.attempts import Report
from verdag.core.model.reasons import Why
from verdag.engine.agent.output import AttemptLog
from verdag.engine.agent.runtime_process import RuntimeProcess
from verdag.engine.agent.supervision import Supervision

TASKS = """
def call_back(context):
    (HERE / "calling.tmp").write_text(str(os.getpid()))
    (HERE / "calling.tmp").rename(HERE / "calling")
    Variable.get("channel", None)
    (HERE / "called").touch()

@task(execution_timeout=timedelta(seconds=0.5), on_failure_callback=call_back)
def asks():
    Variable.get("anything")
asks()

BashOperator(task_id="asks_nothing", bash_command="true", do_xcom_push=False, on_success_callback=call_back)
"""


class Away:
    def __init__(self, *but):
        self.but, self.back = but, asyncio.Event()

    async def ask(self, assignment, request):
        if request["type"] not in self.but:
            await self.back.wait()


async def until_calling_back(world, dag, task_id, plane, events):
    running = asyncio.create_task(world.runtime.run(assignment_for(dag, task_id), plane, len, events.append))
    calling = world.folder / dag.spec.dag_id / "calling"
    await until(calling.exists)
    return running, calling.read_text()


def test_a_task_that_timed_out_while_it_waited_keeps_its_callback(world):
    dag = world.load(TASKS)

    async def scenario():
        plane = Away("SetRenderedFields")
        running, pid = await until_calling_back(world, dag, "asks", plane, [])
        await asyncio.sleep(3 * world.runtime.settings.kill_grace)  # past the time for one that does not give way
        was_killed = is_gone(pid)
        plane.back.set()
        return was_killed, (await running).why

    assert world.wait(scenario()) == (False, Why.TIMED_OUT)
    assert (world.folder / dag.spec.dag_id / "called").exists()


def test_a_task_that_has_ended_can_be_stopped_and_keeps_its_report_though_nothing_is_answered(world):
    dag, events = world.load(TASKS), []

    async def scenario():
        plane = Away()
        running, _ = await until_calling_back(world, dag, "asks_nothing", plane, events)
        await asyncio.sleep(0.05)  # for the loop to read what was sent before the callback
        running.cancel()
        stopped, _ = await asyncio.wait([running], timeout=30)
        plane.back.set()
        return stopped

    assert world.wait(scenario()), "it must not wait for the answer to its callback"
    assert [event.outcome for event in events if isinstance(event, Report)] == ["success"]


def test_a_process_that_dies_with_an_answer_unread_has_begun(world):
    dag = world.load(TASKS)

    async def scenario():
        process = RuntimeProcess(piped=False)
        log = AttemptLog(len, process.secrets)
        supervision = Supervision(process, assignment_for(dag, "asks"), Away(), log, 1)
        attempt = asyncio.create_task(supervision.attempt(lambda _: None, reuse=False))
        await asyncio.sleep(0)
        assert os.read(process.theirs[0], 1 << 20)  # its order
        os.write(process.theirs[0], wire.framed(wire.Mask(("a secret",), 1)))
        process.handed_over()
        process.exited(-signal.SIGKILL)
        return await attempt

    assert world.wait(scenario()).why == Why.PROCESS_DIED
