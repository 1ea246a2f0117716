"""From what a server shows to a graph: nothing that is guessed goes unsaid, or makes an error."""

import shlex

import pytest

from tests.prover.deployed.mock_airflow import EMPTY, task
from verdag.core.model.spec import Mapping, Output
from verdag.core.model.spec_format import load_spec

PYTHON = "airflow.providers.standard.operators.python"
END = task("end", "load", "other", operator=EMPTY)


def test_a_deployed_dag_is_never_plainly_proved(airflow, proved):
    airflow.dag("etl", task("load"), nodes=[{"id": "load"}])
    result = proved()
    assert (result["exit"], result["status"], result["message"]) == (0, "conditional", "proved on assumptions")
    assert result["guesses"] == []
    assert "Airflow 3.1.3" in " ".join(result["assumptions"])


def test_verdags_own_server_is_proved_by_the_engines_rules(airflow, proved, prove):
    airflow.git_version = "verdag 1.0"
    airflow.dag("etl", task("load"))
    assert proved()["airflow_version"] is None
    assert "The rules are those of Verdag's engine." in prove().stdout


@pytest.mark.parametrize(
    ("operator", "severity"), [(f"{PYTHON}.BranchPythonOperator", "error"), ("acme.SizeBranchOperator", "warning")]
)
def test_a_branch_that_is_known_only_by_its_name_makes_no_error(airflow, proved, operator, severity):
    airflow.dag("etl", task("pick", operator=operator), task("load", "pick"), task("other", "pick"), END)
    assert proved()["found"]["hidden_failure", "load"]["severity"] == severity


def test_a_branch_that_may_follow_only_whole_groups_makes_no_error(airflow, proved):
    firsts = (task(name, "pick") for name in ("g.a", "g.b", "other"))
    airflow.dag("etl", task("pick", operator=f"{PYTHON}.BranchPythonOperator"), *firsts, task("g.end", "g.a", "g.b"))
    finding = proved()["found"]["hidden_failure", "g.a"]
    assert finding["rests_on"] == "the guess that `pick` can follow a part of a task group"


def test_how_far_a_short_circuit_reaches_is_a_guess(airflow, proved):
    guard = task("guard", operator=f"{PYTHON}.ShortCircuitOperator")
    end = task("end", "load", "other", rule="none_failed", operator=EMPTY)
    airflow.dag("etl", guard, task("other", "guard"), task("load"), end)
    finding = proved()["found"]["hidden_failure", "load"]
    assert finding["severity"] == "warning"
    assert finding["rests_on"] == "the guess that `guard` has ignore_downstream_trigger_rules=True"


@pytest.mark.parametrize("airflow", ["2.9.3", "3.0.6"], indirect=True)
@pytest.mark.parametrize("is_shown", [True, False])
def test_setups_and_mapped_groups_come_from_the_ui_or_are_guessed(airflow, proved, tmp_path, is_shown):
    def node(node_id, role=None, **more):
        if airflow.version.startswith("2"):
            return {"id": node_id, "value": {"setupTeardownType": role, "isMapped": bool(more)}, **more}
        return {"id": node_id, "setup_teardown_type": role, "is_mapped": bool(more), **more}

    nodes = [node("up", "setup"), node("g", children=[node("g.a"), node("g.b")]), node("down", "teardown")]
    tasks = task("up"), task("g.a", "up"), task("g.b", "g.a"), task("down", "up", "g.b", rule="all_done_setup_success")
    airflow.dag("etl", *tasks, nodes=nodes if is_shown else None).run(**{"g.a": ["success"], "g.b": ["success"]})
    guesses = proved("--specs", tmp_path)["guesses"]
    up, first, second, down = load_spec(tmp_path / "etl.json").tasks
    assert (up.role, down.role) == ("setup", "teardown")
    assert first.mapping == second.mapping == Mapping(Output("up"), "g")
    assert "`g` is mapped over the result of `up`." in guesses
    assert "`down` is a teardown with on_failure_fail_dagrun=False." in guesses
    assert ("`up` is a setup task." in guesses) != is_shown


@pytest.mark.parametrize("airflow", ["2.11.0"], indirect=True)
def test_every_output_says_that_a_dag_is_undecided(airflow, proved, prove, tmp_path):
    airflow.dag("etl", task("load"), task("pick", "load", rule="all_done_min_one_success"))
    result = proved("--html", "report.html")
    assert (result["exit"], result["status"], result["record"]) == (1, "undecided", "undecided")
    assert "On Airflow 2.11.0, <code>pick</code>" in (tmp_path / "report.html").read_text()
    for form in ("text", "github", "sarif"):
        said = prove("--format", form).stdout
        assert "undecided on Airflow 2.11.0" in said
        assert result["unmodelled"][0]["reason"] in said


def test_only_a_saved_graph_has_a_command_and_it_replays_the_finding(airflow, proved, cli):
    airflow.dag("etl", task("load"), task("end", "load", rule="all_done", operator=EMPTY))
    assert proved()["findings"][0]["witness"]["command"] is None
    result = proved("--specs", "my specs")
    replay = cli(*shlex.split(result["findings"][0]["witness"]["command"])[1:], "--json")
    assert (replay.returncode, '"failed"' in replay.stdout) == (0, True)
    assert result["causes"][0]["repairs"][0]["words"]
