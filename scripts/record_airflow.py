"""Runs the conformance DAGs and the table of trigger rules on the installed Airflow, which it starts on loopback.

    python -m scripts.record_airflow [NAME...]             compare with the recording of that release
    python -m scripts.record_airflow --record [NAME...]    write the recording

A NAME is a DAG's id, or trigger_rules; all by default. It needs PostgreSQL's programs, and takes a few minutes.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from benchmarks.driving import instances
from tests.support import recordings
from tests.support.airflow import Airflow
from tests.support.cli import CONFORMANCE
from tests.support.recordings import CORRECTED, FOLDERS, OLDEST, RELEASE, VERSION

RULES = "trigger_rules"
RUNS_AT_ONCE = 4
# Airflow is not always steady: it can take a late event of a sensor's poke for that of the next one.
TRIES = 3
DEADLINE = 900


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    cases = with_new_files(recordings.cases())
    known = {RULES, *(case["dag_id"] for case in cases.values())}
    names = set(arguments.names) or known
    if unknown := names - known:
        parser.error(f"not a DAG in tests/conformance: {', '.join(sorted(unknown))}")
    cases = {name: case for name, case in cases.items() if case["dag_id"] in names}

    # A release that has no recording yet is compared with the oldest.
    release = RELEASE if recordings.changes_file(RELEASE).exists() else OLDEST
    ends, decisions = recordings.airflows_ends(release), recordings.rule_decisions(release)
    if arguments.record and RELEASE != OLDEST and (new := cases.keys() - ends.keys()):
        parser.error(f"record these on Airflow {OLDEST} first: {', '.join(sorted(new))}")
    new_ends = observe(cases, ends) if cases else {}
    new_decisions = recordings.asked_of(sys.executable) if RULES in names else {}

    found = [f"{name}: {line}" for name, end in new_ends.items() for line in differences(ends.get(name), end)]
    found += changed(decisions, new_decisions) if new_decisions else []
    print(*found, sep="\n", end="\n" * bool(found))
    print(
        f"Airflow {VERSION} against the recording of {release}: {len(new_ends)} runs, "
        f"{len(new_decisions):,} decisions of trigger rules, {len(found)} differences"
    )
    if arguments.record:
        (write_whole if RELEASE == OLDEST else write_changes)(ends | new_ends, new_decisions or decisions)
    sys.exit(1 if found and not arguments.record else 0)


def with_new_files(cases):
    files = [path for folder in FOLDERS for path in sorted((CONFORMANCE / folder).glob("*.py"))]
    return {
        path.stem: {"file": f"{path.parent.name}/{path.name}", "dag_id": path.stem, "conf": {}} for path in files
    } | cases


def observe(cases, recorded):
    with tempfile.TemporaryDirectory(prefix="verdag-recording-") as dags:
        for path in (CONFORMANCE / case["file"] for case in cases.values()):
            shutil.copy(path, dags)
        with Airflow(dags, without=("dag-processor",), durable=False) as airflow, airflow.client() as client:
            with ThreadPoolExecutor(RUNS_AT_ONCE) as pool:
                ends = list(pool.map(lambda name: usual_end(client, cases[name], recorded.get(name)), cases))
            return dict(zip(cases, ends, strict=True))


def usual_end(client, case, recorded):
    """The recorded end if one of the tries has it, or else the commonest. Every other end is told of."""
    ends = [run(client, case)]
    while ends[-1] != recorded and len(ends) < TRIES:
        ends.append(run(client, case))
    usual = recorded if recorded in ends else max(ends, key=ends.count)
    print(f"{case['dag_id']}: {usual['run']}", file=sys.stderr)
    for end in ends:
        if end != usual:
            print(f"{case['dag_id']} is unsteady. Once: {'; '.join(differences(usual, end))}")
    return usual


def trigger(client, dag_id, conf):
    """Gives the run's path."""
    body = {"dag_run_id": f"manual__{uuid.uuid4().hex}", "logical_date": datetime.now(UTC).isoformat(), "conf": conf}
    client.post(f"/dags/{dag_id}/dagRuns", json=body).raise_for_status()
    return f"/dags/{dag_id}/dagRuns/{body['dag_run_id']}"


def run(client, case):
    client.patch(f"/dags/{case['dag_id']}", json={"is_paused": False}).raise_for_status()
    path, deadline = trigger(client, case["dag_id"], case["conf"]), time.monotonic() + DEADLINE
    while (state := client.get(path).raise_for_status().json()["state"]) not in ("success", "failed"):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{case['dag_id']} is still {state} after {DEADLINE} s")
        time.sleep(1)
    return {"run": state, "tasks": dict(sorted((label(row), row["state"]) for row in instances(client, path)))}


def label(row):
    return row["task_id"] + f"[{row['map_index']}]" * (row["map_index"] >= 0)


def differences(recorded, seen):
    if recorded is None:
        return ["it is not recorded"]
    return changed(*({"the run": end["run"], **end["tasks"]} for end in (recorded, seen)))


def changed(recorded, seen):
    pairs = {key: (seen.get(key, "absent"), recorded.get(key, "absent")) for key in recorded | seen}
    return [f"{key} is {now}, not {then}" for key, (now, then) in pairs.items() if now != then]


def write_changes(ends, decisions):
    def unlike(oldest, seen):
        return {key: value for key, value in seen.items() if value != oldest.get(key)}

    changes = {
        "recorded_on": VERSION,
        "runs": unlike(recordings.airflows_ends(OLDEST), ends),
        "trigger_rules": unlike(recordings.rule_decisions(OLDEST), decisions),
    }
    write_json(recordings.changes_file(RELEASE), changes)


def write_whole(ends, decisions):
    cases = with_new_files(recordings.cases())
    for folder in FOLDERS:
        names = [name for name in sorted(ends) if cases[name]["file"].startswith(f"{folder}/")]
        write_json(recordings.expected_file(folder), {name: corrected(cases[name], ends[name]) for name in names})
    lab = {name: case for name, case in cases.items() if case["file"].startswith("lab/")}
    write_json(
        recordings.LAB, [{"dag_id": lab[name]["dag_id"], "conf": lab[name]["conf"], **ends[name]} for name in lab]
    )
    # Rows that were there keep their places.
    order = [mix for mix in recordings.rule_decisions(OLDEST) | decisions if mix in decisions]
    header = ",".join(["rule", *recordings.PARENT_STATES, "decision"])
    recordings.RULES.write_text("\n".join([header, *(f"{mix},{decisions[mix]}" for mix in order), ""]))


def corrected(case, end):
    """The states in which Verdag differs on purpose stay, with Airflow's beside them."""
    if CORRECTED not in case:
        return end
    ours, airflows = ({label: each["tasks"][label] for label in case[CORRECTED]} for each in (case, end))
    return end | {"tasks": end["tasks"] | ours, CORRECTED: airflows}


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1) + "\n")


if __name__ == "__main__":
    main()
