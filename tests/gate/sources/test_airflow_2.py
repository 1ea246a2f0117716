"""The gate on Airflow 2's REST API, from rows that were recorded there."""

import json
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.gate.airflow_2 import DAG, FILE_TOKEN, SOURCE, Airflow2
from tests.gate.faulty_airflow import PASSWORD, USERNAME
from tests.gate.lab import contract_document, decided, saved
from verdag.core.model.contract import source_hash
from verdag.verdicts import judge_run

TASKS = ["load", "publish", "end"]
BACKFILL = "backfill__2026-02-01T00:00:00+00:00"
on_each_version = pytest.mark.parametrize("version", ["2.9.3", "2.11.0"])


@pytest.fixture(scope="module")
def _airflow():
    with Airflow2() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def airflow(_airflow, monkeypatch):
    _airflow.reset()
    for name, value in {"VERDAG_AIRFLOW_USERNAME": USERNAME, "VERDAG_AIRFLOW_PASSWORD": PASSWORD}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return _airflow


@pytest.fixture
def gate(cli, airflow, tmp_path):
    def call(run_id, *source, tasks=TASKS, **members):
        manifest = saved(tmp_path / "contract.json", contract_document(tasks, dag_id=DAG, **members))
        done = cli("gate", "--manifest", manifest, "--run-id", run_id, *(source or ["--airflow-url", airflow.url]))
        return *decided(done), json.loads(done.stdout)["warnings"]

    return call


@on_each_version
@pytest.mark.parametrize("run_id", ["healthy", "previews", "command_clear"])
def test_a_run_that_fits_is_credited_with_the_tag_and_one_warning(gate, airflow, version, run_id):
    airflow.reset(version)
    decision, reasons, [warning] = gate(run_id, source_sha256=source_hash(SOURCE.encode()))
    assert (decision, reasons) == ("ACCEPT", "")
    assert "credited with the current tag `graph_revision:v1` and the hash of the current file" in warning


@on_each_version
@pytest.mark.parametrize(
    ("run_id", "required", "reason"),
    [
        ("ui_mark", "load", "`load[1]` was marked `success` by admin"),
        ("ui_mark_downstream", "load", "`load[1]` was marked `success` by admin"),
        ("ui_mark_downstream", "publish", "`publish` was marked `success` by a person"),
        ("bulk_mark", "load", "`load[1]` was marked `success` by a person"),
        ("bulk_mark_of_empty", "publish", "`publish` was marked `success` by a person"),
        ("run_mark", "load", "The run was marked `success` by admin"),
        ("run_mark", "load", "`load[1]` was marked `success`"),
        ("api_mark_of_empty", "publish", "`publish` was marked `success` by admin"),
        ("command_mark", "load", "`load[1]` was marked `success` by root"),
        (BACKFILL, "load", "were marked `success` by root"),
        ("ui_clear_alone", "publish", "`publish` rests on an earlier try of `load`"),
    ],
)
def test_what_a_person_did_holds(gate, airflow, version, run_id, required, reason):
    airflow.reset(version)
    decision, reasons, _ = gate(run_id, required_success=[required])
    assert decision == "HOLD"
    assert reason in reasons


@on_each_version
def test_a_skip_that_was_set_in_bulk_holds(gate, airflow, version):
    airflow.reset(version)
    decision, reasons, _ = gate("bulk_skip", required_success=["end"], not_failed=["publish"])
    assert (decision, reasons.partition(",")[0]) == ("HOLD", "`publish` was marked `skipped` by a person")


def instance(airflow, task_id, index=-1, run_id="healthy"):
    key = (run_id, task_id, index)
    return next(row for row in airflow.instances if (row["dag_run_id"], row["task_id"], row["map_index"]) == key)


def shifted(moment, seconds):
    return (datetime.fromisoformat(moment) + timedelta(seconds=seconds)).isoformat()


def set_without_a_process(airflow, state):
    """As Browse and a trigger rule both do it to `publish`, while the healthy run goes on. Returns the moment."""
    row = instance(airflow, "publish")
    row.update(state=state, try_number=0, start_date=row["end_date"])
    return row["end_date"]


@pytest.mark.parametrize(("version", "state"), [("2.9.3", "skipped"), ("2.9.3", "success"), ("2.11.0", "skipped")])
def test_a_state_that_was_set_in_browse_while_the_run_went_on_holds(gate, airflow, version, state):
    airflow.reset(version)
    moment, terms = set_without_a_process(airflow, state), {"required_success": ["end"], "not_failed": ["publish"]}
    action = {"event": f"action_set_{state}", "owner": "ana"}
    airflow.events += [action | {"when": shifted(moment, seconds)} for seconds in (-10, 1)]
    airflow.events.append({"event": "action_set_failed", "when": shifted(moment, -0.1)})
    decision, _, warnings = gate("healthy", **terms)
    assert (decision, len(warnings)) == ("ACCEPT", 1)
    airflow.events.append(action | {"when": shifted(moment, -0.1)})
    airflow.events.sort(key=lambda event: event["when"])
    decision, reasons, _ = gate("healthy", **terms)
    assert (decision, reasons.partition(" at ")[0]) == ("HOLD", f"`publish` was marked `{state}` by ana")
    airflow.shows_log = lambda query: "dag_id" in query
    assert "set in Browse may have gone unseen" in gate("healthy", **terms)[2][1]


def test_a_skip_from_failing_the_run_in_browse_holds_once_the_run_is_green(gate, airflow):
    moment = set_without_a_process(airflow, "skipped")
    airflow.events.append({"event": "action_set_failed", "owner": "ana", "when": shifted(moment, -0.1)})
    next(run for run in airflow.runs if run["dag_run_id"] == "healthy")["start_date"] = shifted(moment, 1)
    assert "`publish` was marked `skipped` by ana" in gate("healthy", required_success=["end"], not_failed=TASKS[:2])[1]


def test_an_empty_task_without_a_try_is_a_mark_even_without_the_log(gate, airflow):
    airflow.shows_log = lambda query: False
    assert gate("healthy")[0] == "ACCEPT"
    set_without_a_process(airflow, "success")
    assert "`publish` was marked `success` by a person" in gate("healthy")[1]


@pytest.mark.parametrize("ending", ["failed", "skipped"])
def test_endings_that_cross_on_airflow_2_9_are_no_marks(gate, airflow, ending):
    """A success is logged after its callbacks, and another instance may fail a try or skip meanwhile."""
    airflow.reset("2.9.3")
    first, second = instance(airflow, "load", 0), instance(airflow, "load", 1)
    logged = [event for event in airflow.events if (event.get("run_id"), event["event"]) == ("healthy", "success")]
    if ending == "failed":
        second["try_number"] = 2
        airflow.events.append(logged[0] | {"event": "failed", "when": shifted(first["end_date"], 0.01)})
    else:
        second.update(state="skipped", end_date=shifted(first["end_date"], 0.01))
        logged[1]["event"] = "skipped"
    assert gate("healthy", required_success=["end"], not_failed=["load"])[:2] == ("ACCEPT", "")


def test_a_success_that_was_cleared_in_browse_on_airflow_2_9_does_not_cover_a_mark(gate, airflow):
    """`load[0]` fails and is marked. `load[1]` then succeeds, is cleared while the run goes on, and succeeds again."""
    airflow.reset("2.9.3")
    ended = instance(airflow, "load", 0)["end_date"]
    instance(airflow, "load", 1)["try_number"] = 2
    logged = next(event for event in airflow.events if (event.get("run_id"), event["event"]) == ("healthy", "success"))
    airflow.events.append(logged | {"event": "failed", "when": shifted(ended, 0.01)})
    airflow.events.append({"event": "action_clear", "owner": "ana", "when": shifted(ended, 0.2)})
    decision, reasons, _ = gate("healthy")
    assert (decision, "`load[0]` was marked `success`" in reasons) == ("HOLD", True)


@on_each_version
def test_a_success_that_was_cleared_and_then_marked_in_bulk_holds(gate, airflow, version):
    airflow.reset(version)
    assert gate("ui_clear_alone", required_success=["load"])[:2] == ("ACCEPT", "")
    rows = [instance(airflow, "load", index, "ui_clear_alone") for index in (0, 1)]
    kept, again = sorted(rows, key=lambda row: row["try_number"])
    kept["updated"] = again["end_date"]
    assert "was marked `success` by a person" in gate("ui_clear_alone", required_success=["load"])[1]


def test_a_task_that_failed_in_the_queue_and_was_marked_in_bulk_holds(gate, airflow):
    airflow.reset("2.9.3")
    row = instance(airflow, "load", 1)
    row.update(hostname="", start_date=shifted(row["end_date"], 1), duration=-1.0)
    assert "`load[1]` was marked `success` by a person" in gate("healthy")[1]


@pytest.mark.parametrize(
    ("fired", "decision"),
    [
        ("<TaskInstanceState.SUCCESS: 'success'>", "ACCEPT"),
        ("<TaskInstanceState.FAILED: 'failed'>", "HOLD"),
        ("1", "HOLD"),
    ],
)
def test_only_its_log_tells_a_task_that_its_trigger_ended_from_a_mark(gate, airflow, fired, decision):
    ending = {"event": "success", "run_id": "healthy", "map_index": 1}
    airflow.events = [event for event in airflow.events if not ending.items() <= event.items()]
    assert "`load[1]` was marked `success` by a person" in gate("healthy")[1]
    line = f"{{triggerer_job_runner.py:631}} INFO - Trigger {DAG}/healthy/load/1/1 (ID 7) fired: TriggerEvent<{fired}>"
    airflow.logs["load", 1, 1] = line
    assert gate("healthy")[0] == decision


@pytest.mark.parametrize(("version", "said"), [("2.9.3", "may have been deleted"), ("2.11.0", "has 1 instances")])
def test_a_deleted_instance_does_not_go_unsaid(gate, airflow, version, said):
    airflow.reset(version)
    _, reasons, warnings = gate("deleted", required_success=["load"])
    assert said in " ".join([reasons, *warnings])


@on_each_version
def test_a_pruned_log_gives_a_warning_and_no_mark(gate, airflow, version):
    airflow.reset(version)
    airflow.events.clear()
    decision, _, warnings = gate("healthy")
    assert decision == "ACCEPT"
    assert "cannot be ruled out" in warnings[1]


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda tasks: tasks.append(tasks[0] | {"task_id": "extra"}), "(new: `extra`)"),
        (lambda tasks: tasks.pop(0), "(gone: `end`)"),
        (lambda tasks: tasks[0].update(class_ref={"class_name": "BashOperator"}), "(with another operator: `end`)"),
        (list.clear, "did not show the DAG's current tasks"),
    ],
)
def test_a_run_that_does_not_fit_has_only_its_conf(gate, airflow, edit, said):
    edit(airflow.tasks)
    decision, _, [warning] = gate("healthy", source_sha256=source_hash(SOURCE.encode()))
    assert decision == "HOLD"
    assert said in warning
    for run in airflow.runs:
        run["conf"] = {"graph_revision": "v1"}
    assert gate("healthy")[0] == "ACCEPT"


def test_a_dag_whose_tasks_airflow_2_9_fails_to_show_is_judged_by_its_conf_or_else_by_the_inventory(gate, airflow):
    airflow.reset("2.9.3")
    airflow.has_start_date = False
    decision, _, [warning] = gate("healthy")
    assert (decision, "only a contract's inventory" in warning, "`start_date`" in warning) == ("ACCEPT", True, True)
    assert "inventory differs" in gate("healthy", tasks=[*TASKS, "new"])[1]
    airflow.tags = ["graph_revision:v2"]
    assert gate("healthy")[0] == "HOLD"
    for run in airflow.runs:
        run["conf"] = {"graph_revision": "v1"}
    decision, _, [warning] = gate("healthy")
    assert (decision, "not credited" in warning) == ("ACCEPT", True)


def test_what_airflow_2_will_never_show_is_not_waited_for(airflow):
    def verdict():
        return judge_run(airflow_url=airflow.url, dag_id=DAG, run_id="healthy")

    airflow.reset("2.9.3")
    airflow.has_start_date = False
    assert verdict().accepted
    airflow.events.append({"dag_id": DAG, "run_id": "healthy", "event": "success", "when": "soon"})
    assert (verdict().decision, verdict().pending) == ("HOLD", False)


def test_a_bundle_keeps_what_was_current_and_no_token(cli, gate, airflow, tmp_path):
    done = cli("collect", "--dag", DAG, "--run-id", "healthy", "--airflow-url", airflow.url, "--out", tmp_path)
    bundle, live = Path(done.stdout.strip()), gate("healthy")
    airflow.tags = ["graph_revision:v2"]
    assert (gate("healthy")[0], gate("healthy", "--evidence", bundle)) == ("HOLD", live)
    assert not any(FILE_TOKEN in path.read_text() for path in bundle.rglob("*.json"))


def test_pages_that_overlap_lose_no_instance(gate, airflow):
    row = next(each for each in airflow.instances if (each["dag_run_id"], each["task_id"]) == ("healthy", "end"))
    names = [f"step_{number}" for number in range(150)]
    airflow.instances += [row | {"task_id": name} for name in names]
    airflow.tasks += [{"task_id": name} for name in names]
    airflow.shuffles = True
    assert gate("healthy", tasks=[*TASKS, *names])[:2] == ("ACCEPT", "")


def test_only_a_missing_run_is_called_one(cli, gate, airflow):
    assert "has no run `nightly`" in gate("nightly")[1]
    assert "There is no Airflow at" in gate("healthy", "--airflow-url", f"{airflow.url}/elsewhere")[1]
    assert cli("audit", "--dag", "mistyped", "--airflow-url", airflow.url).returncode == 1
    airflow.version = "2.8.4"
    assert "needs 2.9 or later" in gate("healthy")[1]


def test_the_latest_run_is_the_last_in_the_schedule_among_many(cli, airflow, tmp_path):
    def add(run_id, date, interval_end=None, state="success"):
        began = None if state == "queued" else (datetime.now(UTC) - timedelta(hours=1)).isoformat()
        dates = {"logical_date": date, "data_interval_end": interval_end, "start_date": began}
        airflow.runs.append({"dag_id": DAG, "dag_run_id": run_id, "state": state, **dates})

    def chosen(*flags):
        manifest = saved(tmp_path / "contract.json", contract_document(TASKS, dag_id=DAG))
        return json.loads(cli("gate", "--manifest", manifest, "--airflow-url", airflow.url, *flags).stdout)["run_id"]

    airflow.runs.clear()
    add("april", "2026-04-01T00:00:00+00:00", "2026-05-01T00:00:00+00:00")
    for number in range(120):
        add(f"manual_{number}", f"2026-04-15T00:00:00.{number:06}+00:00")
    add("not_due", "2999-01-01T00:00:00+00:00", state="queued")
    assert chosen("--run-id", "latest") == "april"
    add("may", "2026-03-31T00:00:00+00:00", "2026-06-01T00:00:00+00:00", state="queued")
    assert chosen("--run-id", "latest") == "may"
    assert chosen("--logical-date", "2026-04-01T02:00:00+02:00") == "april"
    assert chosen("--logical-date", "2026-04-02") is None
