"""What recent runs show of a DAG's tasks that the list of tasks does not: who skips itself, and who skips others."""

from collections.abc import Iterator, Set
from datetime import datetime, timedelta
from functools import reduce
from operator import or_

from verdag.core.model.spec import Branch, BranchKind, DagSpec, ShortCircuit, Skipper, TaskSpec, TriggerRule
from verdag.core.model.states import TERMINAL, TaskState
from verdag.core.planner import Graph, rules
from verdag.core.planner.skips import reaches_past_children
from verdag.prover.code_hints import with_hints
from verdag.prover.deployed import operators
from verdag.prover.deployed.guesses import Changes, with_tasks
from verdag.prover.deployed.shapes import Instance, Run, Shown

_S = TaskState
_WAIT_FOR_ALL = TriggerRule.ALL_DONE, TriggerRule.NONE_FAILED, TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS


def has_these_tasks(graph: Graph, run: Run) -> bool:
    """Airflow makes no instance of a task that is outside its own dates."""
    missing = graph.tasks.keys() - run.by_task.keys()
    return run.by_task.keys() <= graph.tasks.keys() and all(_is_outside(graph.tasks[name], run) for name in missing)


def _is_outside(task: TaskSpec, run: Run) -> bool:
    date = run.logical_date or run.execution_date
    return bool(date and not (task.start_date or date) <= date <= (task.end_date or date))


def is_of_an_older_version(shown: Shown, run: Run, *, wholly: bool) -> bool:
    """A run has several versions if it was cleared, or was going on while its DAG changed."""
    latest, own = shown.details.latest_dag_version, [each.version_number for each in run.dag_versions]
    return bool(latest and own and (max(own) if wholly else min(own)) < latest.version_number)


def ruling_for(graph: Graph, run: Run, instance: Instance) -> rules.Ruling | None:
    """What its trigger rule says of the states in which its parents ended."""
    task = graph.tasks[instance.task_id]
    kinds = (
        rules.kinds_of(_S(each.state) if each.state in TERMINAL else _S.NONE, graph.tasks[parent].role == "setup")
        for parent in task.depends_on
        for each in run.by_task.get(parent, ())
        if not graph.share_indexes(parent, task.task_id) or each.map_index in (instance.map_index, -1)
    )
    clause = rules.deciding_clause(task.trigger_rule, reduce(or_, kinds, 0))
    return clause.ruling if clause else None


def mapped_groups(shown: Shown) -> dict[str, str]:
    """By task. One that has indexes but is not mapped itself lies in a mapped group, whose id starts its own."""
    indexed = {each.task_id for run in shown.runs[:10] for each in run.instances or () if each.map_index >= 0}
    members = [task.task_id for task in shown.tasks if task.task_id in indexed and not task.is_mapped]
    prefixes = sorted({name.rpartition(".")[0] for name in members} - {""}, key=len)
    return {name: next((each for each in prefixes if name.startswith(f"{each}.")), name) for name in members}


def applied(spec: DagSpec, shown: Shown) -> tuple[DagSpec, list[str]]:
    """The spec with what the runs show, and a sentence for each lesson, which names the latest run that shows it."""
    graph, said = Graph(spec), dict[str, str]()
    tasks: Changes = {}
    hints: Changes = {}
    custom = {task.task_id for task in shown.tasks if not operators.is_airflows(task)}
    for run in shown.runs:
        where = f"in the run `{run.dag_run_id}`"
        for name in _skipped_themselves(graph, run, shown.details.timeout):
            hints.setdefault(name, {"can_skip": f"it skipped itself {where}"})
            said.setdefault(f"`{name}` skipped itself", where)
        is_current = has_these_tasks(graph, run) and not is_of_an_older_version(shown, run, wholly=False)
        suspects = graph.tasks.keys() if is_current else custom & _only_parents_of_skipped(graph, run)
        for name, kind in (each for each in _skipped_others(graph, run, custom) if each[0] in suspects):
            if not isinstance(tasks.setdefault(name, {}).get("branch"), Skipper):
                tasks[name]["branch"] = kind
            said.setdefault(f"`{name}` skipped other tasks", where)
        if not is_current:
            continue
        for name in run.by_task:
            if graph.tasks[name].type == "empty" and _did_work(run, name):
                tasks.setdefault(name, {})["type"] = "airflow"
                said.setdefault(f"`{name}` ran code, although it is an EmptyOperator,", where)
        for name in _skipped_only_children(graph, run):
            tasks.setdefault(name, {})["branch"] = ShortCircuit(ignore_downstream_trigger_rules=False)
            said.setdefault(f"`{name}` skipped only its children", where)
    for name in _watchers(graph, shown):
        hints.setdefault(name, {})["never_succeeds"] = True
        said[f"`{name}` failed"] = "in every run that it was seen to run in"
    return with_hints(with_tasks(spec, tasks), hints), [f"{what} {where}." for what, where in said.items()]


def _watchers(graph: Graph, shown: Shown) -> Iterator[str]:
    """A watcher is a leaf that raises once another task has failed. One failure could be that of an alert."""
    for name in (each for each in graph.leaves if graph.tasks[each].trigger_rule == TriggerRule.ONE_FAILED):
        if not any(run.has(name, _S.SUCCESS) for run in shown.runs):
            yield from [name] * (sum(run.has(name, _S.FAILED) for run in shown.runs) > 1)


def _did_work(run: Run, task_id: str) -> bool:
    return any(each.had_a_process and not each.marked_by for each in run.by_task[task_id])


def _skipped(graph: Graph, run: Run) -> Iterator[Instance]:
    """Those whose rule would have let them run, and that no person is known to have marked."""
    for each in run.instances or ():
        is_open = each.state == _S.SKIPPED and each.task_id in graph.tasks and not each.marked_by
        if is_open and ruling_for(graph, run, each) == rules.RUN:
            yield each


def _skipped_themselves(graph: Graph, run: Run, timeout: timedelta | None) -> Iterator[str]:
    """A run that times out skips what has started too. A task that is cleared keeps the dates of its last try."""
    if not (run.start_date and run.end_date):
        return
    if not run.is_green and timeout and run.end_date - run.start_date >= timeout:
        return
    for each in _skipped(graph, run):
        if each.had_a_process and _ended_before(each, None if run.is_green else run.end_date):
            yield from [each.task_id] * (not _ended_before(each, run.start_date))


def _ended_before(instance: Instance, moment: datetime | None) -> bool:
    return moment is None or bool(instance.end_date and instance.end_date < moment)


def _skipped_by_another(graph: Graph, run: Run) -> Iterator[Instance]:
    """In a red run, `fail_fast`, a timeout or a person may have skipped all that was left."""
    failures = (each.end_date for each in run.instances or () if each.state == _S.FAILED)
    until = None if run.is_green else min(filter(None, [*failures, run.end_date]), default=None)
    for each in _skipped(graph, run):
        task, setups = graph.tasks[each.task_id], graph.indirect_setups.get(each.task_id, ())
        has_no_items = task.mapping and each.map_index < 0
        has_other_reason = has_no_items or _is_outside(task, run) or task.role == "teardown"
        if not (each.had_a_process or has_other_reason or any(run.has(name, _S.SKIPPED) for name in setups)):
            yield from [each] * _ended_before(each, until)


def _only_parents_of_skipped(graph: Graph, run: Run) -> set[str]:
    """The skip of a task with one parent says the most of an earlier graph, since no repair of a join explains it."""
    parents = (graph.parents[each.task_id] for each in _skipped_by_another(graph, run))
    return {own[0] for own in parents if len(own) == 1}


def _skipped_others(graph: Graph, run: Run, custom: Set[str]) -> Iterator[tuple[str, BranchKind]]:
    """Of the tasks above that could have done it, the one that was running at that moment did."""
    for each in {instance.task_id: instance for instance in _skipped_by_another(graph, run)}.values():
        parents = graph.parents[each.task_id]
        if any(graph.tasks[name].branch and run.has(name, _S.SUCCESS) for name in parents):
            continue
        above = [graph.tasks[name] for name in graph.ancestors([each.task_id]) if run.has(name, _S.SUCCESS)]
        able = [task for task in above if task.type != "empty" and _has_a_skipped_child(graph, run, task.task_id)]
        if any(map(reaches_past_children, able)):
            continue
        # Its rule may have passed that skip on before a repair, and Airflow 2 has no versions that would show it.
        if skipped := [name for name in parents if run.has(name, _S.SKIPPED)]:
            over_both = {name for name in graph.ancestors(skipped) if not graph.tasks[name].branch}
            able = [task for task in able if task.task_id in custom or task.task_id in over_both]
        if able:
            _, is_far, name = min((_apart(run, t.task_id, each), t.task_id not in parents, t.task_id) for t in able)
            yield name, Skipper() if is_far else Branch()


def _has_a_skipped_child(graph: Graph, run: Run, task_id: str) -> bool:
    return any(run.has(child, _S.SKIPPED) for child in graph.children[task_id])


def _apart(run: Run, task_id: str, skipped: Instance) -> timedelta:
    """How long before or after that task's time the other was skipped."""
    at, spans = skipped.end_date, ((each.start_date, each.end_date) for each in run.by_task[task_id])
    gaps = (max(start - at, at - end, timedelta()) for start, end in spans if at and start and end)
    return min(gaps, default=timedelta.max)


def _skipped_only_children(graph: Graph, run: Run) -> Iterator[str]:
    """The short circuits that were false, and below which a task still ran by its own rule."""
    circuits = [task for task in graph.spec.tasks if task.branch == ShortCircuit() and not task.mapping]
    stopped = {each.task_id for each in _skipped_by_another(graph, run)} if circuits else set()
    for name in (task.task_id for task in circuits if run.has(task.task_id, _S.SUCCESS)):
        children = [child for child in graph.children[name] if graph.tasks[child].role != "teardown"]
        if any(graph.parents[child] == (name,) and child in stopped for child in children):
            below = (each for each in graph.descendants(children) if graph.tasks[each].trigger_rule in _WAIT_FOR_ALL)
            yield from [name] * any(run.has(each, _S.SUCCESS, _S.FAILED) for each in below)
