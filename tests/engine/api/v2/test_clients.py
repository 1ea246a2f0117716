"""Airflow's official clients, unmodified, against a real server."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.server import Server

pytestmark = pytest.mark.service

DAG_FILE = """
from airflow.sdk import DAG, task

with DAG("greeting", tags=["demo"]):

    @task.branch
    def pick():
        return "greet"

    @task
    def greet(dag_run=None, ti=None):
        print(f"Hello, {dag_run.conf.get('name')}, try {ti.try_number}")

    @task
    def ignore(): ...

    pick() >> [greet(), ignore()]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    dags = tmp_path_factory.mktemp("dags")
    (dags / "greeting.py").write_text(DAG_FILE)
    with Server(dags, home=tmp_path_factory.mktemp("served")) as server:
        server.wait_for_dags("greeting")
        login = {"username": "admin", "password": server.password}
        server.token = httpx.post(f"{server.url}/auth/token", json=login, timeout=120, trust_env=False).json()[
            "access_token"
        ]
        yield server


def test_the_python_client(server):
    from airflow_client import client as airflow

    with airflow.ApiClient(airflow.Configuration(host=server.url, access_token=server.token)) as client:
        dags, runs, instances = airflow.DAGApi(client), airflow.DagRunApi(client), airflow.TaskInstanceApi(client)
        run = "greeting", "from_python"

        def log_of_try(number):
            server.wait_for(lambda: runs.get_dag_run(*run).state == "success", "the run's end")
            return json.dumps(instances.get_log(*run, "greet", number).to_dict(), default=str)

        assert [dag.dag_id for dag in dags.get_dags(tags=["demo"]).dags] == ["greeting"]
        assert dags.get_dag_details("greeting").latest_dag_version.version_number == 1
        dags.patch_dag("greeting", airflow.DAGPatchBody(is_paused=False))
        runs.trigger_dag_run("greeting", airflow.TriggerDAGRunPostBody(dag_run_id=run[1], conf={"name": "world"}))
        assert "Hello, world, try 1" in log_of_try(1)
        states = {each.task_id: each.state for each in instances.get_task_instances(*run).task_instances}
        assert states == {"pick": "success", "greet": "success", "ignore": "skipped"}
        assert {each.key for each in airflow.XComApi(client).get_xcom_entries(*run, "pick").xcom_entries} == {
            "return_value",
            "skipmixin_key",
        }

        selection = {"dag_run_id": run[1], "task_ids": ["greet"], "only_failed": False, "dry_run": False}
        clear = airflow.ClearTaskInstancesBody.from_dict(selection)
        assert instances.post_clear_task_instances("greeting", clear).total_entries == 1
        assert "Hello, world, try 2" in log_of_try(2)
        runs.clear_dag_run(*run, airflow.DAGRunClearBody(dry_run=False))
        assert "Hello, world, try 3" in log_of_try(3)


def test_airflowctl(server, tmp_path):
    def ctl(*arguments):
        env = os.environ | {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW_CLI_TOKEN": server.token, "NO_PROXY": "127.0.0.1"}
        command = [Path(sys.executable).with_name("airflowctl"), *arguments]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    ctl("auth", "login", "--api-url", server.url, "--skip-keyring")
    assert [dag["dag_id"] for dag in json.loads(ctl("dags", "list"))] == ["greeting"]
    ctl("dags", "unpause", "greeting")
    ctl("dags", "trigger", "greeting", "--dag-run-id", "from_ctl")
    server.wait_for(lambda: json.loads(ctl("dagrun", "get", "greeting", "from_ctl"))[0]["state"] == "success")
    assert "from_ctl" in ctl("dagrun", "list", "--dag-id", "greeting", "--state", "success")

    (tmp_path / "connections.json").write_text(
        '{"db": {"conn_type": "postgres", "password": "hunter2", "schema": "s"}}'
    )
    ctl("connections", "import", tmp_path / "connections.json")
    [connection] = json.loads(ctl("connections", "list"))
    assert (connection["connection_id"], connection["password"]) == ("db", "***")
