"""Listeners under a real server and under `verdag run`. `scripts/record_listeners.py` recorded Airflow's calls."""

import json
import os
import shutil
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support import listening
from tests.support.cli import verdag
from tests.support.project import Project, client_of
from tests.support.server import Server
from verdag.core.model.listeners import AliasCall, Hook, ProjectListeners
from verdag.engine.store import callbacks

pytestmark = pytest.mark.slow

# It acts only on what the tests below add.
PROBE = """
import json, os, sys, time
from pathlib import Path
from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import Variable

FOLDER = Path(os.environ["LISTENED_FOLDER"])
MODELS = "inherited" if "verdag.runtime.sdk.listener_models" in sys.modules else "imported again"

def note(run, *words):
    with (FOLDER / f"{run.dag_id}.heard").open("a") as heard:
        heard.write(json.dumps(words) + "\\n")

def error_of(read):
    try:
        read()
    except Exception as error:
        return type(error).__name__

class Probe:
    @hookimpl
    def on_dag_run_running(self, dag_run, msg):
        if dag_run.dag_id == "hangs":
            note(dag_run, "began", [each.state for each in dag_run.get_task_instances()])
            while not (FOLDER / "let_go").exists():
                time.sleep(0.02)
            note(dag_run, "returned", dag_run.state)

    @hookimpl(specname="on_dag_run_success")
    def succeeded(self, dag_run, msg):
        if dag_run.dag_id == "hangs":
            instance = dag_run.get_task_instance("answer")
            note(
                dag_run,
                msg,
                [each.task_id for each in dag_run.get_task_instances(state=["success"])],
                dag_run.get_task_instances(state="failed"),
                instance.get_dagrun() is dag_run and instance.task is dag_run.get_dag().get_task("answer"),
                instance.xcom_pull(task_ids="answer"),
                Variable.get("region"),
                error_of(lambda: dag_run.backfill_max_active_runs),
                error_of(lambda: dag_run.fetch_task_instances("fails", "first")),
            )
            raise ValueError("the listener is broken")

    @hookimpl
    def on_dag_run_failed(self, dag_run, msg):
        if dag_run.dag_id == "breaks":
            note(dag_run, msg, dag_run.dag)

    @hookimpl
    def on_task_instance_failed(self, task_instance, error):
        if task_instance.dag_id in ("breaks", "calls_back"):
            note(task_instance, type(task_instance).__name__, MODELS)

    @hookimpl
    def on_asset_alias_created(self, asset_alias):
        while asset_alias.name == "never returns":
            try:
                time.sleep(1)
            except Exception:
                pass
        with (FOLDER / f"{asset_alias.name}.heard").open("a") as heard:
            heard.write("heard")
        if asset_alias.name == "kills":
            print("no end of line", end="", flush=True)
            os.kill(os.getpid(), 9)

class Broken:
    @hookimpl(tryfirst=True)
    def on_dag_run_failed(self, dag_run):
        assert dag_run.dag_id != "breaks"

class Plugin(AirflowPlugin):
    name, listeners = "probe", [Probe(), Broken()]
"""
PROBED = {
    "hangs": "task(lambda: 42, task_id='answer')()",
    "breaks": "task(lambda: 1, task_id='never')()\nassert not (FOLDER / 'is_broken').exists()",
    "calls_back": "called_back = lambda _: (FOLDER / 'called_back').touch()\n"
    "    task(lambda: os.kill(os.getpid(), 9), task_id='dies', on_failure_callback=called_back)()",
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listened").resolve()
    environment = listening.set_up(folder, openlineage=False)
    (folder / "plugins" / "probe.py").write_text(PROBE)
    with Server(folder / "dags", home=folder / "home", env=environment) as server:
        yield server, folder


@pytest.fixture(scope="module")
def ended(served):
    """A run of each of `PROBED`. They go together, since that of `hangs` first waits for its listener."""
    server, folder = served
    header = (
        "import os, pathlib\nfrom airflow.sdk import DAG, task\nFOLDER = pathlib.Path(os.environ['LISTENED_FOLDER'])\n"
    )
    for dag_id, body in PROBED.items():
        (folder / "draft").write_text(f"{header}with DAG({dag_id!r}):\n    {body}")
        (folder / "draft").replace(folder / "dags" / f"{dag_id}.py")
    server.wait_for_dags(*PROBED)
    (folder / "is_broken").touch()
    with client_of(server) as client:
        client.post("/variables", json={"key": "region", "value": "eu"}).raise_for_status()
        for dag_id in PROBED:
            client.patch(f"/dags/{dag_id}", json={"is_paused": False}).raise_for_status()
            client.post(
                f"/dags/{dag_id}/dagRuns", json={"logical_date": None, "dag_run_id": "probed"}
            ).raise_for_status()
    return {dag_id: server.wait_for_runs(dag_id)[0] for dag_id in PROBED}


def wait_for_calls(server, run):
    def all_called():
        with store.read() as tx:
            return all(each.end_date for each in callbacks.of_run(tx, run.key))

    with server.store() as store:
        server.wait_for(all_called, f"the listeners of {run.dag_id}")


def probed(folder, dag_id):
    path = folder / f"{dag_id}.heard"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def test_listeners_hear_what_they_hear_on_airflow(served):
    server, folder = served
    listening.drive_server(server, folder)
    listening.check_calls(server, folder)


def test_one_that_hangs_and_then_raises_harms_no_run_and_is_called_once_through_a_kill(served, ended):
    (server, folder), run = served, ended["hangs"]
    assert (run.state, run.decision) == ("success", "ACCEPT")
    assert server.wait_for(lambda: probed(folder, "hangs")) == [["began", [None]]]

    server.restart()
    (folder / "let_go").touch()
    wait_for_calls(server, run)
    assert probed(folder, "hangs") == [
        ["began", [None]],
        ["returned", "running"],
        ["success", ["answer"], [], True, 42, "eu", "DetachedInstanceError", "Unsupported"],
    ]
    failure = "`on_dag_run_success`: ValueError: the listener is broken"
    assert failure in " ".join(verdag("explain", "hangs", "probed", env=server.env).stdout.split())
    assert "hangs probed on_dag_run_success: A listener failed" in server.log


def test_one_that_never_returns_is_interrupted_and_the_next_call_is_made(served):
    server, folder = served
    calls = tuple(AliasCall(Hook.ALIAS_CREATED, name) for name in ("never returns", "next"))
    with server.store() as store:
        with store.write() as tx:
            key = callbacks.add_callback(tx, ProjectListeners(calls=calls, seconds=1), datetime.now(UTC))

        def failure():
            with store.read() as tx:
                return callbacks.find_callback(tx, key).detail

        assert "It took more than 1 s" in server.wait_for(failure, "the end of the call")
    assert (folder / "next.heard").exists()


def test_one_that_kills_its_process_costs_no_other_call_and_repeats_none(served):
    server, folder = served
    names = ("before", "kills", "after", "last")
    calls = tuple(AliasCall(Hook.ALIAS_CREATED, name) for name in names)
    with server.store() as store:
        with store.write() as tx:
            key = callbacks.add_callback(tx, ProjectListeners(calls=calls), datetime.now(UTC))

        def ended():
            with store.read() as tx:
                return callbacks.find_callback(tx, key).end_date

        server.wait_for(ended, "the end of the calls")
    assert [(folder / f"{name}.heard").read_text() for name in names] == ["heard"] * 4
    assert "A call of `on_asset_alias_created` was cut off" in server.log


def test_they_hear_of_a_run_whose_file_no_longer_imports_though_another_listener_raises(served, ended):
    server, folder = served
    wait_for_calls(server, ended["breaks"])
    assert probed(folder, "breaks") == [["TaskInstance", "inherited"], ["task_failure", None]]


def test_a_killed_task_that_has_callbacks_is_told_of_once(served, ended):
    server, folder = served
    wait_for_calls(server, ended["calls_back"])
    assert (folder / "called_back").exists()
    assert probed(folder, "calls_back") == [["TaskInstance", "inherited"]]


def test_airflows_example_plugin_under_verdag_run(tmp_path):
    project, examples = Project(tmp_path), Path(find_spec("airflow").origin).parent / "example_dags" / "plugins"
    (tmp_path / "plugins").mkdir()
    shutil.copy(examples / "listener_plugin.py", tmp_path / "plugins")
    project.write_dag("example", "task(lambda: 1 / 0, task_id='divides')()")

    done = verdag("run", project.dags / "example.py", "--run-id", "one", env=os.environ)
    said = [line.removeprefix("example one ") for line in done.stderr.splitlines() if line.startswith("example one ")]
    assert [line.partition(":")[0] for line in said] == ["on_dag_run_running"] * 2 + ["on_dag_run_failed"] * 3
    assert said[-1] == "on_dag_run_failed: Failed with message: task_failure"
    assert "listener failed" not in done.stdout + done.stderr
