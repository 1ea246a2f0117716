import hashlib
import json
import zipfile

import pytest

from tests.support.cli import ROOT
from verdag.core.model.compiled import ALL_VARIABLES

ONE_DAG = 'from airflow.sdk import DAG\nwith DAG("d"):\n    pass\n'


def test_registered_and_module_level_dags_are_found_in_order(compiler):
    compiled = compiler("""
        @dag
        def decorated(): ...
        decorated()
        with DAG("context"): ...
        named = DAG("named")
        with DAG("unregistered", auto_register=False): ...
        DAG("dropped")
    """)
    assert [spec.dag_id for spec in compiled.specs] == ["decorated", "context", "named"]


@pytest.mark.parametrize(
    ("source", "line", "message", "remedy"),
    [
        ("x = 1\n1 / 0", 3, "ZeroDivisionError: division by zero", "Correct the file"),
        ("def broken(:", 2, "SyntaxError: invalid syntax", "Correct the file"),
        ("import sys\nsys.exit(0)", 3, "sys.exit(0)", "__main__"),
        ("raise KeyboardInterrupt", 2, "KeyboardInterrupt", "Correct the file"),
        ("import not_installed", 2, "No module named 'not_installed'", "Install the package"),
        ("import airflow.providers.absent", 2, "airflow.providers.absent", "apache-airflow-providers-"),
        ("DAG('d', schedule_interval=None)", 2, "schedule_interval", "`schedule`"),
        ("with DAG('d'):\n EmptyOperator(task_id='a')\n EmptyOperator(task_id='a')", 4, "'a' has already", "Correct"),
        ("raise ValueError('\\udc80')", 2, "ValueError", "Correct the file"),
        ("def f(): f()\nf()", 2, "RecursionError", "Correct the file"),
    ],
)
def test_an_import_error_has_its_place_and_none_of_our_frames(compiler, source, line, message, remedy):
    problem = compiler.problem(source)
    assert (problem.construct, problem.file, problem.line) == ("import", "pipeline.py", line)
    assert message in problem.message and remedy in problem.remedy
    assert "pipeline.py" in problem.traceback
    assert str(ROOT / "src") not in problem.traceback and "importlib" not in problem.traceback


def test_an_error_in_a_helper_is_placed_there(compiler):
    compiler.write("dags/helper.py", "\nx = 1\nraise OSError('no')")
    problem = compiler.problem("import helper")
    assert problem.place == "helper.py:2"
    assert 'pipeline.py", line 2' in problem.traceback


def test_one_bad_dag_does_not_hide_the_others(compiler):
    compiled = compiler("""
        with DAG("cycle"):
            a, b = EmptyOperator(task_id="a"), EmptyOperator(task_id="b")
            a >> b >> a
        with DAG("cron", schedule="61 * * * *"): ...
        with DAG("twice"): EmptyOperator(task_id="a")
        with DAG("twice"): EmptyOperator(task_id="b")
        with DAG("value"): EmptyOperator(task_id="a", max_active_tis_per_dag=-1)
        with DAG("good"): ...
    """)
    assert [spec.dag_id for spec in compiled.specs] == ["good"]
    found = {problem.dag_id: problem for problem in compiled.problems}
    assert {name: (problem.construct, problem.line) for name, problem in found.items()} == {
        "cycle": ("cycle", 3),
        "cron": ("invalid", 5),
        "twice": ("duplicate", 7),
        "value": ("argument", 8),
    }
    assert "a >> b >> a" in found["cycle"].message
    assert "max_active_tis_per_dag" in found["value"].message


def test_a_dag_function_that_is_called_twice_is_only_reported(compiler):
    compiled = compiler("""
        @dag
        def d(): EmptyOperator(task_id="a")
        d()
        again = d()
    """)
    assert (len(compiled.specs), compiled.problems) == (1, ())
    assert [warning.construct for warning in compiled.warnings] == ["duplicate"]


def test_helpers_plugins_and_config_can_be_imported_and_are_its_inputs(compiler):
    for name in ("dags/common/names.py", "dags/team/beside.py", "plugins/hooks.py", "config/site_values.py"):
        compiler.write(name, "")
    compiler.write("dags/team/run.sh", "echo from a file")
    compiler.write("dags/tables.json", "[]")
    compiled = compiler(
        """
        import common.names, beside, hooks, site_values, pathlib
        pathlib.Path(__file__).parents[1].joinpath("tables.json").read_text()
        with DAG("d"): BashOperator(task_id="t", bash_command="run.sh")
        """,
        name="dags/team/pipeline.py",
        then="answer = loaded.dags['d'].get_task('t').bash_command",
    )
    assert compiler.answer == "echo from a file"
    assert sorted(compiled.inputs) == [
        *("../config/site_values.py", "../plugins/hooks.py"),
        *("common/names.py", "tables.json", "team/beside.py", "team/pipeline.py", "team/run.sh"),
    ]
    assert compiled.inputs["tables.json"] == hashlib.sha256(b"[]").hexdigest()


def test_the_environment_variables_that_an_import_reads_are_known_whatever_their_spelling(compiler):
    compiled = compiler("import os; os.getenv('_'.join(['SALES', 'REGION']))")
    assert "SALES_REGION" in compiled.variables and ALL_VARIABLES not in compiled.variables
    assert ALL_VARIABLES in compiler("import os; [name for name in os.environ if 'SALES' in name]").variables


def test_the_dags_folder_setting_names_the_folder(compiler):
    then = "import airflow.configuration as core, airflow.sdk.configuration as sdk, airflow.settings as settings\n"
    then += "answer = [core.conf.get('core', 'dags_folder'), sdk.conf.get('core', 'dags_folder'), settings.DAGS_FOLDER]"
    compiler("", then=then)
    assert compiler.answer == [str(compiler.folder / "dags")] * 3


def test_a_file_with_a_bom_and_crlf_compiles_to_the_same_spec(compiler):
    path = compiler.write("d.py", ONE_DAG)
    clean = compiler.file(path).specs
    path.write_bytes(b"\xef\xbb\xbf" + ONE_DAG.replace("\n", "\r\n").encode())
    assert clean and compiler.file(path).specs == clean


def test_a_zipped_dag(compiler):
    with zipfile.ZipFile(compiler.folder / "packed.zip", "w") as archive:
        archive.writestr("packed_dag.py", f"import package.helper\n{ONE_DAG}")
        archive.writestr("package/__init__.py", "")
        archive.writestr("package/helper.py", "")
    [spec] = compiler.file(compiler.folder / "packed.zip").specs
    assert (spec.about.file, spec.about.line) == ("packed.zip/packed_dag.py", 3)


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ({"type": "python", "entrypoint": "absent:f"}, "absent:f, names no function"),
        ({"type": "python", "entrypoint": "steps:absent"}, "steps:absent, names no function"),
        ({"type": "python", "entrypoint": "needy:f"}, "No module named 'not_installed'"),
        ({"type": "airflow"}, "its code is in a DAG file"),
        ({"type": "empty", "mapping": {"length": {"kind": "fixed", "length": 2}}}, "`mapping`"),
    ],
)
def test_a_written_spec_that_cannot_run(compiler, task, words):
    compiler.write("steps.py", "")
    compiler.write("needy.py", "import not_installed")
    spec = {"schema_version": "1.0", "dag_id": "d", "tasks": [{"task_id": "t", **task}]}
    [problem] = compiler.file(compiler.write("dag.json", json.dumps(spec))).problems
    assert words in problem.message and problem.remedy
