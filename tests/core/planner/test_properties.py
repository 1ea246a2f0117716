import random
from copy import copy

import pytest

from tests.core.planner.play import NOW, settle
from tests.support.random_dags import random_dag, random_success
from verdag.core.model.states import TERMINAL, RunState, TaskState
from verdag.core.planner import Graph, Planner


def rows(planner):
    return sorted(map(copy, planner.instances), key=lambda instance: instance.key)


@pytest.mark.parametrize("block", range(10))
def test_every_run_ends_and_planning_from_the_rows_equals_planning_step_by_step(block):
    for seed in range(block * 150, (block + 1) * 150):
        rng = random.Random(seed)
        graph = Graph(random_dag(rng, 14))
        stepwise = Planner(graph)
        while True:
            from_rows = Planner(graph, rows(stepwise))
            from_rows.plan(NOW)
            stepwise.plan(NOW)
            assert rows(from_rows) == rows(stepwise), seed
            scheduled = [each for each in stepwise.instances if each.state == TaskState.SCHEDULED]
            if not scheduled:
                break
            for instance in rng.sample(scheduled, min(len(scheduled), rng.choice([1, 1, 2, 3]))):
                state = rng.choice(["success"] * 4 + ["failed", "skipped"])
                settle(
                    stepwise,
                    instance,
                    state,
                    **random_success(rng, graph, instance.task_id) if state == "success" else {},
                )
        assert stepwise.run_state() != RunState.RUNNING, seed
        assert all(each.state in TERMINAL and each.reason for each in stepwise.instances), seed
