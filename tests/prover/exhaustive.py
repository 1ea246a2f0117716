"""Finds what the prover should, by brute force: every outcome in every order, through the planner.

It shares no code with the prover.
"""

import itertools
from collections import defaultdict
from copy import copy
from datetime import timedelta

from tests.core.planner.play import NOW
from verdag.core.model.skip_decisions import Follow, Proceed, Skip, Stop
from verdag.core.model.spec import Branch, ShortCircuit
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph, Planner
from verdag.core.planner.checks import outside_dates

LENGTHS = (0, 1, 2, 3)


class TooLarge(Exception):
    pass


def subsets(items, least=0):
    return itertools.chain.from_iterable(itertools.combinations(items, size) for size in range(least, len(items) + 1))


def ways_to_end(graph, task, required):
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
    lengths = LENGTHS if graph.consumers[task.task_id] and not task.mapping else [None]
    ways = [(TaskState.SUCCESS, decision, length) for decision in decisions for length in lengths]
    ways.append((TaskState.FAILED, None, None))
    if about.can_skip or task.task_id in required:
        ways.append((TaskState.SKIPPED, None, None))
    return ways


def logical_dates(spec):
    """None, and a date for each set of tasks that the planner skips for their dates. Those are whole days."""
    bounds = sorted({bound for task in spec.tasks for bound in (task.start_date, task.end_date) if bound})
    dates = [bound + timedelta(hours=hours) for bound in bounds for hours in (-1, 0, 1)]
    return {tuple(outside_dates(task, date) for task in spec.tasks): date for date in [*dates, None]}.values()


def finished_runs(spec, required, most_states, logical_date):
    """Each way for a run to end: its instances, whether it is green, and how each one that worked chose to end."""
    graph = Graph(spec)
    ways = {task.task_id: ways_to_end(graph, task, required) for task in spec.tasks}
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


def findings(spec, contract=None, most_states=10**9):
    by_date = [findings_on(date, spec, contract, most_states) for date in logical_dates(spec)]
    return {each for each in set.union(*by_date) if each[0] != "never_runs"} | set.intersection(*by_date)


def findings_on(logical_date, spec, contract, most_states):
    graph = Graph(spec)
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
                if starved(graph, row, rows):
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
