import json
import os
import pty
import subprocess
import sys

import pytest

from tests.gate.lab import OWNERS, STEPS, contract_document, decided, evidence_document, saved
from tests.support.cli import VERDAG

FAILED = dict.fromkeys(STEPS, "success") | {"transform": "failed"}


@pytest.fixture
def gate(cli, tmp_path):
    def call(*more, terms=None, seen=None):
        manifest = saved(tmp_path / "contract.json", terms or contract_document())
        file = saved(tmp_path / "run.json", seen or evidence_document())
        return cli("gate", "--manifest", manifest, "--run-id", "r", "--evidence", file, *more)

    return call


def test_a_bare_file_is_judged_with_a_warning_or_held(gate):
    done = gate()
    assert decided(done) == ("ACCEPT", "")
    assert "bare file" in done.stderr
    decision, reasons = decided(gate(terms=contract_document(require_provenance=True)))
    assert decision == "HOLD"
    assert "require_provenance" in reasons


def test_the_decision_written_in_a_file_counts_for_nothing(gate):
    assert decided(gate(seen=evidence_document(FAILED, decision="ACCEPT", reasons=[])))[0] == "REPAIR"


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"required_success": []}, "requires nothing"),
        ({"required_success": ["Publish"]}, "`Publish` outside"),
        ({"one_of": [["publish", "other"]]}, "`other` outside"),
        ({"one_of": [[]]}, "empty list"),
        ({"required_sucess": []}, "required_sucess"),
        ({"owners": {"team": "x"}}, "team"),
        ({"graph_revision": None}, "names no revision"),
        ({"source_sha256": "abc"}, "64 hex digits"),
        ({"expected_run_state": "running"}, "`running`"),
        ({"allow_marked": "false"}, "allow_marked"),
        ({"dag_id": "\ud800"}, "surrogate"),
    ],
)
def test_a_bad_contract_is_an_error(gate, members, cause):
    done = gate(terms=contract_document(**members))
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    "content",
    [None, b"", b"[]", b"\xff\xfe\xfd", b'{"tasks": 3}', b"[" * 100_000, b'{"complete": false, "complete": true}'],
    ids=["missing", "empty", "list", "binary", "wrong type", "deep", "repeated key"],
)
def test_evidence_that_cannot_be_read_holds(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "run.json").write_bytes(content)
    manifest = saved(tmp_path / "contract.json", contract_document())
    decision, reasons = decided(
        cli("gate", "--manifest", manifest, "--run-id", "r", "--evidence", tmp_path / "run.json")
    )
    assert decision == "HOLD"
    assert "cannot be read" in reasons


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_bom_or_crlf_changes_nothing(cli, tmp_path, encoding, newline):
    for name, document in (("contract", contract_document()), ("run", evidence_document(FAILED))):
        (tmp_path / name).write_text(json.dumps(document, indent=2), encoding=encoding, newline=newline)
    done = cli("gate", "--manifest", tmp_path / "contract", "--run-id", "r", "--evidence", tmp_path / "run")
    assert decided(done) == ("REPAIR", "`transform` failed.")


def test_the_command_runs_only_after_accept(gate, tmp_path):
    touch = ["--", sys.executable, "-c", "import sys; open(sys.argv[1], 'x')", tmp_path / "released; --out"]
    assert gate(*touch, seen=evidence_document(FAILED)).returncode == 2
    assert "after `--`" in gate("touch", touch[-1]).stderr
    assert not touch[-1].exists()
    assert gate(*touch).returncode == 0
    assert touch[-1].exists()
    assert gate(*touch).returncode == 3
    assert gate("--", tmp_path / "no such program").returncode == 3


def test_the_record_replaces_an_older_one_and_never_an_input(gate, tmp_path):
    record = tmp_path / "records" / "decision.json"
    gate("--out", record)
    gate("--out", record, terms=contract_document(owners=OWNERS), seen=evidence_document(FAILED))
    written = json.loads(record.read_text())
    assert (written["decision"], written["run_id"], written["owners"]) == ("REPAIR", "r", OWNERS)
    assert os.listdir(record.parent) == ["decision.json"]  # noqa: PTH208
    assert gate("--out", tmp_path / "contract.json").returncode == 1


@pytest.mark.parametrize("mistake", [["--release", "no such file"], ["--wait", "soon"]])
def test_an_error_leaves_no_older_record_and_spares_other_files(gate, tmp_path, mistake):
    record = tmp_path / "decision.json"
    gate("--out", record)
    gate("--out", record, "--help")
    assert json.loads(record.read_text())["decision"] == "ACCEPT"
    assert gate(*mistake, "--out", record).returncode == 1
    assert not record.exists()
    assert gate(*mistake, "--out", tmp_path / "run.json").returncode == 1
    assert (tmp_path / "run.json").exists()


@pytest.mark.parametrize("more", [["--airflow-url", "http://127.0.0.1"], ["--wait", "nan"], ["--wait", "-1"]])
def test_a_usage_error_exits_with_1(gate, more):
    assert gate(*more).returncode == 1


def release(restore=None, **members):
    way_back = {"revision": "v0", "approved_by": "release-desk", "task_inventory": STEPS} | (restore or {})
    return {"dag_id": "d", "new_revision": "v1", "restore": way_back, "owners": OWNERS} | members


@pytest.mark.parametrize(
    ("record", "seen", "decision", "cause"),
    [
        (release(), evidence_document(FAILED), "REVERT", "Restore `v0`"),
        (release(), evidence_document(), "ACCEPT", ""),
        (release(), evidence_document(FAILED, complete=False), "HOLD", "not complete"),
        (release(new_revision="v2"), evidence_document(FAILED), "REPAIR", "does not apply"),
        (release(dag_id="other"), evidence_document(FAILED), "REPAIR", "does not apply"),
        (release({"approved_by": None}), evidence_document(FAILED), "REPAIR", "No one has approved"),
        (release({"task_inventory": STEPS[:-1]}), evidence_document(FAILED), "HOLD", "missing `cleanup`"),
    ],
)
def test_revert_needs_a_release_record_that_fits(gate, tmp_path, record, seen, decision, cause):
    answer, reasons = decided(gate("--release", saved(tmp_path / "release.json", record), seen=seen))
    assert answer == decision
    assert cause in reasons


@pytest.mark.parametrize("record", [release(owners={"dag": "orders"}), release({"revision": "v1"}), {}])
def test_a_bad_release_record_is_an_error(gate, tmp_path, record):
    assert gate("--release", saved(tmp_path / "release.json", record)).returncode == 1


def test_a_terminal_gets_a_readable_view_that_evidence_cannot_steer_and_no_airflow_is_imported(tmp_path):
    seen = evidence_document(FAILED)
    seen["tasks"][1]["reason"] = "[bold]\x1b]0;title\x07"
    files = ["--manifest", saved(tmp_path / "c", contract_document()), "--evidence", saved(tmp_path / "e", seen)]
    screen, terminal = pty.openpty()
    command = [VERDAG[0], "-X", "importtime", *VERDAG[1:], "gate", "--run-id", "r", *files]
    done = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, text=True, check=False)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert done.returncode == 2
    assert "REPAIR" in shown
    assert r"`transform` failed: [bold]\x1b]0;title\x07." in shown
    imported = {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "verdag" in imported
    assert imported.isdisjoint({"airflow", "sqlalchemy", "httpx"})
