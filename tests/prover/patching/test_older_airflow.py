"""Each repair is written for the Airflow of `--python`, and gives the proved graph there. `--airflow` names another."""

import textwrap
from pathlib import Path

import pytest

from tests.prover import test_pasting as pasting
from tests.prover.patching.project import read, repair_of, with_repairs
from tests.prover.patching.styles import ARGUMENTS, HELPERS, LEAVES, RULE, Case, leaf
from tests.support.airflow import python_with
from tests.support.cli import verdag
from tests.support.older_airflow import written_for
from verdag.prover.patching.leaf import without_idle_dates
from verdag.prover.patching.rewrite import rewritten
from verdag.prover.spec_fields import modelled_part

pytestmark = pytest.mark.service

ONLY_AIRFLOW_2 = {
    "former_name": Case(
        RULE, 'from airflow.operators.dummy import DummyOperator\nwith DAG(ID):\n    DummyOperator(task_id="join")'
    ),
    "sla": Case(
        leaf("a"),
        'from datetime import timedelta\nwith DAG(ID, default_args={"sla": timedelta(hours=1)}):\n    step("a")',
    ),
}
HIDING = """\
from datetime import datetime
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from absent import LoadOperator

with DAG("orders", default_args={"start_date": datetime(2024, 1, 1)}):
    load = LoadOperator(task_id="load")
    load >> BashOperator(task_id="clean_up", bash_command="clean", trigger_rule="all_done")
"""


@pytest.fixture(scope="module")
def version(request):
    return request.config.getoption("--airflow") or "2.9"


def project(folder, version, files):
    for name, text in {"helpers": HELPERS, **files}.items():
        (folder / f"{name}.py").write_text(written_for(version, text))
    return read(folder, python=str(python_with(version)))


def test_diffs_and_pasted_code(tmp_path, version):
    cases = LEAVES | ARGUMENTS | (ONLY_AIRFLOW_2 if version.startswith("2.") else {})
    pasted = {
        f"{name}_{form}": (name, form) for name in pasting.CASES for form in pasting.FORMS if "without" not in name
    }
    files = {name: case.source(name) for name, case in cases.items()}
    files |= {name: pasting.source(*parts) for name, parts in pasted.items()}
    dags, expected = project(tmp_path, version, files), {}
    for name in files:
        edits = cases[name].edits if name in cases else pasting.CASES[pasted[name][0]][1]
        proved = with_repairs(dags[name], [edits])
        expected[name] = modelled_part(repair_of(proved).spec)
        if name in cases:
            after = rewritten(proved.source(), tmp_path, f"{name}.py", proved.proof.spec, edits).decode()
        else:  # the code is put in after the rewriting, which would mend it
            code = textwrap.indent(proved.code(repair_of(proved)), "    ")
            after = written_for(version, pasting.source(*pasted[name], "PASTE")).replace("    PASTE", code)
        Path(proved.file).write_text(after)
    dags = read(tmp_path, python=str(python_with(version)))
    assert {name: modelled_part(without_idle_dates(dags[name].spec, {"verdict"})) for name in files} == expected
    assert "sla" not in files or "sla=None" in (tmp_path / "sla.py").read_text()


def test_fix_proves_again_with_the_same_interpreter(tmp_path, version):
    (file := tmp_path / "orders.py").write_text(written_for(version, HIDING))
    fixed = verdag("prove", file, "--stub-missing", "--fix", "--python", python_with(version))
    assert fixed.returncode == 0, fixed.stdout + fixed.stderr
    assert written_for(version, "from airflow.providers.standard.operators.empty import EmptyOp") in file.read_text()
