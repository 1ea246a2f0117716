"""Custom timetables under one real server: beside the recording of a real Airflow, and through faults and edits."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from scripts.record_timetables import PROJECT, RECORDING, observe
from tests.support.cli import verdag
from tests.support.project import client_of
from tests.support.server import Server

pytestmark = pytest.mark.slow

MOODS = """
import time
from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import Variable
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable

class Moody(Timetable):
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        last, mood = last_automated_data_interval, Variable.get("mood", "fine")
        while mood == "hangs":
            time.sleep(1)
        if mood == "raises":
            raise KeyError("holiday")
        if last and mood == "stands":
            return DagRunInfo.exact(last.end)
        day = last.end.add(days=STEP) if last else restriction.earliest
        return DagRunInfo.exact(day if day.day <= int(Variable.get("until", 2)) else day.add(years=100))

    def infer_manual_data_interval(self, *, run_after):
        return DataInterval(run_after.subtract(minutes=7), run_after)

class Plugin(AirflowPlugin):
    name = "moods"
    timetables = [Moody]
"""
MOODY = """
from datetime import datetime
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import DAG, task
from moods import Moody

with DAG("moody", schedule=Moody(), start_date=datetime(2024, 1, 1), catchup=True):
    @task
    def span(data_interval_start, data_interval_end):
        print("span", (data_interval_end - data_interval_start).total_seconds())
    span()

with DAG("caller"):
    TriggerDagRunOperator(task_id="call", trigger_dag_id="moody", logical_date="2024-06-01T00:00:00+00:00")
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    project = tmp_path_factory.mktemp("timetables")
    for folder in ("dags", "plugins"):
        shutil.copytree(PROJECT / folder, project / folder)
    env = {"AIRFLOW__CORE__PLUGINS_FOLDER": str(project / "plugins"), "VERDAG_RECOMPILE_INTERVAL": "1"}
    with Server(project / "dags", home=project / "home", env=env) as server, client_of(server) as server.api:
        server.project = project
        server.wait_for_dags(*json.loads(RECORDING.read_text())["dags"])
        server.wait_for(lambda: len(import_errors(server)) == 3, "the import errors")
        server.seen = observe(server.api)
        for dag_id in server.seen["dags"]:  # so that they are not asked each second
            server.api.patch(f"/dags/{dag_id}", json={"is_paused": dag_id != "no_interval"}).raise_for_status()
        yield server


def import_errors(server):
    return {each["filename"]: each["stack_trace"] for each in server.api.get("/importErrors").json()["import_errors"]}


def warning(server, dag_id):
    found = server.api.get("/dagWarnings", params={"dag_id": dag_id}).raise_for_status().json()["dag_warnings"]
    return found[0]["message"] if found else ""


def set_variable(server, key, value):
    server.api.delete(f"/variables/{key}")
    server.api.post("/variables", json={"key": key, "value": value}).raise_for_status()


def test_runs_backfills_and_triggers_are_those_of_airflow(server):
    recorded = json.loads(RECORDING.read_text())
    # Airflow announces a logical date that it then does not give the run. Verdag announces the run's own.
    odd = recorded["dags"]["own_logical_date"]
    assert odd["first_logical_date"] == "2024-03-10T00:00:00Z"
    odd["first_logical_date"] = next(run for run in odd["runs"] if run.startswith("scheduled")).split()[2]
    assert server.seen == recorded


def test_what_cannot_be_scheduled_says_why(server):
    errors = import_errors(server)
    assert "calendars.Unregistered, which cannot be scheduled: no plugin registers it" in errors["unregistered.py"]
    assert "cannot be serialized and rebuilt" in errors["of_the_sdk.py"]
    assert "without a data interval" in server.wait_for(lambda: warning(server, "no_interval"))
    assert warning(server, "only_by_hand") == ""


def test_commands_ask_the_timetable(server):
    dates = ["--from-date", "2023-01-01", "--to-date", "2023-01-03"]
    planned = json.loads(server.cli("backfill", "create", "--dag-id", "late", *dates, "--dry-run", "-o", "json"))
    assert [each["run_after"][:13] for each in planned] == ["2023-01-03T06", "2023-01-05T06"]
    [run] = json.loads(server.cli("dags", "trigger", "named", "-l", "2023-05-10T12:00:00Z", "-o", "json"))
    assert run["dag_run_id"].startswith("manual-0508-")


def test_a_timetable_through_faults_a_restart_and_an_edit(server):
    def days(count):
        return [run.logical_date.day for run in server.wait_for_runs("moody", count)]

    plugin = server.project / "plugins" / "moods.py"
    plugin.write_text(f"{MOODS}STEP = 1")
    (server.project / "dags" / "moody.py").write_text(MOODY)
    server.wait_for_dags("moody", "caller")
    server.api.patch("/dags/moody", json={"is_paused": False}).raise_for_status()
    assert days(2) == [1, 2]

    for mood, message in [("stands", "does not move forward"), ("raises", "KeyError: 'holiday' (at moods.py:13)")]:
        set_variable(server, "mood", mood)
        server.wait_for(lambda: message in warning(server, "moody"), mood)  # noqa: B023
        server.wait_for(lambda: message in server.log)  # noqa: B023
    assert "KeyError: 'holiday'" in verdag("explain", "moody", "latest", env=server.env).stderr

    set_variable(server, "until", "4")
    server.restart()
    set_variable(server, "mood", "fine")
    assert days(4) == [1, 2, 3, 4]
    assert warning(server, "moody") == ""

    plugin.write_text(f"{MOODS}STEP = 3")
    server.wait_for(lambda: server.api.get("/dags/moody").json()["next_dagrun_logical_date"] == "2124-01-07T00:00:00Z")
    assert server.cli("dags", "next-execution", "moody", "-n", "2").split()[1] == "2224-01-10T00:00:00+00:00"
    horizon = {"logical_date_lte": "2300-01-01T00:00:00Z"}
    calendar = server.api.get(f"{server.url}/ui/calendar/moody", params=horizon).raise_for_status().json()["dag_runs"]
    assert [each["date"][:10] for each in calendar if each["state"] == "planned"] == ["2124-01-07", "2224-01-10"]

    # While it hangs, another DAG runs, and is even told the interval of the run that it triggers.
    set_variable(server, "mood", "hangs")
    server.api.patch("/dags/caller", json={"is_paused": False}).raise_for_status()
    server.api.post("/dags/caller/dagRuns", json={"logical_date": None}).raise_for_status()
    triggered = server.wait_for_runs("moody", 5)[-1]
    assert triggered.logical_date == datetime(2024, 6, 1, tzinfo=UTC)
    assert triggered.data_interval_end - triggered.data_interval_start == timedelta(minutes=7)


def test_tasks_test_uses_the_timetable(tmp_path):
    for name, text in {"plugins/moods.py": MOODS, "dags/moody.py": MOODY}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    done = verdag("tasks", "test", tmp_path / "dags" / "moody.py", "span", "--dag", "moody")
    assert "span 420.0" in done.stdout, done.stderr
