"""`--python` on a checkout: what is Airflow 2's own, files that misbehave, and what the interpreter must not notice."""

import ast
import json
import os
import subprocess
import sys
import zipfile

import msgspec
import psutil
import pytest

from tests.dagfiles.checkouts import dag_of, problem_of, read, write
from tests.support.airflow import python_with
from tests.support.cli import ROOT
from verdag.compilers import graph_reader
from verdag.core.model.contract import source_hash
from verdag.core.model.errors import VerdagError
from verdag.core.model.schedule import AllAssets, AssetAlias
from verdag.dagfiles.load import find_dags
from verdag.prover.contract_draft import draft_contract
from verdag.testing import assert_ends

HEAD = "from datetime import *; from airflow import DAG; START = dict(start_date=datetime(2025, 1, 1))\n"
BASH = """
try:
    from airflow.providers.standard.operators.bash import BashOperator
except ImportError:
    from airflow.operators.bash import BashOperator
"""
OF_ANY_AIRFLOW = {
    "noisy": """
import os, sys
print('{"specs": []}'); os.write(1, b"\\xff\\n"); os.system("echo more"); sys.stderr.close()
dag = DAG(ID, **START)""",
    "exits": "import sys; sys.exit(3)",
    "crashes": "import os, signal; os.kill(os.getpid(), signal.SIGKILL)",
    "forks": "import os; os.fork(); dag = DAG(ID, **START)",
    "leaves_a_child": """
import subprocess
dag = DAG(ID, description=str(subprocess.Popen(["sleep", "600"]).pid), **START)""",
    "looks_around": """
import importlib.util, json, sys
from airflow.models import Variable
from helpers.names import NAME
import from_pythonpath
patched = [each.__name__ for each in (DAG.__init__, DAG.add_task) if "verdag/extractor/" in each.__code__.co_filename]
ours = [name for name in ("places", "verdag") if name in sys.modules] + [str(importlib.util.find_spec("places"))]
seen = dict(path=sys.path, patched=patched, ours=ours)
dag = DAG(ID, tags=[NAME, Variable.get("set"), Variable.get("unset", "default")], doc_md=json.dumps(seen), **START)""",
    "lacks_a_variable": "from airflow.models import Variable; Variable.get('region')",
    "lacks_a_package": "import not_installed; dag = DAG(ID, **START)",
    "tells_a_secret": "from airflow.models import Variable; raise ValueError(Variable.get('api_key'))",
    "own_timetable": """
from airflow.timetables.simple import NullTimetable
class Mine(NullTimetable): ...
dag = DAG(ID, schedule=Mine(), **START)""",
    "wrong_value": f"""{BASH}
with DAG("sound", **START): BashOperator(task_id="a", bash_command="true")
with DAG(ID, **START): BashOperator(task_id="a", bash_command="true").pool_slots = 0""",
    "macros": f"""{BASH}
with DAG(ID, **START): BashOperator(task_id="a", bash_command="true", env={{"A": "{{{{ macros.team.need() }}}}"}})""",
}
OF_AIRFLOW_2 = {
    "old_names": """
from airflow.operators.bash_operator import BashOperator
from airflow.operators.dummy import DummyOperator
from airflow.operators.python_operator import BranchPythonOperator
from airflow.sensors.time_delta import TimeDeltaSensor
from airflow.lineage.entities import File
with DAG(ID, schedule_interval="@daily", concurrency=3, **START):
    BranchPythonOperator(task_id="choose", python_callable=lambda: "idle", provide_context=True) >> [
        DummyOperator(task_id="idle", trigger_rule="dummy", inlets=[File("in")]),
        DummyOperator(task_id="busy", trigger_rule="none_failed_or_skipped", on_success_callback=print),
        TimeDeltaSensor(task_id="wait", delta=timedelta(1)),
        BashOperator(task_id="lenient", bash_command="true", skip_exit_code=3),
        BashOperator.partial(task_id="each", skip_exit_code=3).expand(bash_command=["true"]),
    ]""",
    "old_rule_mapped": """
from airflow.operators.bash import BashOperator
with DAG(ID, **START): BashOperator.partial(task_id="a", trigger_rule="dummy").expand(bash_command=["true"])""",
    "datasets": """
from airflow.datasets import Dataset
from airflow.operators.empty import EmptyOperator
with DAG(ID, schedule=Dataset("b") | Dataset("a"), fail_stop=True, **START):
    EmptyOperator(task_id="a", outlets=[Dataset("s3://bucket/c", extra={"team": "x"})])""",
    "alias": """
from airflow import datasets
dag = DAG(ID, schedule=[datasets.DatasetAlias("any")] if hasattr(datasets, "DatasetAlias") else None, **START)""",
    "outer": """
from airflow.operators.empty import EmptyOperator
from airflow.operators.subdag import SkippedStatePropagationOptions, SubDagOperator
def inner(name):
    EmptyOperator(task_id="a", dag=(dag := DAG(f"outer.{name}", **START)))
    return dict(task_id=name, subdag=dag)
with DAG(ID, **START):
    SubDagOperator(**inner("plain"))
    SubDagOperator(**inner("skips"), propagate_skipped_state=SkippedStatePropagationOptions.ANY_LEAF)""",
    "draft_7": "raise ValueError('.airflowignore holds regular expressions')",
}
PACKED = f"{HEAD}{BASH}with DAG('packed', **START): BashOperator(task_id='a', bash_command='true')"
AROUND = {
    "helpers/names.py": "NAME = 'helped'",
    "../company/from_pythonpath.py": "",
    "config/airflow_local_settings.py": "def task_policy(task): task.retries = 7",
    "plugins/team.py": """
        from airflow.exceptions import AirflowSkipException
        from airflow.plugins_manager import AirflowPlugin
        def need(): raise AirflowSkipException
        class Team(AirflowPlugin): name, macros = "team", [need]
    """,
}


def files_of(cases):
    return {f"dags/{name}.py": HEAD + text.replace("DAG(ID", f"DAG({name!r}") for name, text in cases.items()}


@pytest.fixture(scope="module")
def top(tmp_path_factory, version):
    files = files_of(OF_ANY_AIRFLOW) | AROUND
    if (version or "").startswith("2."):
        files |= files_of(OF_AIRFLOW_2) | {"dags/.airflowignore": r"draft_\d"}
    top = write(tmp_path_factory.mktemp("interpreter") / "repo", files)
    with zipfile.ZipFile(top / "dags" / "packed.zip", "w") as archive:
        archive.writestr("packed.py", PACKED)
    return top


@pytest.fixture(scope="module")
def found(top, version):
    environment = {
        "HOME": str(top.parent),
        "PYTHONPATH": os.pathsep.join([str(ROOT / "src"), str(top.parent / "company")]),
        "AIRFLOW_VAR_SET": "given",
        "AIRFLOW_VAR_API_KEY": "k3y-0f-the-t3am",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{top}/theirs.db",
    }
    python, before = python_with(version), set(top.parent.rglob("*"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(top)
        for name, value in environment.items():
            patch.setenv(name, value)
        found = find_dags(top, graph_reader(python=str(python.parents[1])))
    assert set(top.parent.rglob("*")) == before
    return found


def test_what_a_file_prints_or_starts_does_no_harm(found):
    assert {"noisy", "forks", "sound"} <= {dag.spec.dag_id for dag in found.dags}
    try:
        child = psutil.Process(int(dag_of(found, "leaves_a_child").spec.about.description))
        assert child.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([child], 30)[1]
    except psutil.NoSuchProcess:
        pass


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("exits", "exits.py:2: The file called sys.exit(3)"),
        ("crashes", "was killed by SIGKILL"),
        ("lacks_a_variable", "as AIRFLOW_VAR_REGION in the environment"),
        ("lacks_a_package", "Install the package that has `not_installed` for /"),
        ("tells_a_secret", "ValueError: *** "),
        ("wrong_value", "wrong_value.py:9: DAG `wrong_value`, task `a`: `pool_slots` cannot be used"),
    ],
)
def test_a_file_that_fails_has_its_place_and_a_remedy(found, name, words):
    problem = problem_of(found, name)
    assert words in f"{problem.headline} {problem.remedy}"
    assert "k3y" not in repr(problem)


def test_the_interpreter_sees_the_project_and_nothing_of_verdags(found, version):
    about = dag_of(found, "looks_around").spec.about
    seen = json.loads(about.doc_md)
    assert about.tags == ("default", "given", "helped")
    assert (seen["patched"], seen["ours"]) == ([], ["None"])
    assert not version or not [each for each in seen["path"] if each.startswith((str(ROOT), sys.prefix))]


def test_policies_and_plugins_apply_and_any_timetable_will_do(found):
    spec = dag_of(found, "macros").spec
    assert spec.tasks[0].retries == 7
    assert spec.about_task("a").can_skip.endswith("team.py:4")
    assert dag_of(found, "own_timetable").spec.schedule.classpath == "own_timetable.Mine"


def test_a_drafted_contract_pins_the_source_that_airflow_shows(found, top):
    for name, source in [("packed", PACKED.encode()), ("macros", (top / "dags" / "macros.py").read_bytes())]:
        contract = draft_contract(dag_of(found, name).spec)
        assert (contract.graph_revision, contract.source_sha256) == (None, source_hash(source))


def test_what_only_airflow_2_has(found, version):
    if not (version or "").startswith("2."):
        pytest.skip("for Airflow 2")
    spec = dag_of(found, "old_names").spec
    tasks = {task.task_id: task for task in spec.tasks}
    assert (spec.schedule.expression, spec.max_active_tasks) == ("0 0 * * *", 3)
    assert (tasks["idle"].type, tasks["idle"].trigger_rule) == ("empty", "always")
    assert (tasks["busy"].type, tasks["busy"].trigger_rule) == ("airflow", "none_failed_min_one_success")
    assert [name for name, task in tasks.items() if task.branch] == ["choose"]
    assert spec.about_task("choose").choices == (("idle",),)
    assert [name for name in tasks if spec.about_task(name).can_skip] == ["lenient", "each"]
    assert problem_of(found, "old_rule_mapped").remedy == "Use `always`."

    spec = dag_of(found, "datasets").spec
    assets = [{"kind": "asset", "name": name, "uri": name} for name in "ab"]
    assert json.loads(msgspec.json.encode(spec.asset_condition)) == {"kind": "any", "of": assets}
    assert (spec.fail_fast, spec.schedule, spec.about.asset_extras) == (True, None, {"s3://bucket/c": {"team": "x"}})

    alias = dag_of(found, "alias").spec.asset_condition
    assert alias == (None if version == "2.9" else AllAssets((AssetAlias("any"),)))

    assert [bool(task.branch) for task in dag_of(found, "outer").spec.tasks] == [False, True]
    assert dag_of(found, "outer.plain").spec.tasks[0].task_id == "a"
    assert not [each for each in found.problems if "draft" in each.file]


def test_an_import_that_hangs_is_ended(tmp_path, monkeypatch):
    monkeypatch.setenv("VERDAG_IMPORT_TIMEOUT", "2")
    (tmp_path / "hangs.py").write_text("import time\nwhile True:\n    time.sleep(600)")
    [problem] = find_dags(tmp_path / "hangs.py", graph_reader(python=sys.executable)).problems
    assert (problem.construct, problem.line) == ("import_timeout", 3)


OLD_FILE = f"""{HEAD}{BASH}
with DAG("old", schedule_interval="@daily", **START):
    BashOperator(task_id="load", bash_command="true") >> BashOperator(task_id="tidy", bash_command="true", trigger_rule="all_done")
"""  # noqa: E501


def test_a_file_of_airflow_2_is_told_of_the_flag(tmp_path):
    assert "--python" in problem_of(read(write(tmp_path, {"dags/old.py": OLD_FILE}), stub_missing=False), "old").remedy


@pytest.mark.service
def test_the_assertions_take_an_interpreter(tmp_path):
    path = write(tmp_path, {"old.py": OLD_FILE}) / "old.py"
    assert_ends(path, "success", outcomes={"load": "fail"}, python=python_with("2.9"))


@pytest.mark.parametrize(
    ("airflow", "words"),
    [
        (None, r"has no Airflow.*--python.*--airflow-url"),
        ("__version__ = '2.8.4'", "has Airflow 2.8.4, and Verdag reads 2.9 or later"),
        ("raise OSError('bad settings')", "Airflow cannot be imported in .*: OSError: bad settings"),
        ("import os; print('it broke', flush=True); os._exit(1)", "ended without running .* it broke"),
    ],
)
def test_an_environment_that_will_not_do_is_explained(tmp_path, airflow, words):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    if airflow:
        (next(tmp_path.glob("env/lib/*/site-packages")) / "airflow.py").write_text(airflow)
    with pytest.raises(VerdagError, match=words):
        find_dags(ROOT / "examples" / "orders.py", graph_reader(python=str(tmp_path / "env")))


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (None, "There is no Python at"),
        ("no program", "cannot be started"),
        (
            f"#!{sys.executable}\nimport runpy, sys\nsys.version_info, sys.version = (3, 8), '3.8.20'\n"
            "del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')",
            "is Python 3.8.20, and Verdag needs 3.9",
        ),
    ],
)
def test_an_interpreter_that_will_not_do_is_explained(tmp_path, monkeypatch, program, words):
    monkeypatch.setenv("PATH", str(tmp_path))
    if program:
        (tmp_path / "theirs").write_text(program)
        (tmp_path / "theirs").chmod(0o755)
    with pytest.raises(VerdagError, match=words):
        find_dags(ROOT / "examples" / "orders.py", graph_reader(python="theirs"))


def beyond_python_3_9(source):
    """ruff checks the syntax. These would fail only when their line runs."""
    for node in ast.walk(ast.parse(source, feature_version=(3, 9))):
        match node:
            case ast.Call(func=ast.Name("isinstance" | "issubclass"), args=[_, ast.BinOp()]):
                yield ast.unparse(node)
            case ast.Call(keywords=keywords) if {"strict", "slots", "kw_only"} & {each.arg for each in keywords}:
                yield ast.unparse(node)
            case ast.Attribute(attr="UTC" | "co_qualname" | "stdlib_module_names" | "TryStar" | "pairwise"):
                yield ast.unparse(node)
            case ast.ImportFrom(module=str(name), level=0) | ast.Import(names=[ast.alias(name=name)]):
                yield from [name] * name.startswith(("verdag", "msgspec", "psutil"))


def test_the_extractor_needs_neither_a_later_python_nor_the_rest_of_verdag():
    assert len(list(beyond_python_3_9("import verdag.core\nisinstance(a, b | c)\nzip(a, strict=True)"))) == 3
    files = list((ROOT / "src" / "verdag" / "extractor").rglob("*.py"))
    assert len(files) > 50
    assert {path.name: found for path in files if (found := list(beyond_python_3_9(path.read_text())))} == {}
