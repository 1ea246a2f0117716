"""Records what is left resting on instances that a person clears or deletes, or that a new version adds."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from verdag.core.model.changes import Changes
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Why
from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import TERMINAL, TaskState
from verdag.core.planner.graph import Graph

_ON_NOTHING = (Why.OUTSIDE_DATES, Why.RUN_TIMEOUT, Why.MARKED, Why.BACKFILL_CANCELLED)
_RULED_OUT = (TaskState.SKIPPED, TaskState.UPSTREAM_FAILED)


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
    for instance in rows if indexes else ():
        if instance.key in going or instance.state in (TaskState.NONE, TaskState.REMOVED):
            continue
        earlier = set(instance.outdated_by or ())
        parents = earlier | {
            task_id
            for task_id in indexes.keys() & _rests_on(graph, instance)
            if _reaches(graph, task_id, indexes[task_id], instance)
        }
        if parents != earlier:
            changes.set(instance, outdated_by=tuple(sorted(parents)))


def _rests_on(graph: Graph, instance: Instance) -> Iterable[str]:
    task, reason = graph.tasks.get(instance.task_id), instance.reason
    if task is None or reason is None or reason.why in _ON_NOTHING:
        return ()
    parents = () if task.trigger_rule == TriggerRule.ALWAYS else task.depends_on
    if instance.state in _RULED_OUT and reason.why != Why.SKIPPED_ITSELF:
        causes = [cause.task_id for cause in reason.causes]
        return causes if causes and not reason.more else [*causes, *parents, *graph.producers[task.task_id]]
    # A clear of some work runs its setup again, which takes nothing from the work that the setup has served.
    return [*(each for each in parents if graph.tasks[each].role != "setup"), *graph.producers[task.task_id]]


def _reaches(graph: Graph, task_id: str, indexes: set[int], instance: Instance) -> bool:
    by_index = instance.map_index >= 0 and task_id in graph.tasks and graph.share_indexes(task_id, instance.task_id)
    return not (by_index and indexes.isdisjoint((-1, instance.map_index)))
