"""When listeners are told, and of what. `tests/conformance/test_listeners.py` has them called."""

import pytest
from sqlalchemy import Engine, event

from tests.support.operating import Ops
from tests.support.specs import dag, task
from verdag.core.model import limits
from verdag.core.model.about import DagAbout
from verdag.core.model.attempts import Lost
from verdag.core.model.callbacks import CALLBACKS_AT_ONCE, LISTENERS_AT_ONCE, CallbackEnd
from verdag.core.model.instances import Deferral
from verdag.core.model.listeners import CALLS_IN_A_PROCESS, AliasCall, Hook, RunCall, RunListeners
from verdag.core.model.reasons import Why
from verdag.core.model.schedule import Asset
from verdag.engine.server.scheduler_extension import ServerExtension
from verdag.engine.store import callbacks, listeners

CHAIN = dag(task("first"), task("second", "first"))


class Listened(Ops):
    def __init__(self, store):
        super().__init__(store, extension=ServerExtension(store))

    def listen(self, *hooks):
        with self.store.write() as tx:
            listeners.set_hooks_of_file(tx, "dags-folder", "dag.py", hooks)
        self.settle()

    def hear(self):
        """Takes the calls that wait, as an agent would."""
        payloads = []
        with self.store.write() as tx:
            while claimed := callbacks.claim(tx, callbacks.served(), "test", 1, self.clock()):
                payloads.append(claimed[0].payload)
                callbacks.end(tx, claimed[0].token, CallbackEnd(), self.clock())
        self.settle()
        return payloads

    def heard(self):
        return [brief(call) for payload in self.hear() for call in payload.calls]


def brief(call):
    if isinstance(call, RunCall):
        return call.hook, call.message
    return (call.hook, call.instance.task_id, call.instance.state) if hasattr(call, "instance") else call.hook


@pytest.fixture
def engine(any_store):
    engine = Listened(any_store)
    engine.listen(*Hook)
    yield engine
    engine.lease.close()


def test_each_call_has_the_run_as_it_stood_at_its_event(engine):
    run = engine.trigger(CHAIN)
    engine.advance(limits.LISTENER_WAIT_SECONDS)
    engine.finish(first="failed")
    engine.clear(run)

    snapshots = [each.snapshot for each in engine.hear()]
    assert [(each.run.state, each.run.clear_number, [row.state for row in each.instances]) for each in snapshots] == [
        ("running", 0, ["none", "none"]),
        ("failed", 0, ["failed", "upstream_failed"]),
        ("running", 1, ["none", "none"]),
    ]
    assert [each.verdict and each.verdict.decision for each in snapshots] == [None, "REPAIR", None]


def test_a_run_that_was_cleared_onto_another_version_has_both(engine):
    run = engine.trigger(CHAIN)
    engine.hear()
    engine.finish()
    engine.register(dag(*CHAIN.tasks, task("third")))
    engine.clear(run, "second", latest_version=True)
    assert [[version.number for version in each.snapshot.versions] for each in engine.hear()] == [[1], [1, 2]]


def test_a_takeover_is_no_new_start(engine):
    engine.trigger(CHAIN)
    engine.restart()
    assert engine.heard() == [(Hook.RUN_RUNNING, "started")]
    engine.finish()
    assert engine.heard() == [(Hook.RUN_SUCCESS, "success")]


def test_tasks_wait_for_the_listeners_of_the_start_also_after_a_restart(engine):
    engine.trigger(CHAIN)
    engine.restart()
    assert not engine.live()
    engine.hear()
    assert list(engine.live()) == ["first"]


@pytest.mark.parametrize(("timeout", "wait"), [(None, limits.LISTENER_WAIT_SECONDS), (20, 2)])
def test_they_do_not_wait_long(engine, timeout, wait):
    engine.trigger(dag(task("only"), dagrun_timeout=timeout))
    engine.advance(wait - 0.1)
    assert not engine.live()
    engine.advance(0.1)
    assert list(engine.live()) == ["only"]


def test_only_hooks_that_have_a_listener_are_queued(engine):
    engine.listen(Hook.RUN_FAILED)
    engine.trigger(CHAIN)
    engine.finish()
    assert engine.callbacks() == []
    engine.trigger("dag", "another")
    engine.finish(first="failed")
    assert engine.heard() == [(Hook.RUN_FAILED, "task_failure")]


def test_a_project_without_listeners_pays_no_statement(engine):
    engine.listen()
    statements = []

    @event.listens_for(Engine, "before_cursor_execute")
    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    try:
        engine.trigger(dag(task("lost", retries=1, retry_delay=0), task("last", outlets=(Asset("a", "a"),))))
        engine.end("lost", "failed", callbacks_pending=True)
        engine.finish()
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert any(each.startswith("INSERT INTO asset_event") for each in statements)
    assert [each for each in statements if "listener_hook" in each and "EXISTS" not in each] == []
    assert engine.callbacks() == []


def test_a_marked_run_tells_of_the_tasks_that_it_stops_and_then_of_itself(engine):
    run = engine.trigger(CHAIN)
    engine.hear()
    engine.begin("first")
    engine.mark_run(run, "failed")
    assert engine.heard() == [
        (Hook.TASK_FAILED, "first", "failed"),
        (Hook.RUN_FAILED, "Dag Run's state was manually set to `failed`."),
    ]


def test_a_marked_run_with_a_teardown_left_is_told_of_when_it_ends(engine):
    run = engine.trigger(dag(task("work"), task("tidy", "work", rule="all_done", role="teardown")))
    engine.hear()
    engine.mark_run(run, "failed")
    assert engine.heard() == []
    engine.finish()
    assert engine.heard() == [(Hook.RUN_FAILED, "Dag Run's state was manually set to `failed`.")]


def test_a_dry_run_of_a_mark_tells_nobody(engine):
    run = engine.trigger(CHAIN)
    engine.hear()
    assert engine.mark(run, "first", "success", dry_run=True) == ["first"]
    assert engine.heard() == []


def test_a_lost_try_is_told_as_it_was_though_the_next_has_begun(engine):
    engine.trigger(dag(task("only", retries=1, retry_delay=0)))
    engine.hear()
    engine.begin("only")
    engine.send(Lost(engine.live()["only"].token, Why.INTERRUPTED))
    [payload] = engine.hear()
    [call] = payload.calls
    assert (call.instance.state, call.instance.try_number, call.is_mark) == ("up_for_retry", 1, False)
    assert engine.live()["only"].try_number == 2


def test_a_task_that_its_own_process_or_its_trigger_ends_is_not_told_of_again(engine):
    engine.listen(Hook.TASK_FAILED, Hook.TASK_SUCCESS)
    engine.trigger(dag(task("raises"), task("defers")))
    engine.end("raises", "failed")
    engine.end("defers", "deferred", deferral=Deferral("a.Trigger", "resume"))
    engine.end("defers", "failed", callbacks_pending=True)
    assert engine.heard() == []


def test_a_large_run_goes_whole_only_with_its_own_events(engine, monkeypatch):
    monkeypatch.setattr(limits, "INSTANCES_WITH_A_TASK", 1)
    run = engine.trigger(CHAIN)
    engine.mark(run, "first", "success")
    assert [each.snapshot.instances and len(each.snapshot.instances) for each in engine.hear()] == [2, None]


def test_one_process_tells_of_all_the_assets_of_a_task(engine):
    engine.listen(Hook.ASSET_CHANGED, Hook.ASSET_EVENT)
    engine.trigger(dag(task("only", outlets=(Asset("a", "a"), Asset("b", "b")))))
    engine.finish()
    [payload] = engine.hear()
    assert list(map(brief, payload.calls)) == [Hook.ASSET_CHANGED, Hook.ASSET_EVENT] * 2


def test_a_backlog_of_asset_events_shares_processes_and_keeps_its_order(engine):
    names = [str(number) for number in range(CALLS_IN_A_PROCESS + 2)]
    with engine.store.write() as tx:
        for name in names:
            listeners.tell_of_assets(tx, [AliasCall(Hook.ALIAS_CREATED, name)], engine.clock())
        [first] = callbacks.claim(tx, callbacks.served(), "lost", CALLBACKS_AT_ONCE, engine.clock())
        assert callbacks.find_claimed(tx, first.token) == first
        callbacks.lose(tx, first.token, "its server ended", engine.clock())
    assert [[call.name for call in each.calls] for each in engine.hear()] == [names[:-2], names[-2:]]


def test_the_calls_for_a_broken_file_do_not_pile_up(engine):
    def fail(times):
        with engine.store.write() as tx:
            for _ in range(times):
                listeners.tell_of_import_error(tx, "/dags/a.py", "broken", engine.clock(), is_new=False)

    fail(5)
    assert engine.heard() == [Hook.EXISTING_IMPORT_ERROR] * 2
    fail(1)
    assert len(engine.callbacks()) == 1


def test_other_callbacks_go_before_a_backlog_of_listeners(engine):
    engine.trigger(CHAIN)
    engine.trigger(dag(task("empty", type="empty"), dag_id="alerts", about=DagAbout(callbacks=("success",))))
    assert [isinstance(each, RunListeners) for each in engine.hear()] == [False, True, True, True]


def test_listeners_that_hang_leave_room_for_an_alert(engine):
    def claim(by):
        with engine.store.write() as tx:
            is_ready = callbacks.any_to_claim(tx, callbacks.served(), by)
            claimed = callbacks.claim(tx, callbacks.served(), by, CALLBACKS_AT_ONCE, engine.clock())
        assert is_ready == bool(claimed)
        return [isinstance(each.payload, RunListeners) for each in claimed]

    for number in range(CALLBACKS_AT_ONCE):
        engine.trigger(CHAIN, f"run {number}")
    assert claim("one") == [True] * LISTENERS_AT_ONCE
    assert claim("one") == []
    engine.trigger(dag(task("empty", type="empty"), dag_id="alerts", about=DagAbout(callbacks=("success",))))
    assert claim("one") == [False]
    assert claim("another") == [True] * LISTENERS_AT_ONCE
