"""A quick share of what benchmarks/prove_soundness.py compares, and the shortcuts against the full planner."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from tests.prover import exhaustive
from tests.prover.graphs import AIRFLOWS, DAYS, FAMILIES, on_airflow, random_case
from verdag.core.planner import Graph
from verdag.prover import prove
from verdag.prover.simulation.lockstep import Lockstep
from verdag.prover.simulation.replay import Replay
from verdag.prover.simulation.scenario import Scenario, known_choices
from verdag.prover.time_limit import TimeLimit

FALSE_GREENS = "hidden_failure", "silent_skip"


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


@pytest.mark.slow
@pytest.mark.parametrize("family", ["branches", "roles", "mapping", "group"])
def test_findings_equal_those_of_an_exhaustive_search_under_each_airflows_rules(family):
    compared = 0
    for seed in range(56):
        spec, contract = random_case(family, seed)
        spec = on_airflow(AIRFLOWS[seed % len(AIRFLOWS)], spec)
        if (proof := prove(spec, contract, repairs=False)).unmodelled:
            continue
        with suppress(exhaustive.TooLarge):
            assert (found(proof), proof.complete) == (exhaustive.findings(spec, contract, most_states=400), True), seed
            compared += 1
    assert compared > 20


@pytest.mark.parametrize("airflows", [[None], AIRFLOWS], ids=["engine", "airflow"])
@pytest.mark.parametrize("family", [*FAMILIES, "group"])
def test_lockstep_ends_each_run_as_a_full_replay_does(family, airflows):
    compared = 0
    for seed in range(200):
        spec = on_airflow(airflows[seed % len(airflows)], random_case(family, seed)[0])
        graph, rng = Graph.for_its_airflow(spec), random.Random(seed)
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
    assert compared > (500 if family == "group" else 700)  # on Airflow, it leaves most of a group to the planner


def comparable(seeds, oracle):
    """Cases with hints of every kind, each with what the oracle says of it. The largest are left out."""
    for seed in seeds:
        spec, contract = random_case("code", seed)
        with suppress(exhaustive.TooLarge):
            yield seed, spec, contract, oracle(spec, contract)


@pytest.mark.slow
def test_a_hidden_failure_is_an_error_exactly_if_some_run_shows_it_without_any_tasks_code():
    seen = Counter()
    for seed, spec, _, expected in comparable(range(240), lambda s, _: exhaustive.hidden_by_the_graph_alone(s, 800)):
        hidden = [each for each in prove(spec, repairs=False).findings if each.kind == "hidden_failure"]
        assert {each.task_id for each in hidden if each.severity == "error"} == expected, seed
        assert all(bool(each.rests_on) == (each.severity == "warning") for each in hidden), seed
        seen.update(each.severity for each in hidden)
    assert min(seen["error"], seen["warning"]) > 20


@pytest.mark.slow
def test_there_is_no_other_false_green_unless_a_task_that_is_named_skips():
    def false_greens(spec, contract, skipping, most_states=800):
        widened = exhaustive.hinted(spec, skipping, can_skip="it may")
        return {each for each in exhaustive.findings(widened, contract, most_states) if each[0] in FALSE_GREENS}

    def doubted(spec):
        return {task_id for task_id, about in spec.about.tasks.items() if about.unfollowed}

    seen = Counter()
    for seed, spec, contract, if_all_skip in comparable(range(200), lambda s, c: false_greens(s, c, doubted(s))):
        proof = prove(spec, contract, repairs=False)
        assert bool(proof.unless_skipped) == bool(if_all_skip - found(proof)), seed
        if proof.unless_skipped:
            assert false_greens(spec, contract, doubted(spec) - set(proof.unless_skipped)) <= found(proof), seed
        seen["named" if proof.unless_skipped else "spared"] += bool(doubted(spec))
    assert min(seen["named"], seen["spared"]) > 5


@pytest.mark.parametrize("family", ["branches", "code"])
def test_a_repair_changes_no_task_that_does_work_unless_it_never_ran(family):
    repaired = 0
    for seed in range(80):
        spec, _ = random_case(family, seed)
        proof = prove(spec)
        dead = {finding.task_id for finding in proof.findings if finding.kind == "never_runs"}
        for repair in (repair for cause in proof.causes for repair in cause.repairs):
            changed = [task for task, after in zip(spec.tasks, repair.spec.tasks, strict=False) if task != after]
            assert all(task.type == "empty" or task.task_id in dead for task in changed), seed
            assert [task.role for task in repair.spec.tasks if task.role] == [t.role for t in spec.tasks if t.role]
            repaired += 1
    assert repaired > 20


def test_a_repair_removes_its_findings_and_adds_none():
    repaired = 0
    for seed in range(80):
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
