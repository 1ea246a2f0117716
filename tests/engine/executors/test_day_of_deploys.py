"""One day of a team's deploys, under a real Airflow and under Verdag. The tasks must see the same on all of them."""

import shutil
import time
from contextlib import contextmanager

import psycopg
import pytest

from tests.support.airflow import Airflow
from tests.support.celery import Worker, celery_server
from tests.support.project import Project, client_of
from tests.support.server import Server
from tests.support.services import require, wait_for

pytestmark = pytest.mark.service

ABOVE = """
    import datetime, psycopg2, yaml
    from contextlib import closing
    from company_ops import LoadOperator
    from include.rates import RATE
    SETTINGS = yaml.safe_load((HERE.parent / "include/settings.yaml").read_text())
    with closing(psycopg2.connect(os.environ["WAREHOUSE"])) as database, database.cursor() as cursor:
        cursor.execute("select name from tenants")
        TENANTS = [name for name, in cursor.fetchall()]
"""
BODY = """
    for tenant in TENANTS:
        LoadOperator(task_id=tenant, doc=f"dag=OLD rate={RATE} target={SETTINGS['target']}")
"""
OPERATOR = """
    from airflow.sdk import BaseOperator
    class LoadOperator(BaseOperator):
        def execute(self, context):
            return f"{self.doc} plugin=OLD"
"""
SEEN = [
    {"acme": "dag=OLD rate=OLD target=OLD plugin=OLD"},
    {"acme": "dag=NEW rate=OLD target=OLD plugin=OLD"},
    {"acme": "dag=NEW rate=NEW target=OLD plugin=OLD"},
    {"acme": "dag=NEW rate=NEW target=OLD plugin=NEW"},
    {"acme": "dag=NEW rate=NEW target=NEW plugin=NEW"},
    dict.fromkeys(["acme", "zenith"], "dag=NEW rate=NEW target=NEW plugin=NEW"),
    {"evening": None, "days_behind": 0},
]


@contextmanager
def on_airflow(project, env, _postgres):
    settings = env | {
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(project.home / "plugins"),
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "1",
        "AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL": "1",
        "AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0",
        "AIRFLOW__CORE__MIN_SERIALIZED_DAG_FETCH_INTERVAL": "0",
        "PYTHONDONTWRITEBYTECODE": "1",  # bytecode would miss an edit of the same length within a second
    }
    with Airflow(project.dags, settings=settings, without=["triggerer"], durable=False) as airflow:
        yield airflow.client()


@contextmanager
def on_local_verdag(project, env, _postgres):
    with Server(project.dags, env=env) as server:
        yield client_of(server)


@contextmanager
def on_celery(project, env, postgres):
    """The worker has neither the server's PYTHONPATH nor any other way to the project."""
    require(shutil.which("redis-server"), "Redis")
    env = env | {"VERDAG_DATABASE_URL": postgres.new_database(), "VERDAG_SECRET_KEY": "the secret of a test"}
    with celery_server(project.dags, env=env, workers=0) as server, Worker(server, env={"PYTHONPATH": ""}):
        yield client_of(server)


@pytest.mark.parametrize("scheduler", [pytest.param(on_airflow, marks=pytest.mark.alone), on_local_verdag, on_celery])
def test_a_day_of_deploys(scheduler, postgres, tmp_path):
    project, warehouse = Project(tmp_path / "project"), postgres.new_database()
    project.write_dag("loads", BODY, ABOVE)
    project.write("include/rates.py", "RATE = 'OLD'")
    project.write("include/settings.yaml", "target: OLD")
    project.write("plugins/company_ops.py", OPERATOR)
    env = {"PYTHONPATH": str(project.home), "WAREHOUSE": warehouse, "VERDAG_RECOMPILE_INTERVAL": "2"}
    with psycopg.connect(warehouse, autocommit=True) as database:
        database.execute("create table tenants as select 'acme' as name")
        with scheduler(project, env, postgres) as project.api:
            seen = [run_once_parsed(project)]
            for name in ("dags/loads.py", "include/rates.py", "plugins/company_ops.py", "include/settings.yaml"):
                project.write(name, (project.home / name).read_text().replace("OLD", "NEW"))
                seen.append(run_once_parsed(project))
            database.execute("insert into tenants values ('zenith')")
            wait_for(lambda: "zenith" in project.tasks("loads"), "the new tenant's task")
            seen += [project.run("loads"), across_midnight(project)]
    assert seen == SEEN


def run_once_parsed(project):
    """After two parses, since the first may have begun before the deploy."""
    for _ in range(2):
        last = parsed_at(project)
        wait_for(lambda last=last: parsed_at(project) != last, "a parse")
    return project.run("loads")


def parsed_at(project):
    return project.api.get("/dags/loads").json().get("last_parsed_time")


def across_midnight(project):
    """In a time zone whose midnight is a few seconds away."""
    midnight = int(time.time()) + 10
    above = f"""
        import datetime
        ZONE = datetime.timezone(datetime.timedelta(seconds={(43200 - midnight) % 86400 - 43200}))
        TODAY = datetime.datetime.now(ZONE).date()
    """
    body = f"""
        evening = task(task_id="evening")(lambda: time.sleep(max({midnight + 0.1} - time.time(), 0)))()
        evening >> task(task_id="days_behind")(lambda: (datetime.datetime.now(ZONE).date() - TODAY).days)()
    """
    project.write_dag("nightly", body, above)
    wait_for(lambda: project.tasks("nightly"), "the nightly DAG")
    return project.run("nightly")
