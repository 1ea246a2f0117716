"""The command-line collector, on output that was recorded from Airflow 3.3.2."""

import json
import shlex
from pathlib import Path

import pytest

from tests.gate.lab import FLAWED, contract_document, decided, saved
from tests.support.cli import CONFORMANCE

RECORDED = CONFORMANCE / "cli_output"
WARNING = (RECORDED / "lab_flawed.run-state.txt").read_text().rpartition("success")[0]
STATES = (RECORDED / "lab_flawed.task-states.json").read_text()
GREEN = 'success, {"graph_revision": "v1"}\n'
SCRIPT = """
cd "$(dirname "$0")"; shift
printf '%s\\n' "$@" >> arguments
case "$1 $2" in
  "dags state") cat state; [ ! -e next ] || mv next state ;;
  "tasks states-for-dag-run") cat tasks ;;
  "dags details") [ ! -e details ] || cat details ;;
  "dags list") echo '[{"dag_id": "lab_flawed"}]' ;;
  "version ") [ ! -e refuses-version ] || exit 1; cat version 2>/dev/null || echo 3.3.2 ;;
  "tasks list") cat task-list ;;
  "dags list-runs") cat runs 2>/dev/null || echo '[{"run_id": "r", "end_date": "2026-12-25T17:29:46+00:00"}]' ;;
  "info -o") echo '[{"apache_airflow": {"version": "3.3.2", "sql_alchemy_conn": "postgresql://af:in-info@db/af"}}]' ;;
esac
"""


@pytest.fixture
def airflow(tmp_path):
    def replaying(state=WARNING + GREEN, tasks=STATES, then=None, details=None):
        for name, text in {"airflow": SCRIPT, "state": state, "tasks": tasks, "next": then, "details": details}.items():
            if text is not None:
                (tmp_path / name).write_text(text)
        return shlex.join(["sh", str(tmp_path / "airflow"), "DB_PASSWORD=in-command"])

    return replaying


@pytest.fixture
def gate(cli):
    return lambda command, *more, manifest=FLAWED, run_id="r": decided(
        cli("gate", "--manifest", manifest, f"--run-id={run_id}", "--airflow-cli", command, *more)
    )


def test_the_false_green(gate, airflow):
    assert gate(airflow()) == ("REPAIR", "`transform` failed. `publish` was blocked (`upstream_failed`).")


@pytest.mark.parametrize("form", [str, lambda tag: {"name": tag}, lambda tag: str({"name": tag, "dag_id": "d"})])
def test_two_revision_tags_hold_whatever_the_conf_claims(gate, airflow, form):
    def with_tags(*tags):
        healthy = STATES.replace("upstream_failed", "success").replace("failed", "success")
        return gate(airflow(tasks=healthy, details=WARNING + json.dumps([{"tags": list(map(form, tags))}])))

    assert with_tags("graph_revision:v1", "sales") == ("ACCEPT", "")
    assert with_tags("graph_revision:v1", "graph_revision:v2") == (
        "HOLD",
        "The DAG has several `graph_revision` tags: `v1` and `v2`. Keep one.",
    )


def test_a_wrapper_may_refuse_to_tell_the_version(gate, airflow, tmp_path):
    (tmp_path / "refuses-version").touch()
    assert gate(airflow())[0] == "REPAIR"


def test_output_from_a_terminal(gate, airflow):
    healthy = STATES.replace("upstream_failed", "success").replace("failed", "success")
    coloured = healthy.replace('"state"', '\x1b[94m"state"\x1b[39;49;00m')
    assert gate(airflow((WARNING + GREEN).replace("\n", "\r\n"), WARNING + coloured)) == ("ACCEPT", "")


def test_a_list_that_is_spread_over_lines(gate, airflow):
    assert gate(airflow(tasks=WARNING + json.dumps(json.loads(STATES), indent=2))) == gate(airflow())


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ({"state": (RECORDED / "lab_flawed.run-state.txt").read_text()}, "Put `graph_revision` in the run's conf"),
        ({"state": WARNING + "None\n"}, "has no run `r`"),
        ({"state": WARNING}, "cannot be decoded"),
        ({"state": "running\n"}, "has not ended"),
        ({"then": "queued\n"}, "changed while it was read"),
        ({"tasks": STATES[:-30]}, "cannot be decoded"),
        ({"tasks": "[]"}, "no tasks"),
        ({"tasks": STATES.replace('"failed"', '""')}, "not terminal"),
        ({"tasks": STATES.replace("lab_flawed", "other")}, "of the DAG `other`"),
        ({"tasks": None}, "exited with 1"),
    ],
)
def test_each_fault_holds(gate, airflow, output, cause):
    decision, reasons = gate(airflow(**output))
    assert decision == "HOLD"
    assert cause in reasons


def test_a_command_that_is_missing_or_hangs_holds(gate, tmp_path):
    assert "Cannot run" in gate(str(tmp_path / "missing"))[1]
    assert "timed out" in gate("sh -c 'sleep 600 & wait'", "--timeout", "0.2")[1]


def test_map_indexes_come_as_strings(gate, airflow, tmp_path):
    command = airflow(tasks=(RECORDED / "map_mixed_outcomes_all_done.task-states.json").read_text())
    terms = contract_document(["scale", "bump", "survivors", "bumped"], dag_id="map_mixed_outcomes_all_done")
    assert gate(command, manifest=saved(tmp_path / "c", terms)) == (
        "REPAIR",
        "`scale[1]` failed. `scale[2]` was skipped.",
    )
    assert gate(command, manifest=saved(tmp_path / "c", terms | {"required_success": ["bump"]}))[0] == "ACCEPT"


def test_a_run_id_stays_one_argument_and_is_no_option(gate, airflow, tmp_path):
    gate(airflow(), run_id="-x $(y); 'z'")
    assert (tmp_path / "arguments").read_text().splitlines()[:6] == [
        "version",
        "dags",
        "state",
        "--",
        "lab_flawed",
        "-x $(y); 'z'",
    ]


def test_a_bundle_marks_what_the_command_line_cannot_give(cli, airflow, tmp_path, monkeypatch):
    command = airflow('success, {"graph_revision": "v1", "token": "in-conf"}\n')
    arguments = ["collect", "--dag", "lab_flawed", "--run-id", "r", "--airflow-cli", command, "--out", str(tmp_path)]
    monkeypatch.setattr("sys.argv", ["verdag", *arguments])
    bundle = Path(cli(*arguments).stdout.strip())
    record, evidence = (json.loads((bundle / name).read_text()) for name in ("bundle.json", "evidence.json"))
    assert record["topology"] == record["logs"] == record["source_sha256"] == "unavailable"
    assert (record["versions"]["airflow"], record["versions"]["database"]) == ("3.3.2", "postgresql")
    assert record["command"][7].endswith("'DB_PASSWORD=***'")
    assert {row["try_number"] for row in evidence["tasks"]} == {None}
    everything = "".join(path.read_text() for path in bundle.rglob("*") if path.is_file())
    assert [each for each in ("in-conf", "in-info", "in-command") if each in everything] == []
    assert decided(cli("gate", "--manifest", FLAWED, "--run-id", "r", "--evidence", bundle))[0] == "REPAIR"


def test_an_audit(cli, airflow):
    [finding] = json.loads(cli("audit", "--airflow-cli", airflow(), "--json").stdout)["findings"]
    assert (finding["run_id"], finding["first_cause"]) == ("r", "`transform` failed.")
    assert cli("audit", "--airflow-cli", airflow(), "--since", "2026-12-26").returncode == 0


def listed_run(run_id, date, **more):
    return {"run_id": run_id, "state": "success", "start_date": "2026-12-25T00:00:00+00:00", **date, **more}


def on_airflow_2(folder, tasks=("prepare", "transform", "publish", "cleanup")):
    days = {"manual__noon": "2026-01-01T12:00:00+00:00", "scheduled__1": "2026-01-01T00:00:00+00:00"}
    details = {"tags": [{"name": "graph_revision:v1"}], "next_dagrun_data_interval_start": "2026-01-02T00:00:00+00:00"}
    (folder / "version").write_text(f"{WARNING}2.11.0+composer\n")
    (folder / "task-list").write_text(WARNING + "\n".join(tasks))
    saved(folder / "runs", [listed_run(run_id, {"execution_date": date}) for run_id, date in days.items()])
    healthy = STATES.replace("upstream_failed", "success").replace("failed", "success")
    return {"state": "success\n", "tasks": healthy, "details": json.dumps([details])}


def test_airflow_2_is_asked_by_date_and_credits_a_run_whose_tasks_fit(gate, airflow, tmp_path):
    assert gate(airflow(**on_airflow_2(tmp_path)), run_id="latest") == ("ACCEPT", "")
    asked = " ".join((tmp_path / "arguments").read_text().splitlines())
    assert "dags list-runs --dag-id=lab_flawed" in asked
    assert "dags state lab_flawed 2026-01-01T00:00:00+00:00" in asked
    assert "has no run `2026-01-01`" in gate(airflow(**on_airflow_2(tmp_path)), run_id="2026-01-01")[1]
    assert gate(airflow(**on_airflow_2(tmp_path, ["prepare"])), run_id="scheduled__1")[0] == "HOLD"


def dated(run_id, logical_date, run_after, **more):
    return listed_run(run_id, {"logical_date": f"{logical_date}:00:00Z", "run_after": f"{run_after}:00:00Z"}, **more)


@pytest.mark.parametrize(
    ("other", "next_interval", "expected"),
    [
        (dated("day_0", "2026-05-31T00", "2026-06-01T06"), "2026-06-02 00:00:00+00:00", "day_1"),
        (dated("manual__noon", "2026-06-01T12", "2026-06-01T12"), "2026-06-02 00:00:00+00:00", None),
        (dated("manual__noon", "2026-06-01T12", "2026-06-01T12"), "None", "manual__noon"),
    ],
)
def test_latest_is_not_guessed_where_a_timetable_may_name_the_runs(
    cli, airflow, tmp_path, other, next_interval, expected
):
    saved(tmp_path / "runs", [other, dated("day_1", "2026-06-01T00", "2026-06-02T06")])
    command = airflow(details=json.dumps([{"next_dagrun_data_interval_start": next_interval}]))
    done = cli("gate", "--manifest", FLAWED, "--airflow-cli", command, "--run-id", "latest")
    assert json.loads(done.stdout)["run_id"] == expected
    if not expected:
        assert decided(done)[0] == "HOLD" and "may be `manual__noon` or `day_1`" in decided(done)[1]


def test_the_latest_run_and_a_date_on_airflow_3(cli, airflow, tmp_path):
    runs = [
        dated("not_due", "2999-01-01T00", "2999-01-01T00", state="queued"),
        dated("rerun", "2026-01-01T00", "2026-06-03T00"),
        dated("scheduled__june", "2026-06-01T00", "2026-06-02T00"),
        dated("noon", "2026-06-01T12", "2026-06-01T12"),
    ]
    saved(tmp_path / "runs", runs)
    for flags, run_id in ((["--run-id", "latest"], "scheduled__june"), (["--logical-date", "2026-01-01"], "rerun")):
        done = cli("gate", "--manifest", FLAWED, "--airflow-cli", airflow(), *flags)
        assert json.loads(done.stdout)["run_id"] == run_id
