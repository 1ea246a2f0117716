"""One DAG's proof: the search, then causes and repairs."""

from collections.abc import Callable, Sequence

from verdag.core.model.contract import Contract
from verdag.core.model.errors import InvalidInput
from verdag.core.model.reasons import listing
from verdag.core.model.spec import Branch, DagSpec, Skipper, TaskSpec
from verdag.core.planner import Graph
from verdag.core.planner.checks import has_dates
from verdag.prover.allowances import Allowance
from verdag.prover.causes import Blamer
from verdag.prover.findings import Proof, findings_of
from verdag.prover.properties import FindingKind, Properties
from verdag.prover.repairs import Repairer
from verdag.prover.search import Search
from verdag.prover.simulation.scenario import can_skip_itself, known_choices
from verdag.prover.time_limit import TimeLimit

TIME_LIMIT = 60.0
ALWAYS_ASSUMED = (
    "Tasks end in any order, and several endings can be seen at once. A task that runs can succeed or fail, "
    "unless it is an EmptyOperator. Nobody marks or clears a task, no dagrun_timeout passes, "
    "and the leaves decide the run's state."
)


def prove(
    spec: DagSpec,
    contract: Contract | None = None,
    allowances: Sequence[Allowance] = (),
    *,
    time_limit: float = TIME_LIMIT,
    repairs: bool = True,
) -> Proof:
    graph, limit = Graph(spec), TimeLimit(time_limit)
    if contract:
        _check_fit(graph, contract)
    properties = Properties(graph, contract)
    search = Search(properties, properties.every(), limit).run()
    findings, reported, allowed = findings_of(search), [], []
    for finding in findings:
        if allowance := next((a for a in allowances if a.covers(spec.dag_id, finding.kind, finding.task_id)), None):
            allowed.append((finding, allowance))
        else:
            reported.append(finding)
    never_run = {finding.task_id for finding in findings if finding.kind == FindingKind.NEVER_RUNS}
    causes = Blamer(properties, never_run).causes(reported)
    if repairs and not search.undecided:
        Repairer(properties, findings, limit).mend(sorted(causes, key=lambda each: -len(each[0].findings)))
    largest_first = sorted((cause for cause, _ in causes), key=lambda cause: -len(cause.findings))
    return Proof(spec, largest_first, allowed, list(search.undecided), _assumptions(properties, contract))


def _check_fit(graph: Graph, contract: Contract) -> None:
    if contract.dag_id != graph.spec.dag_id:
        raise InvalidInput(
            f"The contract is for `{contract.dag_id}`, not `{graph.spec.dag_id}`.", "Give this DAG's contract."
        )
    if unknown := sorted(contract.constrained().difference(graph.tasks)):
        raise InvalidInput(
            f"The contract of `{contract.dag_id}` counts on {listing(unknown)}, which the DAG does not have.",
            "Correct the contract. `verdag contract init` drafts one.",
        )


def _assumptions(properties: Properties, contract: Contract | None) -> list[str]:
    """Those that are particular to this DAG."""
    graph = properties.graph

    def those(wanted: Callable[[TaskSpec], object]) -> str:
        return listing([task_id for task_id in graph.order if wanted(graph.tasks[task_id])])

    skipping = those(lambda task: can_skip_itself(graph, task.task_id, properties.required))
    sentences = {
        "No task skips itself but {}.": skipping,
        "The branch {} can follow any set of its children.": those(
            lambda task: isinstance(task.branch, Branch) and not known_choices(graph, task.task_id)
        ),
        "The branch {} follows only what its code names.": those(
            lambda task: isinstance(task.branch, Branch) and known_choices(graph, task.task_id)
        ),
        "{} can skip any of the tasks below.": those(lambda task: isinstance(task.branch, Skipper)),
        "The list of {} has no, one or many items, and each instance that succeeds returns a result.": those(
            lambda task: graph.consumers[task.task_id]
        ),
        "The run can have any logical date, also one outside the `start_date` and `end_date` of {}.": those(has_dates),
        "The failure of the teardown {} does not count.": those(lambda task: task.may_fail and not contract),
    }
    return [
        *["No task skips itself."] * (not skipping),
        *(sentence.format(names) for sentence, names in sentences.items() if names),
        *["Under fail_fast, a task starts as soon as it may."] * graph.spec.fail_fast,
        *["Tasks that the contract does not name may fail or skip."] * bool(contract),
    ]
