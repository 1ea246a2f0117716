"""Runs the example DAGs of Airflow and its standard provider, and compares how they end with a real Airflow.

    python -m scripts.airflow_examples [FILE...]             check `verdag serve` against the recording
    python -m scripts.airflow_examples --record [FILE...]    record Airflow again

Both servers get the same REST calls. Each DAG is unpaused, and triggered unless a schedule or another DAG starts it.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

from benchmarks.driving import instances, logged_in
from scripts import example_details
from tests.support.airflow import Airflow
from tests.support.server import Server
from verdag.core.model.states import TERMINAL

RECORDING = Path(__file__).parents[1] / "tests/conformance/airflow_examples.json"
PACKAGE = Path(find_spec("airflow").origin).parent
FOLDERS = [PACKAGE / "example_dags", PACKAGE / "providers/standard/example_dags"]
RUNS_AT_ONCE = 5
DEADLINE = 600
NOW = datetime.now(UTC).isoformat()

LEFT_OUT = {
    "example_dag_decorator.py": "calls a public web service",
    "example_retry_policy.py": "calls a public web service",
    "tutorial_objectstorage.py": "calls a public web service and writes to S3",
    "example_kubernetes_executor.py": "needs a Kubernetes cluster",
    "example_local_kubernetes_executor.py": "needs a Kubernetes cluster",
}
# What Verdag's import error must say. Airflow lists these DAGs, and is not asked to run them.
REFUSED = {"example_asset_partition.py": "partitioned runs"}
# Its asset has the URI of another example's, under another name. Side by side, Airflow makes one of them inactive.
SERVED_APART = {"example_inlet_event_extra.py"}

# It resets a scheduled run by its date, which fails on Airflow. On Verdag every task must succeed.
FAILS_ONLY_ON_AIRFLOW = {"example_external_task"}

# These run last, when what they wait for has happened. So does every DAG that is scheduled on assets.
FOLLOWERS = {"example_trigger_target_dag", "example_external_task_marker_child"}
TRIGGERED_ALTHOUGH_SCHEDULED = {
    "asset_consumes_1_never_scheduled",
    "asset_consumes_unknown_never_scheduled",
    "example_external_task_marker_parent",  # the child looks for a run of this one with its own logical date
    "example_external_task_marker_child",
    "example_workday_timetable",  # its first run is due tomorrow at the earliest
}
LOGICAL_DATES = {"example_workday_timetable": example_details.MONDAY}
CONF = {"example_params_ui_tutorial": {"required_field": "some required text"}}
# One sensor waits for an hour, so the run is compared when only these are left. From 23:00 UTC its target has
# passed, and it differs from a recording that was made earlier in the day.
COMPARED_WITH_LEFT = {
    "example_sensors": {"timeout_after_second_date_in_the_future_async": "deferred", "print_date_in_bash": None}
}
# Chance or the clock picks one of several like tasks. This part of their ids is ignored, so their states are counted.
ALTERNATIVES = {
    "example_branch_operator": "_[abcd]$",
    "example_branch_python_operator_decorator": "_[abcd]$",
    "example_branch_dop_operator_v3": "_[12]$",
    "example_branch_datetime_operator_2": "_(in|outside)_range",
}
# Whether these succeed or are skipped depends on the weekday.
SUCCESS_OR_SKIPPED = {
    "example_weekday_branch_operator": "branch_|make_weekend_choice",
    "example_sensors": "week_day_sensor",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", metavar="FILE", help="such as example_xcom.py; all by default")
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    local = shipped() - set(LEFT_OUT)
    files = set(arguments.files) or local
    if unknown := files - local:
        parser.error(f"not shipped, or left out: {', '.join(sorted(unknown))}")
    if not arguments.record and (new := files - set(json.loads(RECORDING.read_text()))):
        parser.error(f"not recorded yet, so give --record: {', '.join(sorted(new))}")
    tally = Counter()
    for batch in filter(None, [files - SERVED_APART, files & SERVED_APART]):
        tally.update(record(batch) if arguments.record else check(batch))
    for file, reason in {} if arguments.files else LEFT_OUT.items():
        tally[report("left out", file, reason)] += 1
    print(", ".join(f"{count} {result}" for result, count in tally.items()))
    sys.exit(1 if tally["DIFFERENT"] else 0)


def shipped():
    return {path.name for folder in FOLDERS for path in folder.glob("[!_]*.py")}


def record(files):
    with installed(files) as (dags, settings), Airflow(dags, settings=settings, durable=False) as airflow:
        client = airflow.client()
        found = listed(client)
        ends = dict(run_all(client, [dag for dag in found if dag["relative_fileloc"] not in REFUSED]))
    recording = json.loads(RECORDING.read_text())
    for file in files:
        recording[file] = {dag["dag_id"]: ends.get(dag["dag_id"]) for dag in found if dag["relative_fileloc"] == file}
    RECORDING.write_text(json.dumps(recording, indent=1, sort_keys=True) + "\n")
    return ["recorded"] * len(found)


def check(files):
    recording = json.loads(RECORDING.read_text())
    expected = {dag_id: (file, end) for file in sorted(files) for dag_id, end in recording[file].items()}
    with (
        installed(files) as (dags, settings),
        Server(dags, home=dags.parent / "verdag", env=settings | {"AIRFLOW_HOME": str(dags.parent)}) as server,
    ):
        client = logged_in(server.url, server.password)

        def all_imported():
            time.sleep(1)
            seen = {dag["relative_fileloc"] for dag in listed(client)} | set(import_errors(client))
            return seen >= {file for file, _ in expected.values()}

        server.wait_for(all_imported, "every file to be imported", DEADLINE)
        ends, errors = dict(run_all(client, listed(client))), import_errors(client)
    results = [report("DIFFERENT", dag_id, "Airflow has no such DAG") for dag_id in ends.keys() - expected.keys()]
    for dag_id, (file, end) in expected.items():
        if dag_id in ends and end:
            is_mended = dag_id in FAILS_ONLY_ON_AIRFLOW
            green = end | {"state": "success", "tasks": dict.fromkeys(end["tasks"], "success")}
            found = differences(dag_id, green if is_mended else end, ends[dag_id])
            results.append(report("DIFFERENT" if found else "mended" if is_mended else "matched", dag_id, found))
        elif dag_id not in ends and file in REFUSED and REFUSED[file] in errors.get(file, ""):
            results.append(report("refused", dag_id, REFUSED[file]))
        else:
            results.append(report("DIFFERENT", dag_id, errors.get(file, "it is missing, or no longer refused")))
    return results


def differences(dag_id, airflow, verdag):
    airflow, verdag = facts(dag_id, airflow), facts(dag_id, verdag)
    return f"only Airflow {list(airflow - verdag)}, only Verdag {list(verdag - airflow)}" if airflow != verdag else ""


def facts(dag_id, end):
    found = Counter([f"run: {end['state']}", f"started by: {end['started_by']}", *end.get("details", ())])
    for task, state in end["tasks"].items():
        either = state in ("success", "skipped") and re.match(SUCCESS_OR_SKIPPED.get(dag_id, "$^"), task)
        found[f"{re.sub(ALTERNATIVES.get(dag_id, '$^'), '', task)}: {'success or skipped' if either else state}"] += 1
    return found


def report(result, name, detail):
    print(f"{result:10}{name}  {detail}".rstrip())
    return result


@contextmanager
def installed(files):
    """A DAG folder with these examples, and the variables that they need."""
    with tempfile.TemporaryDirectory(prefix="verdag-examples-") as scratch:
        dags, plugins = Path(scratch, "dags"), Path(scratch, "plugins")
        for folder in FOLDERS:
            shutil.copytree(folder / "sql", dags / "sql", dirs_exist_ok=True)
            for path in folder.iterdir():
                if path.name in files or path.suffix == ".ini":
                    shutil.copy(path, dags)
        example_details.plant_flags(dags)
        plugins.mkdir()
        for name in ("workday", "decreasing_priority_weight_strategy"):
            (plugins / f"{name}.py").write_text(f"from airflow.example_dags.plugins.{name} import *\n")
        settings = {
            "AIRFLOW__CORE__PLUGINS_FOLDER": str(plugins),
            "AIRFLOW_CONN_FS_DEFAULT": "fs://",
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "TMPDIR": scratch,
        }
        yield dags, settings


def get(client, path, **query):
    return client.get(path, params=query).raise_for_status().json()


def listed(client):
    dags = []
    while page := get(client, "/dags", offset=len(dags), order_by="dag_id")["dags"]:
        dags += page
    return dags


def import_errors(client):
    errors = get(client, "/importErrors")["import_errors"]
    return {Path(error["filename"]).name: error["stack_trace"] for error in errors}


def run_all(client, dags):
    """Each DAG's id, and how it ended."""
    details = [get(client, f"/dags/{dag['dag_id']}/details") for dag in dags]
    last = [dag for dag in details if dag["asset_expression"] or dag["dag_id"] in FOLLOWERS]
    for dag in last:
        set_paused(client, dag, False)
    with ThreadPoolExecutor(RUNS_AT_ONCE) as pool:
        for wave in ([dag for dag in details if dag not in last], last):
            yield from pool.map(lambda dag: (dag["dag_id"], run(client, dag)), wave)


def set_paused(client, dag, paused):
    client.patch(f"/dags/{dag['dag_id']}", json={"is_paused": paused}).raise_for_status()


def run(client, dag):
    dag_id, only = dag["dag_id"], {}
    set_paused(client, dag, False)
    if dag_id == "example_asset_with_watchers":  # Airflow starts them when it next parses the file
        client.put(f"/parseDagFile/{dag['file_token']}").raise_for_status()
    if dag_id in TRIGGERED_ALTHOUGH_SCHEDULED or not (dag["timetable_summary"] or dag_id in FOLLOWERS):
        body = {"dag_run_id": "example", "logical_date": LOGICAL_DATES.get(dag_id, NOW), "conf": CONF.get(dag_id, {})}
        client.post(f"/dags/{dag_id}/dagRuns", json=body).raise_for_status()
        only = {"run_id_pattern": "example"}
    deadline = time.monotonic() + DEADLINE
    while not is_over(dag_id, end := first_run(client, dag_id, only)) and time.monotonic() < deadline:
        time.sleep(1)
    if dag["timetable_summary"] == "*/1 * * * *":
        set_paused(client, dag, True)
    print(f"{dag_id}: {end['state']}", file=sys.stderr)
    runs = get(client, f"/dags/{dag_id}/dagRuns")["dag_runs"]
    return end | {"started_by": sorted({run["run_type"] for run in runs})}


def first_run(client, dag_id, only):
    runs = get(client, f"/dags/{dag_id}/dagRuns", order_by="id", limit=1, **only)["dag_runs"]
    end = {"state": runs[0]["state"] if runs else None, "tasks": {}}
    if not runs:
        return end
    path, has_ended = f"/dags/{dag_id}/dagRuns/{runs[0]['dag_run_id']}", end["state"] in ("success", "failed")
    if dag_id == "example_hitl_operator":
        example_details.answer_requests(client, path)
    if has_ended and dag_id in example_details.DETAILS:
        end["details"] = sorted(example_details.DETAILS[dag_id](client, path))
    if has_ended or dag_id in COMPARED_WITH_LEFT:
        for row in instances(client, path):
            end["tasks"][row["task_id"] + (f"[{row['map_index']}]" if row["map_index"] >= 0 else "")] = row["state"]
    return end


def is_over(dag_id, end):
    left = {task: state for task, state in end["tasks"].items() if state not in TERMINAL}
    return end["state"] in ("success", "failed") or left == COMPARED_WITH_LEFT.get(dag_id)


if __name__ == "__main__":
    main()
