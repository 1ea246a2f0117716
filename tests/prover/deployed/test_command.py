"""`verdag prove --airflow-url` as a command: its flags, what it cannot read, and its page."""

import json

import pytest
from playwright.sync_api import expect

from tests.prover.deployed.mock_airflow import EMPTY, task
from tests.reports.pages import offline_browser

LIAR = task("load"), task("end", "load", rule="all_done", operator=EMPTY)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--fix"], "--fix is for files"),
        (["--python", "python"], "--python is for files"),
        (["--stub-missing"], "--stub-missing is for files"),
        (["dags"], "PATH is for files"),
        (["--history-days", "nan"], "--history-days cannot be nan"),
        (["--dag", "nope"], "has no DAG `nope`"),
        ([], "shows this account no DAG"),
    ],
)
def test_what_cannot_be_done_is_an_error(prove, flags, said):
    done = prove(*flags)
    assert (done.returncode, said in done.stderr) == (1, True)


def test_a_path_takes_no_flag_of_a_server(cli):
    assert "--history-days is for a server" in cli("prove", "dags", "--history-days", 0).stderr
    assert "Give a PATH, or a server" in cli("prove").stderr


def test_what_cannot_be_read_hides_no_other_dag(airflow, prove):
    airflow.page = 2
    airflow.dag("gone", task("load"))
    airflow.dag("newer", task("load", rule="of_a_later_airflow"))
    airflow.dag("cycle", task("a", "b"), task("b", "a"))
    airflow.dag("quoted", task('a"); evil("'))
    airflow.dag("sound", task("load"))
    airflow.faults["gone/tasks"] = 404
    airflow.import_errors = [{"filename": "broken.py", "stack_trace": "Traceback\nValueError: pg://me:hunter22@db"}]
    done = prove("--json")
    output = json.loads(done.stdout)
    assert (done.returncode, [dag["dag_id"] for dag in output["dags"]]) == (1, ["sound"])
    assert [each.get("dag_id") for each in output["problems"]] == [None, "gone", "newer", "cycle", "quoted"]
    assert "ValueError" in output["problems"][0]["message"]
    assert "hunter22" not in done.stdout
    assert "Proving DAGs" in done.stderr


def test_no_dag_slips_between_pages_when_another_is_removed(airflow, prove):
    airflow.page = 2
    for name in "abcdefghij":
        airflow.dag(name, task("load"))
    airflow.faults["only_active|exclude_stale"] = lambda page: airflow.unlisted.add("a") or page
    assert "".join(dag["dag_id"] for dag in json.loads(prove("--json").stdout)["dags"]) == "bcdefghij"
    airflow.faults["only_active|exclude_stale"] = lambda page: airflow.dags.popitem() and page
    done = prove()
    assert (done.returncode, "kept losing rows" in done.stderr) == (1, True)


@pytest.mark.parametrize("airflow", ["2.9.3"], indirect=True)
def test_a_dag_whose_tasks_airflow_cannot_list_gets_its_remedy(airflow, prove):
    airflow.dag("undated", task("load"))
    airflow.faults["undated/tasks"], airflow.complaint = 500, "None is not of type 'string'. Failed validating 'type'"
    done = prove("--html", "report.html")
    assert (done.returncode, "Give it a start_date" in done.stdout) == (1, True)


@pytest.mark.parametrize("airflow", ["2.11.0"], indirect=True)
def test_subdags_are_proved_although_airflow_lists_none(airflow, prove):
    airflow.unlisted = {"etl.part", "etl.part.inner"}
    airflow.dag("etl", task("part", operator="airflow.operators.subdag.SubDagOperator"))
    airflow.dag("etl.part", task("inner", operator="airflow.operators.subdag.SubDagOperator"))
    airflow.dag("etl.part.inner", *LIAR).run(load="failed")
    done = prove("--json")
    records = {dag["dag_id"]: dag["record"] for dag in json.loads(done.stdout)["dags"]}
    assert (done.returncode, len(records), records["etl.part.inner"]) == (2, 3, "has_lied")


def test_import_errors_that_are_withheld_are_not_taken_for_none(airflow, prove):
    airflow.dag("sound", task("load"))
    airflow.faults["importErrors"] = 403
    done = prove()
    assert (done.returncode, "The import errors could not be listed" in done.stdout) == (1, True)


def test_a_baseline_excuses_what_it_has(airflow, prove, tmp_path):
    airflow.dag("etl", *LIAR).run(load="failed")
    (baseline := tmp_path / "baseline.json").write_text(prove("--json").stdout)
    assert prove("--baseline", baseline).returncode == 0
    airflow.dag("new", *LIAR)
    assert prove("--baseline", baseline).returncode == 2


@pytest.mark.service
def test_the_page_opens_with_the_worst_and_draws_a_dag_when_it_is_opened(airflow, prove, tmp_path):
    airflow.dag("a_sound", task("load"))
    airflow.dag("b_could", *LIAR).run()
    airflow.dag("c_once", *LIAR).run(load="failed")
    airflow.dag("d_twice", *LIAR).run("<img src=x>", load="failed").run(load="failed").run()
    prove("--html", tmp_path / "report.html")
    with offline_browser() as context:
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("h1")).to_have_text("2 of 4 DAGs have lied already, and 1 more can")
        expect(page.locator(".dag summary > span:first-child")).to_have_text(
            ["d_twice", "c_once", "b_could", "a_sound"]
        )
        expect(page.locator("#dag-d_twice .tally")).to_have_text("lied in 2 of 3 runs")
        expect(page.locator(".graph")).to_have_count(0)
        page.locator("#dag-d_twice summary").click()
        expect(page.locator(".happened")).to_contain_text("happened in 2 of 3 runs")
        expect(page.locator(".happened a")).to_have_text("<img src=x>")
        expect(page.locator('.node[data-task="load"]')).to_have_attribute("data-state", "failed")
        page.locator(".dag-filter").fill("COULD")
        expect(page.locator(".dag:visible")).to_have_count(1)
    assert not problems
