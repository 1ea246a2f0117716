"""The names that a module binds, and what importing it runs, from its source alone."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from verdag.runtime.compiler.hints.scopes import Import, imports_of
from verdag.runtime.compiler.hints.syntax import dotted

Defining = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_ONLY_HOLD = {"partial", "dict", "list", "tuple", "set", "frozenset", "wraps", "namedtuple"}


@dataclass
class TopLevel:
    # Each import, definition or value that a name is given.
    bindings: defaultdict[str, list[Import | ast.AST]] = field(default_factory=lambda: defaultdict(list))
    stars: list[Import] = field(default_factory=list)
    runs: list[ast.AST] = field(default_factory=list)
    definitions: list[Defining] = field(default_factory=list)


def top_level_of(statements: list[ast.stmt], *, is_script: bool = False) -> TopLevel:
    """A value that is only given a name is not run: it counts for the code that uses the name."""
    found = TopLevel()
    waiting: list[ast.AST] = list(statements)
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                found.bindings[node.name].append(node)
                found.definitions.append(node)
            case ast.Import() | ast.ImportFrom():
                found.runs.append(node)
                for name, target, _ in imports_of(node):
                    if name == "*":
                        found.stars.append(target)
                    else:
                        found.bindings[name].append(target)
            case ast.If(test=test) if _is_never_true(test, is_script):
                waiting += node.orelse
            case ast.Assign(targets=targets, value=value):
                _assign(found, targets, value, is_script)
            case ast.AnnAssign(target=target, value=given) | ast.AugAssign(target=target, value=given):
                if given:
                    _assign(found, [target], given, is_script)
            case (
                ast.For(target=target, iter=value)
                | ast.withitem(optional_vars=ast.expr() as target, context_expr=value)
            ):
                _assign(found, [target], ast.Starred(value, ast.Load()), is_script)
                waiting += [*getattr(node, "body", ()), *getattr(node, "orelse", ())]
            case ast.ExceptHandler(body=body):
                found.bindings[node.name or ""].append(ast.Constant(None))
                waiting += body
            case ast.Raise() | ast.Assert() | ast.expr():
                found.runs.append(node)
                for each in ast.walk(node):
                    if isinstance(each, ast.NamedExpr):
                        found.bindings[each.target.id].append(each.value)
            case _:
                waiting += ast.iter_child_nodes(node)
    return found


def _assign(found: TopLevel, targets: list[ast.expr], value: ast.expr, is_script: bool) -> None:
    stored = [node for target in targets for node in ast.walk(target) if isinstance(getattr(node, "ctx", 0), ast.Store)]
    for node in stored:
        if isinstance(node, ast.Name):
            found.bindings[node.id].append(value)
    escapes = is_script or any(isinstance(node, ast.Attribute | ast.Subscript) for node in stored)
    found.runs += [value] if escapes else _calls(value)


def _calls(value: ast.expr) -> Iterator[ast.AST]:
    """A constructor, or `partial`, keeps its arguments for later. Any other function may call them now."""
    waiting: list[ast.AST] = [value]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Call):
            name = "".join(dotted(node.func)[-1:])
            if name not in _ONLY_HOLD and not name[:1].isupper():
                yield node
                continue
            yield node.func
        if not isinstance(node, ast.Lambda):
            waiting += ast.iter_child_nodes(node)


def _is_never_true(test: ast.expr, is_script: bool) -> bool:
    match test:
        case ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()], comparators=[ast.Constant(value="__main__")]):
            return not is_script
    return dotted(test)[-1:] == ("TYPE_CHECKING",)
