import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.gate.faulty_airflow import PASSWORD, TOKEN, USERNAME, FaultyAirflow
from tests.gate.lab import REPAIRED
from tests.sensors.scenario import MODES
from tests.support.cli import verdag
from tests.support.services import free_port

pytestmark = pytest.mark.slow

RUN = r"/dagRuns/healthy$"


class WithoutDates(FaultyAirflow):
    def answer(self, method, target, *more):
        if "logical_date_gte" in target:
            return 200, {"dag_runs": [], "total_entries": 0}
        return super().answer(method, target, *more)


def started(stack):
    server = stack.enter_context(WithoutDates())
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    stack.callback(server.shutdown)
    return server


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """One run of edge_dags.py on the engine."""
    folder, account = tmp_path_factory.mktemp("sensors"), {"login": USERNAME, "password": PASSWORD}
    (folder / "dags").mkdir()
    shutil.copy(REPAIRED, folder / "dags" / "contract.json")
    dags = shutil.copy(Path(__file__).with_name("edge_dags.py"), folder / "dags")
    with ExitStack() as stack:
        recorded = started(stack)
        connections = {
            "recorded": {"host": "127.0.0.1", "port": recorded.server_port, **account},
            "with_token": {"host": recorded.url, "extra": {"token": TOKEN}},
            "bare": {"host": recorded.url},
            "with_command": {"host": recorded.url, "extra": {"token_command": f"touch {folder}/ran"}},
        }
        for mode in MODES:
            flaky = started(stack)
            flaky.fault("/version", lambda _: 503, [1])
            flaky.fault(RUN, lambda _: 404, [1])
            flaky.fault(RUN, lambda _: 502, [2])
            flaky.fault(RUN, lambda body: body.update(state="running"), [3])
            flaky.fault("taskInstances", lambda _: 503, [1, 2])
            connections[mode] = {"host": flaky.url, **account}
        env = {f"AIRFLOW_CONN_{k.upper()}": json.dumps({"conn_type": "http", **v}) for k, v in connections.items()}
        env |= {"VERDAG_HOME": str(folder / "home"), "NO_PROXY": "127.0.0.1", "THE_TOKEN": TOKEN}
        env |= {"VERDAG_AIRFLOW_TOKEN": TOKEN}  # which no sensor may send
        flags = ["--json", "--logical-date", "2025-03-20", "--parallelism", 4]
        done = verdag("run", dags, *flags, env=os.environ | env)
    rows = json.loads(done.stdout)["tasks"]
    assert {row["try_number"] for row in rows} == {1}
    return SimpleNamespace(folder=folder, ends={row["task_id"]: f"{row['state']}: {row['reason']}" for row in rows})


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("case", "state", "said"),
    [
        ("outage", "success", ""),
        ("refused", "failed", "REPAIR for `false_green` of `lab_flawed`. `transform` failed."),
        ("refused_softly", "skipped", ""),
        ("refused_though_silent", "failed", "`transform` failed."),
        ("times_out", "failed", "No run was accepted in 1 s. HOLD for `never` of `lab_repaired`. Airflow has no run"),
        ("times_out_softly", "skipped", ""),
    ],
)
def test_every_mode_ends_alike(run, mode, case, state, said):
    assert run.ends[f"{mode}_{case}"].startswith(state)
    assert said in run.ends[f"{mode}_{case}"]


@pytest.mark.parametrize(
    ("task_id", "said"),
    [
        ("by_contract", "success:"),
        ("by_token", "success:"),
        ("by_command", "success:"),
        ("mapped", "success:"),
        ("without_login", "Check the login of the Connection `bare` and its password"),
        ("command_in_connection", "names a command, which is never run"),
        ("other_contract", "The contract is for `lab_repaired`, not `lab_flawed`"),
        ("empty_contract", "`contract` is empty"),
        ("same_date", "the logical date 2025-03-20 00:00:00 UTC"),
        ("delta", "the logical date 2025-03-19 23:00:00 UTC"),
        ("given_date", "the logical date 2025-03-20 03:00:00 UTC"),
        ("function", "the logical date 2025-03-08 00:00:00 UTC"),
        ("function_of_all", "the logical date 2025-03-10 00:00:00 UTC"),
        ("many_dates", "gave 2 dates"),
    ],
)
def test_arguments(run, task_id, said):
    assert said in run.ends[task_id]


def test_no_secret_is_kept_and_no_connection_runs_a_command(run):
    kept = b"".join(file.read_bytes() for file in (run.folder / "home").rglob("*") if file.is_file())
    assert b"Waiting: HOLD" in kept
    assert PASSWORD.encode() not in kept
    assert TOKEN.encode() not in kept
    assert not (run.folder / "ran").exists()


WITHOUT_AN_ENGINE = """
import sys
from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowFailException, AirflowSensorTimeout
from verdag.sensors import AcceptedRunSensor

sensor = AcceptedRunSensor(task_id="wait", conn_id="c", external_dag_id="other")
print(*sorted({name.split(".")[1] for name in sys.modules if name.startswith("verdag.")}))
try:
    sensor.poke({"logical_date": None})
except AirflowFailException as error:
    print(error)

sensor = AcceptedRunSensor(task_id="late", conn_id="c", external_dag_id="other", external_run_id="r", deferrable=True)
try:
    sensor.resume_execution("__fail__", {"error": "Trigger/execution timeout"}, {})
except AirflowSensorTimeout as error:
    print(error)

from verdag.sensors.connection import server_of

for given in eval(sys.argv[1]):
    connection = Connection.from_uri(given, "c") if isinstance(given, str) else Connection(conn_id="c", **given)
    print(server_of(connection, None)[0])
"""
URLS = [
    ("https://me:secret@example.com/team", "https://example.com/team"),
    ("http://example.com:8443/https", "https://example.com:8443"),
    ({"conn_type": "http", "host": "example.com", "port": 443}, "https://example.com:443"),
    ({"conn_type": "http", "host": "example.com/team/", "schema": "https"}, "https://example.com/team"),
    ({"conn_type": "generic", "host": "https://example.com/team", "port": 8443}, "https://example.com:8443/team"),
    ({"conn_type": "http", "host": "http://[::1]:8080", "port": 8080}, "http://[::1]:8080"),
]


def test_the_import_no_logical_date_no_triggerer_and_the_forms_of_a_connection(tmp_path):
    command = [sys.executable, "-c", WITHOUT_AN_ENGINE, repr([given for given, _ in URLS])]
    env = {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__LOGGING__LOGGING_LEVEL": "CRITICAL", "NO_PROXY": "127.0.0.1"}
    env["AIRFLOW_CONN_C"] = f"http://127.0.0.1:{free_port()}"
    imported, no_date, late, *urls = subprocess.check_output(command, env=os.environ | env, text=True).splitlines()
    assert late.startswith("No run was accepted")
    assert imported == "sensors"
    assert no_date.startswith("This run has no logical date")
    assert urls == [url for _, url in URLS]
