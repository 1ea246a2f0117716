"""Records what a real Airflow does with the DAGs in tests/conformance/custom_timetables.

    python -m scripts.record_timetables

A test makes the same requests of `verdag serve`, and compares the answers.
"""

import json
import shutil
import tempfile
import time
from pathlib import Path

from tests.support.airflow import Airflow

PROJECT = Path(__file__).parents[1] / "tests" / "conformance" / "custom_timetables"
RECORDING = PROJECT / "airflow.json"
WITHOUT_RUNS = {"no_interval", "only_by_hand"}
DEADLINE = 120

_OF_DAG = ("timetable_summary", "timetable_description", "timetable_periodic", "is_backfillable")
_NEXT = ("logical_date", "data_interval_start", "data_interval_end", "run_after")
_OF_RUN = ("dag_run_id", "run_type", *_NEXT)
_BACKFILL = {"from_date": "2024-02-02T00:00:00Z", "to_date": "2024-02-06T00:00:00Z"}
_TRIGGERS = (
    {"logical_date": "2024-01-10T12:00:00Z", "run_after": "2024-01-20T08:00:00Z"},
    {"logical_date": None, "run_after": "2024-01-21T08:00:00Z"},
)


def observe(client):
    """For each DAG: how it is described, its scheduled runs, a backfill, and two runs that a person triggers."""
    paused = client.get("/dags").raise_for_status().json()["dags"]
    errors = client.get("/importErrors").raise_for_status().json()["import_errors"]
    seen = {dag["dag_id"]: {name: dag[name] for name in _OF_DAG} for dag in paused}
    for dag_id, of_dag in seen.items():
        first = _until(client, dag_id, lambda dag: dag["next_dagrun_logical_date"] or dag["dag_id"] in WITHOUT_RUNS)
        of_dag["first_logical_date"] = first["next_dagrun_logical_date"]
        client.patch(f"/dags/{dag_id}", json={"is_paused": False}).raise_for_status()
    for dag_id, of_dag in seen.items():
        if dag_id not in WITHOUT_RUNS:
            _until(client, dag_id, lambda dag: _is_past_the_end(client, dag))
        body = {"dag_id": dag_id, **_BACKFILL}
        # For a timetable that gives no interval, Airflow would never answer.
        dry_run = dag_id != "no_interval" and client.post("/backfills/dry_run", json=body)
        dates = dry_run.json()["backfills"] if dry_run and dry_run.is_success else []
        if dates:
            client.post("/backfills", json=body).raise_for_status()
        for trigger in _TRIGGERS:
            client.post(f"/dags/{dag_id}/dagRuns", json=trigger).raise_for_status()
        of_dag["dry_run"] = [each["logical_date"] for each in dates]
        of_dag["runs"] = [" ".join(str(run[name]) for name in _OF_RUN) for run in _runs(client, dag_id)]
    return {"import_errors": sorted(Path(error["filename"]).name for error in errors), "dags": seen}


def _runs(client, dag_id):
    return client.get(f"/dags/{dag_id}/dagRuns", params={"order_by": "run_after"}).raise_for_status().json()["dag_runs"]


def _is_past_the_end(client, dag):
    """A DAG ends on the 12th at midnight, so one that runs at 02:00 ends a day sooner."""
    return any(run["logical_date"] >= "2024-03-11T02" for run in _runs(client, dag["dag_id"]))


def _until(client, dag_id, condition):
    deadline = time.monotonic() + DEADLINE
    while not condition(dag := client.get(f"/dags/{dag_id}").raise_for_status().json()):
        if time.monotonic() > deadline:
            break  # what has been seen then shows the difference
        time.sleep(0.1)
    return dag


def main():
    settings = {"AIRFLOW__CORE__PLUGINS_FOLDER": str(PROJECT / "plugins")}
    settings["AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL"] = "2"
    with tempfile.TemporaryDirectory() as dags:
        shutil.copy(PROJECT / "dags" / "scheduled.py", dags)  # the others would stop `dags reserialize`
        with Airflow(dags, settings=settings, without=["triggerer"], durable=False) as airflow:
            refused = [shutil.copy(path, dags) for path in PROJECT.glob("dags/*.py") if path.stem != "scheduled"]
            client = airflow.client()
            client.timeout = DEADLINE
            _until(client, "late", lambda _: client.get("/importErrors").json()["total_entries"] == len(refused))
            RECORDING.write_text(json.dumps(observe(client), indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
