"""A repair as sentences that say what to change, and where."""

from collections.abc import Callable, Sequence
from typing import assert_never

from verdag.core.model.reasons import listing
from verdag.core.model.spec import DagSpec
from verdag.prover.edits import VERDICT_RULE, Edit, NewLeaf, NewRule, NoFailFast
from verdag.prover.patching import leaf
from verdag.prover.patching.airflow_names import empty_module, fail_fast_argument, is_for_airflow_2
from verdag.prover.patching.parents import doubt_about

Where = Callable[[str | None], str]  # the place of a task, or of the DAG


def for_python(spec: DagSpec, edit: Edit, where: Where, computed: Sequence[str]) -> str:
    dag = f"the DAG `{spec.dag_id}` ({where(None)})"
    match edit:
        case NewLeaf(_, parents):
            arguments = ", ".join(leaf.arguments(spec, edit))
            advice = "take the parents from the code that makes them, and not by id"
            source = f" from `{empty_module(spec)}`" * is_for_airflow_2(spec)
            return (
                f"At the end of {dag}, outside any task group, add `EmptyOperator({arguments})`{source}."
                f" Put it directly downstream of {listing(parents, most=len(parents))}."
            ) + (f" Since {doubt_about(computed)}, {advice}." if computed else "")
        case NewRule(task_id, rule):
            return f'Pass `trigger_rule="{rule}"` to the task `{task_id}` ({where(task_id)}), and to no other task.'
        case NoFailFast():
            return f"Pass `{fail_fast_argument(spec)}=False` to {dag}."
    assert_never(edit)


def for_json(file: str, edit: Edit) -> str:
    match edit:
        case NewLeaf(task_id, parents):
            return (
                f'In {file}, add a task `{task_id}` with the `type` "empty" and the `trigger_rule` "{VERDICT_RULE}".'
                f" Its `depends_on` lists {listing(parents, most=len(parents))}."
            )
        case NewRule(task_id, rule):
            return f'In {file}, set the `trigger_rule` of `{task_id}` to "{rule}".'
        case NoFailFast():
            return f"In {file}, set `fail_fast` to false."
    assert_never(edit)
