"""What reaches a Celery worker that has nothing of the project, and none of the server's secrets."""

import shutil

import pytest

from tests.support.celery import Worker, celery_server
from tests.support.project import Project, client_of
from tests.support.services import require, wait_for

pytestmark = pytest.mark.service

BACKEND = """
    import os
    from airflow.secrets import BaseSecretsBackend
    class Vault(BaseSecretsBackend):
        def get_variable(self, key, team_name=None):
            if key == "sealed":
                raise ConnectionError("the vault is sealed")
            return str(os.getpid()) if key == "asked_in" else None
        def get_conn_value(self, conn_id, team_name=None):
            return "postgres://etl:from-the-vault@db/sales" if conn_id == "vaulted" else None
"""
MACROS = """
    from airflow.plugins_manager import AirflowPlugin
    def schema(): return "sales"
    class Team(AirflowPlugin):
        name, macros = "team", [schema]
"""
SERVERS_ALONE = {
    "AIRFLOW_VAR_REGION": "eu",
    "AIRFLOW_CONN_SHOP": '{"conn_type": "http", "host": "shop.invalid", "extra": {"pages": 2}}',
    "AIRFLOW__SECRETS__BACKEND": "vault.Vault",
}


@pytest.fixture(scope="module")
def project(postgres, tmp_path_factory):
    require(shutil.which("redis-server"), "Redis")
    project = Project(tmp_path_factory.mktemp("deployed") / "project")
    project.write("../common/vault.py", BACKEND)
    project.write("../common/company/tax.py", "RATE = 19")
    project.write("plugins/team_macros.py", MACROS)
    project.write("config/airflow_local_settings.py", "def task_policy(task): task.doc = 'staging'")
    env = {"VERDAG_DATABASE_URL": postgres.new_database(), "VERDAG_SECRET_KEY": "the secret of a test"}
    env |= SERVERS_ALONE | {"PYTHONPATH": str(project.home.parent / "common")}
    with celery_server(project.dags, home=tmp_path_factory.mktemp("server"), env=env, workers=0) as server:
        worker = Worker(server)
        for name in (*SERVERS_ALONE, "PYTHONPATH"):
            del worker.env[name]
        with worker, client_of(server) as project.api:
            project.server = server
            yield project


def run_of(project, dag_id, body, above=""):
    project.write_dag(dag_id, body, above)
    project.wait_for_version(dag_id)
    return project.trigger(dag_id)


def test_policies_macros_packages_and_settings_reach_the_worker(project):
    body = """
        @task
        def sees(task, ti):
            from airflow.configuration import conf
            from company.tax import RATE
            return [task.doc, RATE, conf.get("core", "dags_folder") == str(HERE), ti.log_url.partition("/dags/")[0]]
        sees()
        BashOperator(task_id="macro", bash_command="echo {{ macros.team.schema() }}")
    """
    results = project.results(run_of(project, "reaches", body))
    assert results == {"sees": ["staging", 19, True, project.server.url], "macro": "sales"}


def test_the_servers_environment_and_secrets_backend_answer_before_its_store(project):
    for key in ("region", "stored"):
        project.server.cli("variables", "set", key, "from the store")
    body = """
        task(task_id="variables")(lambda: [AT_IMPORT, Variable.get("stored"), Variable.get("absent", "default")])()
        task(task_id="shop")(lambda: Connection.get("shop").extra_dejson)()
        task(task_id="vaulted")(lambda: print(word := Connection.get("vaulted").password) or word[::-1])()
        task(task_id="asked_in")(lambda: Variable.get("asked_in"))()
        task(task_id="sealed")(lambda: Variable.get("sealed", "default"))()
    """
    run = run_of(project, "secrets", body, "AT_IMPORT = Variable.get('region', 'default')")
    results = project.results(run)
    assert int(results.pop("asked_in")) != project.server.process.pid
    assert results == {
        "variables": ["eu", "from the store", "default"],
        "shop": {"pages": 2},
        "vaulted": "from-the-vault"[::-1],
        "sealed": "failed",
    }
    assert "from-the-vault" not in project.log(run, "vaulted")


def test_data_is_current_without_a_new_version(project):
    project.write("dags/rates.csv", "old")
    run = run_of(project, "data", "task(task_id='a')(lambda: (HERE / 'rates.csv').read_text())()")
    assert project.results(run) == {"a": "old"}
    project.write("dags/rates.csv", "new")
    wait_for(lambda: project.run("data") == {"a": "new"}, "the new data")
    assert project.version("data") == 1


def test_a_write_that_is_not_kept_is_told_and_alters_no_later_run(project):
    project.write("dags/q.sql", "stored")
    body = """
        read = task(task_id="read")(lambda: (HERE / "q.sql").read_text())()
        read >> BashOperator(task_id="write", bash_command="echo 1 > mark.txt; echo altered > q.sql", cwd=str(HERE))
    """
    run = run_of(project, "writes", body)
    assert project.results(run)["read"] == project.run("writes")["read"] == "stored"
    assert "is not kept: mark.txt, q.sql" in project.log(run, "write")
    assert "is not kept" not in project.log(run, "read")
    assert not (project.dags / "mark.txt").exists()
