"""What Verdag needs of Airflow beyond its public names is in one place, and a rename there is never silent."""

import ast
import json
import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.cli import ROOT, verdag

SOURCE = ROOT / "src" / "verdag"
FENCED = (SOURCE / "runtime" / "sdk", SOURCE / "runtime" / "speedups")
FENCED_FILES = [SOURCE / "extractor" / name for name in ("airflow_names.py", "targets.py", "stand_ins/patches.py")]
RUNNER = "airflow.sdk.execution_time.task_runner"
ORDERS = ROOT / "examples" / "orders.py"
PRIVATE = re.compile(r"(^|[.:])_(?!_\w+__($|\.))")

CHECK_EVERY_TARGET = """
import importlib, json, pkgutil
from verdag.runtime import sdk, speedups
from verdag.extractor.targets import DECLARED
from verdag.runtime.speedups import lean_import

with lean_import.postponing():
    import airflow.sdk.execution_time.task_runner
for package in (sdk, speedups):
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
importlib.import_module("verdag.extractor.stand_ins.patches")
print(json.dumps([target.dotted for target in DECLARED if target.expected and target.owner()]))
"""

# Stands for a release of Airflow that has renamed something: the module's source is changed as it is imported.
RENAMING = """
import re
from importlib.machinery import SourceFileLoader

unchanged = SourceFileLoader.get_code

def get_code(loader, module):
    if module not in {modules!r}:
        return unchanged(loader, module)
    return compile(re.sub(r"\\b{name}\\b", "{name}_renamed", loader.get_source(module)), loader.path, "exec")

SourceFileLoader.get_code = get_code
"""


def trespasses(source):
    """Private names of Airflow that the source imports or reads, and assignments to what it imports from Airflow."""
    nodes, imported = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                path = ".".join(filter(None, [getattr(node, "module", None), alias.name]))
                if path.partition(".")[0] == "airflow":
                    imported[alias.asname or alias.name.partition(".")[0]] = path

    def is_airflows(node):
        return ast.unparse(node).partition(".")[0] in imported

    yield from filter(PRIVATE.search, imported.values())
    for node in nodes:
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) if is_airflows(node):
                yield ast.unparse(node)
            case ast.Attribute(attr=name) if is_airflows(node) and PRIVATE.match(name):
                yield ast.unparse(node)
            case ast.Call(func=ast.Name("setattr" | "around" | "replaced"), args=[owner, *_]) if is_airflows(owner):
                yield ast.unparse(node)
            case ast.Call(func=ast.Name("Target")):
                yield ast.unparse(node)
            case ast.Constant(value=str(text)) if re.fullmatch(r"airflow[\w.:]+", text) and PRIVATE.search(text):
                yield text


def as_if_renamed(folder, name, *modules):
    (folder / "sitecustomize.py").write_text(RENAMING.format(name=name, modules=modules))
    return {"env": os.environ | {"PYTHONPATH": str(folder)}}


def test_the_installed_sdk_has_every_target():
    ended = subprocess.run([sys.executable, "-c", CHECK_EVERY_TARGET], capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    found = json.loads(ended.stdout.splitlines()[-1])
    assert {f"{RUNNER}._prepare", "airflow.providers.standard.decorators.stub._StubOperator"} < set(found)


def test_nothing_private_is_used_outside_the_fence():
    outside = [path for path in SOURCE.rglob("*.py") if path.parent not in FENCED and path not in FENCED_FILES]
    assert len(outside) > 100
    assert {path.name: found for path in outside if (found := list(trespasses(path.read_text())))} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from airflow.sdk._shared import logging",
        "from airflow.sdk.plugins_manager import _get_plugins",
        "from airflow.sdk import DAG; DAG._comps",
        "from airflow import settings; settings.DAGS_FOLDER = 1",
        "import airflow.sdk as sdk; setattr(sdk.DAG, 'add_task', 1)",
        "import_module('airflow.timetables._cron')",
    ],
)
def test_a_use_outside_the_fence_would_be_found(source):
    assert list(trespasses(source))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "name", "package"),
    [
        (RUNNER, "_run_execute_callable", "apache-airflow-task-sdk"),
        ("airflow.providers.standard.utils.skipmixin", "_ensure_tasks", "apache-airflow-providers-standard"),
    ],
)
def test_a_missing_target_for_tasks_stops_a_run_and_not_a_proof(tmp_path, module, name, package):
    renamed = as_if_renamed(tmp_path, name, module)
    run = verdag("run", ORDERS, **renamed)
    assert run.returncode == 1
    assert f"({package} {version(package)}) has no `{module}.{name}`" in " ".join(run.stderr.split())
    assert verdag("prove", ORDERS, **renamed).returncode == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("speedup", "name", "modules"),
    [
        ("task_ids", "get_unique_task_id", ["airflow.sdk.bases.decorator"]),
        (
            "lean_import",
            "remove_task_decorator",
            ["airflow.sdk.bases.decorator", "airflow.sdk.definitions._internal.decorators"],
        ),
    ],
)
def test_a_speedup_without_its_target_turns_itself_off(tmp_path, speedup, name, modules):
    run = verdag("run", ORDERS, **as_if_renamed(tmp_path, name, *modules))
    assert run.returncode == 0, run.stderr
    assert run.stderr.count(f"The speed-up `{speedup}` is off") == 1


@pytest.mark.slow
@pytest.mark.parametrize(("setting", "expected"), [("true", 0), ("false", 2)])
def test_one_setting_leaves_the_speedups_out(tmp_path, setting, expected):
    (tmp_path / "dag.py").write_text(
        "from airflow.sdk import DAG, task\n"
        "with DAG('patched'):\n"
        "    @task\n"
        "    def check():\n"
        "        assert DAG.__hash__.__module__.startswith('verdag.')\n"
        "    @task(trigger_rule='all_done')\n"
        "    def end(): ...\n"
        "    check() >> end()\n"
    )
    assert verdag("run", tmp_path / "dag.py", env=os.environ | {"VERDAG_SPEEDUPS": setting}).returncode == expected
