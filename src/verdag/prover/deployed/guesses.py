"""What a server does not show has to be guessed. Each guess is stated, and none may make an error."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.reasons import listing
from verdag.core.model.spec import Branch, DagSpec, ShortCircuit, TriggerRule
from verdag.prover.deployed import operators
from verdag.prover.deployed.shapes import Task

Changes = dict[str, dict[str, Any]]  # fields, by task

_MOST_NAMED = 6
NEVER_SHOWN = (
    "A server shows neither a task's code nor arguments such as soft_fail. So a task is taken to skip neither itself "
    "nor others, unless its class or a recent run shows that it can. An EmptyOperator is taken to have no callback or "
    "outlet, and a DAG to have no fail_fast. Which results a task takes is not known, so `no_input` is not looked for."
)
OUTLINE_WITHHELD = (
    "Where the server withheld the graph of its UI, a DAG is taken to have only those setup tasks and mapped task "
    "groups that its own assumptions name."
)


class Guess(Struct, frozen=True):
    """`tasks` and `hints` change the spec to what it would be if the guess were wrong."""

    claim: str  # a sentence without its full stop, which can also follow "the guess that"
    tasks: Changes = {}
    hints: Changes = {}
    is_stated: bool = True  # false for one that another assumption covers


def with_tasks(spec: DagSpec, changes: Changes) -> DagSpec:
    return replace(spec, tasks=tuple(replace(task, **changes.get(task.task_id, {})) for task in spec.tasks))


def about_operators(spec: DagSpec, listed: Sequence[Task]) -> Iterator[Guess]:
    """What the spec takes for the tasks' classes, arguments and code."""
    tasks = {task.task_id: task for task in spec.tasks}
    for task in listed:
        name, kind = task.task_id, tasks[task.task_id].branch
        if kind and type(kind) is not type(operators.known_branch(task)):
            role = "a short circuit" if isinstance(kind, ShortCircuit) else "a branch"
            yield Guess(f"`{name}` is {role}", {name: {"branch": operators.known_branch(task)}})
        if isinstance(kind, ShortCircuit):
            far = kind.ignore_downstream_trigger_rules
            yield Guess(
                f"`{name}` has ignore_downstream_trigger_rules={far}", {name: {"branch": ShortCircuit(not far)}}
            )
        if isinstance(kind, Branch) and not spec.about_task(name).choices:
            choices = _by_group(spec, task)
            if len(choices) < len(task.downstream_task_ids):
                claim = f"`{name}` can follow a part of a task group"
                yield Guess(
                    claim, hints={name: {"choices": (*choices, tuple(task.downstream_task_ids))}}, is_stated=False
                )
        if spec.about_task(name).never_succeeds:
            yield Guess(f"`{name}` is a watcher that always fails", hints={name: {"never_succeeds": False}})
    parents = {parent for task in spec.tasks for parent in task.depends_on}
    own = (task.task_id for task in listed if not operators.is_airflows(task))
    if plain := [name for name in own if name in parents and not tasks[name].branch]:
        yield Guess(f"the custom operator of {each_of(plain)} is no branch or short circuit")
    if teardowns := [task.task_id for task in spec.tasks if task.role == "teardown"]:
        counting: Changes = {name: {"on_failure_fail_dagrun": True} for name in teardowns}
        yield Guess(f"{each_of(teardowns)} is a teardown with on_failure_fail_dagrun=False", counting)
    if joins := [task for task in spec.tasks if task.type != "empty" and task.trigger_rule == TriggerRule.ONE_SUCCESS]:
        claim = f"{each_of([task.task_id for task in joins])} can succeed without the result of a parent that failed"
        taking: Changes = {task.task_id: {"takes_results_of": task.depends_on} for task in joins}
        yield Guess(claim, hints=taking, is_stated=False)


def _by_group(spec: DagSpec, branch: Task) -> list[tuple[str, ...]]:
    """A branch that names a group follows all its first tasks. Without the UI's graph, ids tell the groups."""

    def path(task_id: str) -> list[str]:
        group = spec.about_task(task_id).group_id
        return [*filter(None, (group or task_id.rpartition(".")[0]).split(".")), task_id]

    own, groups = path(branch.task_id), defaultdict(list)
    for child in branch.downstream_task_ids:
        groups[next(step for at, step in enumerate(path(child)) if own[at : at + 1] != [step])].append(child)
    return list(map(tuple, groups.values()))


def each_of(task_ids: Sequence[str]) -> str:
    """A subject that takes a singular verb, however many they are."""
    return "each of " * (len(task_ids) > 1) + listing(task_ids, most=_MOST_NAMED)
