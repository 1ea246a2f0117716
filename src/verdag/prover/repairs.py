"""Looks for the smallest change that removes a cause, and proves the changed DAG before offering it.

A repair keeps what the DAG is for: each task that does work still runs when it did, and its failure still counts.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from verdag.core.model.reasons import listing
from verdag.core.model.spec import DagSpec, ShortCircuit, TriggerRule
from verdag.core.planner import Graph
from verdag.core.planner.differences import unmodelled
from verdag.core.planner.skips import reaches_past_children
from verdag.prover.causes import Blame, Trouble
from verdag.prover.edits import Edit, NewLeaf, NewRule, NoFailFast, airflow_allows, edited, summary_of
from verdag.prover.findings import Finding, Repair, RootCause
from verdag.prover.patching.airflow_names import fail_fast_argument
from verdag.prover.patching.leaf import with_idle_dates
from verdag.prover.properties import FindingKind, Properties, Property
from verdag.prover.questions import ask
from verdag.prover.time_limit import OutOfTime, TimeLimit

_EFFORT = 6_000  # tasks, summed over the changed specs that are proved for one DAG
_LEAST_PROOFS = 3
_SMALL = 200  # tasks, up to which a shorter or a second way is looked for
_JOINING_RULES = TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS, TriggerRule.NONE_FAILED
_FOR_FAILURES = TriggerRule.ONE_FAILED, TriggerRule.ALL_FAILED
_FORGIVING = TriggerRule.ONE_SUCCESS, TriggerRule.ALL_FAILED  # as a fallback and the join below it have

_GATE_IT = (
    "No verdict leaf was found that removes this and adds nothing. "
    "A contract catches it: `verdag gate` answers REPAIR for such a run."
)
_OTHERWISE = {
    Trouble.SKIPS: "No edge or rule turns a skip into a failure. Only a contract can, or a task with the rule "
    "all_skipped that raises. `verdag gate` and `verdag run --contract` answer REPAIR for such a run.",
    Trouble.NEVER_RUNS: "Check its edges and its rule. None was found that keeps its purpose and lets it run.",
    Trouble.NO_INPUT: "Let its code cope with a missing result.",
}
_NOT_SOUGHT = "No repair was looked for, to save time. Repair the causes above, then prove again."


class Repairer:
    def __init__(self, properties: Properties, known: Iterable[Finding], time_limit: TimeLimit) -> None:
        self._properties, self._graph, self._time_limit = properties, properties.graph, time_limit
        self._known = {finding.property for finding in known}
        self._is_small = len(self._graph.tasks) <= _SMALL
        self._proofs_left = max(_EFFORT // max(len(self._graph.tasks), 1), _LEAST_PROOFS)
        self._taken = {*self._graph.tasks, *self._graph.spec.about.groups}  # so that all repairs can be made together

    def mend(self, causes: Sequence[tuple[RootCause, Sequence[Blame]]]) -> None:
        """A rule is the smaller change, so it comes first. What is left shares its verdict leaf, if it can."""
        hiding = [(cause, blames) for cause, blames in causes if blames[0].trouble in (Trouble.HIDES, Trouble.EXCUSED)]
        try:
            self._change_in_place(causes)
            self._add_verdict([(cause, blames) for cause, blames in hiding if not cause.repairs])
            for cause, blames in hiding:
                if not cause.repairs or (self._is_small and isinstance(cause.repairs[0].edits[0], NewRule)):
                    self._add_verdict([(cause, blames)])
            for cause, _ in hiding if self._is_small else ():
                cause.advice = self._about_short_circuits(cause)
            sought = True
        except OutOfTime:
            sought = False
        for cause, blames in causes:
            trouble = blames[0].trouble
            if not (cause.repairs or cause.advice):
                is_final = sought or trouble in (Trouble.SKIPS, Trouble.NO_INPUT)
                cause.advice = _OTHERWISE.get(trouble, _GATE_IT) if is_final else _NOT_SOUGHT

    def _about_short_circuits(self, cause: RootCause) -> str:
        """It makes a task run that was skipped, so only the DAG's author can tell whether that is a repair."""
        graph, task_id = self._graph, cause.task_id
        above = [name for name, below in self._far_skippers if task_id in below]
        short_circuits = [name for name in above if isinstance(graph.tasks[name].branch, ShortCircuit)]
        if not (task_id and short_circuits) or graph.tasks[task_id].trigger_rule == TriggerRule.ALL_SUCCESS:
            return ""
        gentle = ShortCircuit(ignore_downstream_trigger_rules=False)
        tasks = (replace(each, branch=gentle) if each.task_id in short_circuits else each for each in graph.spec.tasks)
        if not self._removes(replace(graph.spec, tasks=tuple(tasks)), {each.property for each in cause.findings}):
            return ""
        return (
            f"If `{task_id}` is meant to run by its own rule, it is proved to be enough to give "
            f"ignore_downstream_trigger_rules=False to {listing(short_circuits, most=len(short_circuits))}."
        )

    def _change_in_place(self, causes: Sequence[tuple[RootCause, Sequence[Blame]]]) -> None:
        """A task gets one new rule at most. The one that lets a join run often ends what the join hid as well."""
        chosen: dict[str | None, list[list[Edit]]] = {}
        for cause, blames in sorted(causes, key=lambda each: each[1][0].trouble != Trouble.NEVER_RUNS):
            candidates = chosen.get(cause.task_id) or self._in_place(blames[0].trouble, cause.task_id)
            if blames[0].trouble != Trouble.NO_INPUT and (repair := self._first_proved(candidates, [cause])):
                cause.repairs.append(repair)
                chosen[cause.task_id] = [list(repair.edits)]

    def _in_place(self, trouble: Trouble, task_id: str | None) -> Iterator[list[Edit]]:
        graph = self._graph
        if trouble == Trouble.FAIL_FAST:
            yield [NoFailFast()]
        if task_id is None or graph.tasks[task_id].role:
            return
        task = graph.tasks[task_id]
        is_join = task.trigger_rule == TriggerRule.ALL_SUCCESS and not graph.spec.about_task(task_id).never_succeeds
        below = (graph.tasks[each] for each in (task.task_id, *graph.descendants([task.task_id])))
        is_only_an_end = task.trigger_rule not in _FOR_FAILURES and all(each.type == "empty" for each in below)
        if (trouble == Trouble.HIDES and is_only_an_end) or (trouble == Trouble.NEVER_RUNS and is_join):
            # The closest in meaning first: only `all_done` runs when all its parents were skipped.
            for rule in _JOINING_RULES[:: -1 if task.trigger_rule == TriggerRule.ALL_DONE else 1]:
                if rule != task.trigger_rule:
                    yield [NewRule(task.task_id, rule)]

    def _add_verdict(self, causes: Sequence[tuple[RootCause, Sequence[Blame]]]) -> None:
        """Below what the witnesses call for, or else below all that can be hidden."""
        findings = [finding for cause, _ in causes for finding in cause.findings]
        seen = {blame.last_broken for _, blames in causes for blame in blames if blame.last_broken}
        lowest = self._properties.propagation.lowest
        sure = {lowest[finding.task_id] for finding in findings if finding.kind == FindingKind.HIDDEN_FAILURE}
        choices = dict.fromkeys(map(frozenset, [*[seen] * self._is_small, sure, sure | seen]))
        if repair := self._first_proved(map(self._leaves_below, filter(None, choices)), [cause for cause, _ in causes]):
            self._taken.update(task.task_id for task in repair.spec.tasks)
            for cause, _ in causes:
                cause.repairs.append(repair)

    def _leaves_below(self, parents: Iterable[str]) -> list[Edit]:
        """A task that can skip the verdict would silence it for the others, so those get a leaf of their own."""
        graph, groups = self._graph, defaultdict(list)
        for parent in sorted(parents, key=graph.rank.__getitem__):
            above = (task_id for task_id, below in self._far_skippers if parent in below)
            groups[frozenset([*above, parent] if graph.tasks[parent].branch else above)].append(parent)
        names = itertools.chain(["verdict"], (f"verdict_{number}" for number in itertools.count(2)))
        free = (name for name in names if name not in self._taken)
        return [NewLeaf(next(free), tuple(group)) for group in groups.values()]

    @cached_property
    def _far_skippers(self) -> list[tuple[str, set[str]]]:
        graph = self._graph
        return [(name, graph.descendants([name])) for name, task in graph.tasks.items() if reaches_past_children(task)]

    def _first_proved(self, candidates: Iterable[list[Edit]], causes: Sequence[RootCause]) -> Repair | None:
        graph, own = self._graph, {finding.property for cause in causes for finding in cause.findings}
        blamed = (graph.tasks[cause.task_id] for cause in causes if cause.task_id)
        forgiving = listing([task.task_id for task in blamed if task.trigger_rule in _FORGIVING])
        caution = f", so that {forgiving} no longer forgives a failure (if it is meant to, allow the finding instead)"
        for edits in (each for each in candidates if all(airflow_allows(graph, edit) for edit in each)):
            if self._removes(changed := edited(graph.spec, edits), own):
                summary = summary_of(edits, fail_fast_argument(graph.spec))
                return Repair(summary + caution * bool(forgiving), tuple(edits), changed)
        return None

    def _removes(self, changed: DagSpec, own: set[Property]) -> bool:
        """Whether the changed DAG has none of these findings, and no new one."""
        if self._proofs_left <= 0:
            raise OutOfTime
        self._proofs_left -= 1
        # Work that comes to life can fail as any other can. That is for the next proof to say.
        revived = {task_id for kind, task_id in own if kind == FindingKind.NEVER_RUNS}
        others = self._known - own
        properties = Properties(Graph.for_its_airflow(changed), self._properties.contract)
        if unmodelled(Graph.for_its_airflow(with_idle_dates(self._graph.spec, changed))):
            return False
        asked = [
            each
            for each in properties.every()
            if each not in others and (each.kind == FindingKind.NEVER_RUNS or each.task_id not in revived)
        ]
        findings, undecided = ask(properties, asked, self._time_limit, until_a_finding=True)
        if undecided:
            raise OutOfTime
        return not findings
