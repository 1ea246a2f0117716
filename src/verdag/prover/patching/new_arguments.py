"""Plans the edits that change one argument: a task's rule, and the DAG's `fail_fast`."""

import ast

from verdag.core.model.spec import DagSpec, TriggerRule
from verdag.prover.edits import NewRule
from verdag.prover.patching.airflow_names import fail_fast_argument
from verdag.prover.patching.dag_block import Definition
from verdag.prover.patching.plan import Change, Override, SetArgument
from verdag.prover.patching.source_file import CannotPatch
from verdag.prover.patching.style import Style
from verdag.prover.patching.syntax import Syntax, callee, keyword
from verdag.prover.patching.task_calls import call_of


def without_fail_fast(syntax: Syntax, spec: DagSpec, definition: Definition) -> Change:
    name = fail_fast_argument(spec)
    if not keyword(definition.arguments, name) or syntax.assigns_attribute(name):
        raise CannotPatch(f"`{name}` is not set among the DAG's own arguments")
    return SetArgument(definition.arguments, name, "False")


def with_rule(syntax: Syntax, style: Style, spec: DagSpec, file: str, edit: NewRule) -> Change:
    if not (made := call_of(syntax, spec, file, edit.task_id)):
        raise CannotPatch(f"no call in this file is shown to make `{edit.task_id}` and no other task")
    given = next(filter(None, (keyword(each, "trigger_rule") for each in made.options)), None)
    rule = next(task.trigger_rule for task in spec.tasks if task.task_id == edit.task_id)
    is_airflows = made.is_decorated or (spec.about_task(edit.task_id).classpath or "").startswith("airflow.")
    if not (is_airflows or (given and rule != TriggerRule.ALL_SUCCESS)):
        raise CannotPatch(f"the class of `{edit.task_id}` is not shown to pass a rule on to Airflow")
    if syntax.assigns_attribute("trigger_rule") or not _explains(given, rule, spec):
        raise CannotPatch(f"the rule of `{edit.task_id}` may be set after the task is made")
    function = syntax.function(callee(made.call)) if made.is_decorated else None
    for target in made.options:
        if function and target in function.decorator_list and not syntax.only_call(function):
            break  # the decorator also makes other tasks
        old = keyword(target, "trigger_rule")
        if not old and keyword(target, None):
            raise CannotPatch(f"`{edit.task_id}` takes its arguments from a dictionary, which may hold a rule")
        value = style.string(edit.rule) if isinstance(old, ast.Constant) else style.rule(edit.rule, target)
        return SetArgument(target, "trigger_rule", value)
    return Override(callee(made.call), "trigger_rule", style.rule(edit.rule, made.call))


def _explains(given: ast.expr | None, rule: TriggerRule, spec: DagSpec) -> bool:
    """If the task has another rule than its call gives it, then something else would overrule the edit too."""
    match given:
        case None:
            return rule in (TriggerRule.ALL_SUCCESS, spec.about.default_args.get("trigger_rule"))
        case ast.Constant(value=value):
            return value == rule
        case ast.Attribute(attr=name) if name in TriggerRule.__members__:
            return name == rule.name
    return True
