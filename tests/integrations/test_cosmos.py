"""A real Cosmos and a real dbt on DuckDB under a server, through edits of the dbt project."""

import sys
from pathlib import Path

import pytest

from tests.support.project import Project, client_of
from tests.support.server import Server
from tests.support.services import wait_for

DBT = Path(sys.prefix, "dbt", "bin", "dbt")
SHOP = "include/shop"
SETTINGS = f"""
from pathlib import Path
from cosmos import ExecutionConfig, ProfileConfig, ProjectConfig, RenderConfig
from cosmos.constants import InvocationMode

SHOP = Path(__file__).parents[1] / {SHOP!r}
DBT = dict(dbt_executable_path={str(DBT)!r}, invocation_mode=InvocationMode.SUBPROCESS)
CONFIG = dict(
    project_config=ProjectConfig(SHOP, install_dbt_deps=False),
    profile_config=ProfileConfig("shop", "dev", profiles_yml_filepath=SHOP / "profiles.yml"),
    execution_config=ExecutionConfig(**DBT),
    render_config=RenderConfig(**DBT),
)
"""
WHOLE = """
from cosmos import DbtDag  # for Airflow
from shop_settings import CONFIG

whole = DbtDag(dag_id="whole", max_active_tasks=1, is_paused_upon_creation=False, **CONFIG)
"""
GROUPED = """
@task
def report():
    return (HERE.parent / "total.csv").read_text().split()[1]

DbtTaskGroup(group_id="shop", **CONFIG) >> report()
"""
DASHBOARD = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset

with DAG("dashboard", schedule=Asset({!r}), is_paused_upon_creation=False):
    EmptyOperator(task_id="refresh")
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write(f"{SHOP}/dbt_project.yml", "name: shop\nprofile: shop")
    database = f"{{type: duckdb, path: '{project.home}/shop.duckdb'}}"
    project.write(f"{SHOP}/profiles.yml", f"shop: {{target: dev, outputs: {{dev: {database}}}}}")
    write_total(project, "select 42")
    project.write("dags/shop_settings.py", SETTINGS)
    project.write("dags/whole.py", WHOLE)
    project.write_dag("grouped", GROUPED, "from cosmos import DbtTaskGroup\nfrom shop_settings import CONFIG")
    total = f"duckdb://{project.home}/shop.duckdb/shop/main/total"
    project.write("dags/dashboard.py", DASHBOARD.format(total))
    env = {"AIRFLOW__COSMOS__CACHE_DIR": str(tmp_path_factory.mktemp("cache")), "VERDAG_IMPORT_TIMEOUT": "180"}
    with Server(project.dags, home=tmp_path_factory.mktemp("home"), env=env) as server, client_of(server) as api:
        project.server, project.api = server, api
        server.wait_for_dags("whole", "grouped", "dashboard")
        yield project


def write_total(project, query):
    config = f"{{{{ config(materialized='external', location='{project.home}/total.csv') }}}}"
    project.write(f"{SHOP}/models/total.sql", f"{config} {query}")


def take_total(project):
    total = (project.home / "total.csv").read_text().split()[1]
    (project.home / "total.csv").unlink()
    return total


def broken_files(project):
    return {Path(each["filename"]).name: each["stack_trace"] for each in project.get("/importErrors")["import_errors"]}


def test_a_dbt_dag_and_a_dbt_task_group_follow_an_edit_of_the_dbt_project(project):
    assert project.run("whole") == {"total_run": None}
    assert take_total(project) == "42"
    # Cosmos names a task's outlets only while the task runs.
    assert [run.run_type for run in project.server.wait_for_runs("dashboard")] == ["asset_triggered"]
    assert project.run("grouped") == {"shop.total_run": None, "report": "42"}
    assert (project.version("whole"), project.version("grouped")) == (1, 1)

    write_total(project, "select sum(amount) from {{ ref('orders') }}")
    wait_for(lambda: broken_files(project).keys() == {"whole.py", "grouped.py"}, "dbt to miss a model")
    assert "orders" in broken_files(project)["whole.py"]

    project.write(f"{SHOP}/models/orders.sql", "select 30 as amount union all select 20")
    project.wait_for_version("whole", after=1)
    project.wait_for_version("grouped", after=1)
    assert project.run("grouped") == {"shop.orders_run": None, "shop.total_run": None, "report": "50"}
    take_total(project)
    assert project.run("whole") == {"orders_run": None, "total_run": None}
    assert take_total(project) == "50"
    assert broken_files(project) == {}
    assert [run.decision for run in project.server.wait_for_runs("whole", 2)] == ["ACCEPT", "ACCEPT"]
