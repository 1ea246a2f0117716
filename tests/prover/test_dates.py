"""A task outside its own dates is skipped, and the prover knows it."""

import json
import shlex
from datetime import UTC, datetime, timedelta

import pytest

from tests.core.planner.play import NOW
from tests.support.specs import dag, task
from verdag import testing
from verdag.prover import prove

DAY = timedelta(days=1)
RETIRED = dag(task("load"), task("export", "load", end_date=NOW))


def test_a_leaf_past_its_end_date_hides_a_failure_and_the_command_replays_it(cli, saved):
    done = cli("prove", saved(RETIRED), "--json")
    [proof] = json.loads(done.stdout)["dags"]
    [finding], [cause] = proof["findings"], proof["causes"]
    assert (done.returncode, finding["kind"], finding["task_id"]) == (2, "hidden_failure", "load")
    assert finding["witness"]["logical_date"] == "2026-01-02T00:00:00+00:00"
    assert "skipped outside its own dates" in cause["message"]
    assert cause["repairs"][0]["summary"] == "add the verdict leaf `verdict` below `load`"
    replayed = json.loads(cli(*shlex.split(finding["witness"]["command"])[1:], "--json").stdout)
    assert replayed["run_state"] == "success"
    assert {each["task_id"]: each["state"] for each in replayed["tasks"]} == {"load": "failed", "export": "skipped"}


@pytest.mark.parametrize(("date", "state"), [(None, "failed"), ("2026-01-01", "failed"), ("2026-01-02", "success")])
def test_a_scenario_can_have_a_logical_date(saved, date, state):
    testing.assert_ends(saved(RETIRED), state, outcomes={"load": "fail"}, logical_date=date)


def test_a_logical_date_that_is_no_date_is_refused(cli, saved):
    done = cli("simulate", saved(RETIRED), "--logical-date", "soon")
    assert (done.returncode, "--logical-date is not a date" in done.stderr) == (1, True)


@pytest.mark.parametrize(("gap", "hidden"), [(timedelta(), False), (timedelta(seconds=1), True), (9 * DAY, True)])
def test_a_successor_covers_for_a_retired_leaf_unless_there_is_a_gap(gap, hidden):
    proof = prove(dag(*RETIRED.tasks, task("successor", "load", start_date=NOW + gap)))
    dates = [finding.witness.scenario.logical_date for finding in proof.findings]
    assert (proof.complete, [NOW < date < NOW + gap for date in dates]) == (True, [True] * hidden)


def test_dates_that_no_run_can_be_outside_of_hide_nothing():
    always = {"start_date": datetime.min.replace(tzinfo=UTC), "end_date": datetime.max.replace(tzinfo=UTC)}
    proof = prove(dag(task("load"), task("export", "load", **always)))
    assert (proof.complete, proof.findings) == (True, [])


def test_a_witness_names_a_date_only_if_it_needs_one():
    proof = prove(dag(task("load", end_date=NOW), task("tidy", "load", rule="all_done")))
    assert [finding.witness.scenario.logical_date for finding in proof.findings] == [None]
