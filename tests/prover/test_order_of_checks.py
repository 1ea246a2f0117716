"""The planner and the prover read one table: change it, and both change."""

import random
from datetime import timedelta

import pytest

from tests.core.planner.play import NOW, begin, end, states
from tests.prover import exhaustive
from tests.prover.graphs import FAMILIES, random_case
from tests.support.specs import dag, task
from verdag.core.planner import Graph, checks, rules
from verdag.core.planner.checks import WAIT, Check
from verdag.prover import prove
from verdag.prover.contract_draft import draft_contract
from verdag.prover.propagation import Propagation
from verdag.prover.simulation import lockstep
from verdag.prover.simulation.scenario import Scenario
from verdag.prover.smt.encoding import AllRuns
from verdag.prover.smt.logic import Logic, Solver
from verdag.prover.smt.unknowns import Unknowns
from verdag.prover.time_limit import TimeLimit

RETIRED = dag(task("load"), task("export", "load", end_date=NOW - timedelta(days=1)))
DATES = [step for step in checks.ORDER if step.check == Check.DATES]
OTHERS = [step for step in checks.ORDER if step.check != Check.DATES]


@pytest.fixture
def use_order(monkeypatch):
    def forget_rulings():
        lockstep._ruled.cache_clear()
        lockstep._ruling.cache_clear()

    def use(steps):
        monkeypatch.setattr(checks, "ORDER", tuple(steps))
        forget_rulings()

    yield use
    forget_rulings()


def found(spec, contract=None):
    proof = prove(spec, contract, repairs=False)
    assert proof.complete
    return {(finding.kind.value, finding.task_id) for finding in proof.findings}


@pytest.mark.parametrize(("order", "hides"), [(checks.ORDER, True), (OTHERS + DATES, False)])
def test_moving_a_line_changes_the_planner_the_formulas_and_lockstep(use_order, order, hides):
    use_order(order)
    planner = begin(RETIRED, logical_date=NOW)
    end(planner, "load", "failed")
    assert states(planner)["export"] == ("skipped" if hides else "upstream_failed")

    logic = Logic(TimeLimit(600))
    runs = AllRuns(Unknowns(logic, Graph(RETIRED), ()))
    assert Solver(logic).possible(runs.green, runs.some("load", "failed")) == hides

    scenario = Scenario({"load": "fail"}, logical_date=NOW)
    together = lockstep.Lockstep(Graph(RETIRED), [scenario], TimeLimit(600))
    assert (together.known, together.green) == (1, hides)
    assert found(RETIRED) == ({("hidden_failure", "load")} if hides else set())


@pytest.mark.parametrize(("order", "skips"), [(checks.ORDER, True), (OTHERS, False)])
def test_dropping_a_check_changes_propagation_and_the_draft(use_order, order, skips):
    use_order(order)
    assert Propagation(Graph(RETIRED), ()).fails_the_run("load") != skips
    assert draft_contract(RETIRED).not_failed == (("export",) if skips else ())


@pytest.mark.parametrize("family", FAMILIES)
def test_the_prover_agrees_with_the_planner_in_any_order_of_checks(use_order, family):
    steps, compared = checks.ORDER, 0
    for seed in range(20):
        use_order(random.Random(seed).sample(steps, len(steps)))
        spec, contract = random_case(family, seed)
        try:
            expected = exhaustive.findings(spec, contract, most_states=500)
        except exhaustive.TooLarge:
            continue
        assert found(spec, contract) == expected, seed
        compared += 1
    assert compared > 12


def test_every_answer_of_a_check_has_one_line():
    answers = {Check.SKIP_DECISION: {rules.SKIP}, Check.DATES: {rules.SKIP}, Check.CLEARED_BRANCH: {WAIT}}
    for check in Graph(RETIRED).upstream:
        applied = {checks.rule_of(check, task("any", rule=rule)) for rule in rules.RULES}
        answers[check] = {WAIT, *(clause.ruling for rule in applied for clause in rules.RULES[rule])} - {rules.RUN}
    lines = [(step.check, step.ruling) for step in checks.ORDER]
    assert len(set(lines)) == len(lines)
    assert set(lines) == {(check, ruling) for check in Check for ruling in answers[check]}
