"""DAG files that a graph alone does not explain: what is said of each, how it runs, and how it is repaired."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.cli import ROOT, verdag
from verdag.dagfiles.load import load_dag_now
from verdag.engine.compiler import open_compiler

DAGS = Path(__file__).parent / "dags"


def by_id(done):
    return {each["dag_id"]: each for each in json.loads(done.stdout)["dags"]}


def graded(proof):
    return {(each["kind"], each["task_id"]): each["severity"] for each in proof["findings"]}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(DAGS, folder / "dags")
    shutil.copytree(ROOT / "examples", folder / "dags", dirs_exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERDAG_HOME", str(folder / "home"))
        yield folder


@pytest.fixture(scope="module")
def proofs(project):
    return by_id(verdag("prove", "dags", "--json", cwd=project))


def test_a_skip_in_a_helper_that_the_task_imports_is_seen(proofs):
    found = graded(proofs["skip_lazy_import"])
    assert found == dict.fromkeys(
        [("hidden_failure", "extract"), ("hidden_failure", "load"), ("race", "publish")], "warning"
    )


def test_that_helper_is_an_input_so_that_a_server_reads_it_again_after_an_edit():
    assert set(load_dag_now(DAGS / "lazy.py", None, open_compiler).compiled.inputs) == {"lazy.py", "lib_guard.py"}


def test_a_task_outside_its_dates_is_seen(proofs):
    assert graded(proofs["dated"]) == {("hidden_failure", "load"): "error"}
    assert proofs["dated"]["findings"][0]["witness"]["outcomes"] == {"load": "fail"}


def test_only_the_unfollowed_task_whose_skip_matters_is_named(proofs):
    proof = proofs["unfollowed"]
    assert (proof["status"], proof["message"]) == ("conditional", "proved, unless `guard` skips itself")


@pytest.mark.parametrize("dag_id", ["watched", "lab_repaired"])
def test_what_is_sound_is_plainly_proved(proofs, dag_id):
    assert (proofs[dag_id]["status"], proofs[dag_id]["message"]) == ("proved", "proved")


def test_the_half_repair_is_still_a_lesson(proofs):
    assert ("hidden_failure", "cleanup") in graded(proofs["lab_half_repaired"])


def test_what_a_reporter_or_a_cleanup_may_notice_is_a_warning(proofs):
    assert graded(proofs["reporter"]) == {("hidden_failure", "copy"): "warning"}
    orders = graded(proofs["orders"])
    assert orders.pop(("hidden_failure", "extract")) == "warning"  # `clean_up` is then given no folder
    assert set(orders.values()) == {"error"}


@pytest.mark.parametrize("dag_id", ["serial", "guarded", "reporter", "orders"])
def test_the_only_repair_is_one_verdict_leaf(proofs, dag_id):
    [cause] = proofs[dag_id]["causes"]
    [repair] = cause["repairs"]
    assert repair["summary"].count("verdict leaf") == 1
    assert not [line for line in repair["diff"].splitlines()[2:] if line.startswith("-")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "flags", "scenario", "state"),
    [
        ("dated.py", ["--logical-date", "2025-01-02"], [], "success"),
        ("watcher.py", [], ["--outcome", "load=fail"], "failed"),
    ],
)
def test_real_runs_end_as_the_simulation_does(file, flags, scenario, state):
    commands = ["run", DAGS / file, *flags], ["simulate", DAGS / file, *flags, *scenario]
    ends = [json.loads(verdag(*command, "--json").stdout) for command in commands]
    real, simulated = ({each["task_id"]: each["state"] for each in end["tasks"]} for end in ends)
    assert (real, [end["run_state"] for end in ends]) == (simulated, [state] * 2)


@pytest.mark.slow
def test_fix_leaves_every_dag_proved(tmp_path):
    shutil.copytree(DAGS, tmp_path / "dags")
    shutil.copy(ROOT / "examples" / "orders.py", tmp_path / "dags")
    done = verdag("prove", "dags", "--fix", "--json", cwd=tmp_path)
    fixes = json.loads(done.stdout)["fixes"]
    assert (done.returncode, [each["applied"] for each in fixes]) == (0, [True] * 6)
    assert {each["status"] for each in by_id(done).values()} == {"proved", "conditional"}
    run = json.loads(verdag("run", "dags/orders.py", "--conf", '{"feed": "corrupt"}', "--json", cwd=tmp_path).stdout)
    states = {each["task_id"]: each["state"] for each in run["tasks"]}
    assert (run["run_state"], states["clean_up"]) == ("failed", "success")
