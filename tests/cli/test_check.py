"""`verdag check` and a server agree on which DAGs can run, and tell of the environment once."""

import json
import logging

import pytest

from verdag.dagfiles.discovery import may_be_found
from verdag.engine.store import admin

pytestmark = pytest.mark.slow

HEAD = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronPartitionTimetable
"""
TIMETABLES = """
from airflow.plugins_manager import AirflowPlugin
from airflow.task.priority_strategy import PriorityWeightStrategy
from airflow.timetables.base import Timetable

class ByOwner(PriorityWeightStrategy):
    def get_weight(self, ti):
        return {"ann": 2}[ti.task.owner]

class Raises(Timetable):
    def next_dagrun_info(self, **_):
        raise ValueError("no calendar")

class Unregistered(Raises):
    pass

class Plugin(AirflowPlugin):
    name = "timetables"
    timetables = [Raises]
    priority_weight_strategies = [ByOwner]
"""
WEIGHTS = """
from airflow.sdk import task

for name, owner in {"weighed": "ann", "unweighable": "bob", "by_hand": "bob"}.items():
    with DAG(name, schedule=None if name == "by_hand" else "@daily"):
        task(task_id="only", owner=owner, weight_rule="calendars.ByOwner")(lambda item: item).expand(item=[1, 2])
"""


def dag(dag_id, arguments=""):
    return f"with DAG({dag_id!r}, {arguments}) as {dag_id}:\n    EmptyOperator(task_id='only')\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = {
        "dags/plain.py": dag("plain") + dag("also_plain", "schedule='@daily'") + dag("closed", "max_active_runs=0"),
        "dags/schedules.py": dag("partitioned", "schedule=CronPartitionTimetable('0 0 * * *', timezone='UTC')"),
        "dags/custom.py": "from calendars import *\n"
        + dag("unregistered", "schedule=Unregistered()")
        + dag("raises", "schedule=Raises()"),
        "dags/contracts.py": dag("not_json") + dag("of_another") + dag("from_the_future"),
        "dags/large.py": "import ballast\n" + dag("large"),
        "dags/weights.py": WEIGHTS,
        "dags/home.py": dag("shared"),
        "dags/importer.py": "from home import shared\n",
    }
    contract = {"dag_id": "x", "graph_revision": "1", "task_inventory": ["only"], "required_success": ["only"]}
    files = {name: HEAD + text for name, text in files.items()} | {
        "dags/ballast.py": "#" * 50_000,
        "dags/not_json.contract.json": "{",
        "dags/of_another.contract.json": json.dumps(contract),
        "dags/from_the_future.contract.json": json.dumps({"contract_version": 99}),
        "plugins/calendars.py": TIMETABLES,
        "plugins/broken.py": "import os\nraise ValueError(f'in process {os.getpid()}')",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("VERDAG_MAX_CODE_BYTES", "40000")
    monkeypatch.setenv("AIRFLOW__CORE__PARALLELISM", "7")
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DISABLE_BUNDLE_VERSIONING", "True")
    return tmp_path / "dags"


def test_check_refuses_what_a_server_refuses_and_each_warns_of_the_environment_once(project, cli, store, caplog):
    done = cli("check", project, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["problems"]) == (2, False, [])
    refused = {each["dag_id"]: [one["construct"] for one in each["problems"]] for each in report["dags"]}
    assert {dag_id: constructs for dag_id, constructs in refused.items() if constructs} == {
        "partitioned": ["partitions"],
        "unregistered": ["custom_timetable"],
        "raises": ["custom_timetable"],
        **{name: ["contract"] for name in ("not_json", "of_another", "from_the_future")},
        "large": ["code"],
        "closed": ["limit"],
        "unweighable": ["weight_rule"],
    }
    warned = {each["dag_id"]: [one["construct"] for one in each["warnings"]] for each in report["dags"]}
    assert {dag_id: each for dag_id, each in warned.items() if each} == {
        "shared": ["duplicate"],
        "by_hand": ["weight_rule"],
    }
    assert sorted(each["construct"] for each in report["warnings"]) == ["plugin", "setting", "setting"]
    with store.read() as tx:
        assert admin.listed_dags(tx) == []

    with caplog.at_level(logging.WARNING, "verdag"):
        assert cli("dags", "reserialize", "--dags", project).returncode == 1
    with store.read() as tx:
        served = {each.dag_id for each in admin.listed_dags(tx)}
    stored_but_stuck = {"raises", "closed", "unweighable"}
    assert served == {each["dag_id"] for each in report["dags"] if each["can_run"]} | stored_but_stuck
    stopped = cli("dags", "next-execution", "raises")
    assert (stopped.returncode, "no calendar" in stopped.stderr) == (1, True)
    for words in ("[core] parallelism", "disable_bundle_versioning", "plugin could not be loaded"):
        assert sum(words in message for message in caplog.messages) == 1, words


def test_a_part_of_the_folder_is_checked_against_the_rest(tmp_path, cli):
    (folder := tmp_path / "dags").mkdir()
    (folder / ".airflowignore").write_text("draft.py")
    (folder / "draft.py").write_text(HEAD + dag("draft") + dag("taken"))
    (folder / "other.py").write_text(HEAD + dag("taken") + dag("unrelated"))
    report = json.loads(cli("check", folder / "draft.py", "--json").stdout)
    told = [
        (each["dag_id"], one["construct"]) for each in report["dags"] for one in each["problems"] + each["warnings"]
    ]
    assert (report["files"], told) == (1, [("draft", "not_found_by_server"), ("taken", "duplicate")])
    assert [each["can_run"] for each in report["dags"]] == [False, False]


def test_a_file_outside_a_dag_folder_is_judged_by_its_words_and_the_ignore_file_beside_it(tmp_path):
    texts = {"plain.py": HEAD, "draft.py": HEAD, "terse.py": "from factory import make", ".airflowignore": "draft*"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    assert [path.name for path in tmp_path.glob("*.py") if may_be_found(path)] == ["plain.py"]
