"""What Airflow did, as `python -m scripts.record_airflow` recorded it.

The files in tests/conformance are whole for `OLDEST`. A later release has one file, with only what it did otherwise.
"""

import csv
import json
import os
import subprocess
import tempfile
from importlib.metadata import version

from tests.support.cli import CONFORMANCE

OLDEST = "3.3"
VERSION = version("apache-airflow-core")
RELEASE = ".".join(VERSION.split(".")[:2])

RULES = CONFORMANCE / "trigger_rules.csv"
ASK_RULES = CONFORMANCE.parents[1] / "scripts" / "ask_trigger_rules.py"
LAB = CONFORMANCE / "lab" / "observed.json"
FOLDERS = ("core", "full")
# Where Verdag differs on purpose, `tasks` has its states, and this key has Airflow's.
CORRECTED = "airflow_3_3_2_differs"
PARENT_STATES = ("success", "failed", "upstream_failed", "skipped", "active")


def expected_file(folder):
    return CONFORMANCE / folder / "expected.json"


def changes_file(release):
    return CONFORMANCE / f"airflow_{release}.json"


def cases():
    """Each run by its name, as the files of `OLDEST` have it, with its `file`, `dag_id` and `conf`."""
    found = {}
    for folder in FOLDERS:
        for dag_id, end in json.loads(expected_file(folder).read_text()).items():
            found[dag_id] = {**end, "file": f"{folder}/{dag_id}.py", "dag_id": dag_id, "conf": {}}
    for number, case in enumerate(json.loads(LAB.read_text())):
        file = "lab/race.py" if case["dag_id"] == "race" else "lab/lab.py"
        found[f"{case['dag_id']}_{number}"] = {**case, "file": file}
    return found


def airflows_ends(release=RELEASE):
    """The state of each run and of its task instances."""
    ends = {
        name: {"run": case["run"], "tasks": case["tasks"] | case.get(CORRECTED, {})} for name, case in cases().items()
    }
    return ends | _changes(release, "runs")


def expected_runs():
    """The cases, ending as on the installed Airflow, except where Verdag differs on purpose."""
    ends = airflows_ends()
    return {
        name: case | ends[name] | {"tasks": ends[name]["tasks"] | _corrections(case)} for name, case in cases().items()
    }


def rule_decisions(release=RELEASE):
    """By a rule and the number of parents in each of `PARENT_STATES`, joined with commas."""
    decisions = dict(line.rsplit(",", 1) for line in RULES.read_text().splitlines()[1:])
    return decisions | _changes(release, "trigger_rules")


def asked_of(python):
    """As `rule_decisions`, from the rule check of the Airflow in this interpreter."""
    with tempfile.TemporaryDirectory() as home:
        table = subprocess.check_output([python, ASK_RULES], env=os.environ | {"AIRFLOW_HOME": home}, text=True)
    return dict(line.rsplit(",", 1) for line in table.splitlines()[1:])


def rule_rows():
    lines = (f"{mix},{decision}" for mix, decision in rule_decisions().items())
    return list(csv.DictReader(lines, ("rule", *PARENT_STATES, "decision")))


def _corrections(case):
    return {label: case["tasks"][label] for label in case.get(CORRECTED, ())}


def _changes(release, part):
    if release == OLDEST:
        return {}
    if not changes_file(release).exists():
        raise LookupError(f"Airflow {release} is not recorded yet. Run `python -m scripts.record_airflow --record`.")
    return json.loads(changes_file(release).read_text())[part]
