"""Finds the code that defines a DAG, and the place in it at which all of the DAG has been built."""

import ast
from typing import NamedTuple

from verdag.core.model.spec import DagSpec
from verdag.prover.patching.holders import Holders
from verdag.prover.patching.source_file import CannotPatch
from verdag.prover.patching.syntax import Syntax, end, start


class Definition(NamedTuple):
    arguments: ast.expr  # `DAG(...)`, `@dag(...)` or `@dag`
    statement: ast.stmt  # that makes the DAG
    block: ast.With | ast.FunctionDef | None  # in which it is the current DAG
    variable: ast.Name | None  # where it is given a name


class End(NamedTuple):
    last: ast.stmt  # new code follows this or, if it is a `return`, comes before it
    dag: str | None  # a variable that holds the DAG there
    is_current: bool  # whether a task that is made there joins the DAG without `dag=`
    is_wired: bool  # whether all edges have been drawn by then


def definition_of(syntax: Syntax, spec: DagSpec, file: str) -> Definition:
    if spec.about.file != file:
        raise CannotPatch(f"the DAG is built in {spec.about.file}, which other DAGs may use")
    calls = syntax.calls.get(spec.about.line or 0, [])
    found = [(call, each) for call in calls if (each := _definition(syntax, call))]
    if len(found) != 1:
        raise CannotPatch("the DAG is not made by a plain `DAG(...)` or `@dag`")
    call, definition = found[0]
    if not syntax.runs_once(definition.block.body[0] if definition.block else call):
        raise CannotPatch("the DAG is built in a loop or by a factory, which other DAGs may share")
    return definition


def _definition(syntax: Syntax, call: ast.Call) -> Definition | None:
    statement, above, variable = syntax.statement(call), syntax.parent[call], None
    match above:
        case ast.Assign(targets=[ast.Name() as name]) | ast.AnnAssign(target=ast.Name() as name):
            variable = name
        case ast.withitem(optional_vars=ast.Name() as name):
            variable = name
    if (function := syntax.function(call.func)) and syntax.decorators(function) == ["dag"]:
        is_plain = isinstance(above, ast.Expr | ast.Assign | ast.AnnAssign | ast.Return)
        return Definition(function.decorator_list[0], statement, function, variable) if is_plain else None
    dotted = syntax.imported(call.func)
    if not (dotted.startswith("airflow.") and dotted.endswith(".DAG")):
        return None
    if isinstance(above, ast.withitem) and isinstance(statement, ast.With):
        return Definition(call, statement, statement, variable)
    return Definition(call, statement, None, variable) if variable else None


def end_of(syntax: Syntax, definition: Definition) -> End:
    """After all that could add a task or look at the DAG's tasks, as `dag.tasks >> watcher()` does."""
    statement, block, variable = definition.statement, definition.block, definition.variable
    around = list(syntax.ancestors(statement))
    if not all(isinstance(each, ast.If | ast.FunctionDef | ast.Module) for each in around):
        raise CannotPatch("the DAG is built inside a `try` or another `with`")
    held = Holders(syntax, variable)
    if isinstance(block, ast.With):
        held.take_from(block)
    elif block:
        held.take_containers(block)
    last = last_user = statement
    for later in syntax.after(statement):
        if used := held.used_in(later):
            last_user = later
            keeps_name = variable and holds(syntax, variable, later)
            is_wiring = held.only_wires(later, used)
            if keeps_name and (isinstance(later, ast.Expr) or not is_wiring):
                last = later
            elif not is_wiring:
                raise CannotPatch(f"line {later.lineno} goes on with the DAG where it has no name")
        held.follow(later, is_user=bool(used))
    _check_surroundings(syntax, statement, held)
    wired = last is last_user
    if last is statement and isinstance(block, ast.FunctionDef):
        return _checked(syntax, End(block.body[-1], None, is_current=True, is_wired=wired))
    name = variable.id if variable and holds(syntax, variable, last) else None
    if isinstance(last, ast.With) and len(last.items) == 1:
        entered = last.items[0].context_expr
        if last is block or (isinstance(entered, ast.Name) and entered.id == name):
            return _checked(syntax, End(last.body[-1], name, is_current=True, is_wired=wired))
    if not name:
        raise CannotPatch("the DAG has no name outside its task group")
    return _checked(syntax, End(last, name, is_current=False, is_wired=wired))


def holds(syntax: Syntax, variable: ast.Name, until: ast.stmt) -> bool:
    """Whether what was assigned here is still in the variable at the end of that statement."""
    scope = syntax.scope(variable)
    others = [each for name in (variable.id, "*") for each in syntax.bindings.get(name, ())]
    if scope is not syntax.scope(until) or any(isinstance(each, ast.Global | ast.Nonlocal) for each in others):
        return False
    rebound = (each for each in others if syntax.scope(each) is scope and start(variable) < start(each) < end(until))
    return start(variable) < end(until) and syntax.runs_in_order(variable) and not any(rebound)


def _checked(syntax: Syntax, found: End) -> End:
    scope = syntax.scope(found.last)
    exits = (each for each in ast.walk(scope) if isinstance(each, ast.Return | ast.Yield | ast.YieldFrom))
    if any(each is not found.last and syntax.scope(each) is scope and start(each) < end(found.last) for each in exits):
        raise CannotPatch("the DAG's function can return early")
    return found


def _check_surroundings(syntax: Syntax, statement: ast.stmt, held: Holders) -> None:
    """Nothing may go on with the DAG after the `if` or the factory in which it is built."""
    node: ast.AST = statement
    while (above := syntax.parent[node]) is not syntax.tree:
        if isinstance(above, ast.FunctionDef):
            call = syntax.only_call(above)
            assert call  # since it runs once
            above = syntax.statement(call)
            if syntax.parent[call] is not above or not isinstance(above, ast.Expr | ast.Assign | ast.AnnAssign):
                raise CannotPatch("the DAG is handed on by its factory")
            held = Holders(syntax, None)
            held.take_from(above)
        for later in syntax.after(above):
            if held.used_in(later):
                raise CannotPatch(f"line {later.lineno} goes on with the DAG outside the code that builds it")
            held.follow(later, is_user=False)
        node = above
