from datetime import timedelta

import pytest

from tests.support.engine import EPOCH
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout
from verdag.core.model.attempts import Outcome, Report
from verdag.core.model.configuration import Pool
from verdag.core.model.errors import Conflict, InvalidInput
from verdag.core.model.reasons import Why
from verdag.core.model.skip_decisions import Follow, Stop
from verdag.core.model.spec import Branch, Fixed, Mapping, Output, ShortCircuit, TriggerRule
from verdag.engine import operations
from verdag.engine.store import pools

CHAIN = dag(task("a"), task("b", "a", retries=1), task("c", "b"))
LEFT, RIGHT = {"skip_decision": Follow(("left",))}, {"skip_decision": Follow(("right",))}


def branching(rule="all_success"):
    return dag(task("pick", branch=Branch()), task("left", "pick"), task("right", "pick", rule=rule))


def ended(ops, spec, **ends):
    run = ops.trigger(spec)
    ops.finish(**ends)
    return run


def test_a_cleared_failure_runs_again_with_its_retries_and_gets_a_second_verdict(ops):
    run = ended(ops, CHAIN, b={"outcome": "failed", "retryable": False})
    assert ops.clear(run, only_failed=True) == ["b", "c"]
    assert (ops.read(run).state, ops.read(run).decision, ops.read(run).clear_number) == ("running", None, 1)
    assert (ops.live()["b"].try_number, ops.live()["b"].max_tries) == (2, 2)
    ops.finish()
    assert ops.states(run) == dict.fromkeys("abc", "success")
    assert ops.verdicts(run) == ["REPAIR", "ACCEPT"]
    assert [(each.try_number, each.state) for each in ops.tries(run, "b")] == [(1, "failed")]
    assert ops.tries(run, "a") == ops.tries(run, "c") == []


def test_a_dry_run_names_the_relatives_and_changes_nothing(ops):
    run = ended(ops, CHAIN)
    before = ops.read(run), ops.instances(run)
    assert ops.clear(run, "b", dry_run=True) == ["b"]
    assert ops.clear(run, "b", upstream=True, dry_run=True) == ["a", "b"]
    assert ops.clear(run, "b", downstream=True, dry_run=True) == ["b", "c"]
    assert ops.clear(run, only_failed=True) == []
    assert (ops.read(run), ops.instances(run)) == before


def test_a_running_try_is_stopped_and_what_it_says_later_changes_nothing(ops):
    run = ops.trigger(CHAIN)
    ops.begin("a")
    ops.advance(1)
    old = ops.live()["a"]
    with pytest.raises(Conflict, match="`a` is running"):
        ops.clear(run, refuse_running=True)
    assert ops.clear(run, only_running=True) == ["a"]
    assert ops.executor.cancelled == [old.token]
    ops.send(Report(token=old.token, outcome=Outcome.SUCCESS))
    assert ops.push(old, "late")["detail"]["status_code"] == 409
    assert ops.ask(old, "PutVariable", key="k", value="late")["detail"]["status_code"] == 409
    assert ops.states(run) == {"a": "queued", "b": "none", "c": "none"}
    assert ops.live()["a"].try_number == 2
    assert [(each.state, each.reason.why, each.reason.by) for each in ops.tries(run, "a")] == [
        ("failed", Why.CLEARED, "ada")
    ]


def test_clearing_a_branch_alone_drops_its_decision_and_leaves_its_skipped_child(ops):
    run = ended(ops, branching(), pick=LEFT)
    ops.clear(run, "pick")
    assert ops.instances(run)["pick"].skip_decision is None
    assert ops.tries(run, "pick")[0].skip_decision == Follow(("left",))
    ops.finish(pick=RIGHT)
    assert ops.states(run) == {"pick": "success", "left": "success", "right": "skipped"}


@pytest.mark.parametrize("rule", ["all_success", "always"])
def test_a_child_cleared_with_its_branch_waits_for_the_new_decision(ops, rule):
    spec = dag(task("pick", branch=Branch()), task("left", "pick"), task("right", "pick"))
    run = ended(ops, spec, pick=LEFT)
    ops.register(branching(rule))
    for _ in range(2):
        ops.clear(run, "pick", downstream=True, latest_version=True)
        assert list(ops.live()) == ["pick"]
    ops.finish(pick=RIGHT)
    assert ops.states(run) == {"pick": "success", "left": "skipped", "right": "success"}


@pytest.mark.parametrize("rule", ["all_success", "always"])
def test_a_skipped_child_cleared_alone_is_skipped_again(ops, rule):
    run = ended(ops, branching(rule), pick=LEFT)
    ops.clear(run, "right")
    assert (ops.live(), ops.states(run)["right"], ops.read(run).state) == ({}, "skipped", "success")


def test_a_far_descendant_of_a_false_short_circuit_is_skipped_again(ops):
    spec = dag(task("guard", branch=ShortCircuit()), task("near", "guard"), task("far", "near", rule="all_done"))
    run = ended(ops, spec, guard={"skip_decision": Stop()})
    ops.clear(run, "far")
    assert (ops.live(), ops.instances(run)["far"].reason.why) == ({}, Why.SHORT_CIRCUIT)


def test_the_latest_version_gets_the_stored_decision(ops):
    old = dag(task("pick", branch=Branch()), task("left", "pick"), task("right", "pick"), task("moved", "pick"))
    run = ended(ops, old, pick=LEFT)
    new = dag(task("pick", branch=Branch()), task("right", "pick"), task("added", "pick"), task("moved", pool="other"))
    key = ops.register(new)
    with ops.store.write() as tx:
        pools.save_pool(tx, Pool("other", 1))
    ops.clear(run, "right", "moved", latest_version=True)
    ops.finish()
    assert ops.read(run).version_key == key
    assert ops.states(run) == {
        "pick": "success",
        "left": "removed",
        "right": "skipped",
        "added": "skipped",
        "moved": "success",
    }
    assert [each.state for each in ops.tries(run, "left")] == ["success"]

    ops.register(old)
    ops.clear(run, "right", latest_version=True)
    assert list(ops.live()) == ["left"]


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
def test_the_request_then_the_dag_then_the_setting_choose_the_version(ops, monkeypatch, asked, of_dag, setting, moves):
    if setting:
        monkeypatch.setenv("AIRFLOW__CORE__RERUN_WITH_LATEST_VERSION", setting)
    run = ended(ops, CHAIN)
    latest = ops.register(dag(*CHAIN.tasks, task("d"), about=DagAbout(rerun_with_latest_version=of_dag)))
    ops.clear(run, "c", latest_version=asked)
    assert ops.read(run).version_key == (latest if moves else run.version_key)
    assert sorted(ops.live()) == (["c", "d"] if moves else ["c"])


def test_a_standalone_run_keeps_its_version_and_cannot_be_asked_to_leave_it(ops):
    run = ops.trigger(CHAIN, standalone=True)
    ops.mark_run(run, "failed")
    ops.register(dag(*CHAIN.tasks, task("d")))
    with pytest.raises(InvalidInput, match="keeps no latest version"):
        ops.clear(run, latest_version=True)
    assert ops.clear(run) == ["a", "b", "c"]
    assert ops.read(run).version_key == run.version_key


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
def test_a_dry_run_lists_just_what_then_runs_on_the_latest_version(ops, old, new, listed):
    run = ended(ops, dag(A, *old))
    ops.register(dag(A, *new))
    before = ops.instances(run)
    assert ops.clear(run, "b", downstream=True, dry_run=True) == listed
    assert (ops.instances(run), ops.read(run).version_key) == (before, run.version_key)
    assert ops.clear(run, "b", downstream=True) == listed
    ops.finish()
    tried = {name: each.try_number for name, each in before.items()}
    assert [name for name, each in ops.instances(run).items() if each.try_number > tried.get(name, 0)] == listed


def test_a_task_that_comes_back_is_listed_and_one_that_stays_removed_is_not(ops):
    run = ended(ops, CHAIN)
    ops.register(dag(A))
    assert ops.clear(run) == ["a"]
    ops.finish()
    assert (ops.clear(run, "b"), ops.read(run).clear_number) == ([], 1)
    ops.register(dag(A, B))
    assert ops.clear(run, "a", dry_run=True) == ["a", "b"]
    assert ops.clear(run, only_new=True) == list(ops.live()) == ["b"]


def test_a_task_that_only_the_latest_version_has_can_be_named(ops):
    run = ended(ops, CHAIN)
    ops.register(dag(*CHAIN.tasks, task("d")))
    assert (ops.clear(run, only_failed=True), ops.read(run).version_key) == ([], run.version_key)
    assert ops.clear(run, "d", latest_version=False) == []
    assert ops.clear(run, "d") == list(ops.live()) == ["d"]


def test_clearing_a_failure_that_the_latest_version_removed_runs_nothing_and_mends_the_run(ops):
    run = ended(ops, CHAIN, c="failed")
    ops.register(dag(A, B))
    assert ops.clear(run, only_failed=True, dry_run=True) == ops.clear(run, only_failed=True) == []
    assert (ops.states(run)["c"], ops.read(run).state) == ("removed", "success")


def test_a_running_task_that_the_move_would_remove_is_refused_too(ops):
    run = ops.trigger(dag(A, task("old")))
    ops.begin("old")
    ops.end("a", "failed")
    ops.register(dag(A))
    with pytest.raises(Conflict, match="`old` is running"):
        ops.clear(run, "a", refuse_running=True)


def test_only_new_runs_what_the_latest_version_adds(ops):
    run = ended(ops, CHAIN)
    ops.register(dag(*CHAIN.tasks, task("d", "c")))
    assert ops.clear(run, only_new=True, dry_run=True) == ops.clear(run, only_new=True) == ["d"]
    assert list(ops.live()) == ["d"]


def test_a_cleared_producer_may_give_a_shorter_list_and_then_a_longer_one(ops):
    spec = dag(task("list"), task("each", "list", mapping=Mapping(Output("list"))))
    run = ended(ops, spec, list={"map_length": 3})
    for length, states in ((1, ["success", "removed", "removed"]), (4, ["success"] * 4)):
        ops.clear(run)
        ops.finish(list={"map_length": length})
        assert [ops.states(run)[f"each[{index}]"] for index in range(len(states))] == states


@pytest.mark.parametrize("group", [None, "g"])
@pytest.mark.parametrize("lengths", [(2, 0, 1), (3, 1, 0, 0, 3)], ids=str)
def test_a_clear_to_an_empty_list_ends_as_a_first_run_with_one_does(ops, group, lengths):
    over = Mapping(Output("list"), group)
    spec = dag(
        task("list"),
        task("each", "list", mapping=over),
        task("next", "each", mapping=over if group else Mapping(Output("each"))),
        *(task(f"{parent}.{rule}", parent, rule=rule) for rule in TriggerRule for parent in ("each", "next")),
    )

    def outcome(run, length):
        ops.finish(run, list={"map_length": length}, **{f"each[{n}]": {"has_result": True} for n in range(length)})
        states = {(each.task_id, each.state) for each in ops.instances(run).values() if each.state != "removed"}
        return states, ops.read(run).state, ops.read(run).decision

    run = ops.trigger(spec)
    outcome(run, lengths[0])
    for step, length in enumerate(lengths[1:]):
        ops.clear(run)
        assert outcome(run, length) == outcome(ops.trigger(spec, f"fresh_{step}"), length)
        if not length:
            assert (ops.states(run)["each"], ops.states(run)["each.all_success"]) == ("skipped", "skipped")
    assert ops.instances(run)["each[0]"].try_number == len(list(filter(None, lengths)))


def test_in_a_mapped_group_an_index_takes_only_its_own_relatives(ops):
    grouped = Mapping(Output("list"), "g")
    spec = dag(
        task("list"), task("g.a", "list", mapping=grouped), task("g.b", "g.a", mapping=grouped), task("z", "g.b")
    )
    run = ended(ops, spec, list={"map_length": 2})
    assert ops.clear(run, ("g.b", 1), upstream=True, dry_run=True) == ["g.a[1]", "g.b[1]", "list"]
    assert ops.clear(run, ("g.a", 1), downstream=True) == ["g.a[1]", "g.b[1]", "z"]
    assert list(ops.live()) == ["g.a[1]"]


def test_a_cleared_task_that_is_then_skipped_hands_on_no_old_result(ops):
    run = ops.trigger(dag(*branching().tasks, task("join", "left", "right", rule="none_failed")))
    ops.end("pick", **LEFT)
    ops.push(ops.live()["left"], "stale")
    ops.finish()
    ops.clear(run)
    ops.end("pick", **RIGHT)
    assert ops.ask(ops.live()["right"], "GetXCom", task_id="left")["value"] is None


def test_a_run_that_is_not_reopened_loses_its_acceptance(ops):
    run = ended(ops, CHAIN)
    ops.clear(run, "c", reopen=False)
    assert (ops.live(), ops.read(run).state) == ({}, "success")
    assert ops.verdicts(run) == ["ACCEPT", "HOLD"]


def test_past_and_future_go_by_logical_date_and_leave_standalone_runs(ops):
    runs = [ops.trigger(CHAIN, f"day{day}", logical_date=EPOCH + timedelta(day)) for day in range(3)]
    ops.trigger(CHAIN, "undated")
    ops.trigger(CHAIN, "alone", logical_date=EPOCH, standalone=True)
    with ops.store.read() as tx:

        def around(**where):
            return [run.run_id for run in operations.runs_around(tx, runs[1], **where)]

        assert (around(), around(past=True), around(future=True)) == (["day1"], ["day0", "day1"], ["day1", "day2"])
        assert around(past=True, future=True) == ["day0", "day1", "day2"]
