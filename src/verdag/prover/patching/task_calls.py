"""Finds the call that made a task, and the variable that holds it."""

import ast
import re
from typing import NamedTuple

from verdag.core.model.spec import DagSpec
from verdag.prover.patching.airflow_names import FORMER_CLASS_NAMES
from verdag.prover.patching.dag_block import holds
from verdag.prover.patching.syntax import Syntax, callee, chain, keyword, method


class TaskCall(NamedTuple):
    call: ast.Call
    is_decorated: bool  # it calls a `@task` function, and not an operator's class
    options: list[ast.expr]  # the calls and the decorator that give the task its arguments, the strongest first


def call_of(syntax: Syntax, spec: DagSpec, file: str, task_id: str) -> TaskCall | None:
    """None unless exactly one call on the task's line can have made it, and that call runs once."""
    about = spec.about_task(task_id)
    if about.file != file:
        return None
    on_its_line = sum((each.file, each.line) == (file, about.line) for each in spec.about.tasks.values())
    found = []
    for call in syntax.calls.get(about.line or 0, []):
        if method(call) in ("override", "partial") or not (made := _as_task(syntax, call, about.classpath or "")):
            continue
        given = next(filter(None, (keyword(each, "task_id") for each in made.options)), None)
        if isinstance(given, ast.Constant):
            is_it = _is_named(task_id, str(given.value))
        elif given:
            is_it = on_its_line == 1
        else:
            is_it = made.is_decorated and _is_named(task_id, _last_name(syntax, callee(call)))
        if is_it:
            found.append(made)
    return found[0] if len(found) == 1 and syntax.runs_once(found[0].call) else None


def variable_of(syntax: Syntax, made: TaskCall, until: ast.stmt) -> str | None:
    """One that holds exactly this task, or its result, at the end of that statement."""
    above = syntax.parent[made.call]
    if isinstance(above, ast.Attribute) and above.attr in ("as_setup", "as_teardown"):  # they return the task
        above = syntax.parent[syntax.parent[above]]
    match above:
        case ast.Assign(targets=[name]) | ast.AnnAssign(target=name) | ast.NamedExpr(target=name):
            return name.id if isinstance(name, ast.Name) and holds(syntax, name, until) else None
    return None


def list_of(
    syntax: Syntax, spec: DagSpec, file: str, task_id: str, until: ast.stmt
) -> tuple[ast.Name, set[str]] | None:
    """The variable of the comprehension that made this task, and all the tasks that it holds at that statement."""
    place = file, spec.about_task(task_id).line or 0
    members = {name: about for name, about in spec.about.tasks.items() if (about.file, about.line) == place}
    classpaths = {about.classpath or "" for about in members.values()}
    calls = [each for each in syntax.calls.get(place[1], []) if method(each) not in ("override", "partial")]
    makers = [[each for each in calls if _as_task(syntax, each, classpath)] for classpath in classpaths]
    if task_id not in members or len(makers) != 1 or len(makers[0]) != 1:
        return None
    made = syntax.parent[makers[0][0]]
    match syntax.parent[made] if isinstance(made, ast.ListComp) else None:
        case ast.Assign(targets=[ast.Name() as name]) | ast.AnnAssign(target=ast.Name() as name):
            is_kept = all(_only_reads(syntax, use) for use in syntax.uses.get(name.id, ()))
            return (name, set(members)) if is_kept and holds(syntax, name, until) else None
    return None


def _only_reads(syntax: Syntax, use: ast.Name) -> bool:
    match above := syntax.parent[use]:
        case ast.Call():
            function = syntax.function(callee(above))
            return syntax.imported(above.func).startswith("airflow.") or bool(
                function and "task" in syntax.decorators(function)
            )
        case ast.Subscript(ctx=context):
            return isinstance(context, ast.Load)
    return isinstance(above, ast.BinOp | ast.Starred | ast.For | ast.comprehension)


def _as_task(syntax: Syntax, call: ast.Call, classpath: str) -> TaskCall | None:
    called, links = callee(call), chain(call)
    if _last_name(syntax, called) == classpath.rpartition(".")[2]:
        return TaskCall(call, is_decorated=False, options=[links[-1]])
    overrides: list[ast.expr] = [each for each in links if method(each) == "override"]
    if function := syntax.function(called):
        is_task = [name.partition(".")[0] in ("task", "setup", "teardown") for name in syntax.decorators(function)]
        options = [*overrides, *function.decorator_list[-1:]]
        return TaskCall(call, is_decorated=True, options=options) if is_task and all(is_task) else None
    if syntax.imported(called) and "Decorated" in classpath:
        return TaskCall(call, is_decorated=True, options=overrides)
    return None


def _last_name(syntax: Syntax, called: ast.expr) -> str:
    imported = syntax.imported(called)
    name = (imported or ast.unparse(called)).rpartition(".")[2]
    return FORMER_CLASS_NAMES.get(name, name) if imported.startswith("airflow.") else name


def _is_named(task_id: str, name: str) -> bool:
    """Groups add a prefix, and Airflow numbers the later calls of a `@task` function."""
    return bool(re.fullmatch(rf"(.+\.)?{re.escape(name)}(__\d+)?", task_id))
