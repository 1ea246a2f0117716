"""One real server, with real DAG files."""

import json
import shutil
import socket
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from sqlalchemy import select

from tests.support.server import Server
from verdag.engine.store import dags
from verdag.engine.store.tables.task_data import xcom

pytestmark = pytest.mark.slow

EDITED = """
from pathlib import Path
import os, time
from airflow.sdk import DAG, task

with DAG("edited", is_paused_upon_creation=False):
    @task
    def wait():
        Path(os.environ["SCRATCH"], "waiting").touch()
        while not Path(os.environ["SCRATCH"], "go").exists():
            time.sleep(0.05)

    @task
    def word():
        from hidden.words import WORD
        return WORD

    wait() >> word()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(Path(__file__).parent / "dags/across", tmp_path_factory.mktemp("served") / "dags")


@pytest.fixture(scope="module")
def server(folder):
    with Server(folder, home=folder.parent / "home", env={"SCRATCH": str(folder.parent)}) as running:
        running.wait_for_dags("producer")
        yield running


@pytest.fixture
def command(server, cli, monkeypatch):
    monkeypatch.setenv("VERDAG_HOME", server.env["VERDAG_HOME"])

    def call(*arguments):
        done = cli(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return call


def results(server, dag_id, count=1):
    runs = server.wait_for_runs(dag_id, count)
    assert [run.decision for run in runs] == ["ACCEPT"] * count, server.log
    query = select(xcom.c.value).where(xcom.c.run_key.in_(run.key for run in runs), xcom.c.key == "return_value")
    with server.store() as store, store.read() as tx:
        return list(map(json.loads, tx.scalars(query.order_by(xcom.c.run_key))))


def test_runs_catch_up_and_read_earlier_ones_and_a_backfill_adds_more(server, command):
    assert results(server, "counting", 3) == [{"count": count, "had_success": count > 1} for count in (1, 2, 3)]
    create = ["backfill", "create", "--dag-id", "counting", "--from-date", "2024-01-03", "--to-date", "Jan 4 2024"]
    [listed] = json.loads(command(*create, "--dry-run", "-o", "json"))
    assert listed["logical_date"] == "2024-01-04T00:00:00+00:00"
    command(*create)
    assert server.wait_for_runs("counting", 4)[-1].run_id == "backfill__2024-01-04T00:00:00+00:00"
    server.wait_for(lambda: json.loads(command("backfill", "list", "-o", "json"))[0]["completed_at"])


def test_external_task_sensors(server):
    results(server, "waiting")


def test_a_task_triggers_a_dag_and_waits_for_it(server):
    results(server, "parent")
    assert sorted(results(server, "child", 2)) == ["blocking", "deferred"]


@pytest.mark.parametrize("name", ["blocking", "deferred"])
def test_a_task_resets_a_scheduled_run_and_waits_for_it(server, command, name):
    assert results(server, f"daily_{name}") == [1]
    command("dags", "trigger", f"resets_{name}")
    [run] = server.wait_for_runs(f"resets_{name}", 1)
    assert (run.decision, results(server, f"daily_{name}")) == ("ACCEPT", [2])
    with server.store() as store, store.read() as tx:
        left = dict(tx.execute(select(xcom.c.key, xcom.c.value).where(xcom.c.run_key == run.key)).all())
    assert json.loads(left["trigger_run_id"]) == "scheduled__2024-01-01T00:00:00+00:00"
    assert "/runs/scheduled__2024" in left["_link_TriggerDagRunLink"]


def test_assets_and_aliases_through_the_real_sdk(server, command):
    command("dags", "unpause", "producer")
    command("dags", "trigger", "producer")
    assert results(server, "consumer") == [[3, 3, 4]]


def test_a_run_keeps_its_code_through_edits_and_the_next_gets_the_new(server, folder, command, cli):
    def version():
        with server.store() as store, store.read() as tx:
            return dags.get_dag(tx, "edited").version_key

    (folder / ".airflowignore").write_text("hidden/\n")
    (folder / "hidden").mkdir()
    (folder / "hidden/words.py").write_text("WORD = 'old'")
    (folder / "edited.py").write_text(EDITED)
    server.wait_for_dags("edited")
    first = version()
    command("dags", "trigger", "edited")
    server.wait_for((folder.parent / "waiting").exists)

    (folder / "edited.py").write_text(EDITED + "this is not Python")
    (folder / "hidden/words.py").write_text("WORD = 'new'")
    server.wait_for(lambda: "NameError" in cli("dags", "list-import-errors").stdout)
    (folder.parent / "go").touch()
    assert results(server, "edited") == ["old"]

    (folder / "edited.py").write_text(EDITED)
    server.wait_for(lambda: version() != first)
    command("dags", "trigger", "edited")
    assert results(server, "edited", 2) == ["old", "new"]
    assert server.log.count("counting has a new version") == 1


def test_a_registered_spec_runs_after_its_folder_is_gone(server, command, tmp_path):
    (tmp_path / "work.py").write_text("def answer():\n    return 42\n")
    tasks = [{"task_id": "answer", "type": "python", "entrypoint": "work:answer"}]
    (tmp_path / "dag.json").write_text(json.dumps({"schema_version": "1.0", "dag_id": "written", "tasks": tasks}))
    command("dags", "register", tmp_path / "dag.json")
    shutil.rmtree(tmp_path)
    command("dags", "unpause", "written")
    command("dags", "trigger", "written")
    assert results(server, "written") == [42]


def api_processes(server):
    with suppress(psutil.NoSuchProcess):
        return [
            child for child in psutil.Process(server.process.pid).children() if "verdag.engine.api" in child.cmdline()
        ]


def test_the_api_comes_back_when_its_process_dies(server):
    [api] = server.wait_for(lambda: api_processes(server))
    api.kill()
    server.wait_for(lambda: "The API's process ended" in server.log)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{server.url}/api/v2/monitor/health", timeout=180) as answer:
        assert answer.status == 200


def test_the_port_is_free_when_it_is_killed_while_its_api_starts(tmp_path):
    (tmp_path / "dags").mkdir()
    with Server(tmp_path / "dags", home=tmp_path / "home") as server:
        [api] = server.wait_for(lambda: api_processes(server))
        api.kill()
        server.wait_for(lambda: "The API's process ended" in server.log and api_processes(server))
        server.kill()
        socket.create_server(("127.0.0.1", server.port)).close()
        server.start()
        assert "Traceback" not in server.log


def test_what_stops_it_from_starting_is_named(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        in_use = cli("serve", "--dags", tmp_path, "--port", taken.getsockname()[1])
    assert (in_use.returncode, "is in use" in in_use.stderr) == (1, True)
    assert "is not a folder" in cli("serve", "--dags", tmp_path / "typo").stderr
    assert "local, kubernetes, celery" in cli("serve", "--dags", tmp_path, "--executor", "other").stderr
