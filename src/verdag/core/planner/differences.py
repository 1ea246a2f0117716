"""Finds the tasks that the Airflow in question may decide in a way that the planner does not model."""

from collections.abc import Iterator, Set
from datetime import UTC, datetime
from functools import cache

from msgspec import Struct

from verdag.core.model.errors import Unsupported
from verdag.core.model.spec import Skipper, TriggerRule
from verdag.core.planner.early_starts import EarlyStarts
from verdag.core.planner.graph import ONE_RULES, Graph
from verdag.core.planner.rulebook import NEWEST, OLDEST, Quirk, dotted
from verdag.core.planner.skips import is_written, within_reach

_Found = Iterator[tuple[str, str]]  # a task, and what follows its name in a sentence
_FIRST, _LAST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


class Unmodelled(Struct, frozen=True):
    task_id: str | None  # None when it is the DAG as a whole
    reason: str


def unmodelled(graph: Graph, *, with_dates: bool = True) -> list[Unmodelled]:
    """One reason for each such task. `with_dates` is false for a run to which the tasks' dates do not apply."""
    book = graph.rulebook
    if book.airflow_version is not None and book.release < OLDEST:
        known = f"only those of {dotted(OLDEST)} to {dotted(NEWEST)}"
        return [Unmodelled(None, f"The rules of Airflow {book.airflow_version} are not known, {known}.")]
    quirks = book.quirks - (set() if with_dates else {Quirk.NO_INSTANCE_OUTSIDE_DATES})
    return _in_words(graph, (found for quirk, find in UNDECIDED.items() if quirk in quirks for found in find(graph)))


def require_modelled(graph: Graph, *, with_dates: bool = True) -> None:
    if found := unmodelled(graph, with_dates=with_dates):
        message = f"`{graph.spec.dag_id}` is undecided. {summary_of(found)}"
        raise Unsupported(message, "Only a run on that Airflow can tell.")


def summary_of(found: list[Unmodelled]) -> str:
    return " ".join(each.reason for each in found[:3])


def erasable_failures(graph: Graph, may_fail: Set[str], may_skip: Set[str]) -> list[Unmodelled]:
    """The planner plays these, but a proof sees only final states, so it cannot rule such a failure out.

    `may_fail` are the tasks that a green run can leave `failed`. In such a run, the first failure of any other task
    is an erased one. So a task that can start early only after such a failure, as a watcher does, needs no mention.
    """
    if not graph.rulebook.has(Quirk.SKIP_OVERWRITES_WORK):
        return []
    tasks = set() if graph.spec.fail_fast else set(graph.tasks)  # it fails and skips tasks anywhere
    starts = EarlyStarts(graph, tasks - may_fail - graph.descendants(may_fail), tasks - may_skip)
    working = (pair for pair in started_before_a_skip(graph, starts) if graph.tasks[pair[0]].type != "empty")
    said = "can fail before `{}` has decided, whose skip then erases the failure"
    return _in_words(graph, ((task_id, said.format(by)) for task_id, by in working))


def started_before_a_skip(graph: Graph, starts: EarlyStarts | None = None) -> Iterator[tuple[str, str]]:
    """Each task, with one whose skip can be written to it after that."""
    if not graph.rulebook.has(Quirk.SKIP_OVERWRITES):
        return
    starts = starts or EarlyStarts(graph)
    for by, targets in starts.reach.items():
        if is_written(graph, by, expanded=bool(graph.tasks[by].mapping)):
            yield from ((task_id, by) for task_id in starts.during(by, targets))


def _in_words(graph: Graph, found: _Found) -> list[Unmodelled]:
    reasons, version = dict(reversed(list(found))), graph.rulebook.airflow_version
    ordered = sorted(reasons, key=graph.rank.__getitem__)
    return [Unmodelled(task_id, f"On Airflow {version}, `{task_id}` {reasons[task_id]}.") for task_id in ordered]


def _unknown_rule(graph: Graph) -> _Found:
    for task in graph.spec.tasks:
        if task.trigger_rule == TriggerRule.ALL_DONE_MIN_ONE_SUCCESS:
            yield task.task_id, f"has the rule {task.trigger_rule}, which does not exist there"


def _mapped_skippers(graph: Graph) -> _Found:
    for task in graph.spec.tasks:
        if task.branch and task.mapping and graph.children[task.task_id]:
            yield task.task_id, "is mapped and can skip other tasks, and which instances it skips there is erratic"


def _stray_instances(graph: Graph) -> _Found:
    for task_id in graph.judged_unexpanded:
        if (rule := graph.tasks[task_id].trigger_rule) == TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS:
            yield task_id, f"has {rule} in a mapped group, which leaves a stray instance that misleads the tasks below"


def _unflagged_skippers(graph: Graph) -> _Found:
    """Airflow's own branches and short circuits have the flag, but for this one and some that are mapped."""
    for task_id, task in graph.tasks.items():
        is_doubted = isinstance(task.branch, Skipper) or graph.spec.about_task(task_id).operator == "BranchSQLOperator"
        is_doubted |= bool(task.mapping and not task.mapping.group)
        if task.branch and is_doubted and not is_written(graph, task_id, expanded=True):
            for target in sorted(within_reach(graph, [task_id])):
                if task.mapping or graph.is_expanded_at_first(target):
                    yield task_id, f"skips the mapped `{target}` only if Airflow gave it `inherits_from_skipmixin`"


def _late_skips(graph: Graph) -> _Found:
    """A task's list and its decision outlive its state, and a skip reaches only some rows of a mapped task."""
    for task_id, by in started_before_a_skip(graph):
        task = graph.tasks[task_id]
        has_effects = task.branch or task.mapping or graph.consumers[task_id]
        expands_late = task.mapping and not graph.is_expanded_at_first(task_id)
        if (has_effects and graph.rulebook.has(Quirk.SKIP_OVERWRITES_WORK)) or (
            expands_late and not is_written(graph, by, expanded=True)
        ):
            yield task_id, f"can start before `{by}` has decided, and what that skip does to it then is not modelled"


def _early_expansions(graph: Graph) -> _Found:
    starts = EarlyStarts(graph)
    for producer, consumers in graph.consumers.items():
        for task_id in starts.during(producer, consumers) if consumers else ():
            yield task_id, f"can pass its rule before `{producer}` has made its list, and is then upstream_failed"


def _orphans_by_date(graph: Graph) -> _Found:
    """If its children have no instance either, a task without one is as good as skipped."""
    spec = graph.spec
    starts = {task.task_id: task.start_date or spec.start_date or _FIRST for task in spec.tasks}
    ends = {task.task_id: task.end_date or spec.end_date or _LAST for task in spec.tasks}
    for task_id, children in graph.children.items():
        for child in children:
            if starts[child] < starts[task_id] or ends[child] > ends[task_id]:
                yield task_id, f"has no instance outside its own dates, which can deadlock its child `{child}`"


def _judged_by_some_parents(graph: Graph) -> _Found:
    """When a task ends, the mini scheduler looks at a copy of the DAG with only all below it and their parents."""
    copied_by = cache(lambda task_id: graph.ancestors(graph.children[task_id]))
    for task_id, task in graph.tasks.items():
        if len(task.depends_on) > 1 and task.trigger_rule in (*ONE_RULES, TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS):
            beside = copied_by(task_id) - graph.ancestors([task_id]) - graph.descendants([task_id]) - {task_id}
            for other in sorted(each for each in beside if graph.tasks[each].type != "empty"):
                if len({other in copied_by(parent) for parent in task.depends_on}) > 1:
                    yield task_id, f"can be judged by only some of its parents, by the mini scheduler of `{other}`"
                    break


UNDECIDED = {
    Quirk.NO_MIN_ONE_SUCCESS: _unknown_rule,
    Quirk.MAPPED_SKIP_IS_ERRATIC: _mapped_skippers,
    Quirk.JOIN_LEAVES_A_STRAY_INSTANCE: _stray_instances,
    Quirk.SKIP_NEEDS_A_FLAG: _unflagged_skippers,
    Quirk.LATE_SKIP_OF_MAPPED_WORK: _late_skips,
    Quirk.EXPANDS_WITHOUT_ITS_LIST: _early_expansions,
    Quirk.NO_INSTANCE_OUTSIDE_DATES: _orphans_by_date,
    Quirk.PARTIAL_MINI_SCHEDULER: _judged_by_some_parents,
}
