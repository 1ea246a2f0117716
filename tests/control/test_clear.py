from datetime import timedelta

import pytest

from tests.support.engine import EPOCH
from tests.support.specs import dag, task
from verdag import control
from verdag.model.about import DagAbout
from verdag.model.attempts import Outcome, Report
from verdag.model.configuration import Pool
from verdag.model.decisions import Follow, Stop
from verdag.model.errors import Conflict, InvalidInput
from verdag.model.reasons import Why
from verdag.model.spec import Branch, Fixed, Mapping, Output, ShortCircuit
from verdag.store import pools

CHAIN = dag(task("a"), task("b", "a", retries=1), task("c", "b"))
LEFT, RIGHT = {"decision": Follow(("left",))}, {"decision": Follow(("right",))}


def branching(rule="all_success"):
    return dag(task("pick", branch=Branch()), task("left", "pick"), task("right", "pick", rule=rule))


def ended(desk, spec, **ends):
    run = desk.trigger(spec)
    desk.finish(**ends)
    return run


def test_a_cleared_failure_runs_again_with_its_retries_and_gets_a_second_verdict(desk):
    run = ended(desk, CHAIN, b={"outcome": "failed", "retryable": False})
    assert desk.clear(run, only_failed=True) == ["b", "c"]
    assert (desk.read(run).state, desk.read(run).decision, desk.read(run).clear_number) == ("running", None, 1)
    assert (desk.live()["b"].try_number, desk.live()["b"].max_tries) == (2, 2)
    desk.finish()
    assert desk.states(run) == dict.fromkeys("abc", "success")
    assert desk.verdicts(run) == ["REPAIR", "ACCEPT"]
    assert [(each.try_number, each.state) for each in desk.tries(run, "b")] == [(1, "failed")]
    assert desk.tries(run, "a") == desk.tries(run, "c") == []


def test_a_dry_run_names_the_relatives_and_changes_nothing(desk):
    run = ended(desk, CHAIN)
    before = desk.read(run), desk.instances(run)
    assert desk.clear(run, "b", dry_run=True) == ["b"]
    assert desk.clear(run, "b", upstream=True, dry_run=True) == ["a", "b"]
    assert desk.clear(run, "b", downstream=True, dry_run=True) == ["b", "c"]
    assert desk.clear(run, only_failed=True) == []
    assert (desk.read(run), desk.instances(run)) == before


def test_a_running_try_is_stopped_and_what_it_says_later_changes_nothing(desk):
    run = desk.trigger(CHAIN)
    desk.begin("a")
    desk.advance(1)
    old = desk.live()["a"]
    with pytest.raises(Conflict, match="`a` is running"):
        desk.clear(run, refuse_running=True)
    assert desk.clear(run, only_running=True) == ["a"]
    assert desk.executor.cancelled == [old.token]
    desk.send(Report(token=old.token, outcome=Outcome.SUCCESS))
    assert desk.push(old, "late")["detail"]["status_code"] == 409
    assert desk.ask(old, "PutVariable", key="k", value="late")["detail"]["status_code"] == 409
    assert desk.states(run) == {"a": "queued", "b": "none", "c": "none"}
    assert desk.live()["a"].try_number == 2
    assert [(each.state, each.reason.why, each.reason.by) for each in desk.tries(run, "a")] == [
        ("failed", Why.CLEARED, "ada")
    ]


def test_clearing_a_branch_alone_drops_its_decision_and_leaves_its_skipped_child(desk):
    run = ended(desk, branching(), pick=LEFT)
    desk.clear(run, "pick")
    assert desk.instances(run)["pick"].decision is None
    assert desk.tries(run, "pick")[0].decision == Follow(("left",))
    desk.finish(pick=RIGHT)
    assert desk.states(run) == {"pick": "success", "left": "success", "right": "skipped"}


@pytest.mark.parametrize("rule", ["all_success", "always"])
def test_a_child_cleared_with_its_branch_waits_for_the_new_decision(desk, rule):
    spec = dag(task("pick", branch=Branch()), task("left", "pick"), task("right", "pick"))
    run = ended(desk, spec, pick=LEFT)
    desk.register(branching(rule))
    for _ in range(2):
        desk.clear(run, "pick", downstream=True, latest_version=True)
        assert list(desk.live()) == ["pick"]
    desk.finish(pick=RIGHT)
    assert desk.states(run) == {"pick": "success", "left": "skipped", "right": "success"}


@pytest.mark.parametrize("rule", ["all_success", "always"])
def test_a_skipped_child_cleared_alone_is_skipped_again(desk, rule):
    run = ended(desk, branching(rule), pick=LEFT)
    desk.clear(run, "right")
    assert (desk.live(), desk.states(run)["right"], desk.read(run).state) == ({}, "skipped", "success")


def test_a_far_descendant_of_a_false_short_circuit_is_skipped_again(desk):
    spec = dag(task("guard", branch=ShortCircuit()), task("near", "guard"), task("far", "near", rule="all_done"))
    run = ended(desk, spec, guard={"decision": Stop()})
    desk.clear(run, "far")
    assert (desk.live(), desk.instances(run)["far"].reason.why) == ({}, Why.SHORT_CIRCUIT)


def test_the_latest_version_gets_the_stored_decision(desk):
    old = dag(task("pick", branch=Branch()), task("left", "pick"), task("right", "pick"), task("moved", "pick"))
    run = ended(desk, old, pick=LEFT)
    new = dag(task("pick", branch=Branch()), task("right", "pick"), task("added", "pick"), task("moved", pool="other"))
    key = desk.register(new)
    with desk.store.write() as tx:
        pools.save_pool(tx, Pool("other", 1))
    desk.clear(run, "right", "moved", latest_version=True)
    desk.finish()
    assert desk.read(run).version_key == key
    assert desk.states(run) == {
        "pick": "success",
        "left": "removed",
        "right": "skipped",
        "added": "skipped",
        "moved": "success",
    }
    assert [each.state for each in desk.tries(run, "left")] == ["success"]

    desk.register(old)
    desk.clear(run, "right", latest_version=True)
    assert list(desk.live()) == ["left"]


@pytest.mark.parametrize(
    ("asked", "of_dag", "setting", "moves"),
    [
        (None, None, None, True),
        (None, None, "False", False),
        (None, None, "true", True),
        (None, True, "False", True),
        (None, False, "True", False),
        (True, False, "False", True),
        (False, True, "True", False),
    ],
)
def test_the_request_then_the_dag_then_the_setting_choose_the_version(desk, monkeypatch, asked, of_dag, setting, moves):
    if setting:
        monkeypatch.setenv("AIRFLOW__CORE__RERUN_WITH_LATEST_VERSION", setting)
    run = ended(desk, CHAIN)
    latest = desk.register(dag(*CHAIN.tasks, task("d"), about=DagAbout(rerun_with_latest_version=of_dag)))
    desk.clear(run, "c", latest_version=asked)
    assert desk.read(run).version_key == (latest if moves else run.version_key)
    assert sorted(desk.live()) == (["c", "d"] if moves else ["c"])


def test_a_standalone_run_keeps_its_version_and_cannot_be_asked_to_leave_it(desk):
    run = desk.trigger(CHAIN, standalone=True)
    desk.mark_run(run, "failed")
    desk.register(dag(*CHAIN.tasks, task("d")))
    with pytest.raises(InvalidInput, match="keeps no latest version"):
        desk.clear(run, latest_version=True)
    assert desk.clear(run) == ["a", "b", "c"]
    assert desk.read(run).version_key == run.version_key


def shards(count):
    return task("b", "a", mapping=Mapping(Fixed(count)))


A, B, C = CHAIN.tasks


@pytest.mark.parametrize(
    ("old", "new", "listed"),
    [
        pytest.param([B], [B, task("new")], ["b", "new"], id="added anywhere"),
        pytest.param([B, task("c")], [B, C], ["b", "c"], id="newly downstream"),
        pytest.param([B, C], [B], ["b"], id="removed"),
        pytest.param([B, C], [task("b2", "a"), task("c", "b2")], ["b2", "c"], id="renamed"),
        pytest.param([shards(2)], [shards(3)], ["b[0]", "b[1]", "b[2]"], id="more indexes"),
        pytest.param([shards(2)], [shards(1)], ["b[0]"], id="fewer indexes"),
        pytest.param([shards(2)], [B], ["b"], id="no longer mapped"),
    ],
)
def test_a_dry_run_lists_just_what_then_runs_on_the_latest_version(desk, old, new, listed):
    run = ended(desk, dag(A, *old))
    desk.register(dag(A, *new))
    before = desk.instances(run)
    assert desk.clear(run, "b", downstream=True, dry_run=True) == listed
    assert (desk.instances(run), desk.read(run).version_key) == (before, run.version_key)
    assert desk.clear(run, "b", downstream=True) == listed
    desk.finish()
    tried = {name: each.try_number for name, each in before.items()}
    assert [name for name, each in desk.instances(run).items() if each.try_number > tried.get(name, 0)] == listed


def test_a_task_that_comes_back_is_listed_and_one_that_stays_removed_is_not(desk):
    run = ended(desk, CHAIN)
    desk.register(dag(A))
    assert desk.clear(run) == ["a"]
    desk.finish()
    assert (desk.clear(run, "b"), desk.read(run).clear_number) == ([], 1)
    desk.register(dag(A, B))
    assert desk.clear(run, "a", dry_run=True) == ["a", "b"]
    assert desk.clear(run, only_new=True) == list(desk.live()) == ["b"]


def test_a_task_that_only_the_latest_version_has_can_be_named(desk):
    run = ended(desk, CHAIN)
    desk.register(dag(*CHAIN.tasks, task("d")))
    assert (desk.clear(run, only_failed=True), desk.read(run).version_key) == ([], run.version_key)
    assert desk.clear(run, "d", latest_version=False) == []
    assert desk.clear(run, "d") == list(desk.live()) == ["d"]


def test_clearing_a_failure_that_the_latest_version_removed_runs_nothing_and_mends_the_run(desk):
    run = ended(desk, CHAIN, c="failed")
    desk.register(dag(A, B))
    assert desk.clear(run, only_failed=True, dry_run=True) == desk.clear(run, only_failed=True) == []
    assert (desk.states(run)["c"], desk.read(run).state) == ("removed", "success")


def test_a_running_task_that_the_move_would_remove_is_refused_too(desk):
    run = desk.trigger(dag(A, task("old")))
    desk.begin("old")
    desk.end("a", "failed")
    desk.register(dag(A))
    with pytest.raises(Conflict, match="`old` is running"):
        desk.clear(run, "a", refuse_running=True)


def test_only_new_runs_what_the_latest_version_adds(desk):
    run = ended(desk, CHAIN)
    desk.register(dag(*CHAIN.tasks, task("d", "c")))
    assert desk.clear(run, only_new=True, dry_run=True) == desk.clear(run, only_new=True) == ["d"]
    assert list(desk.live()) == ["d"]


def test_a_cleared_producer_may_give_a_shorter_list_and_then_a_longer_one(desk):
    spec = dag(task("list"), task("each", "list", mapping=Mapping(Output("list"))))
    run = ended(desk, spec, list={"map_length": 3})
    for length, states in ((1, ["success", "removed", "removed"]), (4, ["success"] * 4)):
        desk.clear(run)
        desk.finish(list={"map_length": length})
        assert [desk.states(run)[f"each[{index}]"] for index in range(len(states))] == states


def test_in_a_mapped_group_an_index_takes_only_its_own_relatives(desk):
    grouped = Mapping(Output("list"), "g")
    spec = dag(
        task("list"), task("g.a", "list", mapping=grouped), task("g.b", "g.a", mapping=grouped), task("z", "g.b")
    )
    run = ended(desk, spec, list={"map_length": 2})
    assert desk.clear(run, ("g.b", 1), upstream=True, dry_run=True) == ["g.a[1]", "g.b[1]", "list"]
    assert desk.clear(run, ("g.a", 1), downstream=True) == ["g.a[1]", "g.b[1]", "z"]
    assert list(desk.live()) == ["g.a[1]"]


def test_a_cleared_task_that_is_then_skipped_hands_on_no_old_result(desk):
    run = desk.trigger(dag(*branching().tasks, task("join", "left", "right", rule="none_failed")))
    desk.end("pick", **LEFT)
    desk.push(desk.live()["left"], "stale")
    desk.finish()
    desk.clear(run)
    desk.end("pick", **RIGHT)
    assert desk.ask(desk.live()["right"], "GetXCom", task_id="left")["value"] is None


def test_a_run_that_is_not_reopened_loses_its_acceptance(desk):
    run = ended(desk, CHAIN)
    desk.clear(run, "c", reopen=False)
    assert (desk.live(), desk.read(run).state) == ({}, "success")
    assert desk.verdicts(run) == ["ACCEPT", "HOLD"]


def test_past_and_future_go_by_logical_date_and_leave_standalone_runs(desk):
    runs = [desk.trigger(CHAIN, f"day{day}", logical_date=EPOCH + timedelta(day)) for day in range(3)]
    desk.trigger(CHAIN, "undated")
    desk.trigger(CHAIN, "alone", logical_date=EPOCH, standalone=True)
    with desk.store.read() as tx:

        def around(**where):
            return [run.run_id for run in control.runs_around(tx, runs[1], **where)]

        assert (around(), around(past=True), around(future=True)) == (["day1"], ["day0", "day1"], ["day1", "day2"])
        assert around(past=True, future=True) == ["day0", "day1", "day2"]
