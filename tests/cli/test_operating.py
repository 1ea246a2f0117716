import io
import json
import shlex
from datetime import timedelta

import pytest

from tests.support.engine import EPOCH
from tests.support.operating import Ops
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout
from verdag.core.model.schedule import CronTrigger
from verdag.core.model.spec import Fixed, Mapping
from verdag.engine.store import backfills, dag_files
from verdag.gate.sources.airflow_cli import CliSource
from verdag.gate.sources.replies import Replies, Reply

SPEC = dag(task("extract"), task("shard", "extract", mapping=Mapping(Fixed(2))), task("load", "shard"))


@pytest.fixture
def ops(store):
    ops = Ops(store)
    yield ops
    ops.lease.close()


@pytest.fixture
def failed(ops):
    run = ops.trigger(SPEC, "first", logical_date=EPOCH, conf={"n": 1})
    ops.finish(**{"shard[1]": "failed"})
    return run


def rows(done, *keys):
    return [tuple(row[key] for key in keys) for row in json.loads(done.stdout)]


def test_register_unpause_trigger_and_delete(any_store, cli, tmp_path):
    file = tmp_path / "dag.json"
    file.write_text(
        json.dumps({"schema_version": "1.0", "dag_id": "hand", "tasks": [{"task_id": "a", "type": "empty"}]})
    )
    assert "verdag dags unpause hand" in cli("dags", "register", file).stderr
    assert rows(cli("dags", "list", "-o", "json"), "dag_id", "is_paused") == [("hand", "True")]
    assert cli("tasks", "list", "hand").stdout == "a\n"
    done = cli("dags", "trigger", "hand", "-r", "one", "-l", "31 Jan 2026", "-c", '{"n": 1}', "-o", "json")
    assert rows(done, "dag_run_id", "logical_date", "state") == [("one", "2026-01-31 00:00:00+00:00", "queued")]
    assert "paused" in done.stderr
    assert cli("dags", "state", "hand", "2026-01-31").stdout == 'queued, {"n": 1}\n'
    assert cli("dags", "state", "hand", "two").stdout == "None\n"
    assert rows(cli("dags", "unpause", "^h", "--treat-dag-id-as-regex", "-y", "-o", "json"), "dag_id") == [("hand",)]
    assert cli("dags", "unpause", "hand", "-o", "json").stdout == "[]\n"
    assert "waits for its logical date, 2999-01-01" in cli("dags", "trigger", "hand", "-l", "2999-01-01").stderr
    assert "is failed, with the verdict" in cli("dags", "mark", "hand", "latest", "FAILED").stderr
    assert cli("dags", "delete", "hand", "-y").returncode == 0
    assert "no DAG `hand`" in cli("dags", "pause", "hand").stderr


def test_import_errors_are_listed_and_give_exit_status_1(store, cli):
    assert cli("dags", "list-import-errors").returncode == 0
    with store.write() as tx:
        dag_files.set_import_error(tx, "bad.py", "Traceback\n  boom", EPOCH)
    done = cli("dags", "list-import-errors", "-o", "json")
    assert (done.returncode, rows(done, "filepath", "error")) == (1, [("bad.py", "Traceback\n  boom")])
    assert "list-import-errors" in cli("dags", "list").stderr


def test_states(failed, cli):
    assert cli("tasks", "state", "dag", "shard", "first", "--map-index", 1).stdout == "failed\n"
    assert "--map-index, from 0 to 1" in cli("tasks", "state", "dag", "shard", "first").stderr
    listed = cli("dags", "list-runs", "dag", "--state", "failed", "-e", "2026-01-01", "-o", "json")
    assert rows(listed, "run_id", "decision") == [("first", "REPAIR")]
    assert cli("dags", "list-runs", "dag", "-s", "2026-01-02", "-o", "json").stdout == "[]\n"


def test_the_gate_reads_our_commands_as_it_reads_airflows(failed, cli, monkeypatch):
    def fetch(_, request):
        done = cli(*shlex.split(request))
        return Reply(request, done.returncode, done.stdout.encode())

    monkeypatch.setattr(CliSource, "fetch", fetch)
    source = CliSource("verdag", 60)

    seen = CliSource.derive(Replies(source.fetch), "dag", "first")
    assert (seen.evidence.run_state, seen.conf) == ("failed", {"n": 1})
    assert [(row.task_id, row.map_index, row.state) for row in seen.evidence.tasks] == [
        ("extract", -1, "success"),
        ("load", -1, "upstream_failed"),
        ("shard", 0, "success"),
        ("shard", 1, "failed"),
    ]
    assert len(seen.warnings) == 1  # none about the tags
    source.trigger("dag", "second", {})
    assert source.green_runs(None, None) == []


def test_clear_says_what_it_leaves_out_of_date(failed, cli):
    done = cli("tasks", "clear", "dag", "--run-id", "first", "--task", "extract", "--yes")
    assert "This leaves `shard` out of date" in done.stderr


def test_clear_asks_first(ops, failed, cli, monkeypatch):
    arguments = "tasks", "clear", "dag", "-t", "^sh", "-d", "-f", "-s", "2026-01-01", "-o", "json"
    assert rows(cli(*arguments, "--dry-run"), "task_id", "map_index") == [("load", ""), ("shard", "1")]
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    assert "pass --yes" in cli(*arguments).stderr
    assert ops.read(failed).state == "failed"
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert "2 task instances cleared" in cli(*arguments).stderr
    ops.settle()
    assert list(ops.live()) == ["shard[1]"]


def test_clear_says_when_it_moves_a_run_to_the_latest_version(ops, failed, cli):
    ops.register(dag(*SPEC.tasks[:2], task("store", "shard")))
    arguments = "tasks", "clear", "dag", "--only-failed", "-o", "json"
    same = cli(*arguments, "--same-version", "--dry-run")
    assert (rows(same, "task_id"), "latest version" in same.stderr) == ([("load",), ("shard",)], False)
    for last in ("--dry-run", "--yes"):
        done = cli(*arguments, last)
        assert rows(done, "task_id") == [("shard",), ("store",)]
        assert "This moves 1 run to the latest version, which no longer has `load`." in done.stderr


@pytest.mark.parametrize(
    ("of_dag", "flags", "latest"),
    [
        (None, [], True),
        (None, ["--no-run-on-latest-version"], False),
        (False, [], False),
        (False, ["--run-on-latest-version"], True),
    ],
)
def test_a_backfill_chooses_its_version_as_a_clear_does(ops, cli, of_dag, flags, latest):
    about = DagAbout(rerun_with_latest_version=of_dag)
    ops.register(dag(task("a"), schedule=CronTrigger(("0 0 * * *",)), start_date=EPOCH - timedelta(9), about=about))
    done = cli("backfill", "create", "--dag-id", "dag", "--from-date", "2025-12-30", "--to-date", "2025-12-31", *flags)
    assert done.returncode == 0, done.stderr
    with ops.store.read() as tx:
        assert [each.on_latest_version for each in backfills.list_backfills(tx, "dag")] == [latest]


def test_mark_one_index(ops, failed, cli):
    done = cli("tasks", "mark", "dag", "shard[1]", "first", "success", "--note", "loaded by hand", "-o", "json")
    assert rows(done, "task_id", "map_index", "state") == [("shard", "1", "success")]
    ops.settle()
    assert list(ops.live()) == ["load"]


def test_a_standalone_run_is_cleared_only_by_name_and_waits_to_be_resumed(ops, cli):
    ops.mark_run(ops.trigger(SPEC, "alone", standalone=True), "failed")
    assert "only with --run-id" in cli("tasks", "clear", "dag", "-y").stderr
    assert "--resume alone" in cli("tasks", "clear", "dag", "--run-id", "alone", "-y").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tasks clear dag --task Load -y", "no task or group `Load`"),
        ("tasks clear dag -t ( -y", "not a regular expression"),
        ("tasks clear dag -s 01/02/2026 -y", "--start-date is ambiguous"),
        ("tasks clear dag -s 2026-02-01 -e 2026-01-01 -y", "after --end-date"),
        ("tasks clear dag --past -y", "need --run-id"),
        ("tasks clear ghost -y", "no DAG `ghost`"),
        ("tasks mark dag load second success", "no run `second`"),
        ("dags trigger dag -r first", "already has a run"),
        ("dags trigger dag -c [1]", "must be a JSON object"),
        ("dags list --columns colour", "no column 'colour'"),
    ],
)
def test_mistakes_are_named_and_change_nothing(ops, failed, cli, arguments, message):
    before = ops.read(failed)
    done = cli(*arguments.split())
    assert (done.returncode, ops.read(failed)) == (1, before)
    assert message in done.stderr


def test_clean_keeps_a_run_that_was_not_accepted_unless_forced(ops, failed, cli):
    assert "Kept, since not accepted: 1 run" in cli("db", "clean", "--before", "2026-06-01").stdout
    assert "Would delete 1 run" in cli("db", "clean", "--before", "2026-06-01", "--force", "--dry-run").stdout
    assert ops.read(failed)
    assert "runs: 1" in cli("db", "clean", "--before", "2026-06-01", "--force").stdout
    assert ops.read(failed) is None
    assert "the newest" in cli("db", "migrate").stdout
