"""Campaigns on Verdag's own engine, and the gate on the runs that they leave in the store."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.gate.lab import FLAWED, LAB, REPAIRED, decided, saved
from tests.support.cli import verdag
from verdag.gate.campaigns.ledger import load_ledger

LEDGER = LAB / "ledger.json"


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERDAG_HOME", str(folder / "home"))
        done = verdag("test", LEDGER, "--json", "--junit", "campaign.xml", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder, json.loads(done.stdout)["cases"]


@pytest.fixture
def cases(campaign, monkeypatch):
    folder, cases = campaign
    monkeypatch.chdir(folder)
    monkeypatch.setenv("VERDAG_HOME", str(folder / "home"))
    return cases


def test_only_the_healthy_repaired_run_is_accepted(cases):
    assert [case["decision"] for case in cases] == ["REPAIR", "REPAIR", "ACCEPT", "REPAIR", "REPAIR", "REPAIR"]
    assert all(case["topology_checked"] for case in cases)
    assert all("`transform` was skipped: it skipped itself" in " ".join(case["reasons"]) for case in cases[4:])
    suite = ElementTree.parse("campaign.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), len(suite)) == ("6", "0", 6)


def test_the_store_and_the_bundle_give_the_same_answer(cli, cases):
    for case in cases:
        gate = ["gate", "--manifest", LAB / f"{case['dag_id']}.contract.json", "--run-id", case["run_id"]]
        expected = (case["decision"], " ".join(case["reasons"]))
        assert decided(cli(*gate)) == decided(cli(*gate, "--evidence", case["bundle"])) == expected


def test_latest_and_a_run_that_is_not_there(cli, cases):
    assert decided(cli("gate", "--manifest", FLAWED, "--run-id", "latest"))[0] == "REPAIR"
    decision, reasons = decided(cli("gate", "--manifest", REPAIRED, "--run-id", "other"))
    assert decision == "HOLD"
    assert "has no run `other`" in reasons


def test_a_bundle_from_the_store_has_the_logs_of_the_tries_that_ran(cases):
    bundle = Path(cases[0]["bundle"])
    record = json.loads((bundle / "bundle.json").read_text())
    logs = {log["task"]: (bundle / log["file"]).read_text() for log in record["logs"]}
    assert set(logs) == {"transform", "cleanup"}
    assert "fails on purpose" in logs["transform"]
    assert record["versions"]["database"].startswith("sqlite 3.")


def test_an_audit_uses_the_stored_contracts(cli, cases):
    done = cli("audit", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["green_runs"]) == (2, 3)
    assert [each["run_id"] for each in found["findings"]] == [cases[0]["run_id"], cases[5]["run_id"]]
    assert cli("audit", "--since", "2999-01-01").returncode == 0
    assert cli("audit", "--dag", "mistyped").returncode == 1


@pytest.mark.slow
def test_a_mismatch_is_a_hold_and_the_ledger_stays(tmp_path):
    ledger = json.loads(LEDGER.read_text())
    dag = ledger["dags"][1]
    healthy = dag["cases"][1]
    ledger["dags"], dag["cases"] = [dag], [healthy]
    healthy.update(name="<healthy> & \x01", run_state="failed", decision="REPAIR")
    healthy["tasks"]["publish"] = "skipped"
    dag["topology"].update(leaves=["cleanup"], rules={})
    dag["topology"]["parents"]["verdict"] = ["cleanup"]
    shutil.copytree(LAB, tmp_path, dirs_exist_ok=True)
    before = saved(tmp_path / "ledger.json", ledger).read_bytes()
    done = verdag("test", "ledger.json", "--junit", "out.xml", cwd=tmp_path)
    failure = ElementTree.parse(tmp_path / "out.xml").find("testsuite/testcase/failure")
    assert (done.returncode, failure.get("type")) == (2, "HOLD")
    assert failure.text.splitlines() == [
        "The leaves are [fail_if_skipped, verdict], not [cleanup].",
        "The list of parents of `verdict` is [cleanup, prepare, publish, transform], and the ledger says [cleanup].",
        "The rule of `cleanup` is all_done, and the ledger says all_success.",
        "The rule of `verdict` is none_failed, and the ledger says all_success.",
        "The rule of `fail_if_skipped` is all_skipped, and the ledger says all_success.",
        "The state of `publish` is success, and the ledger says skipped.",
        "The run's state is `success`, not `failed`.",
        "The decision is ACCEPT, not REPAIR.",
    ]
    assert (tmp_path / "ledger.json").read_bytes() == before
    assert len(list(tmp_path.glob("evidence/*/evidence.json"))) == 1


def test_a_run_that_airflow_does_not_start_is_a_hold(cli, server, tmp_path):
    done = cli("test", LEDGER, "--airflow-url", server.url, "--out", tmp_path, "--json")
    assert done.returncode == 2
    assert {case["decision"] for case in json.loads(done.stdout)["cases"]} == {"HOLD"}


def test_junit_is_never_written_over_the_ledger(cli, tmp_path):
    ledger = shutil.copy(LEDGER, tmp_path)
    assert "would write over an input" in cli("test", ledger, "--junit", ledger).stderr


def test_a_bom_crlf_or_another_letter_case_changes_nothing(tmp_path):
    text = LEDGER.read_text().replace("REPAIR", "repair").replace('"failed"', '"Failed"')
    (tmp_path / "ledger.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_ledger(tmp_path / "ledger.json") == load_ledger(LEDGER)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"ACCEPT"', '"PASS"', "`PASS` is not a decision"),
        ('"all_done"', '"all_dun"', "not a trigger rule"),
        ('"skipped"', '"running"', "not a state that a task ends in"),
        ('["verdict",', '["end",', "no entry for `end`"),
        ('"healthy"', '"cleanup fails"', "two cases"),
        ('"conf"', '"config"', "config"),
        ('"file": "lab.py",', "", "without a `file`"),
    ],
)
def test_a_bad_ledger_is_an_error(cli, tmp_path, old, new, cause):
    (tmp_path / "ledger.json").write_text(LEDGER.read_text().replace(old, new))
    done = cli("test", tmp_path / "ledger.json")
    assert done.returncode == 1
    assert cause in done.stderr
