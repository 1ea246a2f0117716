"""Clears onto latest versions in which the same ids have other edges, kinds and mappings."""

import random

import pytest

from tests.support.engine import Engine
from tests.support.random_dags import random_dag, random_success
from tests.support.specs import dag, task
from verdag.core.model.skip_decisions import Follow
from verdag.core.model.spec import Branch, Fixed, Mapping
from verdag.core.model.states import RUN_ENDED
from verdag.core.planner import Graph
from verdag.engine.operations import clearing
from verdag.engine.operations.operation import begin
from verdag.engine.operations.selection import TaskSelection


@pytest.fixture
def engine(store):
    return Engine(store)


def clear_onto(engine, run, spec, tasks=None):
    engine.register(spec)
    with begin(engine.store, "someone", engine.clock()) as op:
        clearing.clear(op, [run], clearing.Clear(tasks=tasks, latest_version=True))
    engine.settle()


def test_a_task_that_is_no_longer_mapped_runs_once_at_each_clear(engine):
    run = engine.trigger(dag(task("load", mapping=Mapping(Fixed(2)))))
    for _ in range(2):
        engine.finish()
        clear_onto(engine, run, dag(task("load")))
        assert engine.states(run) == {"load": "queued", "load[0]": "removed", "load[1]": "removed"}


@pytest.mark.parametrize(
    "later",
    [dag(task("pick"), task("left", "pick")), dag(task("left"), task("pick", "left", branch=Branch()))],
    ids=["no longer a branch", "now below"],
)
def test_a_skipped_task_does_not_wait_for_a_decision_that_cannot_come(engine, later):
    run = engine.trigger(dag(task("pick", branch=Branch()), task("left", "pick")))
    engine.end("pick", skip_decision=Follow(()))
    clear_onto(engine, run, later)
    engine.finish(pick={"skip_decision": Follow(())})
    assert engine.states(run) == {"pick": "success", "left": "success"}


def work(engine, run, rng, steps):
    for _ in range(steps):
        if (now := engine.read(run)).state in RUN_ENDED:
            return
        if not (live := engine.live(run)):
            engine.advance(6)
            continue
        with engine.store.read() as tx:
            graph = Graph(engine.store.version(tx, now.version_key).spec)
        name = rng.choice(sorted(live))
        outcome = "failed" if rng.random() < 0.15 else "success"
        engine.end(name, outcome, run, **random_success(rng, graph, live[name].task_id))


def test_every_run_ends_with_each_task_either_mapped_or_not(engine):
    for seed in range(25):
        rng, dag_id = random.Random(seed), f"dag{seed}"
        run = engine.trigger(random_dag(rng, 5, dag_id))
        for _ in range(3):
            work(engine, run, rng, rng.randint(0, 12))
            row = rng.choice(list(engine.instances(run).values()))
            some = TaskSelection([rng.choice([row.task_id, row.key])], downstream=rng.random() < 0.5)
            clear_onto(engine, run, random_dag(rng, 5, dag_id), rng.choice([None, some]))
        work(engine, run, rng, 300)
        assert engine.read(run).state in RUN_ENDED, seed
        rows = [row for row in engine.instances(run).values() if row.state != "removed"]
        unmapped = {row.task_id for row in rows if row.map_index == -1}
        assert not [row.label for row in rows if row.map_index >= 0 and row.task_id in unmapped], seed
