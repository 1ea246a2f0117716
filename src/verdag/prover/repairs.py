"""Looks for the smallest change that removes a cause, and proves the changed DAG before offering it."""

from collections.abc import Iterator, Sequence, Set

from verdag.model.contract import Contract
from verdag.model.spec import TaskSpec, TriggerRule
from verdag.planner import Graph
from verdag.prover import changes
from verdag.prover.causes import Blame, Blamer, Trouble
from verdag.prover.findings import Cause, Finding, Repair, findings_of
from verdag.prover.logic import Deadline, OutOfTime
from verdag.prover.questions import Kind, Question, Questions
from verdag.prover.search import Search

_R = TriggerRule
_EFFORT = 6_000  # tasks, summed over the changed specs that are proved for one DAG
_LEAST_PROOFS = 3
_SMALL = 200  # tasks, up to which a second way is looked for
_WIDENINGS = 3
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
    Trouble.NEVER_RUNS: "No other rule was found that lets it run and adds no finding. Check its edges and the branches above it.",
    Trouble.NO_INPUT: "No other rule was found that prevents this and adds no finding. Let its code handle a missing result.",
}
_NOT_SOUGHT = "No repair was looked for, to save time. Repair the causes above, then prove again."


class Repairer:
    def __init__(self, graph: Graph, contract: Contract | None, known: Set[Question], deadline: Deadline) -> None:
        """`known` is every finding of the DAG as it is, allowed or not."""
        self._graph, self._contract, self._known, self._deadline = graph, contract, known, deadline
        self._proofs_left = max(_EFFORT // max(len(graph.tasks), 1), _LEAST_PROOFS)
        self._taken = {*graph.tasks, *graph.spec.about.groups}  # so that all repairs can be pasted together

    def mend(self, cause: Cause, blames: Sequence[Blame]) -> None:
        trouble = blames[0].trouble
        if trouble == Trouble.SKIPS:
            cause.advice = ONLY_A_CONTRACT
            return
        try:
            for repair in self._proved(cause, blames):
                cause.repairs.append(repair)
                if len(self._graph.tasks) > _SMALL or trouble != Trouble.HIDES or len(cause.repairs) > 1:
                    break
        except OutOfTime:
            cause.advice = "" if cause.repairs else _NOT_SOUGHT
        else:
            cause.advice = "" if cause.repairs else _OTHERWISE.get(trouble, _GATE_IT)

    def _proved(self, cause: Cause, blames: Sequence[Blame]) -> Iterator[Repair]:
        if blames[0].trouble in (Trouble.HIDES, Trouble.EXCUSED) and (verdict := self._verdict(cause, blames)):
            self._taken.update(task.task_id for task in verdict.spec.tasks)
            yield verdict
        yield from (each for each in self._other_changes(blames[0]) if not self._left_after(each, cause)[0])

    def _other_changes(self, blame: Blame) -> Iterator[Repair]:
        graph = self._graph
        if blame.trouble == Trouble.FAIL_FAST:
            yield changes.without_fail_fast(graph)
        if blame.task_id is None or graph.tasks[blame.task_id].role or graph.spec.fail_fast:
            return  # Airflow fixes the rules of these
        task = graph.tasks[blame.task_id]
        if blame.trouble == Trouble.HIDES and self._is_cleanup(task):
            yield changes.as_teardown(graph, task.task_id)
            return
        rules = {Trouble.NEVER_RUNS: _FOR_NEVER_RUNS, Trouble.NO_INPUT: _FOR_NO_INPUT}
        for rule in rules.get(blame.trouble) or _FOR_HIDING.get(task.trigger_rule, []):
            if rule != task.trigger_rule:
                yield changes.with_rule(graph, task.task_id, rule)

    def _is_cleanup(self, task: TaskSpec) -> bool:
        return task.trigger_rule == _R.ALL_DONE and not (
            self._graph.children[task.task_id] or task.branch or task.mapping
        )

    def _verdict(self, cause: Cause, blames: Sequence[Blame]) -> Repair | None:
        """Starts from the fewest parents that the witnesses call for, and adds those that counterexamples do."""
        parents = {blame.last_broken for blame in blames if blame.last_broken}
        hidden = {finding.task_id for finding in cause.findings if finding.kind == Kind.HIDDEN_FAILURE}
        for widening in range(_WIDENINGS + 1):
            if not parents:
                break
            repair = changes.with_verdict(self._graph, parents, "verdict", self._taken)
            left, blamer = self._left_after(repair, cause)
            if not left:
                return repair
            found = [finding for finding in left if finding.kind in (Kind.HIDDEN_FAILURE, Kind.RACE)]
            more = self._graph.tasks.keys() & {blamer.blame(finding).last_broken for finding in found} - parents
            if not more or widening == _WIDENINGS - 1:
                more |= hidden.intersection(finding.task_id for finding in found) - parents
            parents = parents | more if more else set()
        return None

    def _left_after(self, repair: Repair, cause: Cause) -> tuple[list[Finding], Blamer]:
        """The cause's findings that the changed DAG still has, and those that are new."""
        if self._proofs_left <= 0:
            raise OutOfTime
        self._proofs_left -= 1
        own = {Question(finding.kind, finding.task_id) for finding in cause.findings}
        # Work that comes to life can fail as any other can. That is for the next proof to say.
        revived = {task_id for kind, task_id in own if kind == Kind.NEVER_RUNS}
        others = self._known - own | {Question(Kind.NEVER_RUNS, each) for each in revived if each != cause.task_id}
        questions = Questions(Graph(repair.spec), self._contract)
        asked = [
            each
            for each in questions.every()
            if each not in others and (each.kind == Kind.NEVER_RUNS or each.task_id not in revived)
        ]
        search = Search(questions, asked, self._deadline).run()
        if search.undecided:
            raise OutOfTime
        return findings_of(search), Blamer(questions)
