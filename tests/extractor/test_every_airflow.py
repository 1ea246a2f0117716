"""`--python` gives the engine's graphs and hints, whichever Airflow it has."""

import re
import textwrap

import pytest
from msgspec.structs import replace

from tests.dagfiles.checkouts import write
from tests.runtime.compiler import test_hints_of_bash as of_bash
from tests.runtime.compiler import test_hints_of_code as of_code
from tests.runtime.compiler.conftest import PRELUDE
from tests.support.airflow import python_with
from tests.support.cli import ROOT
from tests.support.older_airflow import written_for
from verdag.compilers import graph_reader
from verdag.core.model.spec_format import spec_hash
from verdag.dagfiles.load import find_dags

CONFORMANCE = sorted((ROOT / "tests" / "conformance").glob("[cfl]*/*.py"))
# What an older Airflow, or its environment here, does not have, by the first version that has it.
SINCE = {
    (2, 10): r"\.concat\(|run_if|skip_if|never_fail|skip_when_already_exists|Trigger\(\)|TaskSkippedEvent",
    (3, 1): r"all_done_min_one_success|ALL_DONE_MIN_ONE_SUCCESS",
    (3, 3): r"HttpSensor|SQL\w+Operator|make_model|import typer",
}
MOVED = {
    "from airflow.sdk import BaseHook, BaseSensorOperator": (
        "from airflow.hooks.base import BaseHook; from airflow.sensors.base import BaseSensorOperator"
    ),
    "from airflow.sdk import BaseSensorOperator": "from airflow.sensors.base import BaseSensorOperator",
    "airflow.sdk.exceptions": "airflow.exceptions",
    "AssetAlias, ": "",
    "Label, ": "",
    "pydantic, ": "",
    "pydantic.BaseModel": "object",
}


def number(version):
    return tuple(map(int, (version or "3.3").split(".")))


def lacks(version, text):
    return any(number(version) < first and re.search(words, text) for first, words in SINCE.items())


def rewritten(version, text):
    for new, old in MOVED.items() if number(version) < (3, 2) else ():
        text = text.replace(new, old)
    text = text.replace(", TaskSkippedEvent", "") if number(version) < (2, 10) else text
    text = (
        re.sub(r"from airflow\.providers\.(http|common\.sql)\b.*", "", text) if lacks(version, "HttpSensor") else text
    )
    return written_for(version, text)


def table_of(name, head, cases):
    lines = [f" {each.replace('ID', f'task_id={str(n)!r}')}" for n, each in enumerate(cases)]
    start = f"with DAG({name!r}, schedule=None, user_defined_macros=globals().get('MACROS')):"
    return "\n".join([PRELUDE, textwrap.dedent(head), start, " rows = task(lambda: [], task_id='rows')()", *lines])


def hint_tables(version):
    """Each as a DAG file, with the hints that its tasks must get."""
    bodies = of_code.by_case(of_code.BODIES)
    bodies |= {f"import guards\n{use}": hints for use, hints in of_code.by_case(of_code.USES).items()}
    if version == "2.9":  # its Python cannot parse these
        bodies = {body: hints for body, hints in bodies.items() if not re.search(r"^\s*match |except\*", body, re.M)}
    functions = "\n".join(f"def f{n}(x=0):\n{textwrap.indent(body, ' ')}" for n, body in enumerate(bodies))
    commands = of_code.by_case(of_bash.COMMANDS)
    commands = {f"BashOperator(ID, cwd=FOLDER, bash_command={text!r})": hints for text, hints in commands.items()}
    in_scripts = f"{of_bash.HEAD}    FOLDER = __file__.rpartition('/')[0] + '/scripts'"
    for name, head, cases in [
        ("bodies", functions, {f"task(f{n}, ID)()  # {body!r}": bodies[body] for n, body in enumerate(bodies)}),
        ("operators", of_code.OPERATORS_HEAD, of_code.by_case(of_code.OPERATORS)),
        ("commands", in_scripts, commands | of_code.by_case(of_bash.OPERATORS)),
    ]:
        kept = {case: hints for case, hints in cases.items() if not lacks(version, case)}
        yield name, table_of(name, head, kept), kept


def read_all(top, files, python):
    found = find_dags(write(top, files) / "dags", graph_reader(python=python))
    assert [each.headline for each in found.problems] == []
    return {dag.spec.dag_id: dag.spec for dag in found.dags}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    files = {f"dags/{path.name}": path.read_text() for path in CONFORMANCE}
    return read_all(tmp_path_factory.mktemp("engine"), files, None)


@pytest.fixture(scope="module")
def extracted(tmp_path_factory, version):
    files = {path.name: text for path in CONFORMANCE if not lacks(version, text := path.read_text())}
    files |= {f"{name}.py": text for name, text, _ in hint_tables(version)} | of_code.PROJECT
    files |= {f"scripts/{name}": textwrap.dedent(text).lstrip("\n") for name, text in of_bash.SCRIPTS.items()}
    files["virtualenv.py"] = ""  # Airflow 2 makes no such task without it
    files[".airflowignore"] = "\n".join(["scripts", *of_code.PROJECT])
    files = {f"dags/{name}": rewritten(version, text) for name, text in files.items()}
    return read_all(tmp_path_factory.mktemp("extractor"), files, str(python_with(version)))


def comparable(spec):
    """Without the defaults that Airflow 2 sets otherwise, and the modules that have moved."""
    tasks = tuple(replace(task, ignore_first_depends_on_past=False) for task in spec.tasks)
    about = {
        name: replace(task, classpath=None, template_fields=(), ui_color="") for name, task in spec.about.tasks.items()
    }
    return replace(spec, catchup=False, tasks=tasks, about=replace(spec.about, source_sha256=None, tasks=about))


def test_each_conformance_dag_has_the_compilers_graph_and_hints(compiled, extracted, version):
    expected = {name: spec for name, spec in compiled.items() if name in extracted}
    assert len(expected) >= len(compiled) - 2 * bool(version) > 35
    for name, spec in expected.items():
        assert extracted[name].about.airflow_version.startswith(version or "3.")
        own = replace(extracted[name], about=replace(extracted[name].about, airflow_version=None))
        if version:
            assert comparable(own) == comparable(spec)
        else:
            assert (own, spec_hash(own)) == (spec, spec_hash(spec))


@pytest.mark.parametrize("table", ["bodies", "operators", "commands"])
def test_the_tables_of_hints_hold(extracted, version, table):
    [cases] = (cases for name, _, cases in hint_tables(version) if name == table)
    of_code.check({case: extracted[table].about.tasks[str(n)] for n, case in enumerate(cases)}, cases)
