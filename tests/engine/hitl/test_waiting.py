"""What the scheduler does with a task that waits for a person."""

import pytest
from sqlalchemy import func, select, update

from tests.support.hitl import ADA, Asking, request
from tests.support.specs import dag, task
from verdag.core.model.errors import Conflict, InvalidInput, NotFound
from verdag.core.model.instances import Deferral
from verdag.core.model.reasons import describe
from verdag.core.model.skip_decisions import Follow, Stop
from verdag.core.model.spec import Branch, Fixed, Mapping, ShortCircuit
from verdag.engine import operations
from verdag.engine.operations import answering
from verdag.engine.store.tables.configuration import pool
from verdag.engine.store.tables.hitl import hitl_detail

ONE = dag(task("ask"))
on_sqlite = pytest.mark.parametrize("any_store", ["sqlite"], indirect=True)


def stored_requests(engine):
    with engine.store.read() as tx:
        return tx.scalar(select(func.count()).select_from(hitl_detail))


def test_it_holds_no_slot_survives_a_restart_and_goes_on_in_the_same_try(engine):
    with engine.store.write() as tx:
        tx.execute(update(pool).values(slots=1, include_deferred=True))
    run = engine.trigger(dag(task("ask", priority_weight=9), task("other"), max_active_tasks=1))
    assert list(engine.live()) == ["ask"]
    engine.asks("ask")
    assert list(engine.live()) == ["other"]
    engine.end("other")
    engine.restart()
    assert not engine.live() and engine.states(run)["ask"] == "awaiting_input"

    with operations.begin(engine.store, "ada", engine.clock()) as op:  # while no server looks
        answering.answer(op, answering.open_request(op, run, ("ask", -1)), ADA, ["Approve"], {"note": "fine"})
    engine.restart()
    assert engine.live()["ask"].try_number == 1
    assert engine.event("ask") == {
        "chosen_options": ["Approve"],
        "params_input": {"note": "fine"},
        "responded_at": engine.clock().isoformat(),
        "responded_by_user": {"id": "ada", "name": "ada"},
        "timedout": False,
    }
    engine.end("ask")
    [answer] = engine.instances(run)["ask"].answers
    assert (answer.subject, answer.responded_by, engine.read(run).decision) == ("Deploy?", ADA, "ACCEPT")


def test_it_keeps_its_place_under_the_tasks_own_limit_on_every_server(engine):
    spec = dag(task("ask", max_active_tis_per_dag=1))
    first = engine.trigger(spec, "first")
    engine.asks("ask")
    other = Asking(engine.store, clock=engine.clock)
    second = other.trigger("dag", "second")
    third = engine.trigger("dag", "third")
    assert not engine.live() and not other.live()
    assert [engine.states(run)["ask"] for run in (second, third)] == ["scheduled"] * 2
    other.answer(first, "ask", "Approve")
    engine.settle()
    assert list(engine.live(first)) == ["ask"] and not other.live()
    other.lease.close()


def test_an_answer_that_comes_before_the_task_has_parked_is_not_lost(engine):
    run = engine.trigger(ONE)
    engine.begin("ask")
    engine.post("ask")
    engine.answer(run, "ask", "Reject")
    engine.post("ask")  # the same message, sent again
    assert engine.states(run) == {"ask": "running"}
    engine.park("ask", timeout=5)
    assert engine.event("ask")["chosen_options"] == ["Reject"]
    assert len(engine.instances(run)["ask"].answers) == 1


def test_a_timeout_takes_the_defaults_even_after_a_restart(engine):
    run = engine.trigger(ONE)
    engine.asks("ask", timeout=60, defaults=["Reject"], params={"n": {"value": 3, "description": None, "schema": {}}})
    engine.advance(59)
    engine.restart()
    assert not engine.live()
    engine.advance(1)
    event = engine.event("ask")
    assert (event["chosen_options"], event["params_input"], event["timedout"]) == (["Reject"], {"n": 3}, True)
    assert engine.instances(run)["ask"].answers[0].responded_by is None
    with pytest.raises(Conflict, match="nobody answered in time"):
        engine.answer(run, "ask", "Approve")


@on_sqlite
def test_a_timeout_without_defaults_fails_the_try_and_a_retry_asks_again(engine):
    run = engine.trigger(dag(task("ask", retries=1, retry_delay=10)))
    engine.asks("ask", timeout=60)
    engine.advance(60)
    assert engine.event("ask")["error_type"] == "timeout"
    engine.answer(run, "ask", "Approve")  # too late for this try, and nothing to the next
    engine.end("ask", "failed", detail="HITLTimeoutError")
    failed = engine.instances(run)["ask"]
    assert (failed.state, failed.reason.why, failed.answers) == ("up_for_retry", "timed_out", None)
    assert "nobody answered in time" in describe(failed.reason)
    engine.advance(10)
    engine.asks("ask")
    assert engine.states(run) == {"ask": "awaiting_input"}


def test_a_clear_keeps_the_answer_with_its_try_and_asks_again(engine):
    run = engine.trigger(ONE)
    engine.asks("ask")
    engine.answer(run, "ask", "Approve")
    stale = engine.live()["ask"]
    engine.end("ask")
    engine.clear(run)
    with pytest.raises(NotFound, match="asked for no input"):
        engine.answer(run, "ask", "Approve")
    assert engine.api.answer(stale, request())["detail"]["status_code"] == 409
    engine.asks("ask")
    assert (engine.states(run), engine.instances(run)["ask"].answers) == ({"ask": "awaiting_input"}, None)
    assert engine.tries(run, "ask")[0].answers[0].chosen_options == ("Approve",)

    engine.mark_run(run, "failed")
    assert (engine.states(run), stored_requests(engine)) == ({"ask": "failed"}, 2)
    engine.answer(run, "ask", "Approve")
    assert not engine.live() and engine.instances(run)["ask"].answers is None
    engine.do(operations.delete_instances, run, [("ask", -1)])
    assert stored_requests(engine) == 0


@on_sqlite
def test_a_try_may_ask_several_times(engine):
    run = engine.trigger(ONE)
    for subject in ("First?", "First?", "Second?"):
        engine.asks("ask", subject=subject)
        assert engine.states(run) == {"ask": "awaiting_input"}
        engine.answer(run, "ask", "Approve")
    engine.end("ask")
    assert [each.subject for each in engine.instances(run)["ask"].answers] == ["First?", "First?", "Second?"]
    engine.do(operations.delete_run, run)
    assert stored_requests(engine) == 0


@on_sqlite
@pytest.mark.parametrize("limit", [{"fail_fast": True}, {"dagrun_timeout": 30}])
def test_it_is_stopped_with_its_run(engine, limit):
    run = engine.trigger(dag(task("ask"), task("other"), **limit))
    engine.asks("ask", timeout=60, defaults=["Approve"])
    engine.end("other", "failed")
    engine.advance(30)
    engine.advance(30)
    stopped = engine.instances(run)["ask"]
    assert (stopped.state, stopped.answers, engine.read(run).state) == ("skipped", None, "failed")


@on_sqlite
def test_a_paused_dag_takes_the_answer_and_waits(engine):
    run = engine.trigger(ONE)
    engine.asks("ask")
    engine.do(operations.set_paused, "dag", True)
    engine.answer(run, "ask", "Approve")
    assert not engine.live()
    engine.do(operations.set_paused, "dag", False)
    assert engine.event("ask")["chosen_options"] == ["Approve"]


@on_sqlite
def test_each_index_has_its_own_request(engine):
    run = engine.trigger(dag(task("ask", mapping=Mapping(Fixed(2)))))
    engine.asks("ask[0]", options=["a"])
    engine.asks("ask[1]", options=["b"])
    with pytest.raises(InvalidInput, match="does not offer `a`"):
        engine.answer(run, "ask", "a", map_index=1)
    engine.answer(run, "ask", "b", map_index=1)
    assert engine.states(run) == {"ask[0]": "awaiting_input", "ask[1]": "queued"}


@on_sqlite
@pytest.mark.parametrize(
    ("kind", "decision", "sentence"),
    [
        (ShortCircuit(False), Stop(), "`ask` asked to skip it: ada answered `Reject` at 20"),
        (Branch(), Follow(()), "not chosen by the branch `ask`: ada answered `Reject` at 20"),
    ],
)
def test_a_skipped_task_says_who_answered(engine, kind, decision, sentence):
    run = engine.trigger(dag(task("ask", branch=kind), task("deploy", "ask")))
    engine.asks("ask")
    engine.answer(run, "ask", "Reject")
    engine.end("ask", skip_decision=decision)
    assert describe(engine.instances(run)["deploy"].reason).startswith(sentence)


def test_a_task_that_deferred_to_a_trigger_is_resumed_by_the_answer(engine):
    run = engine.trigger(dag(task("answered"), task("left")))
    for name in ("answered", "left"):
        engine.post(name)
        engine.end(name, "deferred", deferral=Deferral("HITLTrigger", "execute_complete"))
    answered, left = engine.live()["answered"], engine.live()["left"]
    assert engine.ask(answered, "GetHITLDetailResponse")["response_received"] is False
    engine.answer(run, "answered", "Approve")
    assert answered.token in engine.executor.cancelled
    assert engine.event("answered")["chosen_options"] == ["Approve"]
    assert engine.ask(answered, "UpdateHITLDetail", chosen_options=["Reject"])["detail"]["status_code"] == 409

    replies = [engine.ask(left, "UpdateHITLDetail", chosen_options=["Reject"]) for _ in "12"]
    assert replies[0] == replies[1] == engine.ask(left, "GetHITLDetailResponse")
    engine.settle()
    waiting = engine.instances(run)["left"]
    assert (waiting.state, [each.responded_by for each in waiting.answers]) == ("deferred", [None])
