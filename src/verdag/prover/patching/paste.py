"""A repair as code that can be pasted at the end of a DAG, whatever the rest of its file looks like."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence

import msgspec

from verdag.core.model.spec import DagSpec
from verdag.prover.edits import Edit, NewLeaf, NewRule, NoFailFast
from verdag.prover.patching import leaf
from verdag.prover.patching.airflow_names import empty_module, fail_fast_argument

_WIDTH = 100


def as_json(before: DagSpec, after: DagSpec) -> str:
    tasks = {task.task_id: task for task in before.tasks}
    changed = [msgspec.json.encode(task).decode() for task in after.tasks if task != tasks.get(task.task_id)]
    return ",\n".join(changed) or '(none, but set "fail_fast" to false)'


def as_python(
    spec: DagSpec, edits: Sequence[Edit], in_words: Callable[[Edit], str], source: str = "", dag: str | None = None
) -> str:
    """`dag` is an expression for the DAG. Without one, public API reaches it only through a new leaf."""
    leaves = [edit for edit in edits if isinstance(edit, NewLeaf)]
    before, body = [], [f"from {empty_module(spec)} import EmptyOperator", ""]
    for each in leaves:
        body += [f"leaf = EmptyOperator({', '.join(leaf.arguments(spec, each))})", *_edges(each.parents)]
    for edit in edits:
        match edit:
            case NewRule(task_id, rule) if dag:
                before.append(f'{dag}.get_task("{task_id}").trigger_rule = "{rule}"')
            case NewRule(task_id, rule) if leaves:
                body.append(f'leaf.dag.get_task("{task_id}").trigger_rule = "{rule}"')
            case NoFailFast() if dag:
                before.append(f"{dag}.{fail_fast_argument(spec)} = False")
            case NewRule() | NoFailFast():
                before += as_comment(in_words(edit))
    if not leaves:
        return "\n".join(before)
    # In a function of its own, the import and the variables hide no name that a `@dag` function has used.
    name = "add_verdict_leaf"
    while re.search(rf"\b{name}\b", source):
        name += "_"
    return "\n".join([*before, f"def {name}():", textwrap.indent("\n".join(body), "    "), "", f"{name}()"])


def as_comment(text: str) -> list[str]:
    return [f"# {line}" for line in _wrapped(text)]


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
