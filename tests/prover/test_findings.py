"""Severities, causes and repairs, on graphs of the shapes that real projects have."""

import pytest

from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, TaskAbout
from verdag.core.model.spec import Branch, Mapping, Output, ShortCircuit
from verdag.prover import prove
from verdag.prover.edits import NewLeaf, NewRule


def hints(**by_task):
    return DagAbout(tasks={task_id: TaskAbout(**own) for task_id, own in by_task.items()})


def graded(spec):
    return {(each.kind.value, each.task_id): each.severity.value for each in prove(spec).findings}


JOIN = task("guard"), task("load"), task("publish", "guard", "load")


@pytest.mark.parametrize(("declared", "severity"), [(True, "error"), (False, "warning")])
def test_a_skip_is_part_of_the_graph_only_if_an_argument_declares_it(declared, severity):
    spec = dag(*JOIN, about=hints(guard={"can_skip": "it may", "skip_is_declared": declared}))
    assert graded(spec) == {("hidden_failure", "load"): severity, ("race", "publish"): severity}


def test_an_empty_list_together_with_a_failure_is_a_warning():
    each = task("each", "list", mapping=Mapping(Output("list")))
    [finding, _] = prove(dag(task("list"), each, task("load"), task("end", "each", "load"))).findings
    assert (finding.task_id, finding.severity, finding.rests_on) == ("load", "warning", "an empty list for `each`")


@pytest.mark.parametrize(("can_raise", "severity"), [(False, "error"), (True, "warning")])
def test_a_reporter_may_notice_a_failure_far_above_it(can_raise, severity):
    tasks = task("load"), task("join", "load", type="empty", rule="all_done"), task("report", "join", rule="all_done")
    assert graded(dag(*tasks, about=hints(report={"can_raise": can_raise}))) == {("hidden_failure", "load"): severity}


@pytest.mark.parametrize(("rule", "noted"), [("none_failed", True), ("all_done", False), ("one_failed", False)])
def test_no_input_is_a_note_and_spares_what_runs_after_failures(rule, noted):
    about = hints(load={"can_skip": "it may"}, use={"takes_results_of": ("load",)})
    found = graded(dag(task("load"), task("use", "load", rule=rule), about=about))
    assert found.get(("no_input", "use")) == ("note" if noted else None)


def test_a_watcher_may_take_two_tasks():
    work = task("load"), task("tidy", "load", rule="all_done")
    watcher = task("alert", "load", "tidy", type="empty", rule="one_failed"), task("fail", "alert")
    assert graded(dag(*work, *watcher, about=hints(fail={"never_succeeds": True}))) == {}


def test_a_task_that_only_a_skip_would_start_is_dead_for_sure_only_if_the_code_was_followed():
    tasks = task("load"), task("fallback", "load", rule="all_skipped"), task("end", "load")
    assert graded(dag(*tasks)) == {("never_runs", "fallback"): "error"}
    assert graded(dag(*tasks, about=hints(load={"unfollowed": "eval"}))) == {("never_runs", "fallback"): "warning"}


def test_every_parent_of_a_wide_join_is_named_if_none_was_followed():
    names = [f"t{number}" for number in range(300)]
    about = hints(**{name: {"unfollowed": "eval"} for name in [*names, "end"]})
    assert prove(dag(*map(task, names), task("end", *names), about=about)).unless_skipped == names


def test_a_shared_leaf_that_short_circuits_skip_is_told_by_the_ordinary_run():
    periods = ("weekly", "yearly")
    checks = [task(f"is_{period}", branch=ShortCircuit()) for period in periods]
    work = [task("daily"), *(task(period, f"is_{period}") for period in periods)]
    [cause] = prove(dag(*checks, *work, task("tidy", "daily", *periods, rule="none_failed"))).causes
    assert cause.headline.startswith("`tidy` (none_failed) is skipped when `is_weekly` or `is_yearly` is false")
    lead = cause.findings[0]
    assert (lead.task_id, lead.severity, lead.witness.scenario.order) == ("daily", "error", ())
    assert all(isinstance(edit, NewLeaf) for repair in cause.repairs for edit in repair.edits)
    assert cause.advice.endswith("ignore_downstream_trigger_rules=False to `is_weekly` and `is_yearly`.")


@pytest.mark.parametrize("kind", ["empty", "airflow"])
def test_one_rule_mends_a_join_that_never_runs_and_what_it_hides(kind):
    sides = task("pick", branch=Branch()), task("a", "pick"), task("b", "pick"), task("end", "a", "b", type=kind)
    hides, dead = prove(dag(*sides, about=hints(pick={"choices": (("a",), ("b",))}))).causes
    assert "is skipped in an ordinary run" in hides.headline
    assert hides.repairs[0].edits == dead.repairs[0].edits == (NewRule("end", "none_failed_min_one_success"),)


def test_separate_cleanups_share_one_verdict_leaf():
    first, second = prove(dag(task("a"), task("b"), *(task(f"tidy_{n}", n, rule="all_done") for n in "ab"))).causes
    assert first.repairs == second.repairs and first.repairs[0].edits == (NewLeaf("verdict", ("a", "b")),)


def test_an_alert_that_never_runs_is_not_made_to_run_on_success():
    [cause] = prove(dag(task("start", type="empty"), task("alert", "start", rule="one_failed"))).causes
    assert not cause.repairs and "Check its edges" in cause.advice


def test_no_repair_puts_another_rule_directly_below_a_setup():
    guard = task("guard", branch=ShortCircuit())
    [cause] = prove(dag(guard, task("open", role="setup"), task("end", "guard", "open", type="empty"))).causes
    assert not cause.repairs and "A contract catches it" in cause.advice


def test_a_watcher_that_a_short_circuit_skips_is_told_by_that_choice():
    tasks = task("check", branch=ShortCircuit()), task("a", "check"), task("b")
    watcher = task("watcher", "check", "a", "b", rule="one_failed")
    [cause] = prove(dag(*tasks, watcher, about=hints(watcher={"never_succeeds": True}))).causes
    assert cause.headline.startswith("`watcher` (one_failed) is skipped when `check` is false")


def test_a_marker_for_failures_keeps_its_rule():
    [cause] = prove(dag(task("load"), task("failed", "load", type="empty", rule="one_failed"))).causes
    assert [repair.edits for repair in cause.repairs] == [(NewLeaf("verdict", ("load",)),)]


def test_a_repair_says_so_if_it_ends_a_fallbacks_forgiveness():
    fallback = task("fallback", "load", rule="all_failed"), task("use", "load", "fallback", rule="one_success")
    [cause] = prove(dag(task("load"), *fallback)).causes
    assert "so that `use` no longer forgives a failure" in cause.repairs[0].summary
