"""Starts, restarts and bad input."""

import re
import sqlite3
import threading
from contextlib import closing

import pytest

from tests.support.watching import Watch


def test_the_first_start_tells_no_history_unless_asked_and_then_only_once(airflow, once):
    airflow.end("older")
    airflow.tick(86_400)
    airflow.end("old")
    assert once().told == []
    airflow.end("new")
    assert once().told == [("new", "REPAIR")]
    assert once("--since", "2020-01-02").told == [("old", "REPAIR")]
    assert once("--since", "2020-01-02").told == []
    assert once("--since", "2019-01-01").told == [("older", "REPAIR")]


def test_nor_a_run_that_ended_moments_before_it(airflow, cli):
    airflow.end("r")
    airflow.tick(2)
    done = cli("watch", "--airflow-url", airflow.url, "--once")
    assert (done.returncode, done.stdout) == (0, "")


def test_a_lost_state_gives_the_same_id(airflow, once, tmp_path):
    airflow.end("r")
    first, second = (once("--since", "2019-01-01", "--state", tmp_path / name).notices for name in "ab")
    assert first == second != []


def test_only_the_chosen_dags_are_watched_and_an_unknown_one_is_named(airflow, once):
    airflow.end("mine")
    airflow.end("theirs", dag="other")
    done = once("--since", "2019-01-01", "--dag", "sales", "--dag", "salse")
    assert done.told == [("mine", "REPAIR")]
    assert "no DAG `salse`" in done.stderr


def test_a_start_that_watches_more_dags_than_the_last_says_what_it_may_miss(airflow, once):
    airflow.dags.add("other")
    choices = [], ["--dag", "sales"], ["--dag", "sales"], ["--dag", "other"], [], []
    assert ["may go untold" in once(*flags).stderr for flags in choices] == [False, False, False, True, True, False]


@pytest.mark.parametrize("broken", ["/r/taskInstances", "~/taskInstances"])
def test_what_could_not_be_judged_is_no_success(airflow, once, broken):
    once()
    airflow.end("r", "success")
    airflow.faults[broken] = 500
    assert once().returncode == 1
    airflow.faults.clear()
    assert once().returncode == 0


def test_a_server_that_gives_no_time_is_an_error(airflow, once):
    airflow.sends_date = False
    done = once()
    assert (done.returncode, "no `Date` header" in done.stderr) == (1, True)


@pytest.mark.parametrize("has_state", [False, True])
def test_a_wrong_password_at_the_start_is_an_error(airflow, once, cli, monkeypatch, has_state):
    if has_state:
        once()
    monkeypatch.setenv("VERDAG_AIRFLOW_PASSWORD", "a-wrong-one")
    done = cli("watch", "--airflow-url", airflow.url)
    assert done.returncode == 1
    assert "VERDAG_AIRFLOW_PASSWORD" in done.stderr
    assert "a-wrong-one" not in done.stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("UPDATE place SET url = 'https://other.example.com'", "is the state for https://other.example.com"),
        ("PRAGMA user_version = 2", "has format 2"),
        ("PRAGMA application_id = 0", "is not the state"),
        (None, "not a database"),
    ],
)
def test_a_state_that_is_not_its_own_is_refused_and_left_alone(once, tmp_path, change, words):
    once("--state", path := tmp_path / "state")
    if change:
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(change)
    else:
        path.write_text("Somebody's notes, and long enough to be looked at." * 10)
    before, done = path.read_bytes(), once("--state", path)
    assert (done.returncode, path.read_bytes()) == (1, before)
    assert words in done.stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--slack-webhook-url", "hooks.example.com/secret"], "is not an HTTP URL"),
        (["--interval", "0"], "--interval"),
        (["--metrics-port", "0"], "--once"),
        (["--since", "yesterday"], "--since"),
        (["--state", "."], "--state"),
    ],
)
def test_bad_input_is_named(once, flags, words):
    done = once(*flags)
    assert done.returncode == 1
    assert words in done.stderr
    assert "secret" not in done.stderr


def test_it_is_alone_serves_metrics_outlives_a_kill_and_ends_on_sigterm(airflow, once, tmp_path):
    flags = ["--airflow-url", airflow.url, "--webhook-url", f"{airflow.url}/hook"]
    reached, release = threading.Event(), threading.Event()
    airflow.faults["/hook"] = lambda _: reached.set() or (release.wait(60) and 500)
    with Watch(tmp_path, *flags) as first:
        assert "Another `verdag watch`" in once().stderr
        airflow.end("before")
        assert reached.wait(60)
        airflow.end("beside")  # while the webhook hangs
        first.wait_for(lambda: len(first.notices) == 2)
        first.wait_for(lambda: first.metric('waiting_notices{channel="stdout"}') == 0)
        assert first.metric('waiting_notices{channel="webhook"}') == 2
        first.process.kill()
    airflow.faults.clear()
    release.set()
    airflow.end("meanwhile")
    with Watch(tmp_path, *flags) as second:
        second.wait_for(lambda: len(airflow.received["/hook"]) == 3 and second.metric("up") and second.notices)
        assert second.metric('verdicts_total{decision="REPAIR"}') == second.metric('false_greens{dag_id="sales"}') == 3
        assert re.search(r"http://127.0.0.1:\d+/metrics", second.log)
        assert second.stop() == 0
    assert [notice["run_id"] for notice in second.notices] == ["meanwhile"]
    assert once().returncode == 0
    assert sorted(body["run_id"] for body in airflow.received["/hook"]) == ["before", "beside", "meanwhile"]
