"""Records in tests/conformance/versions what a release of Airflow decides. It starts that Airflow on loopback.

    python -m scripts.record_versions 2.11 [NAME...]

A NAME is one of the cases, or trigger_rules; all by default. In place of a version, `installed` means the Airflow of
this Python. It needs PostgreSQL's programs, and takes a few minutes.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from tests.conformance.versions.cases import CASES, LOGICAL_DATE
from tests.support import recordings
from tests.support.airflow import Airflow, python_with
from tests.support.cli import CONFORMANCE

FOLDER = CONFORMANCE / "versions"
ENDS = FOLDER / "ends.json"
TABLES = FOLDER / "trigger_rules.json"
DEADLINE = 900
SETTINGS = {
    "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "1",
    "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
    "AIRFLOW__CORE__PARALLELISM": "12",  # tasks that wait for their turn hold a slot
    "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300",
}


def play(version, names):
    with tempfile.TemporaryDirectory(prefix="verdag-recording-") as dags:
        shutil.copy(FOLDER / "played.py", dags)
        Path(dags, "cases.json").write_bytes(msgspec.json.encode({name: CASES[name] for name in names}))
        options = {"settings": SETTINGS, "without": ("dag-processor", "triggerer"), "durable": False}
        with Airflow(dags, version=version, **options) as airflow, airflow.client() as client:
            for name in names:
                body = {"dag_run_id": "played", "logical_date": LOGICAL_DATE.isoformat()}
                client.post(f"/dags/{name}/dagRuns", json=body).raise_for_status()
            return {name: end_of(client, name) for name in names}


def end_of(client, name):
    path, deadline = f"/dags/{name}/dagRuns/played", time.monotonic() + DEADLINE
    while (state := client.get(path).raise_for_status().json()["state"]) not in ("success", "failed"):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{name} is still {state} after {DEADLINE} s")
        time.sleep(2)
    rows = client.get(f"{path}/taskInstances").raise_for_status().json()["task_instances"]
    labels = {row["task_id"] + f"[{row['map_index']}]" * (row["map_index"] >= 0): row["state"] for row in rows}
    return {"run": state, "tasks": dict(sorted(labels.items()))}


def record_ends(version, ends):
    """An end is stored once, with the releases on which it was seen."""
    stored = json.loads(ENDS.read_text()) if ENDS.exists() else {}
    for name, end in ends.items():
        by_version = {each: seen["end"] for seen in stored.get(name, ()) for each in seen["on"]} | {version: end}
        grouped = {}
        for each in sorted(by_version, key=lambda each: [int(part) for part in each.split(".")[:2]]):
            grouped.setdefault(json.dumps(by_version[each]), []).append(each)
        stored[name] = [{"on": versions, "end": json.loads(text)} for text, versions in grouped.items()]
    lines = (f' "{name}": [\n  ' + ",\n  ".join(map(json.dumps, seen)) + "\n ]" for name, seen in stored.items())
    ENDS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record_table(version, decisions):
    """Only how it differs from trigger_rules.csv."""
    whole = recordings.rule_decisions(recordings.OLDEST)
    table = {
        "absent_rules": sorted({mix.split(",")[0] for mix in whole.keys() - decisions.keys()}),
        "other_rows": {mix: decision for mix, decision in decisions.items() if decision != whole.get(mix)},
    }
    stored = (json.loads(TABLES.read_text()) if TABLES.exists() else {}) | {version: table}
    TABLES.write_text("{\n" + ",\n".join(f' "{key}": {json.dumps(each)}' for key, each in stored.items()) + "\n}\n")


def main(series, *names):
    series = None if series == "installed" else series
    python, names = python_with(series), names or [*CASES, "trigger_rules"]
    ask = "from importlib.metadata import version; print(version('apache-airflow'))"
    version = subprocess.check_output([python, "-c", ask], text=True).strip()
    if "trigger_rules" in names:
        record_table(version, recordings.asked_of(python))
    if cases := [name for name in names if name != "trigger_rules"]:
        record_ends(version, play(series, cases))


if __name__ == "__main__":
    main(*sys.argv[1:])
