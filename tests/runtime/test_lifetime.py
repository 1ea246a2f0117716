"""Nothing outlives its use, and the runtime outlives the death of any process. These need runtimes of their own."""

import asyncio
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.runtime.world import Forgetful, assignment_for, is_gone, until, write_dag
from tests.support.cli import VERDAG
from verdag.core.model.errors import VerdagError
from verdag.core.model.runs import Code
from verdag.dagfiles.load import load_dag
from verdag.engine.agent import Runtime
from verdag.engine.agent.descendants import kill_orphans
from verdag.settings import load_settings

pytestmark = pytest.mark.slow

STUBBORN = """
BashOperator(task_id="shell", cwd=str(HERE), bash_command="(setsid sleep 60 & echo $! > daemon); touch shell; sleep 60")

@task
def deaf():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    (HERE / "deaf").touch()
    time.sleep(60)
deaf()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process inherit its orphaned descendants")
@pytest.mark.parametrize("ending", ["ctrl-c", "kill -9", "kill -9 of a frozen runtime"])
def test_no_descendant_survives_the_control_plane(tmp_path, home, ending):
    command = [*VERDAG, "run", write_dag(tmp_path, STUBBORN)]
    environment = os.environ | {"VERDAG_KILL_GRACE": "0.3"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, start_new_session=True) as run:
        asyncio.run(until(lambda: (tmp_path / "shell").exists() and (tmp_path / "deaf").exists(), 120))
        descendants = psutil.Process(run.pid).children(recursive=True)
        assert int((tmp_path / "daemon").read_text()) in [each.pid for each in descendants]
        if "frozen" in ending:
            kill_orphans(home)
            assert not is_gone((tmp_path / "daemon").read_text()), "a living agent's processes are no orphans"
            descendants[0].suspend()
        os.killpg(run.pid, signal.SIGINT if ending == "ctrl-c" else signal.SIGKILL)
    if "frozen" in ending:
        kill_orphans(home)
    asyncio.run(until(lambda: all(is_gone(each.pid) for each in descendants), 20))


def test_the_root_comes_back_after_its_death_and_leaves_when_idle(tmp_path):
    path = write_dag(tmp_path, "task(task_id='a', do_xcom_push=False)(lambda: 1)()")
    before = set(psutil.Process().children(recursive=True))

    async def scenario():
        async with Runtime(load_settings(isolation="fresh", warm_idle=1)) as runtime:
            dag = await load_dag(path, None, runtime)
            [root] = set(psutil.Process().children()) - before
            root.kill()
            await until(lambda: is_gone(root.pid))
            report = await runtime.run(assignment_for(dag, "a"), Forgetful(), len, lambda _: None)
            assert report.outcome == "success"
            await until(lambda: set(psutil.Process().children(recursive=True)) <= before)

    asyncio.run(scenario())


def test_an_airflow_that_cannot_start_is_one_message(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW__LOGGING__LOGGING_LEVEL", "shouting")

    async def scenario():
        async with Runtime(load_settings()) as runtime:
            await runtime.compile(Code(str(tmp_path), "dag.py"))

    with pytest.raises(VerdagError, match=r"imports Airflow exited with code 1.*shouting"):
        asyncio.run(scenario())
