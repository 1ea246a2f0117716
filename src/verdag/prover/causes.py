"""Groups findings by the place in the graph that is to blame."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from verdag.core.model.reasons import listing
from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import BROKEN, TaskState
from verdag.core.planner.checks import outside_dates
from verdag.core.planner.skips import skipped_by
from verdag.prover.findings import Finding, RootCause, urgency
from verdag.prover.ordinary_runs import OrdinaryRuns
from verdag.prover.patching.airflow_names import fail_fast_argument
from verdag.prover.properties import AFTER_FAILURES, FindingKind, Properties
from verdag.prover.search import SearchResult
from verdag.prover.simulation.scenario import skip_decision_for, split_name


class Trouble(Enum):
    HIDES = auto()  # a task turns a failure above it into a good ending
    FAIL_FAST = auto()
    EXCUSED = auto()  # a teardown that the run's state ignores and the contract does not
    SKIPS = auto()
    NEVER_RUNS = auto()
    NO_INPUT = auto()


class Blame(NamedTuple):
    trouble: Trouble
    task_id: str | None
    # For a hidden failure, the lowest task that is still broken in the witness. A leaf below it would see that.
    last_broken: str | None = None


class Blamer:
    def __init__(self, properties: Properties, never_run: Collection[str] = ()) -> None:
        self._properties, self._graph, self._never_run = properties, properties.graph, never_run
        self._below = cache(self._counted_children)

    def causes(self, findings: Iterable[Finding]) -> list[tuple[RootCause, list[Blame]]]:
        """The worst first."""
        tops, blamed = self._tops(), []
        # A failure of real work tells more than that of a branch.
        for finding in sorted(findings, key=lambda each: (urgency(each), bool(self._graph.tasks[each.task_id].branch))):
            never = finding.kind == FindingKind.NEVER_RUNS
            blamed.append((finding, Blame(Trouble.NEVER_RUNS, tops[finding.task_id]) if never else self.blame(finding)))
        lasts = self._ends_of_chains(blamed)
        groups = defaultdict[tuple[Trouble, str | None], list[tuple[Finding, Blame]]](list)
        for finding, blame in blamed:
            groups[blame.trouble, lasts.get(blame[:2], blame.task_id)].append((finding, blame))
        causes = []
        for (_, task_id), members in groups.items():
            own, blames = map(list, zip(*members, strict=True))
            causes.append((RootCause(task_id, self._headline(task_id, blames, own[0].witness), own), blames))
        return sorted(causes, key=lambda each: (urgency(each[0].findings[0]), -len(each[0].findings)))

    def blame(self, finding: Finding) -> Blame:
        if finding.kind == FindingKind.NO_INPUT:
            return Blame(Trouble.NO_INPUT, finding.task_id)
        if finding.kind == FindingKind.SILENT_SKIP:
            return Blame(Trouble.SKIPS, self._skipper(finding))
        if self._graph.spec.fail_fast and not self._graph.tasks[finding.task_id].may_fail:
            return Blame(Trouble.FAIL_FAST, None)
        return self._parting(finding) if finding.kind == FindingKind.RACE else self._hider(finding)

    def _ends_of_chains(self, blamed: Sequence[tuple[Finding, Blame]]) -> dict[tuple[Trouble, str | None], str]:
        """Tasks that run after a failure, each hiding the failure of the one before, are one cause: the last one."""
        graph, lasts = self._graph, dict[tuple[Trouble, str | None], str]()
        links = [
            (finding.task_id, blame.task_id)
            for finding, blame in blamed
            if finding.kind == FindingKind.HIDDEN_FAILURE and blame.trouble == Trouble.HIDES and blame.task_id
            if finding.witness.has(blame.task_id, TaskState.SUCCESS)
            if {graph.tasks[each].trigger_rule for each in (finding.task_id, blame.task_id)} <= AFTER_FAILURES
        ]
        for hidden, hider in sorted(links, key=lambda link: -graph.rank[link[0]]):
            lasts[Trouble.HIDES, hidden] = lasts.get((Trouble.HIDES, hider), hider)
        return lasts

    def _hider(self, finding: Finding) -> Blame:
        """Follows the failure down for as long as it propagates."""
        states, bit, last = finding.witness.endings.states, 1 << finding.witness.number, finding.task_id
        while True:
            for child in self._below(last):
                if states[child].get(TaskState.UPSTREAM_FAILED, 0) & bit:
                    last = child
                    break
            else:
                hider = next(iter(self._below(last)), None)
                return Blame(Trouble.HIDES, hider, last) if hider else Blame(Trouble.EXCUSED, None, last)

    def _counted_children(self, task_id: str) -> list[str]:
        """The lowest first."""
        children = (child for child in self._graph.children[task_id] if not self._graph.tasks[child].may_fail)
        return sorted(children, key=self._graph.rank.__getitem__, reverse=True)

    def _parting(self, finding: Finding) -> Blame:
        """Follows the red run's broken leaf up, to the first task that the two orders treat differently."""
        green, red, graph, task_id = (
            finding.witness,
            finding.witness.other or finding.witness,
            self._graph,
            finding.task_id,
        )
        while True:
            above = [*graph.parents[task_id], *graph.indirect_setups.get(task_id, ()), *graph.producers[task_id]]
            differing = [each for each in above if green.state(each) != red.state(each)]
            if not differing:
                return Blame(Trouble.HIDES, task_id, next((each for each in above if green.has(each, *BROKEN)), None))
            task_id = next((each for each in differing if red.has(each, *BROKEN)), differing[0])

    def _skipper(self, finding: Finding) -> str | None:
        """The task that began the skip. None if a required one did that only because such a task is assumed to."""
        graph, witness = self._graph, finding.witness
        upwards = graph.ancestors([finding.task_id]) | {finding.task_id}
        skipping = [split_name(name)[0] for name, outcome in witness.scenario.outcomes.items() if outcome == "skip"]
        if first := next((each for each in skipping if each in upwards), None):
            return first if graph.spec.about_task(first).can_skip else None
        for task_id in sorted((each for each in upwards if graph.tasks[each].branch), key=graph.rank.__getitem__):
            skip_decision = skip_decision_for(graph, task_id, witness.scenario.choices.get(task_id))
            if witness.has(task_id, TaskState.SUCCESS) and skipped_by(graph, task_id, skip_decision) & upwards:
                return task_id
        skipped = (each for each in upwards if witness.has(each, TaskState.SKIPPED))
        return min(skipped, key=graph.rank.__getitem__)

    def _tops(self) -> dict[str, str]:
        """For each task that never runs, the highest one above it that never does."""
        tops: dict[str, str] = {}
        for task_id in sorted(self._never_run, key=self._graph.rank.__getitem__):
            tops[task_id] = next((tops[each] for each in self._graph.parents[task_id] if each in tops), task_id)
        return tops

    def _headline(self, task_id: str | None, blames: Sequence[Blame], witness: SearchResult) -> str:
        if task_id is None:
            return _OF_THE_DAG[blames[0].trouble].format(fail_fast_argument(self._graph.spec))
        graph, task = self._graph, self._graph.tasks[task_id]
        name = f"`{task.task_id}` ({task.trigger_rule})"
        match blames[0].trouble:
            case Trouble.HIDES if above := {blame.task_id for blame in blames if blame.task_id} - {task_id}:
                chain = listing(sorted(above, key=graph.rank.__getitem__))
                return f"{name} can succeed after a failure above it, as can {chain} before it, and the run ends green"
            case Trouble.HIDES:
                return f"{name} {self._how_it_hides(task_id, witness)}"
            case Trouble.NO_INPUT:
                return f"{name} can run with no result from {listing(self._properties.inputs(task.task_id))}"
            case Trouble.SKIPS if why := graph.spec.about_task(task.task_id).can_skip:
                return f"`{task.task_id}` can skip ({why}), and the run stays green without required work"
            case Trouble.SKIPS if task.branch:
                return f"`{task.task_id}` can skip required work, and the run stays green"
            case Trouble.SKIPS:
                return f"{name} can be skipped, and the run stays green without required work"
        return f"{name} runs in no outcome"

    def _how_it_hides(self, task_id: str, witness: SearchResult) -> str:
        if not witness.has(task_id, TaskState.SKIPPED):
            return "can succeed after a failure above it, and the run ends green"
        if outside_dates(self._graph.tasks[task_id], witness.scenario.logical_date):
            return "is skipped outside its own dates, whatever failed above it, and the run ends green"
        is_usual = not witness.scenario.expand and not witness.scenario.order
        if is_usual and (when := self._ordinary_runs.when_skipped(task_id, witness.scenario)):
            return f"is skipped {when}, and a failure that comes later leaves the run green"
        skips_first = any(witness.has(parent, TaskState.SKIPPED) for parent in self._graph.parents[task_id])
        if skips_first and self._graph.tasks[task_id].trigger_rule == TriggerRule.ALL_SUCCESS:
            return "is skipped if one parent skips before another fails, and the run ends green"
        return "can be skipped after a failure above it, and the run ends green"

    @cached_property
    def _ordinary_runs(self) -> OrdinaryRuns:
        return OrdinaryRuns(self._graph)


_OF_THE_DAG = {
    Trouble.FAIL_FAST: "{} skips the leaves after a failure, and a run whose leaves are skipped is green",
    Trouble.EXCUSED: "The contract counts on a teardown, and the run's state ignores a teardown's failure",
    Trouble.SKIPS: "If a required task skips itself, the run stays green",
}
