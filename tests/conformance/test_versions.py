"""Under each release's rules, the planner decides as that release did, or else the DAG is undecided."""

import json

import pytest

from tests.conformance.versions.cases import CASES
from tests.core.planner.play import NOW
from tests.prover.graphs import on_airflow
from tests.support.cli import CONFORMANCE
from tests.support.recordings import OLDEST, PARENT_STATES, rule_decisions
from tests.support.specs import dag, task
from verdag.core.model.instances import Instance
from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph, Planner
from verdag.core.planner.differences import unmodelled
from verdag.prover.simulation.replay import ImpossibleOrder, Replay

TABLES = json.loads((CONFORMANCE / "versions" / "trigger_rules.json").read_text())
ENDS = {
    (name, version): seen["end"]
    for name, ends in json.loads((CONFORMANCE / "versions" / "ends.json").read_text()).items()
    for seen in ends
    for version in seen["on"]
}
# How the versions begin on which each case is undecided.
UNDECIDED = {
    **dict.fromkeys(["expands_before_its_list", "parent_outside_its_dates"], ("2.", "3.")),
    **dict.fromkeys(["branch_in_literal_group", "branch_in_dynamic_group", "short_circuit_in_group"], ("2.9",)),
    **dict.fromkeys(["mapped_branch", "mapped_short_circuit"], ("2.9", "3.")),
    "mini_scheduler": ("2.9",),
    "rules_in_dynamic_group": ("3.0", "3.1", "3.2"),
}
PARENTS = [f"parent_{index}" for index in range(5)]
WORDS = {"scheduled": "run", "none": "wait"}


@pytest.mark.parametrize("version", TABLES)
def test_the_trigger_rules_are_those_recorded(version):
    def graph_for(rule, count):
        spec = dag(*map(task, PARENTS[:count]), task("child", *PARENTS[:count], rule=rule))
        return Graph.for_its_airflow(on_airflow(version, spec))

    graphs = {(rule.value, count): graph_for(rule, count) for rule in TriggerRule for count in range(6)}
    absent = {rule for (rule, _), graph in graphs.items() if unmodelled(graph)}
    assert absent == set(TABLES[version]["absent_rules"])
    for mix, decision in (rule_decisions(OLDEST) | TABLES[version]["other_rows"]).items():
        rule, *counts = mix.split(",")
        states = [state for state, count in zip(PARENT_STATES, counts, strict=True) for _ in range(int(count))]
        rows = [
            Instance(task_id=name, state=TaskState(state.replace("active", "running")))
            for name, state in zip(PARENTS, states, strict=False)
        ]
        planner = Planner(graphs[rule, len(rows)], rows)
        planner.plan(NOW)
        state = planner.instance("child").state
        assert WORDS.get(state, state) == decision, mix


@pytest.mark.parametrize(("name", "version"), ENDS)
def test_a_case_ends_as_it_did_on_that_airflow(name, version):
    spec, scenario = CASES[name]
    graph = Graph.for_its_airflow(on_airflow(version, spec))
    is_undecided = version.startswith(UNDECIDED.get(name, ()))
    assert bool(unmodelled(graph)) == is_undecided
    if name == "teardown_before_its_scope_ends" and version >= "3.2":
        # `slow` gave up waiting for the teardown, and ended first.
        with pytest.raises(ImpossibleOrder):
            Replay(graph, scenario)
        assert ENDS[name, version]["tasks"]["end"] == "upstream_failed"
    elif not is_undecided:
        replay = Replay(graph, scenario)
        states = {instance.label: instance.state for instance in replay.instances}
        assert {"run": replay.planner.run_state(), "tasks": states} == ENDS[name, version]


@pytest.mark.parametrize("version", ["2.9.3", "2.11.0", "3.1.3", "3.3.2", "3.4.0b2"])
def test_every_case_was_played_on(version):
    assert {name for name, played_on in ENDS if played_on == version} == set(CASES)
