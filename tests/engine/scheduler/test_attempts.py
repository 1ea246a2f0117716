"""Reports, retries, pauses and decisions, through the real store."""

from datetime import timedelta

import pytest

from tests.support.engine import EPOCH, Engine
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, TaskAbout
from verdag.core.model.attempts import Fired, Lost, Outcome, Report, Started
from verdag.core.model.instances import Deferral, Resumption
from verdag.core.model.reasons import Why, describe
from verdag.core.model.skip_decisions import Follow, Proceed, Skip, Stop
from verdag.core.model.spec import Branch, Fixed, Mapping, Output
from verdag.core.model.states import RunStatePolicy
from verdag.engine.scheduler.outcomes import MOST_PLACEMENTS
from verdag.engine.store import instances, runs
from verdag.engine.store.database import Store
from verdag.settings import load_settings

BRANCHING = dag(task("pick", branch=Branch(), retries=3), task("left", "pick"), task("right", "pick"))
HIDING = dag(task("work"), task("publish", "work"), task("cleanup", "publish", rule="all_done"))


def tries(engine, run, task_id):
    with engine.store.read() as tx:
        return [
            (each.try_number, each.state, each.reason.why) for each in instances.read_tries(tx, run.key, task_id, -1)
        ]


@pytest.mark.parametrize(("policy", "state"), [("leaves", "success"), ("all_tasks", "failed")])
def test_a_hidden_failure_is_never_accepted(engine, policy, state):
    run = engine.trigger(HIDING, state_policy=RunStatePolicy(policy))
    engine.finish(work="failed")
    assert engine.states(run) == {"work": "failed", "publish": "upstream_failed", "cleanup": "success"}
    assert (engine.read(run).state, engine.read(run).decision) == (state, "REPAIR")
    with engine.store.read() as tx:
        assert [verdict.decision for verdict in runs.verdicts(tx, run.key)] == ["REPAIR"]


def test_a_failure_that_will_be_retried_spreads_nothing(engine):
    run = engine.trigger(dag(task("a", retries=1, retry_delay=60), task("alert", "a", rule="one_failed")))
    engine.end("a", "failed")
    engine.advance(59)
    assert engine.states(run) == {"a": "up_for_retry", "alert": "none"}
    engine.advance(1)
    assert engine.live()["a"].try_number == 2
    engine.end("a", "failed")
    assert engine.states(run) == {"a": "failed", "alert": "queued"}
    assert tries(engine, run, "a") == [(1, "failed", Why.RAISED)]


def test_a_late_or_repeated_report_changes_nothing(engine):
    run = engine.trigger(dag(task("a", retries=1, retry_delay=0), task("b", "a")))
    first = engine.live()["a"].token
    engine.end("a", "failed")
    before = engine.instances(run)
    for event in (Report(token=first, outcome=Outcome.SUCCESS), Started(first), Lost(first)):
        engine.send(event)
    assert engine.instances(run) == before


def test_the_decision_is_stored_with_the_success(engine):
    run = engine.trigger(BRANCHING)
    engine.end("pick", skip_decision=Follow(("left",)))
    assert engine.instances(run)["pick"].skip_decision == Follow(("left",))
    assert engine.states(run) == {"pick": "success", "left": "queued", "right": "skipped"}


@pytest.mark.parametrize(
    ("decision", "why"),
    [
        (None, "branch_decision_missing"),
        (Follow(("left", "Right")), "invalid_branch_decision"),
        (Skip(("nowhere",)), "invalid_branch_decision"),
        (Stop(), "invalid_branch_decision"),
    ],
)
def test_a_success_without_a_valid_decision_fails_the_branch(engine, decision, why):
    run = engine.trigger(BRANCHING)
    engine.end("pick", skip_decision=decision)
    assert engine.states(run) == {"pick": "failed", "left": "upstream_failed", "right": "upstream_failed"}
    assert describe(engine.instances(run)["pick"].reason).startswith(why)


@pytest.mark.parametrize(("decision", "children"), [(Follow(()), "skipped"), (Proceed(), "queued")])
def test_following_nothing_differs_from_skipping_nothing(engine, decision, children):
    run = engine.trigger(BRANCHING)
    engine.end("pick", skip_decision=decision)
    assert engine.states(run) == {"pick": "success", "left": children, "right": children}


def test_a_decision_from_a_task_that_cannot_skip_is_dropped(engine, caplog):
    run = engine.trigger(dag(task("a"), task("b", "a")))
    engine.end("a", skip_decision=Follow(()))
    assert engine.states(run) == {"a": "success", "b": "queued"}
    assert "cannot skip other tasks" in caplog.text


def test_a_late_event_of_one_poke_cannot_touch_the_next(engine):
    run = engine.trigger(dag(task("sensor")))
    first = engine.live()["sensor"].token
    engine.end("sensor", "rescheduled", reschedule_at=EPOCH + timedelta(seconds=30))
    assert not engine.live()
    engine.advance(30)
    engine.send(Report(token=first, outcome=Outcome.FAILED))
    second = engine.live()["sensor"]
    assert (second.try_number, second.reschedules, second.first_poke_at) == (1, 1, EPOCH)
    assert engine.states(run) == {"sensor": "queued"}


def test_a_sensors_timeout_starts_anew_with_each_try(engine):
    engine.trigger(dag(task("sensor", retries=1, retry_delay=60)))
    engine.end("sensor", "rescheduled")
    engine.end("sensor", "failed")
    engine.advance(60)
    engine.end("sensor", "rescheduled")
    assert engine.live()["sensor"].first_poke_at == EPOCH + timedelta(seconds=60)


def test_deferred_tasks_hold_no_slot_and_come_back_after_a_restart(any_store):
    engine = Engine(any_store, parallelism=1)
    run = engine.trigger(dag(task("a"), task("b")))
    engine.end("a", "deferred", deferral=Deferral("x.Wait", "resume"))
    assert engine.states(run) == {"a": "deferred", "b": "queued"}
    engine.end("b")
    engine.restart()
    [trigger] = engine.executor.watched
    engine.send(Fired(trigger.token, Resumption("resume", {"event": 1})))
    assert (engine.live()["a"].try_number, engine.live()["a"].resumption) == (1, Resumption("resume", {"event": 1}))


def test_a_deferral_times_out(engine):
    run = engine.trigger(dag(task("a")))
    engine.end("a", "deferred", deferral=Deferral("x.Wait", "resume", timeout=5))
    engine.advance(5)
    assert engine.executor.cancelled == [engine.executor.watched[0].token]
    assert engine.live()["a"].resumption.next_method == "__fail__"
    engine.end("a", "failed")
    assert engine.instances(run)["a"].reason.why == Why.TRIGGER_TIMEOUT


def test_an_attempt_that_never_starts_is_placed_again_a_bounded_number_of_times(engine):
    run = engine.trigger(dag(task("a")))
    for _ in range(MOST_PLACEMENTS + 1):
        assert engine.live()["a"].try_number == 1
        engine.send(Lost(engine.live()["a"].token))
    assert (engine.states(run), engine.instances(run)["a"].reason.why) == ({"a": "failed"}, Why.NEVER_STARTED)


def test_fail_fast_stops_everything_but_teardowns(engine):
    tasks = [task(name) for name in ("breaks", "running", "queued")]
    release = task("release", "breaks", rule="all_done_setup_success", role="teardown")
    run = engine.trigger(dag(*tasks, task("later", "breaks"), release, fail_fast=True))
    stopped = {engine.live()[name].token for name in ("running", "queued")}
    engine.begin("running")
    engine.end("breaks", "failed")
    expected = {"breaks": "failed", "running": "failed", "queued": "skipped", "later": "skipped", "release": "queued"}
    assert engine.states(run) == expected
    assert set(engine.executor.cancelled) == stopped
    assert engine.scheduler.attempts_in_flight == 1


def test_fail_fast_spares_the_other_indexes_of_the_task_that_failed(engine):
    run = engine.trigger(dag(task("shard", mapping=Mapping(Fixed(2))), task("other"), fail_fast=True))
    engine.begin("other")
    engine.end("shard[0]", "failed")
    assert engine.states(run) == {"shard[0]": "failed", "shard[1]": "queued", "other": "failed"}
    engine.end("shard[1]")
    assert (engine.states(run)["shard[1]"], engine.read(run).state) == ("success", "failed")


def test_a_run_that_times_out_fails_and_calls_back(engine):
    run = engine.trigger(dag(task("a"), task("b", "a"), dagrun_timeout=60, about=DagAbout(callbacks=("failure",))))
    engine.advance(60)
    assert (engine.read(run).state, engine.states(run)) == ("failed", {"a": "skipped", "b": "skipped"})
    assert not engine.live()
    assert [(each.of, each.on, each.message) for each in engine.callbacks()] == [("dag", "failure", "timed_out")]


def test_the_callback_of_a_timeout_gets_the_task_that_began_last_of_those_cut_off(engine):
    tasks = task("early"), task("late"), task("fails"), task("waits", "late")
    engine.trigger(dag(*tasks, dagrun_timeout=60, about=DagAbout(callbacks=("failure",))))
    for name in ("early", "late", "fails"):
        engine.begin(name)
        engine.advance(1)
    engine.end("fails", "failed")
    engine.advance(60)
    assert [(each.assignment.task_id, each.state) for each in engine.callbacks()] == [("late", "skipped")]


def test_callbacks_are_called_for_a_process_that_died(engine):
    about = DagAbout(tasks={"a": TaskAbout(callbacks=("failure", "retry"))})
    engine.trigger(dag(task("a", retries=2, retry_delay=0), about=about))
    engine.end("a", "failed")  # this one called its own
    engine.finish(a={"outcome": "failed", "why": Why.PROCESS_DIED, "callbacks_pending": True})
    assert [callback.on for callback in engine.callbacks()] == ["retry", "failure"]


def test_a_list_past_the_limit_fails_its_producer():
    engine = Engine(Store.open(load_settings(max_map_length=3)))
    run = engine.trigger(dag(task("keys"), task("each", "keys", mapping=Mapping(Output("keys")))))
    engine.end("keys", map_length=4)
    assert engine.states(run) == {"keys": "failed", "each": "upstream_failed"}
    assert "VERDAG_MAX_MAP_LENGTH" in describe(engine.instances(run)["keys"].reason)
