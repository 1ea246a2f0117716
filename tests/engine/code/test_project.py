"""Under a real server, a task works in the real folder, gets today's code, and a run keeps the code it began with."""

import json
import shutil
import textwrap

import pytest

from tests.support.cli import verdag
from tests.support.project import HEADER, Project, client_of
from tests.support.server import Server
from tests.support.services import wait_for

pytestmark = pytest.mark.slow

GATE = """
@task
def gate(run_id):
    (HERE / f"{run_id}.began").touch()
    while not (HERE / f"{run_id}.go").exists():
        time.sleep(0.02)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("plugins/company_ops.py", "WORD = 'old'")
    project.write("config/airflow_local_settings.py", "def task_policy(task): task.doc = 'old'")
    env = {"PYTHONPATH": f"{project.home}:{project.home / 'config'}"}
    with Server(project.dags, home=tmp_path_factory.mktemp("home"), env=env) as server, client_of(server) as api:
        project.server, project.api = server, api
        yield project


def deploy(project, dag_id, body, above=""):
    before = project.version(dag_id)
    project.write_dag(dag_id, body, above)
    project.wait_for_version(dag_id, before)


def held_at_the_gate(project, dag_id):
    run = project.trigger(dag_id)
    wait_for((project.dags / f"{run.rpartition('/')[2]}.began").exists, "the gate")
    return run


def let_through(project, run):
    (project.dags / f"{run.rpartition('/')[2]}.go").touch()
    return {name: result for name, result in project.results(run).items() if name != "gate"}


def test_edits_to_a_helper_a_plugin_and_a_policy_reach_the_next_run_and_outlast_a_restart(project):
    project.write("include/rates.py", "TABLES = ['orders']")
    body = "[task(task_id=table)(lambda task: f'{WORD} {task.doc}')() for table in TABLES]"
    deploy(project, "helpers", body, "from company_ops import WORD\nfrom include.rates import TABLES")
    assert project.run("helpers") == {"orders": "old old"}
    for name, text, expected in [
        ("plugins/company_ops.py", "WORD = 'new'", {"orders": "new old"}),
        ("config/airflow_local_settings.py", "def task_policy(task): task.doc = 'new'", {"orders": "new new"}),
        ("include/rates.py", "TABLES = ['refund']", {"refund": "new new"}),
    ]:
        before = project.version("helpers")
        project.write(name, text)
        project.wait_for_version("helpers", before)
        assert project.run("helpers") == expected
    project.server.kill()
    project.write("include/rates.py", "TABLES = ['stocks']")
    project.server.start()
    wait_for(lambda: project.tasks("helpers") == {"stocks"}, "the new task")


def test_a_trigger_or_a_clear_right_after_an_edit_gets_that_edit(project):
    deploy(project, "hasty", "task(task_id='a')(lambda: 0)()")
    project.write_dag("hasty", "task(task_id='a')(lambda: 1)()")
    run = project.trigger("hasty")
    assert project.results(run) == {"a": 1}
    project.write_dag("hasty", "task(task_id='a')(lambda: 2)()")
    project.api.post(f"{run}/clear", json={"dry_run": False}).raise_for_status()
    assert project.results(run) == {"a": 2}


def test_a_run_that_falls_due_at_a_restart_gets_what_was_deployed_meanwhile(project):
    def write(word):
        opening = "with DAG('overdue', schedule='@once', start_date=datetime.datetime(2026, 1, 1)):\n"
        project.write("dags/overdue.py", f"{HEADER}import datetime\n{opening}    task(task_id='a')(lambda: {word!r})()")

    write("old")
    project.wait_for_version("overdue")
    project.server.kill()
    project.server.cli("dags", "unpause", "overdue")
    write("new")
    project.server.start()
    [run] = project.server.wait_for_runs("overdue")
    assert project.results(f"/dags/overdue/dagRuns/{run.run_id}") == {"a": "new"}


def test_settings_that_one_dag_writes_reach_a_run_of_another_that_has_begun(project):
    project.write("dags/plan.yaml", "old")
    deploy(project, "planner", "task(task_id='a')(lambda: (HERE / 'plan.yaml').write_text('new') and None)()")
    deploy(
        project,
        "follower",
        "gate() >> task(task_id='a')(lambda: PLAN)()",
        f"{GATE}PLAN = (HERE / 'plan.yaml').read_text()",
    )
    run = held_at_the_gate(project, "follower")
    project.run("planner")
    assert let_through(project, run) == {"a": "new"}


def test_an_import_lists_the_files_of_its_version_after_they_are_renamed_and_a_task_lists_the_real_ones(project):
    for name in ("tables/orders.yaml", "tables/eu/refunds.yaml", "tables/notes.txt"):
        project.write(f"dags/{name}", "old")
    above = """
        from glob import glob
        from os import listdir
        TABLES = HERE / "tables"
        FOUND = [
            sorted(listdir(TABLES)),
            sorted(path.read_text() for path in TABLES.rglob("*.yaml")),
            sorted(name for _, _, names in os.walk(TABLES) for name in names),
            sorted(Path(path).stem for path in glob(f"{TABLES}/*/*.yaml")),
        ]
    """
    body = "gate() >> task(task_id='a')(lambda: [*FOUND, sorted(listdir(TABLES))])()"
    deploy(project, "listing", body, GATE + textwrap.dedent(above))
    run = held_at_the_gate(project, "listing")
    shutil.rmtree(project.dags / "tables/eu")
    (project.dags / "tables/orders.yaml").unlink()
    project.write("dags/tables/sales.yaml", "new")
    assert let_through(project, run)["a"] == [
        ["eu", "notes.txt", "orders.yaml"],
        ["old", "old"],
        ["notes.txt", "orders.yaml", "refunds.yaml"],
        ["refunds"],
        ["notes.txt", "sales.yaml"],
    ]


def test_a_watermark_beside_the_dag_counts_on_through_edits_and_data_is_seen_as_it_is(project):
    body = """
        @task
        def bump():
            mark = HERE / "watermark.txt"
            mark.write_text(str(int(mark.read_text()) + 1 if mark.exists() else 1))
            return [mark.read_text(), *sorted(path.name for path in HERE.glob("inbox/*.log"))]
        bump()
    """
    deploy(project, "watermark", body)
    assert project.run("watermark") == {"bump": ["1"]}
    project.write("dags/inbox/monday.log", "")
    assert project.run("watermark") == {"bump": ["2", "monday.log"]}
    deploy(project, "watermark", body, "# edited")
    assert project.run("watermark") == {"bump": ["3", "monday.log"]}
    assert ((project.dags / "watermark.txt").read_text(), project.version("watermark")) == ("3", 2)


def test_the_dags_folder_and_the_log_url_are_right(project):
    above = "from airflow.configuration import conf\nFOLDER = conf.get('core', 'dags_folder')"
    deploy(project, "places", "task(task_id='a')(lambda ti: [FOLDER, str(HERE), ti.log_url])()", above)
    run = project.trigger("places")
    url = f"{project.server.url}/dags/places/runs/{run.rpartition('/')[2]}/tasks/a?try_number=1"
    assert project.results(run) == {"a": [str(project.dags), str(project.dags), url]}


@pytest.mark.parametrize("change", ["edited", "removed"])
def test_a_run_keeps_every_kind_of_code_and_sees_new_data(project, change):
    def write_files(word):
        for name, text in {
            f"dags/{change}_lib/late.py": f"WORD = '{word}'",
            f"include/{change}_rates.py": f"WORD = '{word}'",
            f"dags/{change}_lib/query.sql": word,
            f"dags/{change}_lib/template.sh": f"echo {word}",
            f"dags/{change}_script.sh": f'echo {word} "$(cat "$(dirname "$0")/{change}.txt")"',
            f"dags/{change}_lib/tables.yaml": word,
        }.items():
            project.write(name, text)

    write_files("old")
    project.write(f"dags/{change}.txt", "old")
    above = GATE + f"TABLES = (HERE / '{change}_lib/tables.yaml').read_text()"
    body = f"""
        @task
        def imported():
            from {change}_lib import late
            from include import {change}_rates as rates
            return [late.WORD, rates.WORD, TABLES, inspect.getsource(late), late.__file__]
        gate() >> [
            imported(),
            task(task_id="sized")(lambda: (HERE / "{change}_lib/query.sql").stat().st_size)(),
            task(task_id="opened")(lambda: (HERE / "{change}_lib/query.sql").read_text())(),
            BashOperator(task_id="rendered", bash_command="{change}_lib/template.sh"),
            BashOperator(task_id="started", bash_command=f"bash {{HERE}}/{change}_script.sh "),
        ]
    """
    deploy(project, change, body, "import inspect\n" + above)
    run, before = held_at_the_gate(project, change), project.version(change)
    project.write(f"dags/{change}.txt", "new")
    if change == "edited":
        write_files("newer")
        project.wait_for_version(change, before)
    else:
        shutil.rmtree(project.dags / "removed_lib")
        for name in ("dags/removed.py", "dags/removed_script.sh", "include/removed_rates.py"):
            (project.home / name).unlink()
    assert let_through(project, run) == {
        "imported": ["old", "old", "old", "WORD = 'old'\n", str(project.dags / f"{change}_lib/late.py")],
        "opened": "old",
        "sized": len("old"),
        "rendered": "old",
        "started": "old new",
    }
    assert "query.sql has changed since the run began" in project.log(run, "opened")
    assert not list(project.dags.glob(".verdag*"))


def test_a_task_that_overwrites_its_query_changes_the_folder_and_not_the_stored_version(project):
    project.write("dags/q.sql", "stored")
    body = """
        read = task(lambda: (HERE / "q.sql").read_text())
        write = task(task_id="write")(lambda: (HERE / "q.sql").write_text("written") and None)
        read.override(task_id="before")() >> write() >> read.override(task_id="after")()
    """
    deploy(project, "overwrites", body)
    run = project.trigger("overwrites")
    assert project.results(run) == {"before": "stored", "write": None, "after": "written"}
    assert project.run("overwrites")["before"] == (project.dags / "q.sql").read_text() == "written"
    project.api.post(f"{run}/clear", json={"dry_run": False, "run_on_latest_version": False}).raise_for_status()
    assert project.results(run)["before"] == "stored"


def test_a_dump_that_a_program_writes_is_todays_for_the_next_task(project):
    project.write("dags/dump.sql", "yesterday")
    body = """
        dump = BashOperator(task_id="dump", bash_command="printf {{ run_id }} > dump.sql", cwd=str(HERE))
        dump >> task(task_id="upload")(lambda run_id: (HERE / "dump.sql").read_text() == run_id)()
    """
    deploy(project, "dumps", body)
    assert [project.run("dumps")["upload"] for _ in range(2)] == [True, True]


def test_a_trigger_of_the_projects_follows_its_code(project):
    trigger = """
        from airflow.triggers.base import BaseTrigger, TaskSuccessEvent
        class Says(BaseTrigger):
            def serialize(self): return "sayings.Says", {}
            async def run(self): yield TaskSuccessEvent(xcoms={"return_value": "WORD"})
    """
    above = """
        from airflow.sdk import BaseOperator
        from sayings import Says
        class Waits(BaseOperator):
            def execute(self, context): self.defer(trigger=Says(), method_name="execute")
    """
    project.write("dags/sayings.py", trigger)
    deploy(project, "defers", "Waits(task_id='a')", above)
    assert project.run("defers") == {"a": "WORD"}
    project.write("dags/sayings.py", trigger.replace("WORD", "NEXT"))
    project.wait_for_version("defers", 1)
    assert project.run("defers") == {"a": "NEXT"}


def test_the_dags_page_and_check_name_the_isolation_and_its_line(project, cli):
    deploy(project, "plain", "task(task_id='a')(lambda: 1)()")
    deploy(project, "clock", "task(task_id=f'at_{NOW}')(lambda: 1)()", "NOW = int(time.time())")
    url = f"{project.server.url}/verdag"
    assert project.get(f"{url}/v1/dags/plain/isolation")["isolation"] == "fork"
    page = project.api.get(f"{url}/pages/dags/clock/isolation").text
    assert all(words in page for words in ("Isolation: fresh", "clock.py:6", "calls time.time"))
    [dag] = json.loads(cli("check", project.dags / "clock.py", "--json").stdout)["dags"]
    assert (dag["isolation"], dag["isolation_cause"]["line"]) == ("fresh", 6)
    assert [warning["construct"] for warning in dag["warnings"]] == ["changing_graph"]
    assert "isolation: fork" in cli("check", project.dags / "plain.py").stdout


def test_reserialize_imports_every_file_now_with_or_without_a_server(tmp_path):
    project = Project(tmp_path / "project")
    (tmp_path / "tenants").mkdir()
    body = f"[task(task_id=name)(lambda: 1)() for name in os.listdir({str(tmp_path / 'tenants')!r})]"
    project.write_dag("tenants", body)
    with Server(project.dags, env={"VERDAG_RECOMPILE_INTERVAL": "3600"}) as server:
        server.wait_for_dags("tenants")
        for name in ("with_server", "without_server"):
            (tmp_path / "tenants" / name).touch()
            server.cli("dags", "reserialize")
            assert name in server.cli("tasks", "list", "tenants")
            server.kill()
        project.write_dag("tenants", "raise KeyError('WH_DSN')")
        broken = verdag("dags", "reserialize", env=server.env)
        assert broken.returncode == 1
        assert {"Import error in tenants.py:", "KeyError: 'WH_DSN'"} <= set(broken.stderr.splitlines())


@pytest.mark.parametrize("isolation", ["fork", "reuse"])
def test_a_chosen_isolation_follows_changes_of_code(tmp_path, isolation):
    project = Project(tmp_path)
    project.write_dag("chosen", "task(task_id='a')(lambda: WORD)()", "from include.words import WORD")
    project.write("include/words.py", "WORD = 'old'")
    env = {"PYTHONPATH": str(tmp_path)}
    with Server(project.dags, "--isolation", isolation, env=env) as server, client_of(server) as project.api:
        project.wait_for_version("chosen")
        assert project.run("chosen") == {"a": "old"}
        project.write("include/words.py", "WORD = 'new'")
        project.wait_for_version("chosen", 1)
        assert project.run("chosen") == {"a": "new"}


def test_a_dag_folder_that_is_a_link_to_each_new_checkout(tmp_path):
    above = """
        import sys
        sys.path.insert(0, os.path.join(HERE, "..", "lib"))
        from words import WORD
    """
    for name in ("first", "second"):
        checkout = Project(tmp_path / name)
        checkout.write_dag("helper", "task(task_id=WORD)(lambda: WORD)()", above)
        checkout.write_dag("data", "task(task_id='a')(lambda: (REAL / 'a.csv').read_text())()", "REAL = HERE.resolve()")
        checkout.write("lib/words.py", f"WORD = {name!r}")
        checkout.write("dags/a.csv", name)
    link = tmp_path / "dags"
    link.symlink_to(tmp_path / "first/dags")
    with Server(link) as server, client_of(server) as checkout.api:
        server.wait_for_dags("helper", "data")
        for name in ("first", "second"):
            (tmp_path / "next").symlink_to(tmp_path / name / "dags")
            (tmp_path / "next").replace(link)
            assert (checkout.run("helper"), checkout.run("data")) == ({name: name}, {"a": name})


def test_a_task_waits_for_a_folder_that_a_deploy_has_taken_away(project):
    project.write("dags/present.txt", "")
    deploy(project, "away", "task(task_id='a')(lambda: (HERE / 'present.txt').exists())()")
    away = project.dags.rename(project.home / "away")
    run = project.trigger("away")
    wait_for(lambda: project.get(f"{run}/taskInstances/a")["state"] == "queued", "the attempt")
    away.rename(project.dags)
    assert project.results(run) == {"a": True}
