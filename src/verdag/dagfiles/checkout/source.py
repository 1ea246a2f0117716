"""What one Python file imports, defines and refers to, from its text alone."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from verdag.extractor.syntax import Import, dotted, evaluated, imports_of, parse, statements


@dataclass
class Source:
    path: Path
    text: str = ""
    parsed: bool = False
    imports: list[Import] = field(default_factory=list)
    imports_at_top: list[Import] = field(default_factory=list)  # those that importing the file carries out
    certain: list[Import] = field(default_factory=list)  # those of them that are under no `if` or `try`
    tried: set[Import] = field(default_factory=set)  # those in a `try` or under `suppress`, which may be optional
    imported: dict[str, list[Import]] = field(default_factory=dict)  # by the name that each binds, or "*"
    defined: dict[str, list[ast.AST]] = field(default_factory=dict)
    at_top: list[ast.AST] = field(default_factory=list)  # every node that importing the file evaluates


def read_source(path: Path) -> Source:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return Source(path)
    if not (tree := parse(path)):
        return Source(path, text)
    source = Source(path, text, parsed=True, at_top=list(evaluated(tree)))
    source.certain = [each for statement in tree.body for _, each in imports_of(statement)]
    for statement in statements(tree):
        if isinstance(statement, ast.Try | ast.TryStar) or _suppresses(statement):
            source.tried.update(each for inner in statements(statement) for _, each in imports_of(inner))
        for name, each in imports_of(statement):
            source.imports.append(each)
            bound = Import(name, None) if isinstance(statement, ast.Import) and name == each.top else each
            source.imported.setdefault(name, []).append(bound)
    for node in source.at_top:
        source.imports_at_top += [each for _, each in imports_of(node)]
        for name in _names_defined(node):
            source.defined.setdefault(name, []).append(node)
    return source


def _suppresses(node: ast.AST) -> bool:
    managers = (getattr(item.context_expr, "func", item) for item in getattr(node, "items", ()))
    return any(dotted(each).endswith("suppress") for each in managers)


def references(nodes: Iterable[ast.AST]) -> set[str]:
    """The dotted names that are read, each in its longest form. A node must come before those below it."""
    found, inner = set(), set()
    for node in nodes:
        if isinstance(node, ast.Attribute):
            inner.add(node.value)
        if isinstance(node, ast.Name | ast.Attribute) and node not in inner:
            found.add(dotted(node) if isinstance(node, ast.Attribute) or isinstance(node.ctx, ast.Load) else "")
    return found - {""}


def _names_defined(node: ast.AST) -> list[str]:
    targets: list[ast.AST]
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Assign():
            targets = [*node.targets]
        case ast.AnnAssign() | ast.AugAssign() | ast.For() | ast.NamedExpr():
            targets = [node.target]
        case ast.With():
            targets = [item.optional_vars for item in node.items if item.optional_vars]
        case _:
            return []
    return [each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)]
