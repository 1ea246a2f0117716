"""`tasks failed-deps`, `dags show`, `jobs check`, `db check` and Airflow's form of `users create`."""

import io
import json
import socket
import sqlite3
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.operating import ops  # noqa: F401
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, TaskAbout
from verdag.core.model.instances import Instance
from verdag.core.model.states import TaskState
from verdag.engine.api.auth import accounts
from verdag.engine.scheduler.lease import Lease
from verdag.engine.store import owners
from verdag.reports.dot import dot_source


def test_failed_deps_names_each_check_that_fails(ops, cli):  # noqa: F811
    def unmet(task_id):
        heading, *lines = cli("tasks", "failed-deps", "dag", task_id, "one").stdout.splitlines()
        assert heading == f"Task instance dependencies {'not met:' if lines else 'are all met.'}"
        return dict(line.split(": ", 1) for line in lines)

    ops.trigger(dag(task("first"), task("pooled", pool="none"), task("below", "first"), max_active_tasks=1), "one")
    assert unmet("pooled").keys() == {"Task Instance Slots Available", "Pool Slots Available"}
    assert unmet("below")["Trigger Rule"].startswith("it waits for `first`")
    ops.finish(first="failed")
    assert unmet("below") == {
        "Trigger Rule": "rule all_success: `first` failed.",
        "Task Instance State": "it is in the state 'upstream_failed', and only a scheduled task is queued.",
    }
    assert unmet("pooled").keys() == {"Pool Slots Available"}
    cli("pools", "set", "none", "1", "")
    assert unmet("pooled") == {}
    assert "is in the bundle" in cli("tasks", "failed-deps", "dag", "below", "one", "-B", "other").stderr


def test_a_graph_keeps_text_as_text_and_hides_no_failed_instance():
    about = DagAbout(tasks={"node": TaskAbout(display_name='a" URL="b\\\n<c>')})
    states = [TaskState.FAILED, TaskState.SUCCESS]
    instances = [Instance(task_id="node", map_index=index, state=state) for index, state in enumerate(states)]
    [line] = [each for each in dot_source(dag(task("node"), about=about), instances).splitlines() if "URL" in each]
    assert line.startswith('\t"node" [color=white fillcolor=red label="a\\" URL=\\"b\\\\\\n<c>" shape=')


def test_a_picture_goes_through_graphviz(ops, cli, tmp_path, monkeypatch):  # noqa: F811
    ops.trigger(dag(task("only")), "one")
    for name, script in (("dot", 'echo "$1"; /bin/cat'), ("imgcat", "echo drawn; /bin/cat")):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert cli("dags", "show", "dag", "-s", tmp_path / "a.svg").stdout == f"File {tmp_path}/a.svg saved\n"
    assert (tmp_path / "a.svg").read_text().startswith("-Tsvg\ndigraph dag {")
    assert cli("dags", "show", "dag", "--imgcat").stdout.startswith("drawn\n-Tpng\ndigraph")


def test_jobs_check_finds_only_a_server_that_lives_and_renews_its_lease(any_store, cli):
    def check(*flags):
        done = cli("jobs", "check", *flags)
        return done.returncode, (done.stdout + done.stderr).strip()

    one, none, now = (0, "Found one alive job."), (1, "No alive jobs found."), datetime.now(UTC)
    here, of_a_run = Lease(any_store.settings, serves=True), Lease(any_store.settings, serves=False)
    with any_store.write() as tx:
        of_a_run.renew(tx, now + timedelta(hours=1))
        here.renew(tx, now - timedelta(hours=1))
    assert check() == none  # it hangs
    with any_store.write() as tx:
        here.renew(tx, now + timedelta(hours=1))
        owners.renew(tx, owners.Owner("other", True, "elsewhere", 1, now, now + timedelta(hours=1)))
    assert check() == check("--local", "--limit", 0) == check("--job-type", "TriggererJob") == one
    assert check("--hostname", f"{socket.gethostname()}.example.org", "--limit", 0) == one
    assert check("--hostname", "else") == none
    assert check("--limit", 0) == (1, "Found 2 alive jobs. Expected only one.")
    assert check("--limit", 100, "--allow-multiple") == (0, "Found 2 alive jobs.")
    here.close()  # as by `kill -9`
    of_a_run.close()
    assert (check("--local"), check("--limit", 0)) == (none, one)


def test_db_check_changes_nothing_and_tries_again(cli, tmp_path, monkeypatch):
    file, waits = tmp_path / "late" / "verdag.db", []
    monkeypatch.setenv("VERDAG_DATABASE_URL", f"sqlite:///{file}")
    monkeypatch.setattr("verdag.cli.db.time.sleep", waits.append)
    assert (cli("db", "check", "--retry", 2, "--retry-delay", 7).returncode, waits) == (1, [7, 7])
    monkeypatch.setattr("verdag.cli.db.time.sleep", lambda _: file.parent.mkdir())
    done = cli("db", "check", "--retry", 2, "-v")
    assert (done.returncode, done.stdout.startswith("Connection successful")) == (0, True)
    assert sqlite3.connect(file).execute("SELECT name FROM sqlite_master").fetchall() == []
    monkeypatch.setenv("VERDAG_DATABASE_URL", f"sqlite:///{tmp_path / 'text.db'}")
    (tmp_path / "text.db").write_text("This is no database. " * 100)
    assert cli("db", "check").returncode == 1


def test_users_create_in_airflows_form_can_be_repeated(any_store, cli, monkeypatch):
    person = ["--firstname", "Ann", "-l", "Lee", "--email", "ann@example.org", "--role", "Admin", "--username", "ann"]
    assert cli("users", "create", *person, "-p", "first").stdout == 'User "ann" created with role "Admin"\n'
    again = cli("users", "create", *person, "--password", "second")
    assert (again.returncode, again.stdout) == (0, "ann already exists in the db\n")
    assert accounts.user_with_password(any_store, "ann", "first").role == "admin"
    [listed] = json.loads(cli("users", "list", "--json").stdout)
    assert [listed[key] for key in ("first_name", "last_name", "email")] == ["Ann", "Lee", "ann@example.org"]

    made_up = cli("users", "create", "-u", "bo", "-r", "Op", "--use-random-password")
    assert accounts.user_with_password(any_store, "bo", made_up.stdout.split()[-1]).role == "operator"
    assert "may not change Variables" in made_up.stderr
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"typed\ntyped\n")))
    cli("users", "create", "-u", "cy", "-r", "Viewer")
    assert accounts.user_with_password(any_store, "cy", "typed").role == "viewer"


@pytest.mark.parametrize(
    ("flags", "words"),
    [("-u a -r Public -p x", "no role 'Public'"), ("a -u b", "name once"), ("a -p x --password-stdin", "in one way")],
)
def test_users_create_refuses(cli, flags, words):
    done = cli("users", "create", *flags.split())
    assert (done.returncode, words in done.stderr) == (1, True)
