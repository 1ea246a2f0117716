"""Real servers that are killed, told to stop, or lose their database."""

import sys
from pathlib import Path

import psutil
import pytest

from tests.support.served import runs_of
from tests.support.server import Server
from tests.support.services import is_alive, wait_for
from verdag.engine.store import instances

pytestmark = pytest.mark.slow

DAGS = Path(__file__).parent / "dags/faults"


class Journal:
    def __init__(self, folder):
        self.folder = folder
        self.env = {"JOURNAL": str(folder)}

    def entries(self, run_id):
        path = self.folder / run_id
        return [line.split() for line in path.read_text().splitlines()] if path.exists() else []

    def tasks(self, run_id):
        return [name for name, _ in self.entries(run_id)]

    def hold(self, server, cli, run_id):
        """Starts a run of `chain`, and waits until its middle task is running."""
        server.wait_for_dags("chain")
        assert cli("dags", "trigger", "chain", "--run-id", run_id).returncode == 0
        server.wait_for(lambda: "held" in self.tasks(run_id), "the task to start")

    def release(self, run_id):
        (self.folder / f"{run_id}.go").touch()


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path)


def succeeded(store, dag_id):
    runs = runs_of(store, dag_id)
    with store.read() as tx:
        rows = [(run, each) for run in runs for each in instances.read_instances(tx, run.key)]
    return [(run.run_id, each.task_id) for run, each in rows if each.state == "success"]


def check_month(server, journal, finished):
    """Each date has one run, and what had finished at the fault did not run again."""
    runs = server.wait_for_runs("month", 30)
    assert [(run.logical_date.day, run.decision) for run in runs] == [(day, "ACCEPT") for day in range(1, 31)]
    assert [journal.tasks(run_id).count(task_id) for run_id, task_id in finished] == [1] * len(finished)


def fill_the_disk_under_a_run(server, journal, cli):
    """A limit on the size of files has the server's writes to its database fail, as a full disk does."""
    journal.hold(server, cli, "full")
    process = psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (len(server.log) + 2000, usual[1]))
    journal.release("full")
    server.wait_for(lambda: "Work is paused" in server.log and "waits for the database" in server.log)
    process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert server.wait_for_runs("chain", 2)[1].decision == "ACCEPT"
    assert journal.tasks("full") == ["first", "held", "last"]


def test_one_server_through_kill_9_a_full_disk_and_sigterm(journal, cli, store):
    with Server(DAGS, env=journal.env) as server:
        journal.hold(server, cli, "killed")
        cli("dags", "unpause", "month")
        server.wait_for(lambda: len(runs_of(store, "month")) > 3)
        orphans = server.kill()
        finished = succeeded(store, "month")
        server.start()
        journal.release("killed")
        assert server.wait_for_runs("chain")[0].decision == "ACCEPT"
        assert journal.tasks("killed") == ["first", "held", "last"]
        check_month(server, journal, finished)
        server.wait_for(lambda: not any(map(is_alive, orphans)), "the orphans to end")

        if sys.platform == "linux":
            fill_the_disk_under_a_run(server, journal, cli)

        journal.hold(server, cli, "drained")
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.terminate()
        server.wait_for(lambda: "Draining" in server.log)
        journal.release("drained")
        assert server.process.wait(180) == 0
        assert journal.tasks("drained") == ["first", "held"]
        assert ("drained", "held") in succeeded(store, "chain")
        wait_for(lambda: not any(map(is_alive, children)), "its children to end")
        assert "Traceback" not in server.log


@pytest.mark.service
def test_a_lost_database_pauses_work_and_loses_nothing(own_postgres, journal, cli):
    with Server(DAGS, env=journal.env) as server:
        journal.hold(server, cli, "cut_off")
        own_postgres.stop()
        journal.release("cut_off")
        server.wait_for(lambda: "Work is paused" in server.log and "waits for the database" in server.log)
        own_postgres.start()
        assert server.wait_for_runs("chain")[0].decision == "ACCEPT"
        assert journal.tasks("cut_off") == ["first", "held", "last"]
        assert "Work goes on" in server.log
        assert "A bug in Verdag" not in server.log


@pytest.mark.service
def test_of_two_servers_one_carries_on_when_the_other_is_killed(own_postgres, journal, cli, store, tmp_path_factory):
    env = {**journal.env, "VERDAG_SECRET_KEY": "shared by both servers", "VERDAG_LEASE": "5"}
    with Server(DAGS, env=env) as first:
        journal.hold(first, cli, "moved")
        with Server(DAGS, env=env, home=tmp_path_factory.mktemp("other")) as second:
            cli("dags", "unpause", "month")
            second.wait_for(lambda: len(runs_of(store, "month")) > 9)
            first.kill()
            finished = succeeded(store, "month")
            journal.release("moved")
            assert second.wait_for_runs("chain")[0].decision == "ACCEPT"
            assert journal.tasks("moved") == ["first", "held", "last"]
            check_month(second, journal, finished)
            assert "new version" not in second.log
