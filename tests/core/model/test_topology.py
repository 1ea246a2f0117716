"""A DAG's leaves, wherever they are asked for."""

import pytest

from tests.gate.lab import contract, evidence
from tests.support.specs import dag, task
from verdag.core.model.observation import Observation
from verdag.core.model.topology import Topology
from verdag.core.planner import Graph
from verdag.gate import judge
from verdag.gate.campaigns.checking import mismatches_of
from verdag.gate.campaigns.ledger import Case, ExpectedTopology
from verdag.gate.diff import compare_runs


def teardown(task_id, *parents, **fields):
    return task(task_id, *parents, rule="all_done_setup_success", role="teardown", **fields)


@pytest.mark.parametrize(
    ("tasks", "leaves"),
    [
        ([task("a"), task("b", "a"), task("c", "a")], ["b", "c"]),
        ([task("a"), teardown("b", "a")], ["a"]),
        ([task("a"), teardown("b", "a", on_failure_fail_dagrun=True)], ["b"]),
        ([task("a"), teardown("b", "a"), task("c", "a")], ["c"]),
        ([task("a"), teardown("b", "a"), task("c", "b")], ["a", "c"]),
        ([teardown("a"), teardown("b", "a")], ["b"]),
    ],
)
def test_the_planner_and_the_gate_see_the_same_leaves(tasks, leaves):
    assert sorted(Graph(dag(*tasks)).leaves) == Topology.of(dag(*tasks)).leaves() == leaves


def test_the_gate_names_the_leaf_of_a_dag_that_has_only_teardowns():
    topology = Topology.of(dag(teardown("a"), teardown("b", "a")))
    seen = Observation(evidence=evidence({"a": "failed", "b": "success"}), topology=topology)
    verdict = judge(contract("ab"), seen, "r")
    assert verdict.reasons[-1] == "The run is green: the `all_done_setup_success` leaf `b` hid it."


def observed(*tasks):
    states = {each.task_id: "success" for each in tasks}
    return Observation(evidence=evidence(states), topology=Topology.of(dag(*tasks)))


@pytest.mark.parametrize(
    ("leaves", "mismatches"), [(["a"], []), (["b"], []), (["a", "b"], ["The leaves are [a], not [a, b]."])]
)
def test_a_ledger_may_list_a_last_teardown_or_the_work_above_it(leaves, mismatches):
    expected = ExpectedTopology(leaves=leaves, parents={"a": [], "b": ["a"]}, rules={"b": "all_done_setup_success"})
    case = Case(name="healthy", tasks={"a": "success", "b": "success"}, run_state="success", decision="ACCEPT")
    seen = observed(task("a"), teardown("b", "a"))
    assert mismatches_of(case, expected, seen, judge(contract("ab"), seen, "r")) == mismatches


def test_diff_finds_no_difference_when_one_source_cannot_tell_that_a_teardown_counts():
    told, untold = (observed(task("a"), teardown("b", "a", on_failure_fail_dagrun=each)) for each in (True, False))
    assert not compare_runs(told, untold).differences
