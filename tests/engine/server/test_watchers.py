"""Which asset watchers run and on which server, and what comes of their events. No trigger runs here."""

import asyncio

import pytest
from sqlalchemy import select

from tests.support.api import client_for
from tests.support.openapi import checked
from tests.support.served import Served
from tests.support.specs import dag, task
from verdag.core.model import limits, watchers
from verdag.core.model.about import DagAbout, WatcherAbout
from verdag.core.model.dag_bundles import BundleVersion
from verdag.core.model.runs import Code
from verdag.core.model.schedule import AnyAsset, Asset
from verdag.engine import operations
from verdag.engine.code.registration import register
from verdag.engine.server.watchers import Watchers
from verdag.engine.store import dags
from verdag.engine.store.tables.access import event_log
from verdag.engine.stored_run import read_stored_run
from verdag.engine.taskapi import TaskApi

A, B = (Asset(name, f"s3://lake/{name}") for name in "ab")


def watcher(asset, trigger, name=None, **fields):
    about = {"asset_name": asset.name, "asset_uri": asset.uri, "classpath": "airflow.Trigger", "trigger": trigger}
    return WatcherAbout(name=name or trigger, **about, **fields)


def consumer(condition, *defined, dag_id="dag", **about):
    return dag(task("use"), dag_id=dag_id, asset_condition=condition, about=DagAbout(watchers=defined, **about))


class Keeper:
    """A server's watchers, whose jobs do nothing until they are stopped."""

    def __init__(self, served, runner):
        self._runner, self.jobs, self.starts, self.stops = runner, {}, 0, []
        self._watchers = Watchers(served.store, served.lease, self._run, served.clock)

    async def _run(self, job):
        self.jobs[job.token] = job
        self.starts += 1
        try:
            await asyncio.Future()
        except asyncio.CancelledError as cancelled:
            self.stops.append("for now" if cancelled.args else "for good")
            raise
        finally:
            del self.jobs[job.token]

    def running(self):
        """After a look, the triggers of each job."""
        self._runner.run(self._watchers.look())
        self._runner.run(asyncio.sleep(0))
        return sorted("+".join(each.watcher.trigger for each in job.triggers) for job in self.jobs.values())


@pytest.fixture
def keeper_of():
    with asyncio.Runner() as runner:
        yield lambda served: Keeper(served, runner)


def tell(served, kind, trigger, **fields):
    request = {"type": kind, watchers.SENDER: "token", "trigger": trigger, **fields}
    reply = TaskApi(served.store, served.clock).answer(None, request)
    served.settle()
    return reply


def test_it_runs_only_while_an_unpaused_dag_with_a_file_is_scheduled_on_its_asset(served, keeper_of):
    keeper = keeper_of(served)
    served.register(consumer(A, watcher(A, "t")), paused=True)
    served.settle()
    assert keeper.running() == []
    served.pause("dag", False)
    assert keeper.running() == keeper.running() == ["t"]
    served.pause("dag")
    assert (keeper.running(), keeper.stops) == ([], ["for good"])
    served.pause("dag", False)
    assert keeper.running() == ["t"]
    with served.store.write() as tx:
        dags.mark_stale(tx, "dag.py")
    assert keeper.running() == []
    served.register(consumer(A, watcher(A, "t")))
    assert keeper.running() == ["t"]
    with served.operation() as op:
        operations.delete_dag(op, "dag")
    assert (keeper.running(), keeper.starts) == ([], 3)


def test_another_dag_may_define_it_but_a_reference_does_not_start_it(served, keeper_of):
    keeper = keeper_of(served)
    producer = dag(task("make", outlets=(A,)), dag_id="producer", about=DagAbout(watchers=(watcher(A, "t"),)))
    served.register(producer, paused=True)
    served.register(consumer(Asset(name="a"), dag_id="by_reference"))
    assert keeper.running() == []
    served.register(consumer(A))
    assert keeper.running() == ["t"]
    assert "asset_watchers" not in producer.requires and "asset_watchers" in consumer(A, watcher(A, "t")).requires


def test_a_shared_trigger_runs_once_and_updates_each_of_its_assets_once(served, keeper_of):
    served.register(consumer(A, watcher(A, "t", "first"), watcher(A, "t", "twin")))
    served.register(consumer(AnyAsset((A, B)), watcher(A, "t", "first"), watcher(B, "t", "second"), dag_id="other"))
    keeper = keeper_of(served)
    assert keeper.running() == ["t"]
    [job] = keeper.jobs.values()
    assert job.triggers[0].assets == ((A.name, A.uri), (B.name, B.uri))
    for _ in range(2):  # as when an answer is lost
        assert tell(served, watchers.EVENT, "t", id="one", payload={"n": 1})["ok"]

    events = checked(client_for(served.store).get("/api/v2/assets/events"))["asset_events"]
    extra = {"from_trigger": True, "payload": {"n": 1}}
    assert sorted((each["name"], each["extra"]) for each in events) == [("a", extra), ("b", extra)]
    [_], [run] = served.runs("dag"), served.runs("other")
    with served.store.read() as tx:
        assert sorted(read_stored_run(served.store, tx, run).around.facts) == [
            "The watcher `first` started this run, with an event for the asset `a`.",
            "The watcher `second` started this run, with an event for the asset `b`.",
        ]


def test_an_edit_replaces_only_the_triggers_that_it_changes(served, keeper_of):
    keeper = keeper_of(served)
    served.register(consumer(A, watcher(A, "same"), watcher(A, "old")))
    assert keeper.running() == ["old", "same"]
    served.register(consumer(A, watcher(A, "new"), watcher(A, "same"), description="edited"))
    assert (keeper.running(), keeper.starts, keeper.stops) == (["new", "same"], 3, ["for good"])
    assert "was not stored" in tell(served, watchers.EVENT, "old", id="last", payload=1)["detail"]["message"]


def test_one_server_runs_all_triggers_of_a_stream_and_another_takes_them_over(served, keeper_of):
    other = Served(served.store, clock=served.clock)
    other.settle()
    first, second = keeper_of(served), keeper_of(other)
    served.register(consumer(A, watcher(A, "t", stream="s")))
    assert (first.running(), second.running()) == (["t"], [])
    served.register(consumer(B, watcher(B, "u", stream="s"), dag_id="other"))
    assert (second.running(), first.running(), first.stops) == ([], ["t+u"], ["for now"])

    other.advance(2 * served.store.settings.lease)  # while the first is frozen
    other.settle()
    assert (second.running(), first.running()) == (["t+u"], [])
    served.settle()
    assert (first.running(), second.running()) == ([], ["t+u"])
    other.lease.close()  # as by kill -9
    served.settle()
    assert first.running() == ["t+u"]


def test_an_event_that_comes_with_a_pause_is_kept_and_one_over_the_limit_is_refused(served):
    served.register(consumer(A, watcher(A, "t")), paused=True)
    assert tell(served, watchers.EVENT, "t", id="one", payload=1)["ok"]
    refusal = tell(served, watchers.EVENT, "t", id="two", payload="x" * limits.CONF_BYTES)
    assert "over the limit" in refusal["detail"]["message"]
    assert tell(served, watchers.EVENT, "t", id="three", payload=1, watcher=None)["type"] == "ErrorResponse"
    assert client_for(served.store).get("/api/v2/assets/events").json()["total_entries"] == 1
    assert served.runs() == []


def test_people_see_the_watchers_and_their_failures(served):
    client = client_for(served.store)
    served.register(consumer(A, watcher(A, "t", "inbox")), paused=True)

    def listed():
        return [each["name"] for each in checked(client.get("/api/v2/assets"))["assets"][0]["watchers"]]

    def warnings():
        return [
            (each["dag_id"], each["message"]) for each in checked(client.get("/api/v2/dagWarnings"))["dag_warnings"]
        ]

    assert listed() == []
    served.pause("dag", False)
    assert listed() == ["inbox"]
    for failure in ("OSError: first", "OSError: second"):
        tell(served, watchers.HEALTH, "t", failure=failure)
    assert warnings() == [("dag", "The watcher `inbox` fails, and is started again after a pause. OSError: second")]
    assert 'verdag_failing_watchers{dag_id="dag",watcher="inbox"} 1.0' in client.get("/metrics").text
    for _ in range(2):
        tell(served, watchers.HEALTH, "t", failure=None)
    assert warnings() == []
    with served.store.read() as tx:
        logged = tx.scalars(select(event_log.c.event).where(event_log.c.user == "scheduler").order_by(event_log.c.key))
        assert list(logged) == ["watcher_failed", "watcher_recovered"]


def commit(served, name, spec):
    code = Code(f"/{name}", "dag.py", bundle=BundleVersion("git", name, snapshot=name))
    with served.store.write() as tx:
        register(tx, spec, code, served.clock(), file=code.file, code_identity=name)
    served.pause("dag", False)


def test_a_new_commit_restarts_only_the_triggers_that_use_the_project(served, keeper_of):
    keeper = keeper_of(served)
    for name in ("first", "second"):
        commit(served, name, consumer(A, watcher(A, "airflows"), watcher(A, "own", uses_project=True)))
        keeper.running()
    assert {job.label: job.code.root for job in keeper.jobs.values()} == {"`airflows`": "/first", "`own`": "/second"}


def test_a_job_that_has_broken_starts_again_with_the_latest_code(served, monkeypatch):
    monkeypatch.setattr(watchers, "RESTART_SECONDS", 0)
    spec, roots = consumer(A, watcher(A, "t")), asyncio.Queue()

    async def run(job):
        roots.put_nowait(job.code.root)
        commit(served, "second", spec)
        return "Its process died."

    async def first_two():
        await Watchers(served.store, served.lease, run, served.clock).look()
        async with asyncio.timeout(30):
            return [await roots.get(), await roots.get()]

    commit(served, "first", spec)
    assert asyncio.run(first_two()) == ["/first", "/second"]
