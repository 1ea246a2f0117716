import hashlib
import json
import shutil
from pathlib import Path

import pytest

from tests.gate.faulty_airflow import PASSWORD, TOKEN
from tests.gate.lab import FLAWED, REPAIRED, contract_document, decided, evidence_document, saved


@pytest.fixture
def collect(cli, server, tmp_path):
    def call(manifest=REPAIRED, run_id="healthy", status=0):
        done = cli(
            "collect",
            "--manifest",
            manifest,
            "--run-id",
            run_id,
            "--airflow-url",
            server.url,
            "--out",
            tmp_path / "out",
        )
        assert done.returncode == status, done.stderr
        return Path(done.stdout.strip())

    return call


@pytest.fixture
def gate(cli):
    return lambda bundle, manifest=REPAIRED, run_id="healthy": decided(
        cli("gate", "--manifest", manifest, "--run-id", run_id, "--evidence", bundle)
    )


def writable_copy(bundle):
    copy = shutil.copytree(bundle, bundle.with_name("copy"), copy_function=shutil.copyfile)
    for folder in (copy, copy / "raw", copy / "logs"):
        folder.chmod(0o755)
    return copy


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    saved(path, document)


def rehash(bundle):
    def update(evidence):
        evidence["files"] = {
            name: hashlib.sha256((bundle / name).read_bytes()).hexdigest() for name in evidence["files"]
        }

    edit(bundle / "evidence.json", update)


def test_a_bundle_is_read_only_whole_and_never_written_over(collect, gate, tmp_path):
    bundle = collect()
    assert list((tmp_path / "out").iterdir()) == [tmp_path / "out" / "lab_repaired__healthy"] == [bundle]
    assert not any(path.stat().st_mode & 0o222 for path in [bundle, *bundle.rglob("*")])
    files = {path.relative_to(bundle).as_posix(): path.read_bytes() for path in bundle.rglob("*") if path.is_file()}
    hashes = json.loads(files.pop("evidence.json"))["files"]
    assert hashes == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    strict = saved(tmp_path / "strict.json", json.loads(REPAIRED.read_text()) | {"require_provenance": True})
    assert gate(bundle, strict) == gate(bundle / "evidence.json", strict) == ("ACCEPT", "")
    collect(status=1)
    assert files["bundle.json"] == (bundle / "bundle.json").read_bytes()


def test_a_bundle_says_what_ran_and_what_the_source_could_not_give(collect):
    record = json.loads((collect(run_id="cleared") / "bundle.json").read_text())
    assert record["versions"] == {
        "airflow": "3.3.2",
        "python": "unavailable",
        "providers": {"apache-airflow-providers-standard": "1.22.1"},
        "executor": "unavailable",
        "database": "unavailable",
    }
    assert (record["trigger"]["triggered_by"], record["topology"]["leaves"]) == ("rest_api", ["verdict"])
    assert record["topology"]["rules"]["cleanup"] == "all_done"
    assert [poll["run_state"] for poll in record["polls"]] == ["success"]
    assert len(record["source_sha256"]) == len(record["contract_sha256"]) == 64
    logs = [(log["task"], log["try_number"]) for log in record["logs"]]
    assert logs == [("cleanup", 1), ("cleanup", 2), ("transform", 1), ("transform", 2)]


def test_no_credential_enters_a_bundle(collect, gate, server):
    conf = {
        "db": {"Password": "in-conf"},
        "dsn": "postgresql://etl:in-url@db/x",
        "note": "api_key=in-text",
        "day": "kept",
    }
    server.runs["lab_repaired/healthy"]["run"]["conf"] = conf
    server.dags["lab_repaired"]["source"] += "KEY = 'in-source'"
    bundle = collect()
    everything = "".join(path.read_text() for path in bundle.rglob("*") if path.is_file())
    assert [each for each in (PASSWORD, TOKEN, "in-conf", "in-url", "in-text", "in-source") if each in everything] == []
    assert json.loads((bundle / "bundle.json").read_text())["conf"]["day"] == "kept"
    assert gate(bundle) == ("ACCEPT", "")


def all_succeed(evidence):
    for row in evidence["tasks"]:
        row["state"] = "success"


def test_an_edited_state_holds(collect, gate):
    bundle = writable_copy(collect(FLAWED, "false_green"))
    assert gate(bundle, FLAWED, "false_green")[0] == "REPAIR"
    edit(bundle / "evidence.json", all_succeed)
    for path in (bundle, bundle / "evidence.json"):
        decision, reasons = gate(path, FLAWED, "false_green")
        assert decision == "HOLD"
        assert "differs in `publish` and `transform`" in reasons


@pytest.mark.parametrize("stated", [None, "another"])
def test_an_edited_revision_holds(collect, gate, stated):
    bundle = writable_copy(collect())
    edit(bundle / "evidence.json", lambda evidence: evidence.update(graph_revision=stated))
    assert gate(bundle) == ("HOLD", "`evidence.json` is not what the raw replies show: it differs in `graph_revision`.")


def test_an_earlier_releases_bundle_of_a_run_with_two_versions_is_not_taken_for_edited(collect, gate, server):
    second = {"version_number": 2}
    server.dags["lab_repaired"]["details"]["latest_dag_version"] = second
    run = server.runs["lab_repaired/healthy"]
    run["run"]["dag_versions"].append(second)
    for row in run["instances"]:
        row["dag_version"] = second
    bundle = writable_copy(collect())
    edit(bundle / "evidence.json", lambda evidence: evidence.pop("graph_revision"))
    assert gate(bundle)[0] == "HOLD"
    edit(bundle / "bundle.json", lambda record: record.pop("derivation"))
    rehash(bundle)
    assert gate(bundle) == ("ACCEPT", "")


def test_an_edited_complete_holds(collect, gate, server):
    server.fault("/dagRuns/healthy$", lambda body: body.update(state="queued"), [2])
    bundle = writable_copy(collect(status=2))
    edit(bundle / "evidence.json", lambda evidence: evidence.update(complete=True))
    decision, reasons = gate(bundle)
    assert decision == "HOLD"
    assert "differs in `complete`" in reasons


@pytest.mark.parametrize(
    "name", ["raw/instances-0000.json", "raw/events-0000.json", "raw/run.json", "evidence.json", "bundle.json"]
)
@pytest.mark.parametrize("hashes_fixed", [False, True])
def test_a_file_from_another_run_holds(collect, gate, name, hashes_fixed):
    bundle, other = writable_copy(collect()), collect(run_id="cleared")
    shutil.copyfile(other / name, bundle / name)
    if hashes_fixed:
        edit(bundle / "evidence.json", lambda e: e.update(files={k: "" for k in e["files"] if (bundle / k).exists()}))
        rehash(bundle)
    assert gate(bundle)[0] == "HOLD"


@pytest.mark.parametrize(
    "damage",
    [
        lambda bundle: (bundle / "raw/run-again.json").unlink(),
        lambda bundle: (bundle / "bundle.json").unlink(),
        lambda bundle: next((bundle / "logs").iterdir()).write_text("all was well"),
        lambda bundle: edit(bundle / "evidence.json", lambda evidence: evidence.pop("files")),
        lambda bundle: edit(bundle / "evidence.json", lambda evidence: evidence["files"].pop("raw/run.json")),
        lambda bundle: edit(bundle / "evidence.json", lambda evidence: evidence["files"].update({"../x": ""})),
        lambda bundle: edit(bundle / "evidence.json", lambda evidence: evidence.update(complete=1)),
        lambda bundle: (edit(bundle / "bundle.json", lambda record: record.update(format_version=2)), rehash(bundle)),
    ],
)
def test_a_damaged_bundle_holds(collect, gate, damage):
    bundle = writable_copy(collect())
    assert gate(bundle)[0] == "ACCEPT"
    damage(bundle)
    assert gate(bundle)[0] == "HOLD"


def test_a_run_that_cannot_be_read_leaves_no_bundle(collect, tmp_path):
    collect(run_id="no such run", status=1)
    assert not (tmp_path / "out").exists()


def test_a_bare_file_gains_no_provenance_in_a_bundle_and_an_id_stays_one_name(cli, gate, tmp_path):
    run_id = "../a:b/" + "c" * 240
    seen = evidence_document({"get_token[0]": "success"}, run_id=run_id, map_lengths={"get_token": 1})
    done = cli(
        "collect", "--dag", "d", "--run-id", run_id, "--evidence", saved(tmp_path / "e", seen), "--out", tmp_path
    )
    bundle = Path(done.stdout.strip())
    assert bundle.parent == tmp_path
    assert gate(bundle, saved(tmp_path / "c", contract_document(["get_token"])), run_id)[0] == "ACCEPT"
    strict = saved(tmp_path / "c", contract_document(["get_token"], require_provenance=True))
    assert gate(bundle, strict, run_id)[0] == "HOLD"


def test_diff_sets_a_candidate_beside_a_known_good_run(cli, collect, server):
    server.dags["lab_flawed"]["source"] += "# edited"
    good, candidate = collect(), collect(FLAWED, "false_green")
    assert cli("diff", good, collect(run_id="cleared")).returncode == 0
    done = cli("diff", good, candidate, "--json")
    found = {(each["aspect"], each["subject"]): each["candidate"] for each in json.loads(done.stdout)["differences"]}
    assert done.returncode == 2
    assert ("source_sha256", None) in found
    assert found["inventory", "verdict"] is found["edges", "publish >> verdict"] is None
    assert (found["leaves", "cleanup"], found["states", "transform"]) == ("present", "failed")
    assert "publish >> verdict" in cli("diff", good, candidate).stdout
    altered = writable_copy(candidate)
    edit(altered / "evidence.json", all_succeed)
    assert cli("diff", good, altered).returncode == 1
