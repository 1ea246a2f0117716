"""Mapping, setups, leaves, priorities and the cost of planning."""

from datetime import timedelta

import pytest

from tests.core.planner.play import NOW, begin, end, states
from tests.support.specs import dag, task
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Why
from verdag.core.model.spec import Combined, Fixed, Mapping, Output
from verdag.core.model.states import RunStatePolicy, TaskState
from verdag.core.planner import Graph, Planner
from verdag.core.planner.readiness import Readiness
from verdag.core.planner.retries import retry_delay

OVER_KEYS = Mapping(Output("keys"))


def teardown(task_id, *parents, **fields):
    return task(task_id, *parents, rule="all_done_setup_success", role="teardown", **fields)


@pytest.mark.parametrize(("by", "length"), [("product", 6), ("sum", 5), ("min", 2), ("max", 3)])
def test_combined_lengths(by, length):
    planner = begin(dag(task("keys"), task("each", "keys", mapping=Mapping(Combined(by, (Output("keys"), Fixed(2)))))))
    assert [each.map_index for each in end(planner, "keys", map_length=3)] == list(range(length))


def test_a_product_past_the_limit_fails_without_expanding():
    square = Mapping(Combined("product", (Output("keys"), Output("keys"))))
    planner = begin(dag(task("keys"), task("each", "keys", mapping=square)), max_map_length=8)
    end(planner, "keys", map_length=3)
    assert (planner.instance("each").state, planner.instance("each").reason.why) == ("failed", Why.MAP_TOO_LONG)


def test_a_rule_that_does_not_wait_still_waits_for_the_list():
    planner = begin(
        dag(task("keys"), task("quick"), task("each", "keys", "quick", rule="one_success", mapping=OVER_KEYS))
    )
    assert end(planner, "quick") == []
    assert len(end(planner, "keys", map_length=2)) == 2


def test_in_a_group_one_failed_sees_only_its_own_index():
    group = Mapping(Output("keys"), "group")
    planner = begin(
        dag(task("keys"), task("work", "keys", mapping=group), task("alert", "work", rule="one_failed", mapping=group))
    )
    end(planner, "keys", map_length=2)
    end(planner, "work", "failed", index=0)
    end(planner, "work", index=1)
    assert (states(planner)["alert[0]"], states(planner)["alert[1]"]) == ("scheduled", "skipped")


@pytest.mark.parametrize(
    ("length", "expected"),
    [(1, ["scheduled", "removed", "removed"]), (4, ["scheduled"] * 4), (0, ["skipped"] + ["removed"] * 3)],
)
def test_cleared_instances_follow_the_new_length_of_their_list(length, expected):
    rows = [Instance(task_id="keys"), *(Instance(task_id="each", map_index=index) for index in range(3))]
    rows[-1].state = TaskState.REMOVED
    planner = begin(dag(task("keys"), task("each", "keys", mapping=OVER_KEYS)), instances=rows)
    end(planner, "keys", map_length=length)
    assert [state for name, state in sorted(states(planner).items()) if name != "keys"] == expected


def test_a_teardowns_scope_is_its_own_part_of_its_setups_scope():
    sides = [task("a", "setup"), task("a2", "a"), task("b", "setup"), task("aside", "setup")]
    graph = Graph(dag(task("setup", role="setup"), *sides, teardown("x", "setup", "a2"), teardown("y", "setup", "b")))
    assert graph.setup_scope("setup") == {"a", "a2", "b"}
    assert (graph.teardown_scope("x"), graph.teardown_scope("y")) == ({"a", "a2"}, {"b"})
    assert (graph.indirect_setups, graph.indirect_work) == ({"a2": ["setup"]}, {"x": ["a"]})


def test_a_setup_guards_its_scope_and_nothing_after_its_teardown():
    planner = begin(
        dag(
            task("setup", role="setup"),
            task("work", "setup"),
            task("lenient", "work", rule="all_done"),
            teardown("release", "setup", "lenient"),
            task("after", "lenient", rule="all_done"),
        )
    )
    end(planner, "setup", "failed")
    assert planner.instance("lenient").reason.why == Why.SETUP
    assert [states(planner)[name] for name in ("lenient", "release", "after")] == ["upstream_failed"] * 2 + [
        "scheduled"
    ]


@pytest.mark.parametrize(
    ("counts", "work", "release", "state"),
    [
        (False, "success", "failed", "success"),
        (False, "failed", "success", "failed"),
        (True, "success", "failed", "failed"),
    ],
)
def test_a_teardowns_part_in_the_runs_state(counts, work, release, state):
    planner = begin(dag(task("work"), teardown("release", "work", on_failure_fail_dagrun=counts)))
    end(planner, "work", work)
    end(planner, "release", release)
    assert planner.run_state() == state
    assert planner.run_state(RunStatePolicy.ALL_TASKS) == "failed"


def test_a_task_outside_its_dates_is_skipped():
    planner = begin(dag(task("new", start_date=NOW + timedelta(days=1)), task("old", end_date=NOW)), logical_date=NOW)
    assert states(planner) == {"new": "skipped", "old": "scheduled"}


def test_priority_counts_each_task_that_is_reached_once():
    graph = Graph(
        dag(
            task("top"),
            task("left", "top", priority_weight=10),
            task("right", "top", weight_rule="absolute", priority_weight=-2),
            task("bottom", "left", "right", weight_rule="upstream"),
        )
    )
    assert graph.priority == {"top": 10, "left": 11, "right": -2, "bottom": 10}


def test_backoff_doubles_within_its_ceiling():
    spec = task("a", retry_delay=10, retry_exponential_backoff=2, max_retry_delay=100)
    delays = [retry_delay(spec, Instance(task_id="a", try_number=n), "run").total_seconds() for n in (1, 2, 3, 5, 5000)]
    assert [10 <= delays[0] < 20, 20 <= delays[1] < 40, 40 <= delays[2] < 80] == [True] * 3
    assert delays[3:] == [100, 100]


@pytest.fixture
def decisions(monkeypatch):
    """Counts how often an instance is looked at."""
    seen = []
    decide = Readiness.decide
    monkeypatch.setattr(Readiness, "decide", lambda self, instance: seen.append(instance) or decide(self, instance))
    return seen


def test_a_failure_spreads_down_a_long_chain_in_one_batch(decisions):
    chain = [task("t0"), *(task(f"t{n}", f"t{n - 1}") for n in range(1, 10_000))]
    planner = begin(dag(*chain, task("aside"), task("below_aside", "aside")))
    decisions.clear()
    end(planner, "t0", "failed")
    assert len(decisions) == 9_999
    assert states(planner)["t9999"] == "upstream_failed"


def test_a_wide_join_of_mapped_tasks_is_not_looked_at_for_each_ending(decisions):
    size = Mapping(Fixed(1_000))
    planner = Planner(Graph(dag(task("first", mapping=size), task("second", "first", mapping=size))))
    planner.plan(NOW)
    decisions.clear()
    for index in range(1_000):
        scheduled = end(planner, "first", index=index)
    assert (len(scheduled), len(decisions)) == (1_000, 2_000)


def test_the_indexes_of_a_group_share_one_search_of_a_wide_parent(monkeypatch):
    group = Mapping(Fixed(200), "group")
    wide = task("wide", mapping=Mapping(Fixed(200)))
    planner = begin(dag(wide, task("a", "wide", mapping=group), task("b", "a", "wide", mapping=group)))
    looks = []
    kinds = planner.upstream.kinds
    monkeypatch.setattr(planner.upstream, "kinds", lambda instance: looks.append(instance) or kinds(instance))
    assert {planner.waits_for(planner.instance("b", index))[2] for index in range(200)} == {201}
    for task_id in ("wide", "a", "b"):
        for index in range(200):
            end(planner, task_id, index=index)
    assert set(states(planner).values()) == {"success"}
    assert len(looks) < 20 * len(planner.instances)
