"""Each style of DAG file gets the expected diff, which the usual tools apply, and which compiles to the proved spec."""

import shutil
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.prover.patching.project import read, repair_of, with_repairs
from tests.prover.patching.styles import ARGUMENTS, CASES, HELPERS, LEAVES, REFUSED, leaf
from verdag.prover.patching.leaf import without_idle_dates
from verdag.prover.patching.rewrite import rewritten
from verdag.prover.patching.source_file import CannotPatch
from verdag.prover.spec_fields import modelled_part

SAVED_AS = {
    "crlf_and_bom": ("two_leaves", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
    "bom_before_the_import": ("name_clashes", lambda text: text.encode("utf-8-sig")),
    "no_final_newline": ("groups", lambda text: text.rstrip().encode()),
    "no_final_newline_at_the_leaf": ("entered_later", lambda text: text.rstrip().encode()),
    "tabs": ("harmful_defaults", lambda text: text.replace("    ", "\t").encode()),
    "latin_1": ("dag_argument", lambda text: f"# coding: latin-1\n# café\n{text}".encode("latin-1")),
    "form_feed": ("rule_changed", lambda text: f"\f\n# \u2028\n{text}".encode()),
}
FILES = {name: (case, str.encode) for name, case in CASES.items()}
FILES |= {name: (CASES[case], save) for name, (case, save) in SAVED_AS.items()}
REPAIRED = [*LEAVES, *ARGUMENTS, *SAVED_AS]


def content(name, *, repaired=False):
    case, save = FILES[name]
    return save(case.source(name, repaired=repaired))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The DAG of each file, and that of the file as it is expected to be after its repair."""
    root = tmp_path_factory.mktemp("styles") / "my dags"
    root.mkdir()
    (root / "helpers.py").write_text(HELPERS)
    (root / "rules.py").write_text("def reset(task):\n    task.trigger_rule = 'all_success'\n")
    (root / "borrower.py").write_text("def later():\n    from rule_in_an_imported_helper import lent\n")
    for name, (case, save) in FILES.items():
        (root / f"{name}.py").write_bytes(content(name))
        if name in REPAIRED:
            (root / f"{name}_repaired.py").write_bytes(save(case.source(f"{name}_repaired", repaired=True)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERDAG_HOME", str(root.parent / "home"))
        return read(root)


def proved_for(project, name):
    return with_repairs(project[name], [FILES[name][0].edits])


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1", "--binary"]], ids=["git", "patch"])
@pytest.mark.parametrize("name", REPAIRED)
def test_the_diff_gives_the_expected_file(project, name, tool, tmp_path, monkeypatch):
    if not shutil.which(tool[0]):
        pytest.skip(f"{tool[0]} is not installed")
    proved = proved_for(project, name)
    monkeypatch.chdir(Path(proved.folder).parent)
    diff = proved.diff(repair_of(proved))
    copy = tmp_path / "my dags" / f"{name}.py"
    copy.parent.mkdir()
    copy.write_bytes(content(name))
    subprocess.run(tool, input=diff.encode(), cwd=tmp_path, check=True, capture_output=True)
    assert copy.read_bytes() == content(name, repaired=True)


@pytest.mark.parametrize("name", REPAIRED)
def test_the_expected_file_compiles_to_the_proved_spec(project, name):
    after = without_idle_dates(project[f"{name}_repaired"].spec, {"verdict"})
    assert modelled_part(after) == modelled_part(repair_of(proved_for(project, name)).spec)
    assert not any(task.depends_on_past for task in after.tasks if task.task_id == "verdict")
    for other in {f"{name}_before", f"{name}_after"} & set(project):
        assert modelled_part(project[other.replace(name, f"{name}_repaired")].spec) == modelled_part(
            project[other].spec
        )


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_is_too_indirect_gets_no_diff(project, name):
    proved = proved_for(project, name)
    assert proved.diff(repair_of(proved)) is None
    with pytest.raises(CannotPatch, match=CASES[name].refusal):
        rewritten(content(name), Path(proved.folder), f"{name}.py", proved.proof.spec, CASES[name].edits)


def test_a_whole_diff(project, monkeypatch):
    proved = proved_for(project, "entered_later")
    monkeypatch.chdir(proved.folder)
    assert proved.diff(repair_of(proved)) == (
        "--- a/entered_later.py\n"
        "+++ b/entered_later.py\n"
        "@@ -5,3 +5,4 @@\n"
        ' mine = DAG("entered_later")\n'
        " with mine:\n"
        '     step("a") >> step("b")\n'
        '+    mine.get_task("a") >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")\n'
    )


def test_only_the_file_that_was_compiled_is_read(project, tmp_path):
    proved = proved_for(project, "variables")
    assert replace(proved, reads_sources=False).diff(repair_of(proved)) is None
    moved = replace(proved, file=str(tmp_path / "variables.py"), folder=str(tmp_path))
    assert moved.diff(repair_of(proved)) is None
    Path(moved.file).write_bytes(content("variables"))
    assert moved.diff(repair_of(proved))
    Path(moved.file).write_bytes(b"\n" + content("variables"))
    assert moved.diff(repair_of(proved)) is None


def test_the_words_name_every_parent_and_the_place(project):
    proved = proved_for(project, "variables_that_hold_something_else")
    assert proved.in_words(repair_of(proved)) == (
        f"At the end of the DAG `variables_that_hold_something_else` ({proved.file}:5), outside any task group, add "
        '`EmptyOperator(task_id="verdict", trigger_rule="none_failed")`. '
        "Put it directly downstream of `a`, `b`, `c`, `d`, `e`, `f0` and `shared`."
    )
    proved = proved_for(project, "rule_elsewhere")
    assert proved.in_words(repair_of(proved)) == (
        f'Pass `trigger_rule="none_failed"` to the task `join` ({proved.folder}/helpers.py:6), and to no other task.'
    )


STAND_INS = """
from absent_dbt import DbtTaskGroup, QueryOperator, make_export
from airflow.sdk import DAG, Variable

STAGES = ["prod"]
with DAG("bare"):
    held = QueryOperator(task_id=f"held_{Variable.get('region')}")
    held >> DbtTaskGroup(group_id="dbt") >> make_export()
    held >> QueryOperator(task_id=f"load_{Variable.get('region')}")
    held >> QueryOperator(task_id=f"copy_{Variable.get('env')}")
    held >> [QueryOperator(task_id=f"query_{number}") for number in range(1)]
"""


def test_no_id_that_a_stand_in_made_up_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("VERDAG_HOME", str(tmp_path / "home"))
    (tmp_path / "bare.py").write_text(STAND_INS)
    dag = read(tmp_path, stub_missing=True)["bare"]
    proofs = {task.task_id: with_repairs(dag, [leaf(task.task_id)]) for task in dag.spec.tasks}
    assert len(proofs) == 6
    written = [task_id.partition("_")[0] for task_id, proved in proofs.items() if proved.diff(repair_of(proved))]
    assert written == ["held", "query"]
