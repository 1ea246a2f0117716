"""What recent runs teach the proof, and how its findings are counted in them."""

import json
from datetime import timedelta

import pytest

from tests.prover.deployed.mock_airflow import EMPTY, PYTHON, SKIPS_ITSELF, task

on_both = pytest.mark.parametrize("airflow", ["2.11.0", "3.1.3"], indirect=True)
HIDDEN = "hidden_failure", "load"
LIAR = task("load"), task("tidy", "load", rule="all_done")
CHAIN = task("load"), task("report", "load")
JOIN = task("poll"), task("load"), task("end", "poll", "load", operator=EMPTY)


def counted(finding):
    happened = finding["happened"]
    return happened["times"], happened["out_of"], happened["last"] and happened["last"]["run_id"]


def ids(runs):
    return [run["run_id"] for run in runs]


@on_both
def test_a_finding_says_how_often_it_happened_and_when_last(airflow, proved, prove):
    dag = airflow.dag("etl", *LIAR).run().run("a+b/c", load="failed").run(load="failed")
    dag.run(state="failed", load="failed", tidy="failed").run(state="running", load="failed", tidy=None)
    dag.run(ago=timedelta(days=40), load="failed")
    result = proved()
    assert (result["exit"], result["record"]) == (2, "has_lied")
    assert counted(result["found"][HIDDEN]) == (2, 4, "a+b/c")
    link = "/grid?dag_run_id=a%2Bb%2Fc" if airflow.version.startswith("2") else "/runs/a%2Bb%2Fc"
    text = prove().stdout
    assert "happened in 2 of 4 runs, last in `a+b/c`" in text
    assert f"{airflow.url}/dags/etl{link}\n" in text
    assert counted(proved("--history-days", 50)["found"][HIDDEN]) == (3, 5, "a+b/c")


def test_a_cleanup_that_may_raise_is_an_error_only_once_it_has_hidden_a_failure(airflow, proved):
    dag = airflow.dag("etl", *LIAR).run()
    result = proved("--fail-on", "error")
    assert (result["exit"], result["record"], result["found"][HIDDEN]["severity"]) == (0, "can_lie", "warning")
    dag.run(load="failed")
    assert proved("--fail-on", "error")["found"][HIDDEN]["severity"] == "error"


@on_both
@pytest.mark.parametrize("ending", [{}, {"state": "failed", "load": "failed", "end": "upstream_failed"}])
def test_a_task_that_was_seen_to_skip_can_skip(airflow, proved, ending):
    dag = airflow.dag("etl", *JOIN).run()
    assert proved()["message"] == "proved on assumptions, unless `poll` or `load` skips itself"
    dag.run("quiet", **{"poll": SKIPS_ITSELF, "end": "skipped"} | ending)
    finding = proved()["found"][HIDDEN]
    assert (finding["severity"], counted(finding)) == ("warning", (0, 2, None))
    assert "skipped itself in the run `quiet`" in finding["rests_on"]
    dag.run("raced", poll=SKIPS_ITSELF, load="failed", end="skipped")
    assert counted(proved()["found"]["race", "end"]) == (1, 3, "raced")


def test_a_skip_by_a_rule_a_timeout_or_a_clear_teaches_nothing(airflow, proved):
    dag = airflow.dag("etl", *JOIN, task("alert", "load", rule="one_failed"), dag_run_timeout="PT3S")
    dag.run(alert="skipped").run(alert=SKIPS_ITSELF)  # cleared, and then skipped by its rule with its old dates
    dag.run(state="failed", poll=SKIPS_ITSELF, end="skipped", alert="skipped")
    assert proved()["history"]["learned"] == []


@on_both
def test_a_task_that_was_seen_to_skip_others_is_a_branch(airflow, proved):
    sides = task("load", "route"), task("other", "route")
    dag = airflow.dag("etl", task("route", operator="acme.Router"), *sides, task("end", "load", "other"))
    assert "The custom operator of `route` is no branch or short circuit." in proved()["guesses"]
    dag.run("routed", other="skipped", end="skipped")
    result = proved()
    assert result["history"]["learned"] == ["`route` skipped other tasks in the run `routed`."]
    assert result["found"][HIDDEN]["severity"] == "warning"
    dag.run("lying", load="failed", other="skipped", end="skipped")
    result = proved()
    assert counted(result["found"][HIDDEN]) == (1, 2, "lying")
    assert not result["history"]["unexplained"]


@pytest.mark.parametrize("older", [{}, {"without": ["new"]}])
def test_a_custom_branch_is_known_from_the_runs_before_an_edit_too(airflow, proved, older):
    sides = task("load", "route"), task("other", "route")
    dag = airflow.dag("etl", task("route", operator="acme.Router"), *sides, task("end", "load", "other"), task("new"))
    dag.run("routed", other="skipped", end="skipped", version=1, **older)
    result = proved()
    assert result["history"]["learned"] == ["`route` skipped other tasks in the run `routed`."]
    assert result["record"] == "can_lie"


@pytest.mark.parametrize(("airflow", "side"), [("2.11.0", PYTHON), ("3.1.3", "acme.Load")], indirect=["airflow"])
def test_a_join_that_was_skipped_before_its_repair_teaches_nothing(airflow, proved, side):
    pick = task("pick", operator="airflow.operators.python.BranchPythonOperator")
    sides = task("load", "pick", operator=side), task("other", "pick")
    end = task("end", "load", "other", rule="none_failed_min_one_success")
    airflow.dag("etl", pick, *sides, end).run(other="skipped", end="skipped", version=1)
    result = proved()
    assert (result["record"], result["history"]["learned"]) == ("proved_on_assumptions", [])


@on_both
@pytest.mark.parametrize("operator", [PYTHON, "acme.Guard"])
def test_a_task_that_was_seen_to_skip_past_its_children_can(airflow, proved, operator):
    guarded = task("guard", operator=operator), task("other", "guard")
    end = task("end", "load", "other", rule="none_failed", operator=EMPTY)
    airflow.dag("etl", *guarded, task("load"), end).run(other="skipped", end="skipped")
    assert HIDDEN in proved()["found"]


def test_a_leaf_that_has_always_failed_is_taken_for_a_watcher(airflow, proved):
    dag = airflow.dag("etl", task("load"), task("watch", "load", rule="one_failed"))
    dag.run(state="failed", load="failed", watch="failed")
    assert proved()["record"] == "can_lie"
    dag.run(state="failed", load="failed", watch="failed")
    result = proved()
    assert (result["record"], result["guesses"]) == (
        "proved_on_assumptions",
        ["`watch` is a watcher that always fails."],
    )
    dag.run(load="failed")
    assert counted(proved()["found"][HIDDEN]) == (1, 3, "run_2")


def test_a_short_circuit_that_was_seen_to_respect_rules_does(airflow, proved):
    guard = task("guard", operator="airflow.operators.python.ShortCircuitOperator")
    airflow.dag("etl", guard, task("load", "guard"), task("end", "load", rule="none_failed")).run(load="skipped")
    assert "`guard` has ignore_downstream_trigger_rules=False." in proved()["guesses"]


@on_both
@pytest.mark.parametrize("report", ["success", "upstream_failed"])
def test_a_false_green_that_the_proof_did_not_find_is_never_proved(airflow, proved, prove, tmp_path, report):
    dag = airflow.dag("etl", *CHAIN).run().run("marked", load="failed", report=report)
    result = proved("--fail-on", "error")
    assert (result["exit"], result["status"], result["record"]) == (2, "flagged", "has_lied")
    assert ids(result["history"]["unexplained"]) == ["marked"]
    for form in ("text", "github", "sarif"):
        assert "in a way that the proof did not find" in prove("--format", form).stdout
    (baseline := tmp_path / "baseline.json").write_text(prove("--json").stdout)
    assert prove("--baseline", baseline).returncode == 0
    dag.run("another", load="failed", report=report)
    assert prove("--baseline", baseline).returncode == 2


@on_both
def test_runs_with_other_tasks_are_not_counted(airflow, proved):
    dag = airflow.dag("etl", *LIAR).run(load="failed")
    dag.run("old", load="failed", gone="success", version=1).run(without=["tidy"], version=1)
    result = proved()
    assert counted(result["found"][HIDDEN]) == (1, 1, "run_0")
    assert (result["history"]["older_runs"], ids(result["history"]["older_false_greens"])) == (2, ["old"])


@on_both
def test_a_dag_that_lied_before_a_task_was_added_and_still_can_has_lied(airflow, proved, prove, tmp_path):
    dag = airflow.dag("etl", *LIAR, task("new")).run()
    dag.run("old", load="failed", without=["new"], version=1).run(load="failed", without=["new"], version=1)
    result = proved()
    assert (result["record"], result["found"][HIDDEN]["happened"]["older_times"]) == ("has_lied", 2)
    assert "2 times under an earlier graph, and in 0 of 1 run of this one" in prove("--html", "report.html").stdout
    assert result["history"]["older_false_greens"][0]["url"] in (tmp_path / "report.html").read_text()


def test_what_happened_before_an_edit_is_shown_first(airflow, proved):
    airflow.dag("etl", task("fetch"), task("load", "fetch"), LIAR[1]).run(load="failed", gone="success", version=1)
    assert [each["task_id"] for each in proved()["findings"]] == ["load", "fetch"]


@pytest.mark.parametrize(
    ("airflow", "tasks", "record"),
    [("2.11.0", LIAR, "has_lied"), ("2.8.4", CHAIN, "has_lied"), ("2.11.0", CHAIN, "proved_on_assumptions")],
    ids=["can lie", "undecided", "mended"],
    indirect=["airflow"],
)
def test_a_dag_that_lied_before_a_task_was_renamed_has_lied_unless_it_is_proved(airflow, proved, tasks, record):
    airflow.dag("etl", *tasks).run().run(old_load="failed", without=["load"])
    assert proved()["record"] == record


def test_an_earlier_graph_is_judged_by_the_same_contract_and_allowances(airflow, proved, tmp_path):
    dag = airflow.dag("etl", task("load"), task("extra"), task("tidy", "load", "extra", rule="all_done")).run()
    for name in ("load", "extra", "gone", "notify"):
        dag.run(name, version=1, **{"gone": "success", name: "failed"})
    assert ids(proved()["history"]["older_false_greens"]) == ["load", "extra", "gone", "notify"]
    allow = '[[tool.verdag.allow]]\ndag = "etl"\nkind = "{}"\ntask = "{}"\nreason = "optional"\n'.format
    (tmp_path / "pyproject.toml").write_text(allow("hidden_failure", "notify") + allow("silent_skip", "load"))
    tasks = ["load", "extra", "tidy"]
    contract = {"dag_id": "etl", "graph_revision": "v1", "task_inventory": tasks, "required_success": ["load"]}
    (file := tmp_path / "contract.json").write_text(json.dumps(contract))
    assert ids(proved("--contract", file)["history"]["older_false_greens"]) == ["load", "gone"]


def test_a_task_that_ran_against_its_rule_is_not_said_never_to_have_run(airflow, proved):
    airflow.dag("etl", task("start", operator=EMPTY), task("alert", "start", rule="one_failed")).run()
    finding = proved()["found"]["never_runs", "alert"]
    assert (finding["severity"], counted(finding)) == ("warning", (1, 1, "run_0"))


def test_it_is_said_when_skips_were_looked_for_in_only_some_runs(airflow, prove):
    dag = airflow.dag("etl", task("load", is_mapped=True))
    for _ in range(12):
        dag.run(load=["success"] * 60)
    assert "Skips were looked for in 10 of 12 runs." in prove().stdout


def test_an_older_version_counts_only_if_this_graph_could_have_given_its_run(airflow, proved):
    airflow.dag("etl", *LIAR).run(load="failed", version=1)
    assert counted(proved()["found"][HIDDEN]) == (1, 1, "run_0")
    airflow.dag("etl", *CHAIN).run().run("before_the_repair", load="failed", version=1)
    result = proved()
    assert (result["exit"], result["record"]) == (0, "proved_on_assumptions")
    assert ids(result["history"]["older_false_greens"]) == ["before_the_repair"]


def test_a_run_that_was_cleared_onto_the_latest_version_is_of_this_graph(airflow, proved):
    airflow.dag("etl", *CHAIN).run("cleared", load="failed", version=[1, 2])
    result = proved()
    assert (result["exit"], result["record"], ids(result["history"]["unexplained"])) == (2, "has_lied", ["cleared"])


def test_a_teardown_or_an_allowed_finding_is_no_lie(airflow, proved, tmp_path):
    airflow.dag("etl", task("load"), task("drop", "load", rule="all_done_setup_success")).run(drop="failed")
    assert proved()["record"] == "proved_on_assumptions"
    airflow.dag("etl", *LIAR).run(load="failed")
    allowance = '[[tool.verdag.allow]]\ndag = "etl"\nkind = "hidden_failure"\ntask = "load"\nreason = "optional"'
    (tmp_path / "pyproject.toml").write_text(allowance)
    result = proved()
    assert (result["exit"], result["record"], counted(result["allowed"][0])[0]) == (0, "proved_on_assumptions", 1)


@pytest.mark.parametrize("airflow", ["2.8.4"], indirect=True)
def test_an_undecided_dag_has_lied_unless_the_team_allows_that_failure(airflow, proved, tmp_path):
    airflow.dag("etl", *LIAR).run(load="failed")
    result = proved()
    assert (result["exit"], result["record"], result["complete"]) == (2, "has_lied", False)
    allowance = '[[tool.verdag.allow]]\ndag = "etl"\nkind = "hidden_failure"\ntask = "load"\nreason = "optional"'
    (tmp_path / "pyproject.toml").write_text(allowance)
    result = proved()
    assert (result["exit"], result["record"]) == (1, "undecided")


def test_a_contract_names_its_dag_and_makes_a_skip_count(airflow, proved, tmp_path):
    airflow.dag("other", *LIAR)
    airflow.dag("etl", *CHAIN).run().run(load=SKIPS_ITSELF, report="skipped")
    tasks = ["load", "report"]
    contract = {"dag_id": "etl", "graph_revision": "v1", "task_inventory": tasks, "required_success": tasks}
    (file := tmp_path / "contract.json").write_text(json.dumps(contract))
    assert counted(proved("--contract", file)["found"]["silent_skip", "load"]) == (1, 2, "run_1")


@on_both
def test_a_dag_that_runs_every_minute_takes_few_requests(airflow, proved):
    dag = airflow.dag("etl", *LIAR)
    for number in range(1_500):
        dag.run(load="failed" if number in (700, 900, 1_200) else "success")
    result = proved()
    assert counted(result["found"][HIDDEN]) == (2, 1_000, "run_700")
    assert result["history"]["left_out"] == 500
    assert len(airflow.requests) < 35


def test_runs_beyond_the_limits_are_not_counted_as_sound(airflow, proved):
    dag = airflow.dag("etl", *LIAR)
    for _ in range(600):
        dag.run(load="failed")
    result = proved()
    times, out_of, _ = counted(result["found"][HIDDEN])
    assert times == out_of == 600 - result["history"]["left_out"] < 600


@on_both
def test_runs_that_are_wider_than_a_page_are_read_whole(airflow, proved):
    airflow.page = 30
    dag = airflow.dag("etl", task("load", is_mapped=True), LIAR[1])
    dag.run(load=["success"] * 120).run(load=[*["success"] * 119, "failed"]).run(load=["success"])
    assert counted(proved()["found"][HIDDEN]) == (1, 3, "run_1")


def test_no_run_slips_between_pages_when_another_is_cleared(airflow, proved):
    airflow.page = 2
    dag = airflow.dag("etl", *LIAR).run().run().run("lying", load="failed").run()
    airflow.faults[r"dagRuns\?"] = lambda page: dag.runs[0].update(state="queued") or page
    assert counted(proved()["found"][HIDDEN]) == (1, 3, "lying")


@pytest.mark.parametrize(
    "fault", [403, lambda page: page | {"task_instances": page["task_instances"][:1] * 2}], ids=["refused", "repeats"]
)
def test_runs_that_cannot_be_read_leave_the_proof_and_fail_the_command(airflow, proved, prove, fault):
    airflow.dag("etl", *CHAIN).run()
    airflow.faults["taskInstances"] = fault
    result = proved()
    assert (result["exit"], result["status"], result["history"]) == (1, "conditional", None)
    assert "Its runs could not be read." in prove().stdout
    assert prove("--history-days", 0).returncode == 0
