from sqlalchemy import select

from tests.support.specs import dag, task
from verdag import gate
from verdag.gate.drafting import draft_contract
from verdag.model.attempts import Outcome, Report
from verdag.model.decisions import Follow
from verdag.model.reasons import describe
from verdag.model.spec import Branch
from verdag.store.tables.access import event_log

CHAIN = dag(task("a"), task("b", "a"), task("c", "b"))
CONTRACT = draft_contract(CHAIN)
BRANCHING = dag(task("pick", branch=Branch()), task("left", "pick"), task("right", "pick"))
CLEANED = dag(task("a"), task("b", "a"), task("tidy", "b", role="teardown", rule="all_done_setup_success"))


def test_marking_a_failure_as_success_lets_what_it_blocked_run_and_shows_as_a_mark(desk):
    run = desk.trigger(CHAIN)
    desk.finish(a="failed")
    assert desk.mark(run, "a", "success", dry_run=True) == ["a"]
    assert desk.states(run)["a"] == "failed"
    assert desk.mark(run, "a", "success") == ["a"]
    desk.finish()
    rows = desk.instances(run)
    assert desk.states(run) == dict.fromkeys("abc", "success")
    assert describe(rows["a"].reason) == "marked by ada: it was failed until 2026-01-01 00:00:00 UTC"
    evidence = gate.evidence_of(CHAIN, desk.read(run), rows.values())
    assert {row.task_id: row.marked_by for row in evidence.tasks if row.marked_by} == {"a": "ada"}
    with desk.store.read() as tx:
        logged = tx.execute(select(event_log.c["event", "user", "task_id", "extra"])).all()
    assert logged == [("patch_task_instance", "ada", "a", '{"new_state": "success"}')]
    assert desk.mark(run, "a", "success") == []


def test_a_marked_attempt_is_stopped_and_cannot_undo_the_mark(desk):
    run = desk.trigger(CHAIN)
    attempt = desk.live()["a"]
    desk.mark(run, "a", "skipped")
    desk.send(Report(token=attempt.token, outcome=Outcome.SUCCESS))
    assert desk.push(attempt, "late")["type"] == "ErrorResponse"
    assert (desk.executor.cancelled, desk.states(run)) == ([attempt.token], dict.fromkeys("abc", "skipped"))


def test_a_branch_that_never_succeeded_filters_nothing(desk):
    run = desk.trigger(BRANCHING)
    desk.finish(pick="failed")
    desk.mark(run, "pick", "success")
    assert sorted(desk.live()) == ["left", "right"]


def test_a_branch_that_did_succeed_keeps_its_choice_through_marks(desk):
    run = desk.trigger(BRANCHING)
    desk.finish(pick={"decision": Follow(("left",))})
    desk.mark(run, "pick", "failed")
    desk.mark(run, "pick", "success")
    desk.clear(run, "left", "right")
    assert (list(desk.live()), desk.states(run)["right"]) == (["left"], "skipped")


def test_a_mark_in_a_run_that_stays_ended_gives_a_new_verdict(desk):
    run = desk.trigger(CHAIN)
    desk.finish()
    assert desk.mark(run, "b", "failed", downstream=True) == ["b", "c"]
    assert desk.states(run) == {"a": "success", "b": "failed", "c": "failed"}
    assert (desk.read(run).state, desk.verdicts(run)) == ("success", ["ACCEPT", "REPAIR"])


def test_marking_downstream_leaves_a_teardown_to_run(desk):
    run = desk.trigger(CLEANED)
    assert desk.mark(run, "a", "success", downstream=True) == ["a", "b"]
    assert list(desk.live()) == ["tidy"]


def test_tasks_that_are_marked_failed_downstream_keep_the_mark(desk):
    run = desk.trigger(CHAIN)
    assert desk.mark(run, "a", "failed", downstream=True) == ["a", "b", "c"]
    assert desk.states(run) == dict.fromkeys("abc", "failed")


def test_marking_a_run_stops_it_and_a_contract_does_not_accept_the_mark(desk):
    run = desk.trigger(CHAIN, contract=CONTRACT)
    desk.begin("a")
    desk.advance(1)
    token = desk.live()["a"].token
    desk.mark_run(run, "success")
    marked = desk.read(run)
    assert (marked.state, marked.marked_by, marked.owner, marked.end_date) == ("success", "ada", None, desk.clock())
    assert desk.states(run) == {"a": "success", "b": "skipped", "c": "skipped"}
    assert desk.executor.cancelled == [token]
    assert marked.decision == "HOLD"

    desk.clear(run)
    desk.finish()
    assert (desk.read(run).marked_by, desk.read(run).decision) == (None, "ACCEPT")


def test_a_run_marked_failed_runs_its_teardown_and_still_fails(desk):
    run = desk.trigger(CLEANED)
    desk.mark_run(run, "failed")
    assert (list(desk.live()), desk.read(run).state) == (["tidy"], "running")
    desk.finish()
    assert (desk.read(run).state, desk.read(run).decision, desk.states(run)["tidy"]) == ("failed", "REPAIR", "success")


def test_marking_a_run_queued_has_its_state_worked_out_again(desk):
    run = desk.trigger(CHAIN)
    desk.finish(c="failed")
    desk.mark(run, "c", "success")
    assert desk.read(run).state == "failed"
    desk.mark_run(run, "queued")
    assert (desk.read(run).state, len(desk.verdicts(run))) == ("success", 3)
