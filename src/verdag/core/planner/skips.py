"""Which instances the stored skip decisions of branches and short circuits skip."""

from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.reasons import Cause, Reason, Why
from verdag.core.model.skip_decisions import Follow, Skip, SkipDecision, Stop
from verdag.core.model.spec import ShortCircuit
from verdag.core.planner.graph import Graph
from verdag.core.planner.upstream_counts import EVERY_INDEX, UpstreamCounts

_WHY = {Follow: Why.BRANCH, Stop: Why.SHORT_CIRCUIT, Skip: Why.SKIPPED_BY_TASK}


def skipped_by(graph: Graph, task_id: str, skip_decision: SkipDecision) -> set[str]:
    """The decision may be from an earlier version of the graph: an id that is gone means nothing."""
    children = graph.children[task_id]
    match skip_decision:
        case Follow(task_ids):
            chosen = graph.tasks.keys() & task_ids
            last_child = max((graph.rank[child] for child in children if child not in chosen), default=-1)
            return set(children) - chosen - graph.descendants(chosen, up_to_rank=last_child)
        case Stop():
            kind = graph.tasks[task_id].branch
            far = isinstance(kind, ShortCircuit) and kind.ignore_downstream_trigger_rules
            reached = graph.descendants([task_id]) if far else children
            return {other for other in reached if graph.tasks[other].role != "teardown"}
        case Skip(task_ids):
            return graph.tasks.keys() & task_ids
    return set()


class Skips:
    """One instance of a mapped branch acts on its own index of the tasks that are mapped along with it.

    Any other task is skipped once the whole branch has ended, if every decision skips it.
    """

    def __init__(self, upstream: UpstreamCounts) -> None:
        self.upstream, self.graph = upstream, upstream.graph
        self._reasons: dict[InstanceKey, Reason] = {}
        self._targets: dict[tuple[str, SkipDecision], tuple[set[str], set[str]]] = {}

    def reason_for(self, instance: Instance) -> Reason | None:
        return self._reasons.get(instance.key) or self._reasons.get((instance.task_id, EVERY_INDEX))

    def instance_ended(self, branch: Instance) -> None:
        if branch.skip_decision is not None and branch.map_index >= 0:
            aligned, _ = self._split_targets(branch, branch.skip_decision)
            self._skip(aligned, branch.map_index, [branch])

    def task_ended(self, task_id: str) -> None:
        deciders = [each for each in self.upstream.instances[task_id].values() if each.skip_decision is not None]
        by_skip_decision = {each.skip_decision: each for each in deciders if each.skip_decision is not None}
        if by_skip_decision:
            targets = (self._split_targets(each, skip_decision)[1] for skip_decision, each in by_skip_decision.items())
            self._skip(set.intersection(*targets), EVERY_INDEX, deciders)

    def _skip(self, task_ids: set[str], map_index: int, deciders: list[Instance]) -> None:
        if not task_ids:
            return
        first = deciders[0]
        cause = Cause(first.task_id, first.map_index, first.state)
        reason = Reason(_WHY[type(first.skip_decision)], causes=(cause,), more=len(deciders) - 1)  # type: ignore[index]
        for task_id in task_ids:
            earlier = self._reasons.get((task_id, map_index))
            # Of two skippers the same one is named, in whichever order they were seen.
            if earlier is None or cause.task_id < earlier.causes[0].task_id:
                self._reasons[task_id, map_index] = reason
            self.upstream.touched(task_id, map_index)

    def _split_targets(self, branch: Instance, skip_decision: SkipDecision) -> tuple[set[str], set[str]]:
        """Those skipped at the branch's own index, and the others."""
        key = branch.task_id, skip_decision
        if key not in self._targets:
            targets = skipped_by(self.graph, branch.task_id, skip_decision)
            aligned = {other for other in targets if branch.map_index >= 0 and self._aligned(branch.task_id, other)}
            self._targets[key] = aligned, targets - aligned
        return self._targets[key]

    def _aligned(self, branch_id: str, other_id: str) -> bool:
        mapping, other = self.graph.tasks[branch_id].mapping, self.graph.tasks[other_id]
        if mapping and mapping.group:
            return self.graph.share_indexes(branch_id, other_id)
        return other.mapping is not None and branch_id in other.depends_on
