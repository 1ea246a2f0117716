"""The commands that run a project's code, as CI calls them: in a fresh checkout, where no server has ever run."""

import json
import re
import sqlite3
import subprocess

import pytest

from tests.support.cli import verdag
from verdag.engine.store import runs

SALES = """
import os
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Param, task

AT_IMPORT = os.environ.get("COLOUR")

with DAG("sales", params={"rows": Param(1, type="integer"), "region": "us"}):

    @task
    def extract(ds=None, params=None):
        print("extracting", ds, params["region"])
        return "a table"

    @task
    def report(ds=None, params=None, dag_run=None):
        total = params["rows"] * 2
        print("reporting", ds, params["rows"], dag_run.conf, AT_IMPORT, os.environ["AIRFLOW_TEST_MODE"])
        raise ValueError("no printer")

    load = BashOperator(
        task_id="load",
        bash_command="echo {{ ti.xcom_pull('extract') }} for {{ params.region }} with {{ conn.db.password }}",
        env={"API_TOKEN": "written in the file"},
    )
    wait = BashOperator(task_id="wait_for_files", bash_command="exit 1")
    wait >> extract() >> load >> report() >> EmptyOperator(task_id="tidy", trigger_rule="all_done")

with DAG("fails"):
    BashOperator(task_id="only", bash_command="{{ missing }}")
"""
SECRET = "not0on0the0screen"


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags" / "sales.py").write_text(SALES)
    (tmp_path / "sales").mkdir()  # a folder that has the DAG's name
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AIRFLOW_CONN_DB", f"postgres://ann:{SECRET}@localhost/sales")
    return tmp_path


@pytest.mark.slow
def test_dags_test_shows_its_logs_and_tells_of_a_false_green_and_its_run_can_be_rendered(cli, checkout):
    flags = ["-c", '{"region": "eu"}', "--mark-success-pattern", "wait.*|rep", "--save-dagrun", "out/run.dot"]
    done = cli("dags", "test", "sales", "2026-03-01", *flags)
    assert (done.returncode, "not accepted" in done.stderr) == (0, True)
    assert "extracting 2026-03-01 eu" in done.stdout and "a table for eu with ***" in done.stdout
    assert "Run state: success" in done.stdout and "the `all_done` leaf `tidy` hid it" in done.stdout
    assert "\treport [color=white fillcolor=red " in (checkout / "out" / "run.dot").read_text()
    marked = json.loads(cli("explain", "sales", "latest", "wait_for_files", "--json").stdout)[0][0]
    assert (marked["state"], marked["why"]) == ("success", "marked")

    rendered = cli("tasks", "render", "sales", "load", "2026-03-01")
    values = [line for line in rendered.stdout.splitlines() if not line.startswith("#")]
    assert values == ["echo a table for eu with ***", "{'API_TOKEN': '***'}", "None"]
    assert SECRET not in done.stdout + done.stderr + rendered.stdout + rendered.stderr


@pytest.mark.slow
def test_a_run_that_fails_and_a_template_that_cannot_be_rendered_give_1(cli):
    done = cli("dags", "test", "fails", "-f", "dags/sales.py", "--show-dagrun")
    assert (done.returncode, done.stderr.splitlines()[-1], "digraph fails {" in done.stdout) == (
        1,
        "DagRun failed",
        True,
    )
    done = cli("tasks", "test", "fails", "only", "--dry-run")
    assert (done.returncode, done.stdout, "'missing' is undefined" in done.stderr) == (1, "", True)


@pytest.mark.slow
def test_tasks_test_takes_airflows_form():
    flags = ["-t", '{"rows": 21}', "--env-vars", '{"COLOUR": "red"}', "-m"]
    done = verdag("tasks", "test", "sales", "report", "2026-03-01", *flags, input="p total\nc\n")
    assert "reporting 2026-03-01 21 {} red True" in done.stdout, done.stderr
    assert ("(Pdb) 42" in done.stdout, done.returncode) == (True, 2)


@pytest.mark.slow
def test_connections_test_asks_the_hook(cli, checkout, monkeypatch):
    sqlite3.connect(checkout / "sales.db").close()
    cli("connections", "add", "local", "--conn-type", "sqlite", "--conn-host", checkout / "sales.db")
    monkeypatch.setenv("AIRFLOW__CORE__TEST_CONNECTION", "Enabled")
    done = cli("connections", "test", "local")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Connection success!")
    monkeypatch.setenv("AIRFLOW_CONN_ODD", json.dumps({"conn_type": SECRET, "password": SECRET}))
    done = cli("connections", "test", "odd")
    assert (done.returncode, done.stdout.splitlines()[-2:]) == (1, ["Connection failed!", 'Unknown hook type "***"'])


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("dags test sales --use-executor", "--use-executor cannot use the celery executor"),
        ("dags test sales --save-dagrun run.png", "--save-dagrun needs the program `dot`"),
        ("dags test sales --imgcat-dagrun", "--imgcat-dagrun needs the program `dot`"),
        ("dags test sales --mark-success-pattern (", "not a regular expression"),
        ("dags test sales yesterday", "not a date"),
        ("dags test sales -c []", "must be a JSON object"),
        ("tasks test sales load 2026-03-01 --run-id one", "RUN cannot be given with --run-id"),
        ("tasks test sales load -n -m", "--post-mortem cannot be given with --dry-run"),
        ('tasks test sales load --env-vars {"LIMIT":10}', "--env-vars cannot set 'LIMIT'"),
        ("tasks test dags/sales.py load -B other", "--bundle-name cannot be given with a path"),
        ("tasks render dags/nowhere.py load", "does not exist"),
        ("connections test db", "AIRFLOW__CORE__TEST_CONNECTION=Enabled"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name_before_anything_runs(cli, monkeypatch, command, words):
    monkeypatch.setenv("VERDAG_EXECUTOR", "celery")
    monkeypatch.setenv("PATH", "")
    done = cli(*command.split())
    assert (done.returncode, done.stdout, words in done.stderr) == (1, "", True), done.stderr


@pytest.mark.slow
def test_a_git_bundle_is_fetched_for_the_command(cli, checkout, monkeypatch):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in ("init -b main", "add dags", "commit -m first"):
        subprocess.run([*git, *words.split()], check=True, capture_output=True)
    (checkout / "dags" / "sales.py").write_text(SALES.replace("echo", "uncommitted"))
    local = {"classpath": "airflow.dag_processing.bundles.local.LocalDagBundle", "kwargs": {}}
    kwargs = {"repo_url": str(checkout), "tracking_ref": "main", "subdir": "dags"}
    fetched = {"classpath": "airflow.providers.git.bundles.git.GitDagBundle", "kwargs": kwargs}
    bundles = [{"name": "here", **local}, {"name": "pushed", **fetched}]
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST", json.dumps(bundles))
    done = cli("tasks", "render", "sales", "load", "-B", "pushed", "--xcom", 'extract="rows"')
    assert "\necho rows for us with ***\n" in done.stdout, done.stderr


TRIGGERS = """
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator as Trigger
from airflow.sdk import DAG

with DAG("parent"):
    fixed = {"trigger_dag_id": "sales", "trigger_run_id": "fixed"}
    Trigger(task_id="plain", **fixed) >> Trigger(task_id="again", skip_when_already_exists=True, **fixed)
    Trigger(task_id="bad_conf", trigger_dag_id="sales", conf={"rows": "many"})
    Trigger(task_id="unknown", trigger_dag_id="nowhere")
    Trigger(task_id="waits", trigger_dag_id="sales", wait_for_completion=True, poke_interval=0)
"""


@pytest.mark.slow
def test_a_task_can_trigger_a_dag_beside_its_own_which_is_not_run(cli, checkout, store):
    (checkout / "dags" / "parent.py").write_text(TRIGGERS)
    done = cli("dags", "test", "parent", "-f", "dags/parent.py", "--use-executor")
    assert "`sales` can be triggered as asked" in done.stderr
    for line in ("plain +success", "again +skipped", "bad_conf +failed.*rows", "unknown +failed.*nowhere"):
        assert re.search(line, done.stdout), line
    assert re.search("waits +failed.*for ever", done.stdout)
    with store.read() as tx:
        assert runs.find_run(tx, "sales", "fixed") is None
