"""Ctrl-C, kill -9, --resume, and several runs in one home."""

import json
import signal
import subprocess
from contextlib import ExitStack

import psutil
import pytest

from tests.gate.lab import contract_document, decided, saved
from tests.support.cli import VERDAG, verdag
from tests.support.services import DEADLINE, wait_for

pytestmark = pytest.mark.slow

STUCK = """
    import subprocess
    print("noise at import")

    def note(name):
        with (HERE / "ran").open("a") as file:
            print(name, file=file)

    with DAG("stuck"):
        @task
        def first():
            note("first")
            return 7

        @task
        def second(value):
            note("second")
            if not (HERE / "pids").exists():
                child = subprocess.Popen(["sleep", "600"])
                (HERE / "pids").write_text(f"{os.getpid()} {child.pid}\\n")
                child.wait()
            assert value == 7

        second(first())

    with DAG("other"):
        first()
"""


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_resume_repeats_only_what_was_cut_off(dag_file, run_json, cli, how):
    path = dag_file(STUCK)
    pids = path.with_name("pids")
    command = [*VERDAG, "run", path, "--dag", "stuck", "--run-id", "cut", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process, ExitStack() as stack:
        stack.callback(process.kill)
        wait_for(lambda: pids.exists() and pids.read_text().endswith("\n"), "the second task")
        family = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        if how == signal.SIGINT:
            assert "still running" in verdag("run", path, "--resume", "cut").stderr
        process.send_signal(how)
        printed, _ = process.communicate(timeout=DEADLINE)
    assert set(map(int, pids.read_text().split())) <= set(family)
    wait_for(lambda: all(map(is_gone, family)), "every child to end")
    if how == signal.SIGINT:
        assert (process.returncode, json.loads(printed)["decision"]) == (130, "HOLD")
    explained = " ".join(cli("explain", "stuck", "cut").stdout.split())
    assert "HOLD" in explained
    assert "try 1 was cut off; the run waits for `verdag run PATH --resume cut`" in explained

    assert run_json(path, "--resume", "cut")["decision"] == "ACCEPT"
    assert path.with_name("ran").read_text().split() == ["first", "second", "second"]


def test_a_file_that_is_edited_before_a_resume_is_not_credited_with_the_earlier_work(tmp_path, cli):
    def save(revision):
        tasks = [{"task_id": "a", "type": "empty"}, {"task_id": "b", "type": "empty", "depends_on": ["a"]}]
        about = {"tags": [f"graph_revision:{revision}"]}
        return saved(tmp_path / "dag.json", {"schema_version": "1.0", "dag_id": "d", "tasks": tasks, "about": about})

    def gate(revision):
        terms = saved(tmp_path / "terms.json", contract_document("ab", graph_revision=revision))
        return decided(cli("gate", "--manifest", terms, "--run-id", "r"))

    assert verdag("run", save("v1"), "--run-id", "r").returncode == 0
    cli("tasks", "clear", "d", "--run-id", "r", "--task", "b", "--yes")
    assert "has changed since the run began" in verdag("run", save("v2"), "--resume", "r").stderr
    assert gate("v1") == ("HOLD", "The run's revision is `v2`, and the contract's is `v1`.")
    assert gate("v2")[1].startswith("`a` ran on the revision `v1`")


def test_runs_share_a_new_home_and_a_run_id_is_used_once(tmp_path):
    task = {"task_id": "a", "type": "bash", "command": "true"}
    path = tmp_path / "dag.json"
    path.write_text(json.dumps({"schema_version": "1.0", "dag_id": "shared", "tasks": [task]}))
    commands = [[*VERDAG, "run", path, "--run-id", run_id] for run_id in ("one", "two", "two")]
    processes = [
        subprocess.Popen(each, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) for each in commands
    ]
    messages = "".join(process.communicate()[1] for process in processes)
    assert sorted(process.returncode for process in processes) == [0, 0, 1]
    assert "already has a run `two`" in messages
    assert "Traceback" not in messages
