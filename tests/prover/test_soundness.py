"""A quick share of what benchmarks/prove_soundness.py compares, and the shortcuts against the full planner."""

import random

import pytest

from tests.prover import exhaustive
from tests.prover.graphs import DAYS, FAMILIES, random_case
from verdag.core.planner import Graph
from verdag.prover import prove
from verdag.prover.simulation.lockstep import Lockstep
from verdag.prover.simulation.replay import Replay
from verdag.prover.simulation.scenario import Scenario, known_choices
from verdag.prover.time_limit import TimeLimit


def found(proof):
    return {(finding.kind.value, finding.task_id) for finding in proof.findings}


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_findings_equal_those_of_an_exhaustive_search(family):
    compared = 0
    for seed in range(80):
        spec, contract = random_case(family, seed)
        try:
            expected = exhaustive.findings(spec, contract, most_states=1500)
        except exhaustive.TooLarge:
            continue
        proof = prove(spec, contract, repairs=False)
        assert (found(proof), proof.complete) == (expected, True), seed
        compared += 1
    assert compared > 65


@pytest.mark.parametrize("family", FAMILIES)
def test_lockstep_ends_each_run_as_a_full_replay_does(family):
    compared = 0
    for seed in range(200):
        graph, rng = Graph(random_case(family, seed)[0]), random.Random(seed)
        working = [task for task in graph.spec.tasks if task.type != "empty"]
        scenarios = [
            Scenario(
                {task.task_id: rng.choice(["fail", "skip"]) for task in working if rng.random() < 0.3},
                {t.task_id: rng.choice(known_choices(graph, t.task_id) or [()]) for t in working if t.branch},
                logical_date=rng.choice([None, *DAYS]) if family == "dates" else None,
            )
            for _ in range(6)
        ]
        together = Lockstep(graph, scenarios, TimeLimit(600))
        for number, scenario in enumerate(scenarios):
            if together.known >> number & 1:
                alone = Replay(graph, scenario)
                for instance in alone.planner.instances:
                    assert together.some(instance.task_id, instance.state) >> number & 1, (seed, scenario)
                    assert together.ran(instance.task_id) >> number & 1 == alone.ran(instance.task_id), (seed, scenario)
                assert together.green >> number & 1 == alone.green
                compared += 1
    assert compared > 700


def test_a_repair_removes_its_findings_and_adds_none():
    repaired = 0
    for seed in range(60):
        spec, _ = random_case("branches", seed)
        proof = prove(spec)
        for cause in proof.causes:
            assert cause.repairs or cause.advice
            own = {(finding.kind.value, finding.task_id) for finding in cause.findings}
            revived = {task_id for kind, task_id in own if kind == "never_runs"}
            for repair in cause.repairs:
                after = exhaustive.findings(repair.spec)
                assert not after & own, seed
                assert {task_id for _, task_id in after - found(proof)} <= revived, seed
                repaired += 1
    assert repaired > 30
