"""Asset watchers and deadline alerts on one real server, with real triggers and callbacks."""

import json
import shutil
import subprocess
from pathlib import Path

import httpx
import psutil
import pytest
from sqlalchemy import select

from tests.support.cli import VERDAG
from tests.support.server import Server
from verdag.engine.store.tables import metadata
from verdag.engine.store.tables.callbacks import callback

pytestmark = pytest.mark.slow

DAGS = Path(__file__).parent / "dags/events"
PHRASE, LOGIN = "open-sesame-1234", "ali-baba-5678"
CALLED = [
    ["async_notify", "slow is late"],
    ["awaited", {"n": 1}, 2020, "0"],
    ["by path"],
    ["notify", "slow is late"],
    ["reference", "slow"],
]


def environment(scratch):
    return {"SCRATCH": str(scratch), "PHRASE": PHRASE, "AIRFLOW_VAR_WAIT": "0"}


def read_notes(scratch, name):
    path = scratch / f"{name}.jsonl"
    return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scratch")
    (folder / "lines").touch()
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(DAGS, tmp_path_factory.mktemp("served") / "dags")


@pytest.fixture(scope="module")
def server(folder, scratch):
    server = Server(folder, home=folder.parent / "home", env=environment(scratch))
    server.cli("variables", "set", "login_secret", LOGIN)
    with server:
        server.wait_for_dags("flag", "late")
        yield server


@pytest.fixture
def command(server, cli, monkeypatch):
    monkeypatch.setenv("VERDAG_HOME", server.env["VERDAG_HOME"])
    return lambda *arguments: cli(*arguments).stdout


@pytest.fixture
def notes(server, scratch):
    def wait(name, count):
        server.wait_for(lambda: len(read_notes(scratch, name)) >= count, f"{count} notes of {name}")
        return read_notes(scratch, name)

    return wait


def everything_stored(server):
    with server.store() as store, store.read() as tx:
        return repr([tx.execute(select(table)).all() for table in metadata.tables.values()])


def test_a_trigger_that_ends_is_started_again(server, scratch, command, notes):
    command("dags", "unpause", "flag")
    for count in (1, 2):
        (scratch / "flag").touch()
        assert notes("flag_used", count) == [{"from_trigger": True, "payload": True}] * count
    fact = "The watcher `flag` started this run, with an event for the asset `flag0`."
    assert fact in command("explain", "flag", "latest")
    assert json.loads(command("explain", "flag", "latest", "--json"))["facts"] == [fact]


def test_triggers_share_a_stream_whose_broker_hears_of_each_stored_event(command, notes):
    command("dags", "unpause", "colours")
    assert sorted(each["payload"] for each in notes("colours_used", 2)) == ["blue", "red"]
    assert notes("broker", 3) == ["opened", ["red", True], ["blue", True]]
    command("dags", "pause", "colours")


def test_a_trigger_that_fails_is_shown_without_its_secrets_and_tried_again(server, scratch, command, notes):
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        login = client.post("/auth/token", json={"username": "admin", "password": server.password})
        client.headers["authorization"] = f"Bearer {login.json()['access_token']}"

        def warnings():
            return client.get("/api/v2/dagWarnings").json()["dag_warnings"]

        command("dags", "unpause", "fragile")
        [warning] = server.wait_for(warnings, "a warning")
        assert warning["message"].endswith("PermissionError: *** and *** were refused")
        assert "logging in with *** ***" in server.log
        assert not any(secret in text for secret in (PHRASE, LOGIN) for text in (server.log, everything_stored(server)))
        (scratch / "mended").touch()
        assert notes("fragile_used", 1)[0]["payload"] == "mended"
        server.wait_for(lambda: not warnings(), "the end of the warning")
    command("dags", "pause", "fragile")


def test_each_event_and_each_alert_comes_once_through_an_edit_and_kills(server, folder, scratch, command, notes):
    def feed(*lines):
        with (scratch / "lines").open("a") as file:
            file.write("".join(f"{line}\n" for line in lines))
        notes("seen", len((scratch / "lines").read_text().split()))

    def callbacks_ended():
        with server.store() as store, store.read() as tx:
            return len(tx.execute(select(callback.c.key).where(callback.c.end_date.is_not(None))).all()) == 5

    command("dags", "unpause", "counter")
    feed("a", "b", "c")
    module = folder / "helpers/triggers.py"
    module.write_text(module.read_text().replace('"first"', '"second"'))
    edited = psutil.Process(notes("counter", 2)[1]["pid"])
    edited.kill()
    feed("d")

    server.kill()
    command("dags", "trigger", "late", "--run-id", "slow", "--conf", '{"n": 1}')
    server.start()
    feed("e")
    used = sorted((each["payload"]["line"], each["payload"]["edition"]) for each in notes("counter_used", 5))
    assert used == [("a", "first"), ("b", "first"), ("c", "first"), ("d", "second"), ("e", "second")]
    command("dags", "pause", "counter")
    *started, last = notes("counter", 5)
    assert last == "killed"
    server.wait_for(lambda: not any(map(is_running, started)), "the end of the watchers' processes")

    server.wait_for(callbacks_ended, "the callbacks")
    (scratch / "go").touch()
    server.wait_for_runs("late")
    assert sorted(notes("late", 5), key=str) == CALLED
    explained = command("explain", "late", "slow")
    assert explained.count("succeeded.") == 4 and "`late.broken` failed: ConnectionError: nobody listens" in explained
    assert "calling with ***" in (stored := everything_stored(server)) and PHRASE not in stored


def is_running(started):
    try:
        return psutil.Process(started["pid"]).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_verdag_run_keeps_the_deadlines_of_its_run(tmp_path, monkeypatch):
    for name, value in environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    (tmp_path / "go").touch()
    command = [*VERDAG, "run", DAGS / "late.py", "--run-id", "slow", "--conf", '{"n": 1}']
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    called = sorted(read_notes(tmp_path, "late"), key=str)
    assert called in (CALLED, CALLED[1:])  # the run may have succeeded before its custom reference said "now"
    assert "The deadline `lenient` of" in done.stdout and "was met." in done.stdout
