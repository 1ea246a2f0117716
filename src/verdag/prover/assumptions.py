"""What a proof takes for granted, in words."""

from collections.abc import Callable

from verdag.core.model.reasons import listing
from verdag.core.model.spec import Branch, DagSpec, Skipper, TaskSpec
from verdag.core.planner.checks import has_dates
from verdag.core.planner.differences import started_before_a_skip
from verdag.core.planner.rulebook import NEWEST, OLDEST, dotted, rulebook_of
from verdag.prover.patching.airflow_names import fail_fast_argument
from verdag.prover.properties import Properties
from verdag.prover.simulation.scenario import can_skip_itself, known_choices, usual_outcome

ALWAYS_ASSUMED = (
    "Tasks end in any order, and several endings can be seen at once. A task that runs can succeed or fail, "
    "unless it is an EmptyOperator or can only raise. Nobody marks or clears a task, no dagrun_timeout passes, "
    "and the leaves decide the run's state."
)


def whose_rules(spec: DagSpec) -> str | None:
    """None for the engine's, and for an Airflow whose rules are not known."""
    version, release, _ = rulebook_of(spec.about.airflow_version)
    if release[:2] > NEWEST:
        return f"Airflow {version} decides as {dotted(NEWEST)} does, the newest whose rules were recorded."
    return f"The rules are those of Airflow {version}." if release >= OLDEST else None


def assumptions_of(properties: Properties) -> list[str]:
    """Those that are particular to this DAG."""
    graph, contract = properties.graph, properties.contract

    def those(wanted: Callable[[TaskSpec], object]) -> str:
        return listing([task_id for task_id in graph.order if wanted(graph.tasks[task_id])])

    skipping = those(lambda task: can_skip_itself(graph, task.task_id, properties.assumed_to_skip))
    early = dict(started_before_a_skip(graph))
    sentences = {
        "No task skips itself but {}.": skipping,
        "The code of {} can only raise.": those(lambda task: usual_outcome(graph, task.task_id) != "success"),
        "No earlier run holds back {}.": those(lambda task: task.depends_on_past or task.wait_for_downstream),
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
        "{} starts as soon as it may, which can be before a skip that is meant for it.": those(
            lambda task: task.task_id in early
        ),
        "The failure of the teardown {} does not count.": those(lambda task: task.may_fail and not contract),
    }
    return [
        *filter(None, [whose_rules(graph.spec)]),
        *["No task skips itself."] * (not skipping),
        *(sentence.format(names) for sentence, names in sentences.items() if names),
        *[f"Under {fail_fast_argument(graph.spec)}, a task starts as soon as it may."] * graph.spec.fail_fast,
        *["Tasks that the contract does not name may fail or skip."] * bool(contract),
    ]
