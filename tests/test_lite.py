"""verdag-lite, installed in each of the ways that its users install it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.airflow import python_with
from tests.support.cli import ROOT
from verdag.cli.main import COMMANDS

pytestmark = pytest.mark.service

UV = Path(sys.executable).with_name("uv")
FALSE_GREEN = """
from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("nightly", schedule_interval="@daily", start_date=datetime(2025, 1, 1)):
    load = BashOperator(task_id="load", bash_command="true")
    load >> BashOperator(task_id="tidy", bash_command="true", trigger_rule="all_done")
"""


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)


def output_of(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def environment_with(folder, *requirements):
    output_of(UV, "venv", "--python", sys.executable, folder)
    output_of(UV, "pip", "install", "--python", folder, *requirements)
    return folder / "bin"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository with this checkout's files as they are now."""
    copy = tmp_path_factory.mktemp("repository")
    for folder in ("src", "lite"):
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in ("LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / file, copy)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--message", "All"]):
        output_of("git", *author, *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """It is built from the source distribution, which therefore must be whole too."""
    dist = tmp_path_factory.mktemp("dist")
    output_of(UV, "build", "--python", sys.executable, "--out-dir", dist, repository / "lite")
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module", params=["from git, with the newest libraries", "from the wheel, with the oldest"])
def lite(request, repository, wheel, tmp_path_factory):
    if request.param.startswith("from git"):
        requirements = [f"verdag-lite @ git+{repository.as_uri()}#subdirectory=lite"]
    else:
        requirements = [wheel, "--resolution", "lowest-direct", "--requirements", repository / "lite/pyproject.toml"]
    return environment_with(tmp_path_factory.mktemp("lite") / "venv", *requirements)


@pytest.fixture(autouse=True)
def bytecode_is_kept(monkeypatch):
    """Or each command would compile the new environment's libraries again."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags/nightly.py").write_text(FALSE_GREEN)
    return tmp_path


def test_it_brings_no_airflow_database_or_server(lite):
    names = {
        each["name"] for each in json.loads(output_of(UV, "pip", "list", "--python", lite.parent, "--format=json"))
    }
    assert "verdag-lite" in names
    assert [name for name in names if name.startswith(("apache-", "sqlalchemy", "fastapi", "uvicorn"))] == []


def test_each_command_works_or_says_what_to_install(lite):
    script = "import sys; from verdag.cli.main import invoke; print([invoke([c, '--help']) for c in sys.argv[1:]])"
    done = run(lite / "python", "-I", "-c", script, *COMMANDS)
    works = {
        name for name, status in zip(COMMANDS, json.loads(done.stdout.splitlines()[-1]), strict=True) if not status
    }
    gate = {"gate", "contract", "collect", "test", "diff", "audit", "watch"}
    assert works == {"prove", "simulate", "compile", "schema", "version"} | gate
    assert done.stderr.count("Install the whole of Verdag") == len(COMMANDS) - len(works)
    for arguments, remedy in ((["audit"], "--airflow-url"), (["audit", "--no-such-flag"], "--help")):
        done = run(lite / "verdag", *arguments)
        assert (done.returncode, remedy in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_it_proves_and_repairs_with_another_pythons_airflow(lite, project):
    prove = [lite / "verdag", "prove", "dags"]
    without = run(*prove, cwd=project)
    assert (without.returncode, "--python" in without.stderr) == (1, True)
    prove += ["--python", python_with("2.11")]
    assert run(*prove, "--html", "report.html", cwd=project).returncode == 2
    assert "nightly" in (project / "report.html").read_text()
    output_of(*prove, "--fix", cwd=project)


@pytest.mark.parametrize("version", ["2.11", "3.0", None], ids=["2.11", "3.0", "3.3"])
def test_it_installs_beside_an_airflow_and_replaces_nothing(wheel, version, tmp_path):
    python, pins = python_with(version), tmp_path / "constraints.txt"
    pins.write_text(output_of(UV, "pip", "freeze", "--python", python, "--exclude-editable"))
    plan = run(UV, "pip", "install", "--python", python, "--dry-run", "--constraint", pins, wheel)
    assert (plan.returncode, " + verdag-lite" in plan.stderr, "uninstall" in plan.stderr) == (0, True, False), (
        plan.stderr
    )


def test_the_hook_and_the_action_use_the_python_on_the_path(repository, project):
    variables = os.environ | {"PATH": f"{python_with('2.11').parent}{os.pathsep}{os.environ['PATH']}"}
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0]
    script, *arguments = shlex.split(hook["entry"])
    done = run(repository / script, *arguments, *hook["args"], cwd=project, env=variables)
    assert (done.returncode, "If `load` fails" in done.stdout) == (2, True), done.stderr

    action = yaml.safe_load((ROOT / "action.yml").read_text())
    [step] = action["runs"]["steps"]
    inputs = {name: each["default"] for name, each in action["inputs"].items()} | {"args": "--fail-on error"}
    variables |= {name: inputs[value.split()[1].removeprefix("inputs.")] for name, value in step["env"].items()}
    done = run("bash", "-e", "-c", step["run"], cwd=project, env=variables | {"GITHUB_ACTION_PATH": str(repository)})
    assert (done.returncode, done.stdout.startswith("::error file=dags/nightly.py")) == (2, True), done.stderr
