"""A folder of YAML files for the real dag-factory under a server, through edits of it."""

import pytest

from tests.support.project import Project, client_of
from tests.support.server import Server
from tests.support.services import wait_for

LOADER = """
from dagfactory import load_yaml_dags  # for Airflow

load_yaml_dags(globals_dict=globals())
"""
STEPS = """
import time
from pathlib import Path

def gate(run_id):
    (Path(__file__).parents[1] / f"{run_id}.began").touch()
    while (Path(__file__).parents[1] / "closed").exists():
        time.sleep(0.02)
"""
GATE = "gate: {operator: airflow.providers.standard.operators.python.PythonOperator, python_callable: steps.gate}"


def write_yaml(project, dag_id, *tasks):
    project.write(f"dags/teams/{dag_id}.yml", f"{dag_id}:\n  tasks:\n" + "".join(f"    {each}\n" for each in tasks))


def echo(task_id, word, after=""):
    operator = "airflow.providers.standard.operators.bash.BashOperator"
    return f"{task_id}: {{operator: {operator}, bash_command: 'echo {word}', dependencies: [{after}]}}"


def write_defaults(project, owner):
    project.write("dags/defaults.yml", f"is_paused_upon_creation: false\ndefault_args: {{owner: {owner}}}")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("dags/load_dags.py", LOADER)
    project.write("dags/steps.py", STEPS)
    write_defaults(project, "sales")
    write_yaml(project, "orders", GATE, echo("load", "old", after="gate"))
    env = {"VERDAG_RECOMPILE_INTERVAL": "5", "VERDAG_IMPORT_TIMEOUT": "180"}
    with Server(project.dags, home=tmp_path_factory.mktemp("home"), env=env) as server, client_of(server) as api:
        project.api = api
        server.wait_for_dags("orders")
        yield project


def test_a_run_keeps_its_yaml_and_the_next_run_gets_the_edit(project):
    (project.home / "closed").touch()
    run = project.trigger("orders")
    wait_for((project.home / f"{run.rpartition('/')[2]}.began").exists, "the gate")
    write_yaml(project, "orders", echo("load", "new"), echo("publish", "{{task.owner}}", after="load"))
    write_defaults(project, "finance")
    wait_for(lambda: project.get("/dags/orders")["owners"] == ["finance"], "the edit")
    (project.home / "closed").unlink()
    assert project.results(run) == {"gate": None, "load": "old"}
    assert project.run("orders") == {"load": "new", "publish": "finance"}


def test_a_new_yaml_file_is_a_new_dag_until_it_is_removed(project):
    write_yaml(project, "refunds", echo("load", "refunds"))
    project.wait_for_version("refunds")
    assert project.run("refunds") == {"load": "refunds"}
    (project.dags / "teams/refunds.yml").unlink()
    wait_for(lambda: project.get("/dags/refunds")["is_stale"], "the DAG to go")
    assert not project.get("/dags/orders")["is_stale"]


def test_a_run_ends_although_its_yaml_file_is_removed(project):
    write_yaml(project, "leaving", GATE, echo("load", "kept", after="gate"))
    project.wait_for_version("leaving")
    (project.home / "closed").touch()
    run = project.trigger("leaving")
    wait_for((project.home / f"{run.rpartition('/')[2]}.began").exists, "the gate")
    (project.dags / "teams/leaving.yml").unlink()
    (project.home / "closed").unlink()
    assert project.results(run) == {"gate": None, "load": "kept"}
