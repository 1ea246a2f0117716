"""A DAG fails under a real server, its file is mended, and each of the UI's Clear buttons is pressed."""

import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import delete

from tests.engine.api.browsing import find_chromium, logging_in
from tests.support.served import runs_of
from tests.support.server import Server
from verdag.engine import operations
from verdag.engine.store import dags
from verdag.engine.store.tables.dags import dag_version

pytestmark = pytest.mark.service

# Each try notes in its run's journal which code it ran.
DAG_FILE = """
import os
from pathlib import Path

from airflow.sdk import DAG, TaskGroup, get_current_context, task

CODE = {code!r}


@task
def step(fragile=False):
    ti = get_current_context()["ti"]
    with Path(os.environ["JOURNALS"], ti.run_id).open("a") as journal:
        print(CODE, ti.task_id, ti.map_index, file=journal)
    if fragile and CODE == "broken":
        raise ValueError("not mended yet")


with DAG({dag_id!r}, is_paused_upon_creation=False):
    with TaskGroup("work"):
        load = step.override(task_id="load")(True)
    step.override(task_id="shard").expand(fragile=[False, True])
    tidy = step.override(task_id="tidy")()
    if CODE == "broken":
        load >> step.override(task_id="retired", trigger_rule="all_done")()
    else:
        load >> tidy
        step.override(task_id="audit")()
"""
AUDIT, LOAD, RETIRED, TIDY = "audit -1", "work.load -1", "retired -1", "tidy -1"
SHARDS = ["shard 0", "shard 1"]
# For each dialog: its page within the run, and what it runs of the mended and of the broken code.
DIALOGS = {
    "run": ("", [AUDIT, *SHARDS, TIDY, LOAD], [RETIRED, *SHARDS, TIDY, LOAD]),
    "task": ("/tasks/work.load", [AUDIT, TIDY, LOAD], [RETIRED, LOAD]),
    "group": ("/tasks/group/work", [AUDIT, TIDY, LOAD], [RETIRED, LOAD]),
    "index": ("/tasks/shard/mapped/1", [AUDIT, "shard 1"], ["shard 1"]),
    "mapped": ("/tasks/shard/mapped", [AUDIT, *SHARDS], None),
}
WITH_A_CHOICE = [name for name, (_, _, old) in DIALOGS.items() if old]
RUNS = [*DIALOGS, *(f"old_{name}" for name in WITH_A_CHOICE), "bulk_runs", "bulk_tasks", "row_by_row", "untouched"]
CHOICE = "Run with latest bundle version"


def write(server, folder, dag_id, code):
    """Returns once the server has made it the latest version."""

    def latest():
        with store.read() as tx:
            return (dag := dags.find_dag(tx, dag_id)) and dag.version_key

    with server.store() as store:
        before = latest()
        (folder / "draft").write_text(DAG_FILE.format(dag_id=dag_id, code=code))
        (folder / "draft").replace(folder / "dags" / f"{dag_id}.py")
        server.wait_for(lambda: latest() != before, f"the {code} version")


@pytest.fixture(scope="module")
def logged_in(tmp_path_factory):
    """Every run of `orders` has failed on version 1. Version 3 is the mended one, and version 2 is no longer stored."""
    chromium = find_chromium()
    folder = tmp_path_factory.mktemp("mending")
    for name in ("dags", "journals"):
        (folder / name).mkdir()
    with Server(folder / "dags", home=folder / "home", env={"JOURNALS": str(folder / "journals")}) as server:
        write(server, folder, "orders", "broken")
        with server.store() as store, operations.begin(store, "someone") as op:
            for run_id in RUNS:
                operations.trigger(op, "orders", operations.RunRequest(run_id=run_id))
        assert {run.state for run in server.wait_for_runs("orders", len(RUNS))} == {"failed"}
        for code in ("half mended", "mended"):
            write(server, folder, "orders", code)
        with server.store() as store, store.write() as tx:
            assert tx.execute(delete(dag_version).where(dag_version.c.number == 2)).rowcount == 1
        with logging_in(chromium, server, folder, "orders") as person:
            yield person


def sees_preview(you, instances):
    rows = you.dialog.locator("tbody tr")
    expect(rows).to_have_count(len(instances))
    for place, instance in enumerate(instances):
        for text in instance.split():
            expect(rows.nth(place).get_by_text(text, exact=True)).to_be_visible()


def confirms_and_sees_run(you, run_id, code, instances, dag_id="orders"):
    def has_ended_again():
        return any((run.run_id, run.clear_number) == (run_id, 1) and run.decision for run in runs_of(store, dag_id))

    journal = you.folder / "journals" / run_id
    journal.write_text("")
    you.shoots(f"dialog-{run_id}")
    you.confirms()
    with you.server.store() as store:
        you.server.wait_for(has_ended_again, "the run's second end")
    assert sorted(journal.read_text().splitlines()) == [f"{code} {instance}" for instance in instances]


def opens_dialog(you, run_id, page):
    you.open("/dags", "Latest Run")  # or the last page's button could be pressed
    you.open(f"/dags/orders/runs/{run_id}{page}")
    you.page.get_by_test_id("header-card").get_by_role("button", name="to clear").click()


@pytest.mark.parametrize("name", DIALOGS)
def test_a_dialog_runs_the_mended_code_and_just_what_it_lists(you, name):
    page, mended, old = DIALOGS[name]
    opens_dialog(you, name, page)
    sees_preview(you, mended)
    expect(you.dialog.get_by_role("checkbox", name=CHOICE, checked=True)).to_have_count(1 if old else 0)
    confirms_and_sees_run(you, name, "mended", mended)


@pytest.mark.parametrize("name", WITH_A_CHOICE)
def test_unticking_the_box_runs_the_old_code(you, name):
    page, mended, old = DIALOGS[name]
    opens_dialog(you, f"old_{name}", page)
    sees_preview(you, mended)
    you.dialog.get_by_text(CHOICE).click()
    sees_preview(you, old)
    confirms_and_sees_run(you, f"old_{name}", "broken", old)


def test_a_row_that_is_unticked_is_left_as_it_is(you):
    opens_dialog(you, "row_by_row", "/tasks/work.load")
    sees_preview(you, [AUDIT, TIDY, LOAD])
    you.dialog.get_by_role("row").filter(has_text="tidy").locator("label").click()
    confirms_and_sees_run(you, "row_by_row", "mended", [AUDIT, LOAD])


@pytest.mark.parametrize(
    ("run_id", "page", "row", "button", "mended"),
    [
        ("bulk_runs", "/dags/orders/runs", "bulk_runs", "Clear Dag Runs", DIALOGS["run"][1]),
        ("bulk_tasks", "/dags/orders/runs/bulk_tasks", "work.load", "Clear Task Instances", DIALOGS["task"][1]),
    ],
    ids=["runs", "task instances"],
)
def test_a_bulk_clear_runs_the_mended_code_and_just_what_it_lists(you, run_id, page, row, button, mended):
    you.open("/dags", "Latest Run")
    you.open(page)
    you.page.get_by_role("row").filter(has_text=row).locator("label").first.click()
    you.page.get_by_role("button", name=button).click()
    sees_preview(you, mended)
    confirms_and_sees_run(you, run_id, "mended", mended)


def test_the_pages_cope_with_a_gap_in_the_version_numbers(you):
    you.open("/dags/orders/code", "'mended'")
    you.page.get_by_role("combobox").filter(has_text="v3").click()
    expect(you.page.get_by_role("option")).to_have_text([re.compile("^v3"), re.compile("^v1")])
    you.page.get_by_role("option", name="v1").click()
    you.sees("'broken'")
    you.open("/dags/orders/runs/untouched/details", "Bundle Version", "v1")
    you.presses("Show Graph")
    expect(you.page.get_by_test_id("rf__node-retired")).to_be_visible()
    you.open("/dags/orders")
    expect(you.page.get_by_test_id("rf__node-audit")).to_be_visible()
    you.presses("Show Grid", "retired", "audit")


def test_a_page_that_was_open_during_the_mend_runs_the_mended_code(you):
    write(you.server, you.folder, "refunds", "broken")
    you.server.cli("dags", "trigger", "refunds", "--run-id", "watched")
    you.server.wait_for_runs("refunds")
    you.open("/dags/refunds/runs/watched", "watched")
    you.state_is("Failed")
    write(you.server, you.folder, "refunds", "mended")
    you.presses("to clear")
    sees_preview(you, DIALOGS["run"][1])
    confirms_and_sees_run(you, "watched", "mended", DIALOGS["run"][1], "refunds")
