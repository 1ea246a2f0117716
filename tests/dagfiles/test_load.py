"""From a path to specs, through the real runtime."""

import asyncio
import json
import re
import subprocess
import sys

import jsonschema
import pytest

from tests.support.cli import ROOT, verdag
from verdag.core.model.errors import VerdagError
from verdag.dagfiles.load import find_dags, load_dag
from verdag.engine.agent import Runtime
from verdag.engine.compiler import open_compiler
from verdag.settings import load_settings

HEAD = "from airflow.sdk import DAG, BaseOperator\n"
FILES = {
    "one.py": "print('noise')\nimport helper\nwith DAG('one'): BaseOperator(task_id='t', executor='Other')",
    "two.py": "first, second = DAG('first'), DAG('second')",
    "team/made.py": "import helper\nmade = DAG('_'.join(['is', 'built']))",
    "reuses.py": "from two import first",
    "refused.py": "from airflow.sdk import task\n@task.stub\ndef t(): ...\nwith DAG('in_go'): t()",
    "broken.py": "1 / 0\nDAG('unreached')",
    "crashes.py": "import os\nos._exit(0)",
    "copy_a.py": "dag = DAG('twin')",
    "copy_b.py": "dag = DAG('twin')",
    "helper.py": "",
}
SPEC = {"schema_version": "1.0", "dag_id": "written", "tasks": [{"task_id": "t", "type": "bash", "command": "true"}]}


@pytest.fixture(scope="module")
def dags(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project") / "dags"
    (folder / "team").mkdir(parents=True)
    for name, source in FILES.items():
        (folder / name).write_text(HEAD + source)
    return folder


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    """Calls a loading function with one runtime for the whole module."""
    runtime = Runtime(load_settings(home=tmp_path_factory.mktemp("home")))
    with asyncio.Runner() as loop:
        loop.run(runtime.__aenter__())
        yield lambda function, *arguments: loop.run(function(*arguments, runtime))
        loop.run(runtime.__aexit__(None, None, None))


@pytest.mark.parametrize(
    ("path", "dag_id", "file"),
    [
        ("one.py", None, "one.py"),
        ("two.py", "second", "two.py"),
        ("", "first", "two.py"),
        ("", "is_built", "team/made.py"),
        ("team", None, "team/made.py"),
    ],
)
def test_the_dag_that_was_meant_is_found(call, dags, path, dag_id, file):
    loaded = call(load_dag, dags / path, dag_id)
    assert (loaded.code.root, loaded.code.file) == (str(dags), file)
    assert dag_id in (None, loaded.spec.dag_id)


@pytest.mark.parametrize(
    ("path", "dag_id", "words"),
    [
        ("absent.py", None, "does not exist"),
        ("helper.py", None, "has no DAG. Define one"),
        ("two.py", None, "has 2 DAGs: first, second. Choose one with --dag"),
        ("two.py", "Secnod", "no DAG `Secnod`. Did you mean `second`"),
        ("broken.py", None, "broken.py:2: ZeroDivisionError"),
        ("", "unreached", "broken.py:2: ZeroDivisionError"),
        ("broken.py", "any", "broken.py:2: ZeroDivisionError"),
        ("refused.py", None, "refused.py:5: DAG `in_go`, task `t`: `@task.stub`"),
        ("", "twin", "copy_b.py:2: DAG `twin`: This id is also given to a DAG in"),
        ("", "unheard_of", "a file that cannot be imported"),
    ],
)
def test_otherwise_there_is_one_clear_error(call, dags, path, dag_id, words):
    with pytest.raises(VerdagError, match=re.escape(words)):
        call(load_dag, dags / path, dag_id)


def test_found_files_are_named_as_they_would_be_typed(dags, monkeypatch):
    monkeypatch.chdir(dags.parent)
    found = find_dags(dags, open_compiler)
    assert sorted(dag.spec.dag_id for dag in found.dags) == ["first", "is_built", "one", "second"]
    assert {problem.file for problem in found.problems} == {
        f"dags/{name}.py" for name in ("broken", "crashes", "refused", "copy_b")
    }


def test_check_reports_every_dag_and_file(dags):
    result = verdag("check", dags, "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["files"]) == (2, False, len(FILES))
    assert {dag["dag_id"]: [each["construct"] for each in dag["problems"]] for dag in report["dags"]} == {
        **{name: [] for name in ("first", "second", "is_built", "one")},
        "in_go": ["task.stub"],
        "twin": ["duplicate"],
    }
    assert [dag["dag_id"] for dag in report["dags"] if not dag["can_run"]] == ["in_go", "twin"]
    assert [problem["file"] for problem in report["problems"]] == [f"{dags}/broken.py", f"{dags}/crashes.py"]


def test_a_warning_does_not_fail_a_check(dags, cli):
    result = cli("check", dags / "one.py")
    assert result.returncode == 0
    assert "one.py:4, task `t` [executor]" in result.stdout
    assert result.stdout.endswith("1 of 1 DAG can run, 1 warning.\n")


def test_a_check_of_nothing_could_not_do_its_job(tmp_path, cli):
    result = cli("check", tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "has no DAG" in result.stderr


def test_compile_prints_only_json_that_meets_the_schema(dags, cli):
    result = verdag("compile", dags / "one.py")
    assert result.returncode == 0 and "warning:" in result.stderr
    jsonschema.validate(json.loads(result.stdout), json.loads(cli("schema").stdout))


def test_an_import_that_hangs(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("VERDAG_IMPORT_TIMEOUT", "0.5")
    (tmp_path / "hangs.py").write_text("import time\ntime.sleep(600)")
    result = cli("compile", tmp_path / "hangs.py")
    assert result.returncode == 1
    assert "hangs.py" in result.stderr and "VERDAG_IMPORT_TIMEOUT" in result.stderr


def test_a_written_spec_loads_without_airflow_or_a_child_process(tmp_path):
    (tmp_path / "dag.json").write_text(json.dumps(SPEC), encoding="utf-8-sig")
    program = (
        "import pathlib, sys; from verdag.dagfiles.load import load_dag_now;"
        "from verdag.engine.compiler import open_compiler;"
        "dag = load_dag_now(pathlib.Path('dag.json'), None, open_compiler);"
        "print(dag.spec.dag_id, {'airflow', 'verdag.engine.agent'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "written set()\n"


def run_states(path, *arguments):
    result = verdag("run", path, "--json", *arguments)
    assert result.stdout, result.stderr
    return {task["task_id"]: task["state"] for task in json.loads(result.stdout)["tasks"]}


def test_the_manuals_written_spec_runs(tmp_path):
    manual = (ROOT / "docs" / "reference" / "spec.md").read_text()
    for language, name in (("json", "dag.json"), ("python", "steps.py")):
        (tmp_path / name).write_text(re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1])
    states = run_states(tmp_path / "dag.json", "--conf", '{"rows": 5000}')
    assert states == {**dict.fromkeys(["count", "route", "large", "done"], "success"), "small": "skipped"}


def test_written_tasks_of_every_kind_decide(tmp_path):
    (tmp_path / "steps.py").write_text(
        "def no(): return False\ndef second(task): return task.task_id + '.b'\ndef unknown(): return ['absent']"
    )
    near = {"kind": "short_circuit", "ignore_downstream_trigger_rules": False}
    run, skip, blocked = "success", "skipped", "upstream_failed"
    # Each has the children `a` and `b`, and below `a` a task `c` that runs whatever became of `a`.
    deciders = {
        "bash_branch": ("echo first; echo bash_branch.a", {"kind": "branch"}, [run, run, skip, run]),
        "bash_both": ("echo bash_both.a, bash_both.b", {"kind": "branch"}, [run, run, run, run]),
        "bash_nothing": ("true", {"kind": "branch"}, [run, skip, skip, run]),
        "bash_typo": ("echo absent", {"kind": "branch"}, ["failed", blocked, blocked, run]),
        "bash_stop": ("echo False", {"kind": "short_circuit"}, [run, skip, skip, skip]),
        "bash_near": ("echo 0", near, [run, skip, skip, run]),
        "bash_go": ("test -f steps.py && echo '{{ stays text'", {"kind": "short_circuit"}, [run, run, run, run]),
        "bash_skip": ("echo bash_skip.b", {"kind": "skip"}, [run, run, skip, run]),
        "python_stop": ("steps:no", {"kind": "short_circuit"}, [run, skip, skip, skip]),
        "python_near": ("steps:no", near, [run, skip, skip, run]),
        "python_skip": ("steps:second", {"kind": "skip"}, [run, run, skip, run]),
        "python_typo": ("steps:unknown", {"kind": "skip"}, ["failed", blocked, blocked, run]),
    }
    tasks, expected = [], {}
    for name, (work, branch, states) in deciders.items():
        kind = name.split("_")[0]
        tasks += [
            {"task_id": name, "type": kind, "branch": branch, "command" if kind == "bash" else "entrypoint": work},
            {"task_id": f"{name}.a", "type": "empty", "depends_on": [name]},
            {"task_id": f"{name}.b", "type": "empty", "depends_on": [name]},
            {"task_id": f"{name}.c", "type": "empty", "depends_on": [f"{name}.a"], "trigger_rule": "all_done"},
        ]
        expected |= {name + suffix: state for suffix, state in zip(["", ".a", ".b", ".c"], states, strict=True)}
    (tmp_path / "dag.json").write_text(json.dumps(SPEC | {"tasks": tasks}))
    assert run_states(tmp_path / "dag.json") == expected
