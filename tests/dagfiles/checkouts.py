"""Small repositories, written from a dictionary of files."""

import textwrap

import pytest

from tests.support.airflow import python_with
from verdag.compilers import graph_reader
from verdag.dagfiles.load import find_dags

HEAD = (
    "from airflow.sdk import DAG, Asset, BaseHook, BaseOperator, Connection, TaskGroup, Variable; "
    "from airflow.sdk import chain, task, task_group\n"
)


def write(top, files):
    (top / ".git").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(textwrap.dedent(text))
    return top


def dag_files(cases):
    """Each case is a file in `dags`, in which `DAG(ID)` is named after the case."""
    return {
        f"dags/{name}.py": HEAD + textwrap.dedent(text).replace("DAG(ID", f"DAG({name!r}")
        for name, text in cases.items()
    }


def read(top, path=".", *, stub_missing, version=None, **environment):
    """`version` is that of another Airflow than this Python's."""
    python = version and str(python_with(version))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(top)
        for name, value in {"VERDAG_HOME": str(top.parent / "home"), **environment}.items():
            patch.setenv(name, value)
        return find_dags(top / path, graph_reader(python=python, stub_missing=stub_missing))


def problem_of(found, name):
    (problem,) = [each for each in found.problems if each.dag_file == f"dags/{name}.py"]
    return problem


def dag_of(found, name):
    dags = {dag.spec.dag_id: dag for dag in found.dags}
    assert name in dags, problem_of(found, name)
    return dags[name]


def edges_of(found, name):
    return {task.task_id: " ".join(task.depends_on) for task in dag_of(found, name).spec.tasks}
