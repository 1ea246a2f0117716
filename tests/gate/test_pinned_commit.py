"""A contract that pins the commit of a DAG bundle."""

import json

import pytest

from tests.gate.lab import REPAIRED, contract, decided, evidence, judge, saved
from tests.gate.sources.test_rest_after_people import HEALTHY, run_again
from verdag.core.model.errors import InvalidInput
from verdag.gate.diff import compare_contracts

COMMIT, OTHER = "8dd419ae919d57096672cd7e5eeeb05e9cb9e67a", "8dd419b" + "0" * 33


@pytest.mark.parametrize(
    ("pinned", "shown", "reason"),
    [
        (COMMIT, COMMIT, None),
        (COMMIT[:7].upper(), COMMIT, None),
        (COMMIT[:6], COMMIT, "The run's commit is"),
        (COMMIT[:7], OTHER, "The run's commit is"),
        ("2027010", "20270101", "The run's commit is"),  # of another kind of bundle, which has no short form
        (COMMIT, None, "Nothing shows that the run is of the commit"),
    ],
)
@pytest.mark.parametrize("revision", ["v1", None])
def test_the_commit_must_be_shown_whatever_else_is(pinned, shown, reason, revision):
    verdict = judge(contract(bundle_version=pinned, graph_revision=revision), evidence(bundle_version=shown), "r")
    assert (verdict.decision, [each[: len(reason)] for each in verdict.reasons]) == (
        ("HOLD", [reason]) if reason else ("ACCEPT", [])
    )


def test_an_empty_pin_is_refused_and_dropping_one_is_weaker():
    with pytest.raises(InvalidInput, match="empty `bundle_version`"):
        contract(bundle_version=" ")
    assert "commit" in compare_contracts(contract(bundle_version=COMMIT), contract()).weaker[0]


@pytest.fixture
def gate(cli, server, tmp_path):
    def call(*source, **members):
        terms = saved(tmp_path / "contract.json", json.loads(REPAIRED.read_text()) | members)
        return decided(
            cli("gate", "--contract", terms, "--run-id", "healthy", *(source or ("--airflow-url", server.url)))
        )

    return call


def test_on_airflow_only_the_runs_own_commit_counts(gate, server):
    run = server.runs[HEALTHY]["run"]
    run["dag_versions"][0]["bundle_version"] = OTHER  # Airflow moves this one along with the bundle
    assert "Nothing shows" in gate(bundle_version=OTHER)[1]
    run["bundle_version"] = COMMIT
    assert gate(bundle_version=COMMIT) == ("ACCEPT", "")
    assert gate(bundle_version=OTHER)[0] == "HOLD"


def test_what_verdag_shows_for_a_plain_folder_is_no_commit(gate, server):
    run = server.runs[HEALTHY]["run"]
    run["bundle_version"] = run["dag_versions"][0]["id"].replace("-", "")
    assert "Nothing shows" in gate(bundle_version=run["bundle_version"])[1]


def test_on_airflow_work_from_before_a_clear_is_of_no_known_commit(gate, server, cli, tmp_path):
    server.runs[HEALTHY]["run"]["bundle_version"] = COMMIT
    run_again(server, "publish", "cleanup", "verdict")
    assert gate() == ("ACCEPT", "")
    decision, reason = gate(bundle_version=COMMIT)
    assert decision == "HOLD"
    assert reason.startswith("`prepare` and `transform` ran on a commit that Airflow does not show")
    collected = cli(
        "collect", "--dag", "lab_repaired", "--run-id", "healthy", "--airflow-url", server.url, "--out", tmp_path
    )
    assert gate("--evidence", collected.stdout.strip(), bundle_version=COMMIT) == (decision, reason)
