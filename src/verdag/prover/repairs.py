"""Looks for the smallest change that removes a cause, and proves the changed DAG before offering it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from verdag.core.model.contract import Contract
from verdag.core.model.spec import TaskSpec, TriggerRule
from verdag.core.planner import Graph
from verdag.prover import repair_edits
from verdag.prover.causes import Blame, Trouble
from verdag.prover.findings import Finding, Repair, RootCause, findings_of
from verdag.prover.properties import FindingKind, Properties, Property
from verdag.prover.search import Search
from verdag.prover.time_limit import OutOfTime, TimeLimit

_R = TriggerRule
_EFFORT = 6_000  # tasks, summed over the changed specs that are proved for one DAG
_LEAST_PROOFS = 3
_SMALL = 200  # tasks, up to which a shorter or a second way is looked for
# The rules to try, the closest in meaning first.
_FOR_HIDING = {
    _R.ALL_SUCCESS: [_R.NONE_FAILED_MIN_ONE_SUCCESS],
    _R.ONE_SUCCESS: [_R.NONE_FAILED_MIN_ONE_SUCCESS],
    _R.ALL_DONE_MIN_ONE_SUCCESS: [_R.NONE_FAILED_MIN_ONE_SUCCESS],
    _R.ALL_DONE: [_R.NONE_FAILED],
}
_FOR_NEVER_RUNS = [_R.NONE_FAILED_MIN_ONE_SUCCESS, _R.NONE_FAILED]
_FOR_NO_INPUT = [_R.NONE_FAILED_MIN_ONE_SUCCESS, _R.ALL_DONE_MIN_ONE_SUCCESS, _R.ALL_SUCCESS]

ONLY_A_CONTRACT = (
    "No edge or rule can help, since none turns a skip into a failure. Only a contract can: "
    "`verdag gate` and `verdag run --contract` answer REPAIR for such a run."
)
_GATE_IT = (
    "No verdict leaf, teardown or other rule was found that removes this and adds nothing. "
    "A contract catches it: `verdag gate` answers REPAIR for such a run."
)
_OTHERWISE = {
    Trouble.NEVER_RUNS: "No other rule was found that lets it run and adds no finding. Check its edges.",
    Trouble.NO_INPUT: "No other rule was found that prevents this and adds no finding. Let its code cope.",
}
_NOT_SOUGHT = "No repair was looked for, to save time. Repair the causes above, then prove again."


class Repairer:
    def __init__(
        self,
        graph: Graph,
        contract: Contract | None,
        reported: list[Finding],
        allowed: list[Finding],
        time_limit: TimeLimit,
    ) -> None:
        self._graph, self._contract, self._reported, self._time_limit = graph, contract, reported, time_limit
        self._known = {Property(finding.kind, finding.task_id) for finding in (*reported, *allowed)}
        self._is_small = len(graph.tasks) <= _SMALL
        self._proofs_left = max(_EFFORT // max(len(graph.tasks), 1), _LEAST_PROOFS)
        self._taken = {*graph.tasks, *graph.spec.about.groups}  # so that all repairs can be pasted together

    def mend(self, cause: RootCause, blames: Sequence[Blame]) -> None:
        trouble = blames[0].trouble
        if trouble == Trouble.SKIPS:
            cause.advice = ONLY_A_CONTRACT
            return
        try:
            for repair in self._proved(cause, blames):
                cause.repairs.append(repair)
                if not self._is_small or trouble != Trouble.HIDES or len(cause.repairs) > 1:
                    break
        except OutOfTime:
            cause.advice = "" if cause.repairs else _NOT_SOUGHT
        else:
            cause.advice = "" if cause.repairs else _OTHERWISE.get(trouble, _GATE_IT)

    def _proved(self, cause: RootCause, blames: Sequence[Blame]) -> Iterator[Repair]:
        if blames[0].trouble in (Trouble.HIDES, Trouble.EXCUSED) and (verdict := self._verdict(cause, blames)):
            self._taken.update(task.task_id for task in verdict.spec.tasks)
            yield verdict
        yield from (each for each in self._other_changes(blames[0]) if self._removes(each, cause.findings))

    def _other_changes(self, blame: Blame) -> Iterator[Repair]:
        graph = self._graph
        if blame.trouble == Trouble.FAIL_FAST:
            yield repair_edits.without_fail_fast(graph)
        if blame.task_id is None or graph.tasks[blame.task_id].role or graph.spec.fail_fast:
            return  # Airflow fixes the rules of these
        task = graph.tasks[blame.task_id]
        if blame.trouble == Trouble.HIDES and self._is_cleanup(task):
            yield repair_edits.as_teardown(graph, task.task_id)
            return
        rules = {Trouble.NEVER_RUNS: _FOR_NEVER_RUNS, Trouble.NO_INPUT: _FOR_NO_INPUT}
        for rule in rules.get(blame.trouble) or _FOR_HIDING.get(task.trigger_rule, []):
            if rule != task.trigger_rule:
                yield repair_edits.with_rule(graph, task.task_id, rule)

    def _is_cleanup(self, task: TaskSpec) -> bool:
        """One that takes results is real work, whose own failure must go on counting."""
        is_work = task.branch or task.mapping or self._graph.spec.about_task(task.task_id).takes_results_of
        return task.trigger_rule == _R.ALL_DONE and not (is_work or self._graph.children[task.task_id])

    def _verdict(self, cause: RootCause, blames: Sequence[Blame]) -> Repair | None:
        """Below what the witnesses call for; or else below all that can be hidden here; or else anywhere in the DAG."""
        seen, anywhere = {blame.last_broken for blame in blames if blame.last_broken}, self._hidden(self._reported)
        here = self._hidden(cause.findings)
        if self._is_small or here == anywhere:
            for parents in dict.fromkeys(map(frozenset, [*[seen] * self._is_small, here, here | seen])):
                repair = repair_edits.with_verdict(self._graph, parents, self._taken)
                if parents and self._removes(repair, cause.findings):
                    return repair
        return self._shared_verdict if here != anywhere else None

    @cached_property
    def _shared_verdict(self) -> Repair | None:
        repair = repair_edits.with_verdict(self._graph, self._hidden(self._reported), self._taken)
        hiding = [
            finding for finding in self._reported if finding.kind in (FindingKind.HIDDEN_FAILURE, FindingKind.RACE)
        ]
        return repair if self._removes(repair, hiding) else None

    def _hidden(self, findings: Iterable[Finding]) -> set[str]:
        """The fewest tasks of which one is sure to break when a task of these findings fails."""
        return {self._lowest[finding.task_id] for finding in findings if finding.kind == FindingKind.HIDDEN_FAILURE}

    @cached_property
    def _lowest(self) -> dict[str, str]:
        return Properties(self._graph, self._contract).propagation.lowest

    def _removes(self, repair: Repair, findings: Iterable[Finding]) -> bool:
        """Whether the changed DAG has none of these findings, and no new one."""
        if self._proofs_left <= 0:
            raise OutOfTime
        self._proofs_left -= 1
        own = {Property(finding.kind, finding.task_id) for finding in findings}
        # Work that comes to life can fail as any other can. That is for the next proof to say.
        revived = {task_id for kind, task_id in own if kind == FindingKind.NEVER_RUNS}
        others = self._known - own
        properties = Properties(Graph(repair.spec), self._contract)
        asked = [
            each
            for each in properties.every()
            if each not in others and (each.kind == FindingKind.NEVER_RUNS or each.task_id not in revived)
        ]
        search = Search(properties, asked, self._time_limit).run(until_a_finding=True)
        if search.undecided:
            raise OutOfTime
        return not findings_of(search)
