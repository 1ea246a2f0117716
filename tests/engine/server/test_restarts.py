"""Local tasks outlive their server, and none that has no retries begins twice."""

import shutil
import signal
import sys
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest
from sqlalchemy import update

from tests.support.server import Server
from tests.support.services import is_alive, wait_for
from verdag.core.model.reasons import Why
from verdag.engine.executors.local_agent.folder import AgentFolder
from verdag.engine.store import instances, owners, runs
from verdag.engine.store.tables.runs import task_instance

pytestmark = pytest.mark.slow

DAGS = Path(__file__).parent / "dags/payments"
PAID = ["began", "paid", "on_success"]
SHARED = {"VERDAG_SECRET_KEY": "shared by both servers", "VERDAG_LEASE": "2"}


class Payments:
    def __init__(self, folder, cli, store):
        self.folder, self.cli, self.store = folder, cli, store
        self.dag_of = {}

    def server(self, home=None, **env):
        return Server(DAGS, home=home, env={"JOURNAL": str(self.folder), "VERDAG_DRAIN_TIMEOUT": "0.1", **env})

    def begin(self, server, *run_ids, dag_id="once"):
        server.wait_for_dags(dag_id)
        for run_id in run_ids:
            self.dag_of[run_id] = dag_id
            assert self.cli("dags", "trigger", dag_id, "--run-id", run_id).returncode == 0
        server.wait_for(lambda: all(map(self.notes, run_ids)), "the tasks to begin")

    def let_end(self, *run_ids):
        for run_id in run_ids:
            (self.folder / f"{run_id}.go").touch()

    def notes(self, run_id):
        path = self.folder / run_id
        return [line.split()[0] for line in path.read_text().splitlines()] if path.exists() else []

    def process(self, run_id):
        return psutil.Process(int((self.folder / run_id).read_text().split()[1]))

    def read(self, run_id):
        with self.store.read() as tx:
            run = runs.get_run(tx, self.dag_of[run_id], run_id)
            return run, instances.read_instances(tx, run.key)[0]

    def ended(self, server, run_id):
        """Its task, once its run has ended and its callback has been called."""
        server.wait_for(lambda: self.read(run_id)[0].decision, f"{run_id} to end")
        server.wait_for(lambda: self.notes(run_id)[-1] in ("on_success", "on_failure"), f"the callback of {run_id}")
        return self.read(run_id)[1]

    def check_paid_once(self, server, run_id):
        task = self.ended(server, run_id)
        assert (task.state, task.try_number, self.notes(run_id)) == ("success", 1, PAID)
        return task

    def check_lost(self, server, run_id, cause):
        task = self.ended(server, run_id)
        assert (task.state, task.try_number, task.reason.why) == ("failed", 1, Why.INTERRUPTED)
        assert cause in task.reason.detail
        assert self.notes(run_id).count("began") == 1

    def clear(self, run_id):
        done = self.cli("tasks", "clear", self.dag_of[run_id], "--run-id", run_id, "--yes")
        assert done.returncode == 0, done.stderr


@pytest.fixture
def payments(tmp_path, cli, store):
    return Payments(tmp_path, cli, store)


def agent_of(server):
    (agent,) = [each for each in psutil.Process(server.process.pid).children() if "local_agent" in str(each.cmdline())]
    return agent


def test_tasks_go_on_through_sigterm_and_kill_9(payments, cli, home):
    cli("variables", "set", "receipt", "no. 7")
    with payments.server() as server:
        payments.begin(server, "long", "between", "asks", "cleared_meanwhile", "cleared_later")
        first_agent = agent_of(server)
        assert server.stop() == 0
        assert "Tasks go on: 5" in server.log

        payments.let_end("between", "asks")
        wait_for(lambda: payments.notes("between") == PAID and "paid" in payments.notes("asks"), "two tasks to end")
        payments.clear("cleared_meanwhile")
        before_the_restart = datetime.now(UTC)
        server.start()
        assert payments.check_paid_once(server, "between").end_date < before_the_restart
        assert payments.check_paid_once(server, "asks").has_result

        payments.clear("cleared_later")
        for run_id in ("cleared_meanwhile", "cleared_later"):
            server.wait_for(lambda: payments.notes(run_id) == ["began", "on_kill", "began"], run_id)  # noqa: B023
        server.restart()
        payments.let_end("long", "cleared_meanwhile", "cleared_later")
        payments.check_paid_once(server, "long")
        log = cli("logs", "once", "long", "pay").stdout
        assert log.index("before the wait") < log.index("after the wait")
        assert [payments.ended(server, each).state for each in ("cleared_meanwhile", "cleared_later")] == [
            "success"
        ] * 2

        server.wait_for(lambda: not is_alive(first_agent), "the first agent to end")
        server.wait_for(lambda: len(list((home / "agents").iterdir())) == 1, "the old agents' folders to go")
        assert server.stop() == 0
        assert not list((home / "agents").iterdir())
        assert "Traceback" not in server.log


@pytest.mark.skipif(sys.platform != "linux", reason="it sets a limit of another process")
def test_a_deploy_costs_no_callback_and_a_full_disk_no_report(payments, cli, home):
    cli("variables", "set", "receipt", "no. 7")
    with payments.server() as server:
        payments.let_end("slow_callback")
        payments.begin(server, "slow_callback")
        server.wait_for(lambda: payments.read("slow_callback")[0].decision, "its run to end")
        assert server.stop() == 0
        payments.let_end("callback")
        server.start()
        payments.check_paid_once(server, "slow_callback")

        payments.begin(server, "full_disk")
        agent = agent_of(server)
        agent.rlimit(psutil.RLIMIT_FSIZE, (0, 0))
        assert server.stop() == 0
        payments.let_end("full_disk")
        server.start()
        payments.check_paid_once(server, "full_disk")
        server.wait_for(lambda: not is_alive(agent), "the agent to end")

        shutil.rmtree(home / "agents")
        assert cli("dags", "trigger", "once", "--run-id", "no_folder").returncode == 0
        payments.dag_of["no_folder"] = "once"
        server.wait_for(lambda: payments.read("no_folder")[0].decision, "its run to end")
        assert "Restart the server" in payments.read("no_folder")[1].reason.detail
        assert not payments.notes("no_folder")
        assert server.stop() == 0


def test_a_task_that_is_lost_uses_a_retry_or_fails(payments):
    with payments.server() as server:
        for name, kill_the_server in (("agent", False), ("all", True)):
            payments.begin(server, name)
            payments.begin(server, f"{name}_retried", dag_id="twice")
            agent = agent_of(server)
            if kill_the_server:
                server.kill()
            agent.kill()
            if kill_the_server:
                server.start()
            payments.check_lost(server, name, "the process that supervised it")
            server.wait_for(lambda: payments.notes(f"{name}_retried") == ["began", "began"], "the retry")  # noqa: B023
            payments.let_end(f"{name}_retried")
            assert payments.ended(server, f"{name}_retried").try_number == 2


def test_ctrl_c_a_second_signal_and_a_long_absence_stop_tasks(payments):
    with payments.server(VERDAG_DRAIN_TIMEOUT="600") as server:
        payments.begin(server, "adopted")
        server.restart()
        payments.begin(server, "own")
        tasks = [payments.process("adopted"), payments.process("own")]
        server.process.terminate()
        server.wait_for(lambda: "Draining" in server.log)
        assert server.stop() == 0
        assert [payments.notes(each)[:2] for each in ("adopted", "own")] == [["began", "on_kill"]] * 2
        wait_for(lambda: not any(map(is_alive, tasks)), "the tasks to end")

        server.env |= {"VERDAG_DRAIN_TIMEOUT": "0.1", "VERDAG_ORPHAN_TIMEOUT": "1"}
        server.start()
        payments.begin(server, "ctrl_c")
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(180) == 0
        assert payments.notes("ctrl_c")[:2] == ["began", "on_kill"]

        server.start()
        payments.begin(server, "orphan")
        left = server.kill()
        wait_for(lambda: not any(map(is_alive, left)), "the agent to give up")
        assert payments.notes("orphan")[:2] == ["began", "on_kill"]
        server.start()
        for run_id in ("adopted", "own", "ctrl_c"):
            payments.check_lost(server, run_id, "its server was stopped")
        payments.check_lost(server, "orphan", "no server for 1 s")


@pytest.mark.service
def test_two_servers_keep_their_tasks_through_an_outage_and_a_takeover(own_postgres, payments, tmp_path_factory):
    with payments.server(**SHARED) as first:
        payments.begin(first, "outage", "frozen", "killed")
        with payments.server(tmp_path_factory.mktemp("other"), **SHARED) as second:
            with payments.store.read() as tx:
                leases_end = max(owner.lease_until for owner in owners.read_owners(tx))
            own_postgres.stop()
            first.wait_for(lambda: (datetime.now(UTC) - leases_end).total_seconds() > 3, "every lease to run out")
            own_postgres.start()
            payments.store.engine.dispose()
            payments.let_end("outage")
            payments.check_paid_once(first, "outage")

            first.process.send_signal(signal.SIGSTOP)
            payments.let_end("frozen")
            payments.check_paid_once(second, "frozen")
            first.process.send_signal(signal.SIGCONT)
            first.wait_for(
                lambda: len(AgentFolder(next((Path(first.env["VERDAG_HOME"]) / "agents").iterdir())).tokens()) == 1
            )

            first.kill()
            payments.let_end("killed")
            payments.check_paid_once(second, "killed")


@pytest.mark.service
def test_a_server_on_another_machine_waits_for_word_of_a_task(own_postgres, payments, tmp_path_factory):
    brief = {"VERDAG_ORPHAN_TIMEOUT": "1", "VERDAG_HEARTBEAT_TIMEOUT": "3", "VERDAG_KILL_GRACE": "1"}
    with payments.server(**SHARED) as first:
        payments.begin(first, "relayed", "cleared", "silent")
        with payments.store.write() as tx:  # the second server must not find the first one's home
            tx.execute(update(task_instance).values(claimed_by="/another/machine" + task_instance.c.claimed_by))
        with payments.server(tmp_path_factory.mktemp("other"), **SHARED) as second:
            owner = payments.read("relayed")[0].owner
            first.stop()
            second.wait_for(lambda: payments.read("relayed")[0].owner != owner, "the takeover")
            payments.clear("cleared")
            payments.let_end("relayed")
            first.start()
            payments.check_paid_once(second, "relayed")
            second.wait_for(lambda: payments.notes("cleared") == ["began", "on_kill", "began"], "its second try")
            first.kill()
            second.env |= brief
            second.restart()
            payments.check_lost(second, "silent", "its machine was silent for 3 s")
