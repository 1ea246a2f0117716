"""A release's cleared runs have no record of what was left out, and are judged by what they do have."""

import json

import pytest

from tests.releases.test_stores import engine, site

__all__ = ["engine", "site"]

OF_RUN = "run_key = (SELECT key FROM dag_run WHERE run_id = 'accepted')"


@pytest.fixture
def verdict(engine, cli):
    def after(*statements):
        """The statements do to the accepted run what the release's clear did."""
        with engine.begin() as connection:
            for statement in (*statements, "UPDATE dag_run SET clear_number = 1 WHERE run_id = 'accepted'"):
                connection.exec_driver_sql(statement)
        answer = json.loads(cli("explain", "orders", "accepted", "--json").stdout)
        return answer["decision"], " ".join(answer["reasons"]), answer["tasks"]

    return after


def test_a_parent_that_ran_again_alone(verdict):
    again = "try_number = 2, start_date = '2099-01-01 00:00:00.000000'"
    decision, reasons, _ = verdict(f"UPDATE task_instance SET {again} WHERE task_id = 'publish' AND {OF_RUN}")
    assert decision == "HOLD"
    assert "on an earlier try of `publish`" in reasons


def test_a_run_that_moved_to_a_later_version(verdict):
    same = "dag_id, spec_hash, code, source, spec, contract, source_sha256"
    _, _, tasks = verdict(
        f"""INSERT INTO dag_version (uid, number, fingerprint, graph_revision, created_at, {same})
        SELECT 'later', 99, 'later', 'later', '2099-01-01 00:00:00.000000', {same} FROM dag_version
        WHERE key = (SELECT version_key FROM dag_run WHERE run_id = 'accepted')""",
        "UPDATE dag_run SET version_key = (SELECT key FROM dag_version WHERE uid = 'later') WHERE run_id = 'accepted'",
    )
    [revision] = {each["graph_revision"] for row in tasks for each in row["ran_on"]}
    assert revision != "later"
