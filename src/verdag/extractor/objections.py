"""What keeps a spec from saying what a run of the DAG does, whoever runs it."""

from __future__ import annotations

import graphlib
from collections.abc import Iterator

from .airflow_names import DAG, LOOP_GATE
from .hints import Hints
from .problems import Objection
from .values import Operator, class_of, plain

_CYCLE_SHOWN = 12
# Airflow 2 renames these in an operator's constructor. Its scheduler has no rule for one that gets past that.
_OLD_RULES = {"dummy": "always", "none_failed_or_skipped": "none_failed_min_one_success"}


def objections_to_graph(dag: DAG, hints: Hints) -> Iterator[Objection]:
    try:
        graphlib.TopologicalSorter({task.task_id: sorted(task.upstream_task_ids) for task in dag.tasks}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        shown = cycle if len(cycle) <= _CYCLE_SHOWN else [*cycle[: _CYCLE_SHOWN - 2], "…", *cycle[-2:]]
        message = f"The tasks form a cycle: {' >> '.join(shown)}."
        yield Objection("cycle", message, "Remove one of these edges.", cycle[0])
    for task in dag.tasks:
        for objection in _to_task(task, dag, hints):
            yield objection._replace(task_id=task.task_id)


def _to_task(task: Operator, dag: DAG, hints: Hints) -> Iterator[Objection]:
    if any(f"{base.__module__}.{base.__qualname__}" == LOOP_GATE.dotted for base in class_of(task).__mro__):
        yield Objection(
            "loop",
            "Verdag does not repeat a task group: the body of this `loop` would run once.",
            "Loop inside one task, map the group, or have the DAG trigger itself.",
        )
    if (rule := str(plain(task.trigger_rule))) in _OLD_RULES:
        message = f"Airflow never starts this task: it takes the old rule `{rule}` only in an operator's constructor."
        yield Objection("trigger_rule", message, f"Use `{_OLD_RULES[rule]}`.")
    if len(groups := list(task.iter_mapped_task_groups())) > 1:
        yield Objection(
            "nested_mapping",
            f"The mapped group `{groups[0].group_id}` lies inside the mapped group `{groups[1].group_id}`.",
            "Map one group over all combinations: `expand` takes several arguments.",
        )
    results = hints.branch_results(task) or ()
    for unknown in sorted({each for ids in results for each in ids if each not in dag.task_dict}):
        message = f"This branch can choose `{unknown}`, which is not in the DAG, and it would then fail."
        remedy = "Return a task's full id, with the prefix of its group. Ids are case-sensitive."
        yield Objection("branch", message, remedy, fatal=False)
