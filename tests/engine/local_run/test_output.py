"""What a user of `verdag run`, `explain` and `logs` sees."""

import json
import os
import pty
import subprocess

import pytest

from tests.support.cli import CONFORMANCE, ROOT, VERDAG, verdag

LAB = CONFORMANCE / "lab" / "lab.py"
FAILING = ("--dag", "lab_flawed", "--conf", '{"transform_mode":"fail"}')


def test_a_false_green_from_the_run_to_its_first_cause(cli, tmp_path):
    done = verdag("run", LAB, *FAILING, "--html", tmp_path / "run.html")
    assert done.returncode == 2
    for words in ("Run state: success", "REPAIR", "RuntimeError: fails on purpose", "It blocked `publish`"):
        assert words in done.stdout
    assert "the `all_done` leaf `cleanup` hid both" in done.stdout
    assert "\x1b" not in done.stdout
    assert "transform" in (tmp_path / "run.html").read_text()

    [chain] = json.loads(cli("explain", "lab_flawed", "latest", "cleanup", "--json").stdout)
    assert [(link["task_id"], link["why"]) for link in chain] == [
        ("cleanup", "rule"),
        ("publish", "rule"),
        ("transform", "raised"),
    ]
    assert "RuntimeError: fails on purpose" in cli("logs", "lab_flawed", "latest", "transform").stdout
    assert "has no log" in cli("logs", "lab_flawed", "latest", "publish").stderr
    for arguments, words in [
        (("logs", "lab_flawed", "latest", "transform", "--try", 2), "has no try 2"),
        (("explain", "lab_flawed", "latest", "Transform"), "Did you mean `transform`?"),
        (("explain", "lab_flawed", "nope"), "has no run `nope`"),
        (("explain", "nope", "latest"), "no run of `nope`"),
    ]:
        refused = cli(*arguments)
        assert (refused.returncode, words in refused.stderr) == (1, True)


def test_json_and_the_all_tasks_policy(run_json):
    result = run_json(LAB, *FAILING, "--run-state", "all_tasks", "--run-id", "mine")
    head = {name: result[name] for name in ("dag_id", "run_id", "graph_revision", "run_state", "complete", "decision")}
    assert list(head.values()) == ["lab_flawed", "mine", "v1", "failed", True, "REPAIR"]
    assert {tuple(row) for row in result["tasks"]} == {
        ("task_id", "map_index", "state", "try_number", "start_date", "end_date", "reason")
    }


def test_a_thousand_blocked_tasks_take_a_few_lines_in_any_terminal():
    done = verdag(
        "run", ROOT / "benchmarks" / "workloads" / "cascade.py", env={**os.environ, "PYTHONIOENCODING": "ascii"}
    )
    assert "1,000 blocked" in done.stdout
    assert len(done.stdout.splitlines()) < 30


def test_a_terminal_gets_a_live_view_and_a_tasks_words_stay_text(dag_file):
    path = dag_file("""
        from datetime import timedelta

        with DAG("live"):
            @task(retries=1, retry_delay=timedelta(seconds=1))
            def flaky():
                raise ValueError("[bold]x[/bold] \\x1b]0;title\\x07")
            flaky()
    """)
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "160"}
    with subprocess.Popen([*VERDAG, "run", path], stdout=theirs, env=environment) as process:
        os.close(theirs)
        screen = b""
        with pytest.raises(OSError, match="Input/output"), open(ours, "rb", buffering=0) as terminal:  # noqa: PTH123
            while True:
                screen += terminal.read(65536)
    assert process.returncode == 2
    assert b"try 2 of 2 at " in screen
    assert b"[bold]x[/bold]" in screen
    assert b"\x1b]0;" not in screen


def test_help_imports_neither_airflow_nor_the_database():
    imported = verdag("--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "verdag.cli.main" in imported
    assert "airflow" not in imported
    assert "sqlalchemy" not in imported


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--conf", "{oops"], "--conf is not valid JSON"),
        (["--conf", "[1]"], "must be a JSON object"),
        (["--run-id", "../up"], "cannot be a run id"),
        (["--run-id", "latest"], "stands for the newest run"),
        (["--isolation", "thread"], "fork, fresh, reuse"),
        (["--parallelism", "0"], "--parallelism"),
        (["--logical-date", "01/02/2026"], "--logical-date"),
        (["--resume", "x", "--conf", "{}"], "--conf cannot be given with --resume"),
        (["--dag", "\udcff"], "is not text in UTF-8"),
        (["--colour"], "No such option"),
    ],
)
def test_a_bad_flag_is_one_message_and_exit_1(cli, arguments, words):
    done = cli("run", LAB, *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert words in done.stderr


JOBS = """
from datetime import timedelta
from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import BaseOperator

class Job(BaseOperator):
    def __init__(self, n, **kwargs):
        super().__init__(**kwargs)

    def execute(self, context):
        self.defer(trigger=TimeDeltaTrigger(timedelta(0)), method_name="done", kwargs={"began": time.time()})

    def done(self, context, began, event=None):
        return [began, time.time()]

with DAG("jobs"):
    @task
    def check(spans):
        spans = sorted(spans)
        assert len(spans) == 3 and all(a[1] <= b[0] for a, b in zip(spans, spans[1:])), spans

    check(Job.partial(task_id="job", max_active_tis_per_dag=1).expand(n=[0, 1, 2]).output)
"""


@pytest.mark.slow
def test_a_run_for_a_future_date_starts_at_once_and_its_deferring_jobs_take_turns(dag_file):
    done = verdag("run", dag_file(JOBS), "--logical-date", "2999-01-01", "--json")
    assert (done.returncode, json.loads(done.stdout)["decision"]) == (0, "ACCEPT"), done.stdout
    assert "a server would wait for it" in done.stderr
