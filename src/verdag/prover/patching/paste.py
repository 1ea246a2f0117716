"""A repair as code that can be pasted at the end of a DAG, whatever the rest of its file looks like."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence

import msgspec

from verdag.core.model.spec import DagSpec
from verdag.prover.edits import Edit, NewLeaf, NewRule
from verdag.prover.patching import leaf

_WIDTH = 100


def as_json(before: DagSpec, after: DagSpec) -> str:
    tasks = {task.task_id: task for task in before.tasks}
    changed = [msgspec.json.encode(task).decode() for task in after.tasks if task != tasks.get(task.task_id)]
    return ",\n".join(changed) or '(none, but set "fail_fast" to false)'


def as_python(spec: DagSpec, edits: Sequence[Edit], in_words: Callable[[Edit], str], source: str = "") -> str:
    """The code is a function, so that its imports and variables hide no name that a `@dag` function has used."""
    leaves = [edit for edit in edits if isinstance(edit, NewLeaf)]
    # Public API reaches the current DAG only through a task. With `fail_fast` on, Airflow refuses to make the leaf.
    by_hand = [edit for edit in edits if not isinstance(edit, NewLeaf) and not (leaves and isinstance(edit, NewRule))]
    lines = [f"# {line}" for edit in by_hand for line in _wrapped(in_words(edit))]
    if not leaves:
        return "\n".join(lines)
    rules = [edit for edit in edits if isinstance(edit, NewRule)]
    body = [
        f"from {leaf.EMPTY_MODULE} import EmptyOperator",
        *["from airflow.sdk import TriggerRule"] * bool(rules),
        "",
    ]
    for each in leaves:
        body += [f"leaf = EmptyOperator({', '.join(leaf.arguments(spec, each))})", *_edges(each.parents)]
    body += [f'leaf.dag.get_task("{each.task_id}").trigger_rule = TriggerRule.{each.rule.name}' for each in rules]
    name = "add_verdict_leaf"
    while re.search(rf"\b{name}\b", source):
        name += "_"
    return "\n".join([*lines, f"def {name}():", textwrap.indent("\n".join(body), "    "), "", f"{name}()"])


def _edges(parents: Sequence[str]) -> Iterator[str]:
    names = ", ".join(f'"{parent}"' for parent in parents)
    if len(parents) == 1:
        yield f"leaf.dag.get_task({names}) >> leaf"
        return
    if len(names) > _WIDTH - 20:
        names = "\n" + "".join(f"    {line}\n" for line in _wrapped(f"{names},"))
    yield f"for task_id in [{names}]:"
    yield "    leaf.dag.get_task(task_id) >> leaf"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH - 4, break_long_words=False, break_on_hyphens=False)
