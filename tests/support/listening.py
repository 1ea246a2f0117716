"""Drives the project in tests/conformance/listeners through the REST API, of Airflow or of Verdag.

What its listeners heard is then normalized, so that the two can be compared.
"""

import ast
import json
import re
import shutil
import time

from sqlalchemy import select

from tests.support.cli import CONFORMANCE, verdag
from tests.support.project import client_of
from verdag.engine.store.callbacks import ANY_TO_SERVE

PROJECT = CONFORMANCE / "listeners"
DAG_IDS = ("succeeds", "consumes", "fails", "is_marked", "times_out", "is_killed")
DEADLINE = 240
# Whatever differs between two runs on one Airflow. The runs' own dates are in 2024, and OpenLineage makes its run ids
# from those, so they stay.
_CHANGING = {
    r"asset_triggered__\S+": "<asset run>",
    r"(?!2024)\d{4}-\d\d-\d\d[T ][\d:.]+(Z|\+00:00)": "<time>",
    r"(?!018c)\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}": "<uuid>",
    r"http://127\.0\.0\.1:\d+": "<server>",
    r"unusual_prefix_[\da-f]+_": "",
    r"(?s)^Traceback .*\n(.+)\n$": r"<traceback> \1",
}
_LEFT_OUT = ("producer", "_producer", "schemaURL", "_schemaURL", "asset_event_id", "asset_id")


def set_up(folder, *, openlineage):
    """Copies the project into `folder`, and gives the environment that it needs."""
    for name in ("dags", "plugins"):
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    transport = {"type": "file", "log_file_path": str(folder / "events"), "append": True}
    return {
        "DO_NOT_TRACK": "True",  # some installed plugins have listeners that report their use
        "LISTENED_FOLDER": str(folder),
        "VERDAG_PARALLELISM": "3",
        "VERDAG_IMPORT_TIMEOUT": str(DEADLINE),
        "VERDAG_RECOMPILE_INTERVAL": "3600",
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(folder / "plugins"),
        "AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT": str(DEADLINE),
        **({"AIRFLOW__OPENLINEAGE__TRANSPORT": json.dumps(transport)} if openlineage else {}),
    }


def drive(client, folder):
    """Returns when every run has ended. Listeners may still be at work."""

    def send(method, path, **body):
        return client.request(method, path, json=body or None).raise_for_status().json()

    def trigger(dag_id, run_id, day, **more):
        send("POST", f"/dags/{dag_id}/dagRuns", dag_run_id=run_id, logical_date=f"2024-01-{day:02}T00:00:00Z", **more)
        return f"/dags/{dag_id}/dagRuns/{run_id}"

    def wait_for_end(path):
        _wait(lambda: send("GET", path)["state"] in ("success", "failed"), f"the end of {path}")

    def under_way(run_id, day):
        path = trigger("is_marked", run_id, day)
        _wait((folder / f"{run_id}.began").exists, f"the task of {run_id}")
        _wait(lambda: send("GET", f"{path}/taskInstances/waits")["state"] == "running", f"the start of {run_id}")
        return path

    send("POST", "/pools", name="closed", slots=0)
    for dag_id in DAG_IDS:
        send("PATCH", f"/dags/{dag_id}", is_paused=False)
    paths = [
        trigger("succeeds", "first", 2, conf={"region": "eu"}, note="a note"),
        failed := trigger("fails", "first", 2),
        trigger("times_out", "first", 2),
        trigger("is_killed", "first", 2),
    ]
    send("PATCH", under_way("run_failed", 2), state="failed")
    send("PATCH", under_way("run_success", 3), state="success")
    paths.append(under_way("task_failed", 4))
    send("PATCH", f"{paths[-1]}/taskInstances/waits", new_state="failed")
    for path in paths:
        wait_for_end(path)

    send("POST", f"{failed}/clear", dry_run=False)
    wait_for_end(failed)
    send("PATCH", f"{failed}/taskInstances/below", new_state="skipped")
    consumer = _wait(lambda: send("GET", "/dags/consumes/dagRuns")["dag_runs"], "the run of `consumes`")[0]
    wait_for_end(f"/dags/consumes/dagRuns/{consumer['dag_run_id']}")
    send("PATCH", "/dags/consumes", is_paused=True)
    orders = next(each for each in send("GET", "/assets")["assets"] if each["name"] == "orders")
    send("POST", "/assets/events", asset_id=orders["id"], extra={"by": "hand"})


def drive_server(server, folder):
    """Returns when Verdag's listeners have heard all."""
    server.wait_for_dags(*DAG_IDS)
    with client_of(server) as client:
        drive(client, folder)
    verdag("dags", "reserialize", env=server.env)
    wait_for_listeners(server)


def check_calls(server, folder):
    """After `drive_server`, against Airflow's."""
    found = differences_from_recording(server, "calls", lambda: heard(folder))
    assert "killed by SIGKILL" in found.pop("/task is_killed first dies -1 1/1/error/1")[1]
    # Airflow tells nobody when the last try is killed.
    on_airflow, last = found.pop("/task is_killed first dies -1 2/1")
    assert (on_airflow, last["hook"], last["instance"]["state"]) == ("<absent>", "on_task_instance_failed", "failed")
    assert found == {}, found


def wait_for_listeners(server):
    def all_called():
        with store.read() as tx:
            return not tx.scalar(select(ANY_TO_SERVE))

    with server.store() as store:
        server.wait_for(all_called, "the listeners")


def heard(folder):
    """The calls of the witness, in their order for each run, try, asset and file."""
    calls = {}
    for call in _lines(folder / "calls"):
        so_far = calls.setdefault(_normal(call.pop("about"), folder), [])
        if not (call["hook"] == "on_existing_dag_import_error" and call in so_far):  # it comes at every import
            so_far.append(_normal(call, folder))
    return dict(sorted(calls.items()))


def lineage(folder):
    """OpenLineage's events, in their order for each of its runs."""
    events = {}
    for event in _lines(folder / "events"):
        if event["job"]["name"] == "is_marked":  # Airflow reads these while the mark may not be committed yet
            event["run"]["facets"].get("airflowState", {}).pop("tasksState", None)
        events.setdefault(f"{event['job']['name']} {event['run']['runId']}", []).append(_normal(event, folder))
    normal = {_normal(name, folder): of_run for name, of_run in sorted(events.items())}
    assert len(normal) == len(events), "two runs that are not of 2024 have one job"
    return normal


def recorded(name):
    """`calls` or `lineage`, as a real Airflow gave them."""
    return json.loads((PROJECT / f"{name}.json").read_text())


def differences_from_recording(server, name, seen):
    """`seen` reads what has been heard. A task's own listeners may still be at work after its run has ended."""
    expected = recorded(name)
    server.wait_for(lambda: all(len(seen().get(key, ())) >= len(each) for key, each in expected.items()), f"all {name}")
    return differences(expected, seen())


def differences(expected, seen, path=""):
    """Each place at which two JSON values differ, with both values."""
    if isinstance(expected, list) and isinstance(seen, list):
        expected, seen = dict(enumerate(expected)), dict(enumerate(seen))
    if not (isinstance(expected, dict) and isinstance(seen, dict)):
        return {} if expected == seen else {path: (expected, seen)}
    pairs = ((key, expected.get(key, "<absent>"), seen.get(key, "<absent>")) for key in expected | seen)
    return {place: both for key, *two in pairs for place, both in differences(*two, f"{path}/{key}").items()}


def _lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def _normal(value, folder):
    match value:
        case dict():
            return {key: _normal(each, folder) for key, each in sorted(value.items()) if key not in _LEFT_OUT}
        case list():
            return [_normal(each, folder) for each in value]
        case float() if value < DEADLINE:
            return "<seconds>"
        case str() if re.fullmatch(r"\['.*'\]", value):  # a set, as OpenLineage writes one
            return str(sorted(ast.literal_eval(value)))
        case str():
            for pattern, stand_in in _CHANGING.items():
                value = re.sub(pattern, stand_in, value)
            return value.replace(str(folder), "<project>")
    return value


def _wait(condition, what):
    end = time.monotonic() + DEADLINE
    while not (value := condition()):
        if time.monotonic() > end:
            raise TimeoutError(f"waited {DEADLINE} s for {what}")
        time.sleep(0.2)
    return value
