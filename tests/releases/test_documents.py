"""The files that a release wrote for its users mean today what they meant then."""

import json
import shutil

import pytest

from tests.releases import scenario, stored
from tests.releases.comparing import assert_kept, without
from tests.support.cli import verdag


@pytest.fixture
def documents(release, tmp_path, monkeypatch):
    folder = shutil.copytree(release / "documents", tmp_path / "documents")
    stored.unpack(stored.read(folder / "project.json"), folder)
    monkeypatch.chdir(folder)
    return folder


def test_bundles_contracts_and_specs_give_the_same_answers(documents, cli):
    then = stored.read(documents / "commands.json")
    assert {each["printed"].get("decision") for each in then.values()} >= {"ACCEPT", "REPAIR", "HOLD"}
    assert_kept(then, {command: scenario.answer_of(cli(*command.split())) for command in then})


@pytest.mark.parametrize("source", ["store", "rest"])
def test_an_altered_bundle_is_still_held(documents, cli, source):
    bundle = documents / source / "orders__accepted"
    gate = "gate", "--manifest", "orders.contract.json", "--run-id", "accepted", "--evidence", bundle
    assert json.loads(cli(*gate).stdout)["decision"] == "ACCEPT"
    min((bundle / "logs").iterdir()).write_text("another log")
    assert json.loads(cli(*gate).stdout)["decision"] == "HOLD"


@pytest.mark.slow
def test_a_spec_keeps_its_hash_and_runs_and_a_ledger_still_matches(documents):
    """The spec has no revision tag, so its run's `graph_revision` is its hash."""
    then = stored.read(documents / "runs.json")
    now = {command: scenario.answer_of(verdag(*command.split())) for command in then}
    assert_kept(without(then, "start_date", "end_date", "run_id", "bundle", "seconds"), now)
