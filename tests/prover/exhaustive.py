"""Finds what the prover should, by brute force: every outcome in every order, through the planner.

It shares no code with the prover.
"""

import itertools
from collections import defaultdict
from copy import copy
from datetime import timedelta

from msgspec.structs import replace

from tests.core.planner.play import NOW
from verdag.core.model.skip_decisions import Follow, Proceed, Skip, Stop
from verdag.core.model.spec import Branch, ShortCircuit
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph, Planner
from verdag.core.planner.checks import outside_dates

LENGTHS = (0, 1, 2, 3)
AFTER_FAILURES = (
    *("all_done", "all_done_min_one_success", "all_done_setup_success", "all_failed"),
    *("one_failed", "one_done", "none_skipped", "always"),
)


class TooLarge(Exception):
    pass


def subsets(items, least=0):
    return itertools.chain.from_iterable(itertools.combinations(items, size) for size in range(least, len(items) + 1))


def ways_to_end(graph, task, required, lengths):
    """Each is a state, a decision and the length of the result."""
    about = graph.spec.about_task(task.task_id)
    if isinstance(task.branch, Branch):
        decisions = [Follow(choice) for choice in about.choices or subsets(graph.children[task.task_id])]
    elif isinstance(task.branch, ShortCircuit):
        decisions = [Proceed(), Stop()]
    elif task.branch:
        decisions = [Skip(choice) for choice in subsets(sorted(graph.descendants([task.task_id])))]
    else:
        decisions = [None]
    lengths = lengths if graph.consumers[task.task_id] and not task.mapping else [None]
    ways = [(TaskState.SUCCESS, decision, length) for decision in decisions for length in lengths]
    ways = [] if about.never_succeeds and not graph.spec.fail_fast else ways
    ways.append((TaskState.FAILED, None, None))
    if about.can_skip or task.task_id in required:
        ways.append((TaskState.SKIPPED, None, None))
    return ways


def logical_dates(spec):
    """None, and a date for each set of tasks that the planner skips for their dates. Those are whole days."""
    bounds = sorted({bound for task in spec.tasks for bound in (task.start_date, task.end_date) if bound})
    dates = [bound + timedelta(hours=hours) for bound in bounds for hours in (-1, 0, 1)]
    return {tuple(outside_dates(task, date) for task in spec.tasks): date for date in [*dates, None]}.values()


def finished_runs(spec, required, most_states, logical_date, lengths=LENGTHS):
    """Each way for a run to end: its instances, whether it is green, and how each one that worked chose to end."""
    graph = Graph.for_its_airflow(spec)
    ways = {task.task_id: ways_to_end(graph, task, required, lengths) for task in spec.tasks}
    seen, planned, waiting = set(), set(), [([], {})]
    while waiting:
        rows, chosen = waiting.pop()
        planner = Planner(graph, rows, logical_date=logical_date)
        for instance in planner.plan(NOW):
            instance.state = TaskState.RUNNING
        rows = planner.instances
        state = frozenset((row.key, row.state, row.try_number, chosen.get(row.key)) for row in rows)
        if state in seen:
            continue
        seen.add(state)
        running = [row for row in rows if row.state == TaskState.RUNNING]
        if not running:
            assert planner.run_state() != "running"
            yield rows, planner.run_state() == "success", chosen
        for together in subsets(running, least=1):
            for endings in itertools.product(*(ways[row.task_id] for row in together)):
                now = chosen | {row.key: ending for row, ending in zip(together, endings, strict=True)}
                mark = frozenset((row.key, now.get(row.key) or row.state) for row in rows)
                if mark not in planned:
                    planned.add(mark)
                    waiting.append(([ended(row, now.get(row.key)) for row in rows], now))
            if len(planned) > most_states:
                raise TooLarge


def ended(row, ending):
    row = copy(row)
    if ending:
        row.state, row.skip_decision, row.map_length = ending
        row.has_result = row.state == TaskState.SUCCESS
    return row


def hinted(spec, task_ids, **hints):
    changed = {task_id: replace(spec.about_task(task_id), **hints) for task_id in task_ids}
    return replace(spec, about=replace(spec.about, tasks=spec.about.tasks | changed))


def findings(spec, contract=None, most_states=10**9):
    """A task never runs only if it would not do so even if those that always raise could succeed."""
    by_date = [findings_on(date, spec, contract, most_states) for date in logical_dates(spec)]
    dead = set.intersection(*by_date)
    if raising := [task_id for task_id, about in spec.about.tasks.items() if about.never_succeeds]:
        dead = findings(hinted(spec, raising, never_succeeds=False), contract, most_states)
    return {each for each in set.union(*by_date) if each[0] != "never_runs"} | {e for e in dead if e[0] == "never_runs"}


def hidden_by_the_graph_alone(spec, most_states):
    """The tasks that can fail in a green run which leans on no task's code. The spec has no contract."""
    graph, hidden = Graph.for_its_airflow(spec), set()
    plain = hinted(spec, [name for name in graph.tasks if not spec.about_task(name).skip_is_declared], can_skip=None)
    for date in logical_dates(spec):
        for rows, green, chosen in finished_runs(plain, (), most_states, date, LENGTHS[1:]):
            plainly = all(is_plain(graph, task_id, decision) for (task_id, _), (_, decision, _) in chosen.items())
            if green and plainly and not any(may_have_noticed(graph, row, rows) for row in rows):
                hidden |= {row.task_id for row in rows if row.state == "failed"}
    return {task_id for task_id in hidden if not graph.tasks[task_id].may_fail}


def is_plain(graph, task_id, decision):
    if isinstance(decision, Follow) and not graph.spec.about_task(task_id).choices:
        return len(decision.task_ids) in (1, len(graph.children[task_id])) or len(graph.children[task_id]) == 1
    return not (isinstance(decision, Skip) and decision.task_ids)


def may_have_noticed(graph, row, rows):
    task, about = graph.tasks[row.task_id], graph.spec.about_task(row.task_id)
    if row.state != "success" or task.type == "empty" or task.may_fail:
        return False
    if task.trigger_rule in AFTER_FAILURES and about.can_raise:
        above = graph.ancestors([row.task_id])
        if any(other.task_id in above and other.state == "failed" for other in rows):
            return True
    inputs = about.takes_results_of if task.trigger_rule in (*AFTER_FAILURES, "one_success") else ()
    return any(other.task_id in inputs and other.state in ("failed", "upstream_failed") for other in rows)


def findings_on(logical_date, spec, contract, most_states):
    graph = Graph.for_its_airflow(spec)
    required = set(contract.required_success) if contract else set()
    may_not_fail = (
        required | set(contract.not_failed) if contract else {t.task_id for t in spec.tasks if not t.may_fail}
    )
    found, ran, greens, reds = set(), set(), [], defaultdict(list)
    for rows, green, chosen in finished_runs(spec, required, most_states, logical_date):
        for row in rows:
            if green and row.state == "failed" and row.task_id in may_not_fail:
                found.add(("hidden_failure", row.task_id))
            if green and row.state == "skipped" and row.task_id in required:
                found.add(("silent_skip", row.task_id))
            if row.task_id in graph.leaves and row.state in ("failed", "upstream_failed"):
                reds[row.task_id].append(chosen)
            if row.try_number:
                ran.add(row.task_id)
                if graph.tasks[row.task_id].trigger_rule not in AFTER_FAILURES and starved(graph, row, rows):
                    found.add(("no_input", row.task_id))
        if green:
            greens.append(chosen)
    found |= {("never_runs", task_id) for task_id in graph.tasks if task_id not in ran}
    return found | {("race", leaf) for leaf, runs in reds.items() if any_agree(greens, runs)}


def starved(graph, row, rows):
    inputs = graph.spec.about_task(row.task_id).takes_results_of
    return inputs and not any(
        other.task_id in inputs
        and other.state == "success"
        and (other.map_index == row.map_index or not graph.share_indexes(row.task_id, other.task_id))
        for other in rows
    )


def any_agree(greens, reds):
    """Whether a green and a red run have the same ending for each instance that worked in both."""
    having, working = defaultdict(int), defaultdict(int)
    for number, chosen in enumerate(greens):
        for key, ending in chosen.items():
            having[key, ending] |= 1 << number
            working[key] |= 1 << number
    for chosen in reds:
        agreeing = (1 << len(greens)) - 1
        for key, ending in chosen.items():
            agreeing &= having[key, ending] | ~working[key]
        if agreeing:
            return True
    return False
