"""Every field of a spec is modelled or has no bearing, and the real scheduler bears both claims out."""

import random

import msgspec
import pytest
from msgspec.structs import replace

from tests.prover.graphs import FAMILIES, random_case
from tests.support.engine import Engine
from verdag.core.model.about import TaskAbout
from verdag.core.model.spec import DagSpec, TaskSpec
from verdag.core.planner import Graph
from verdag.prover import prove, spec_fields
from verdag.prover.simulation.scenario import (
    USUAL_LENGTH,
    Scenario,
    known_choices,
    list_lengths,
    possible_outcomes,
    said_of,
    skip_decision_for,
    telling_dates,
    usual_outcome,
)

REPORTED = {"success": "success", "fail": "failed", "skip": "skipped"}


@pytest.mark.parametrize(
    ("struct", "modelled", "no_bearing"),
    [
        (DagSpec, spec_fields.MODELLED_OF_DAG, spec_fields.NO_BEARING_OF_DAG),
        (TaskSpec, spec_fields.MODELLED_OF_TASK, spec_fields.NO_BEARING_OF_TASK),
    ],
)
def test_each_field_is_listed_once(struct, modelled, no_bearing):
    assert sorted([*modelled, *" ".join(no_bearing.values()).split()]) == sorted(struct.__struct_fields__)


def test_the_random_graphs_use_every_field_that_is_modelled():
    def varied(struct, values):
        return {
            field.name
            for field in msgspec.structs.fields(struct)
            if len({repr(getattr(value, field.name)) for value in values}) > 1
        }

    specs = [random_case(family, seed)[0] for family in FAMILIES for seed in range(20)]
    assert varied(DagSpec, specs) >= set(spec_fields.MODELLED_OF_DAG)
    assert varied(TaskSpec, [task for spec in specs for task in spec.tasks]) == set(spec_fields.MODELLED_OF_TASK)
    assert varied(TaskAbout, [each for spec in specs for each in spec.about.tasks.values()]) == set(spec_fields.HINTS)


def played(engine, spec, scenario, pick):
    """Whether the run ends green, and the tasks that failed. `pick` says which running attempt ends next."""
    graph = Graph(spec)
    engine.clock.now = max(engine.clock.now, scenario.logical_date or engine.clock.now)  # a run waits for its date
    run = engine.trigger(spec, logical_date=scenario.logical_date)
    lengths = list_lengths(graph, scenario.expand)

    def outcome(each):
        return said_of(scenario.outcomes, each.task_id, each.map_index) or usual_outcome(graph, each.task_id)

    while engine.read(run).state not in ("success", "failed"):
        if not (live := engine.live(run)):
            engine.advance(600)  # to the next try
            assert engine.live(run) or engine.read(run).state in ("success", "failed")
            continue
        name = pick({name: (outcome(each) == "fail", graph.rank[each.task_id]) for name, each in live.items()})
        attempt, result = live[name], {}
        if outcome(attempt) == "success":
            result = {"has_result": True, "map_length": lengths.get(attempt.task_id, USUAL_LENGTH)}
            if graph.tasks[attempt.task_id].branch:
                chosen = said_of(scenario.choices, attempt.task_id, attempt.map_index)
                result["skip_decision"] = skip_decision_for(graph, attempt.task_id, chosen)
        engine.end(name, REPORTED[outcome(attempt)], run, **result)
    failed = {each.task_id for each in engine.instances(run).values() if each.state == "failed"}
    return engine.read(run).state == "success", failed


@pytest.mark.parametrize("family", FAMILIES)
def test_a_counterexample_ends_green_on_the_scheduler(store, family):
    engine, shown = Engine(store), 0
    for seed in range(25):
        spec = replace(random_case(family, seed)[0], dag_id=f"dag{seed}")
        hidden = (each for each in prove(spec, repairs=False).findings if each.kind == "hidden_failure")
        simple = (each for each in hidden if not each.witness.scenario.order)
        # A replay ends several failures together, which only the first of them tells apart from this order.
        if finding := next((e for e in simple if [*e.witness.scenario.outcomes.values()].count("fail") == 1), None):
            green, failed = played(engine, spec, finding.witness.scenario, lambda live: min(live, key=live.get))
            assert green and finding.task_id in failed, seed
            shown += 1
    assert shown > 4


@pytest.mark.parametrize("family", FAMILIES)
def test_the_scheduler_hides_no_failure_that_was_not_found_whatever_the_other_fields_say(store, family):
    engine, hidden = Engine(store), 0
    for seed in range(30):
        plain, rng = random_case(family, seed)[0], random.Random(seed)
        found = {each.task_id for each in prove(plain, repairs=False).findings if each.kind == "hidden_failure"}
        graph = Graph(plain)
        tasks = [
            replace(
                task,
                retries=rng.choice([0, 0, 1]),
                priority_weight=rng.randint(1, 9),
                max_active_tis_per_dagrun=rng.choice([None, 1]),
                depends_on_past=rng.random() < 0.3,
            )
            for task in plain.tasks
        ]
        spec = replace(plain, dag_id=f"dag{seed}", tasks=tuple(tasks), max_active_tasks=rng.choice([None, 1, 2]))
        scenario = Scenario(
            {name: rng.choice(possible_outcomes(graph, name, ())) for name in graph.order if rng.random() < 0.7},
            {name: rng.choice(known_choices(graph, name) or [()]) for name in graph.order if graph.tasks[name].branch},
            logical_date=rng.choice([None, *telling_dates(graph)]),
        )
        green, failed = played(engine, spec, scenario, lambda live, rng=rng: rng.choice(sorted(live)))
        counted = {task_id for task_id in failed if green and not graph.tasks[task_id].may_fail}
        assert counted <= found, seed
        hidden += bool(counted)
    assert hidden
