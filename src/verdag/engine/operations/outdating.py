"""Records what is left resting on instances that a person clears or deletes, or that a new version adds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Set

from verdag.core.model.changes import Changes
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Why
from verdag.core.model.spec import DagSpec, TriggerRule
from verdag.core.model.states import RULED_OUT, TERMINAL, TaskState
from verdag.core.planner.graph import Graph

_ON_NOTHING = (Why.OUTSIDE_DATES, Why.RUN_TIMEOUT)


def outdate(
    graph: Graph,
    rows: Iterable[Instance],
    replaced: Collection[Instance],
    changes: Changes,
    added: Collection[Instance] = (),
) -> None:
    """Call it while `replaced` are still as they were. Nothing can rest on one that had not ended."""
    indexes: defaultdict[str, set[int]] = defaultdict(set)
    for each in (*(each for each in replaced if each.state in TERMINAL - {TaskState.REMOVED}), *added):
        indexes[each.task_id].add(each.map_index)
    going = {each.key for each in replaced}
    with_news = {each.task_id for each in replaced if each.outdated_by} | {each.task_id for each in added}
    idle = _setups_without_news(graph, indexes.keys(), with_news)
    for instance in rows if indexes else ():
        if instance.key not in going and instance.state not in (TaskState.NONE, TaskState.REMOVED):
            parents = indexes.keys() & _rests_on(graph, instance, idle)
            _add(instance, [each for each in parents if _reaches(graph, each, indexes[each], instance)], changes)


def outdate_skips(left: DagSpec, target: DagSpec, rows: Iterable[Instance], changes: Changes) -> None:
    """When a run moves, a trigger rule's skip says nothing of a task that now has another rule or other parents."""
    before, after = (
        {task.task_id: (task.depends_on, task.trigger_rule) for task in each.tasks} for each in (left, target)
    )
    for instance in rows:
        old, new = before.get(instance.task_id), after.get(instance.task_id)
        if old and new and old != new and instance.state == TaskState.SKIPPED:
            by_rule = instance.reason and instance.reason.why == Why.RULE
            _add(instance, (new[0] or old[0]) if by_rule else (), changes)


def _add(instance: Instance, parents: Iterable[str], changes: Changes) -> None:
    earlier = set(instance.outdated_by or ())
    if (outdated_by := earlier.union(parents)) != earlier:
        changes.set(instance, outdated_by=tuple(sorted(outdated_by)))


def _setups_without_news(graph: Graph, replaced: Set[str], with_news: Set[str]) -> set[str]:
    """A clear of some work runs its setup again. That outdates no other work, unless something above it is new."""
    idle: set[str] = set()
    for setup in graph.with_role("setup"):
        if setup not in with_news and idle >= replaced & {*graph.parents[setup], *graph.producers[setup]}:
            idle.add(setup)
    return idle


def _rests_on(graph: Graph, instance: Instance, idle_setups: Set[str]) -> Iterable[str]:
    task, reason = graph.tasks.get(instance.task_id), instance.reason
    if task is None or reason is None or reason.why in _ON_NOTHING:
        return ()
    parents = () if task.trigger_rule == TriggerRule.ALWAYS else task.depends_on
    if instance.state in RULED_OUT and reason.why != Why.SKIPPED_ITSELF:
        causes = [cause.task_id for cause in reason.causes]
        return causes if causes and not reason.more else [*causes, *parents, *graph.producers[task.task_id]]
    return [*(each for each in parents if each not in idle_setups), *graph.producers[task.task_id]]


def _reaches(graph: Graph, task_id: str, indexes: set[int], instance: Instance) -> bool:
    by_index = instance.map_index >= 0 and task_id in graph.tasks and graph.share_indexes(task_id, instance.task_id)
    return not (by_index and indexes.isdisjoint((-1, instance.map_index)))
