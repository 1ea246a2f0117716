"""The changes that a repair can make, each as a new spec and as the Python that gives it."""

import itertools
import json
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import Any

from msgspec.structs import replace

from verdag.core.model.reasons import listing
from verdag.core.model.spec import DagSpec, TaskSpec, TriggerRule
from verdag.core.model.spec_format import checked
from verdag.core.planner import Graph
from verdag.core.planner.skips import reaches_past_children
from verdag.prover.findings import Repair

# The aliases keep an import inside a `@dag` function from hiding a name that the function has used already.
_IMPORT_EMPTY = "from airflow.providers.standard.operators.empty import EmptyOperator as Verdict"
_IMPORT_CONTEXT = "from airflow.sdk.definitions._internal.contextmanager import DagContext"
_IMPORT_RULES = "from airflow.sdk import TriggerRule as Rule"
_DAG = "DagContext.get_current()"
_WIDTH = 100


def with_verdict(graph: Graph, parents: Iterable[str], taken: Set[str]) -> Repair:
    """A leaf that fails the run if one of `parents` broke. Unlike `all_success`, `none_failed` waits out a skip."""
    leaves, lines = [], [_IMPORT_EMPTY, ""]
    names = _free_names("verdict", taken)
    for group in _apart(graph, parents):
        leaf = next(names)
        leaves.append(
            TaskSpec(task_id=leaf, type="empty", depends_on=tuple(group), trigger_rule=TriggerRule.NONE_FAILED)
        )
        lines += [f'verdict_leaf = Verdict(task_id="{leaf}", trigger_rule="none_failed")', _edges(group)]
    described = (f"`{leaf.task_id}` below {listing(leaf.depends_on)}" for leaf in leaves[:2])
    summary = f"add the verdict leaf {', and '.join(described)}" + f", and {len(leaves) - 2} more" * (len(leaves) > 2)
    return _repair(summary, lines, replace(graph.spec, tasks=(*graph.spec.tasks, *leaves)))


def with_rule(graph: Graph, task_id: str, rule: TriggerRule) -> Repair:
    lines = [
        f'# Or pass trigger_rule="{rule}" where the task is defined.',
        _IMPORT_RULES,
        _IMPORT_CONTEXT,
        "",
        f"{_DAG}.get_task({_quoted(task_id)}).trigger_rule = Rule.{rule.name}",
    ]
    return _repair(f"give `{task_id}` the rule {rule}", lines, _with_task(graph, task_id, trigger_rule=rule))


def as_teardown(graph: Graph, task_id: str) -> Repair:
    lines = [
        "# Or call .as_teardown() on the task where it is defined.",
        _IMPORT_CONTEXT,
        "",
        f"{_DAG}.get_task({_quoted(task_id)}).as_teardown()",
    ]
    spec = _with_task(graph, task_id, role="teardown", trigger_rule=TriggerRule.ALL_DONE_SETUP_SUCCESS)
    return _repair(f"make `{task_id}` a teardown, whose own failure then no longer fails the run", lines, spec)


def without_fail_fast(graph: Graph) -> Repair:
    lines = ["# Or take fail_fast=True out of the DAG's arguments.", _IMPORT_CONTEXT, "", f"{_DAG}.fail_fast = False"]
    return _repair("turn fail_fast off", lines, replace(graph.spec, fail_fast=False))


def _apart(graph: Graph, parents: Iterable[str]) -> list[list[str]]:
    """A task that can skip the verdict would silence it for the others, so those get a leaf of their own."""
    far = [(name, graph.descendants([name])) for name, task in graph.tasks.items() if reaches_past_children(task)]
    groups = defaultdict(list)
    for parent in sorted(parents, key=graph.rank.__getitem__):
        above = (task_id for task_id, below in far if parent in below)
        groups[frozenset([*above, parent] if graph.tasks[parent].branch else above)].append(parent)
    return list(groups.values())


def _free_names(name: str, taken: Set[str]) -> Iterator[str]:
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return (each for each in names if each not in taken)


def _edges(parents: list[str]) -> str:
    names = ", ".join(map(_quoted, parents))
    if len(parents) == 1:
        return f"verdict_leaf.dag.get_task({names}) >> verdict_leaf"
    if len(names) > _WIDTH - 20:
        wrapped = textwrap.wrap(f"{names},", _WIDTH - 4, break_long_words=False, break_on_hyphens=False)
        names = "\n" + "".join(f"    {line}\n" for line in wrapped)
    return f"for parent_id in [{names}]:\n    verdict_leaf.dag.get_task(parent_id) >> verdict_leaf"


def _with_task(graph: Graph, task_id: str, **changes: Any) -> DagSpec:
    tasks = (replace(task, **changes) if task.task_id == task_id else task for task in graph.spec.tasks)
    return replace(graph.spec, tasks=tuple(tasks))


def _repair(summary: str, lines: list[str], spec: DagSpec) -> Repair:
    return Repair(summary, "\n".join(lines), checked(replace(spec, requires=()), spec.dag_id))


def _quoted(task_id: str) -> str:
    return json.dumps(task_id, ensure_ascii=False)
