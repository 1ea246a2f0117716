"""Seeded random graphs with every feature that the planner knows, and what their tasks might report."""

from tests.support.specs import dag, task
from verdag.core.model.skip_decisions import Follow, Proceed, Skip, Stop
from verdag.core.model.spec import Branch, Fixed, Mapping, Output, ShortCircuit, Skipper, TriggerRule

RULES = [TriggerRule.ALL_SUCCESS] * 8 + list(TriggerRule)
BRANCHES = [None] * 10 + [Branch(), Branch(), ShortCircuit(), ShortCircuit(False), Skipper()]


def random_dag(rng, most_tasks=10, dag_id="dag"):
    tasks = []
    for number in range(rng.randint(1, most_tasks)):
        parents = {each.task_id for each in rng.sample(tasks, min(len(tasks), rng.choice([0, 1, 1, 1, 2, 2, 3])))}
        fields = {"rule": rng.choice(RULES), "branch": rng.choice(BRANCHES), "retries": rng.choice([0, 0, 0, 1, 2])}
        fields["role"] = rng.choice([None] * 10 + ["setup", "teardown"])
        if fields["role"] == "teardown":
            fields.update(rule="all_done_setup_success", on_failure_fail_dagrun=rng.random() < 0.3)
        elif not fields["branch"] and rng.random() < 0.1:
            fields["type"] = "empty"
        tasks.append(task(f"t{number}", *parents, **fields, mapping=_mapping(rng, tasks, parents), retry_delay=5))
    return dag(*tasks, dag_id=dag_id, fail_fast=rng.random() < 0.1)


def random_success(rng, graph, task_id):
    """The fields of a successful report."""
    children = list(graph.children[task_id])
    some = tuple(rng.sample(children, rng.randint(0, len(children))))
    decisions = {Branch: [Follow(some)], ShortCircuit: [Stop(), Proceed()], Skipper: [Skip(some)]}
    decision = rng.choice(decisions.get(type(graph.tasks[task_id].branch), [None]))
    length = rng.choice([0, 1, 2, 3]) if graph.consumers[task_id] else None
    return {"skip_decision": decision, "map_length": length, "has_result": rng.random() < 0.9}


def _mapping(rng, tasks, parents):
    above = [each for each in tasks if each.task_id in parents]
    grouped = [each.mapping for each in above if each.mapping and each.mapping.group]
    if grouped and rng.random() < 0.7:
        return grouped[0]
    if rng.random() > 0.25:
        return None
    lengths = [Fixed(rng.randint(0, 3)), *(Output(each.task_id) for each in above if each.type != "empty")]
    return Mapping(rng.choice(lengths), rng.choice([None, f"group{len(tasks)}"]))
