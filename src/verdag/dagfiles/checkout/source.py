"""What one Python file imports, defines and refers to, from its text alone."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NEVER_AT_IMPORT = {"__name__ == '__main__'", "'__main__' == __name__", "TYPE_CHECKING", "typing.TYPE_CHECKING"}


class Import(NamedTuple):
    module: str
    name: str | None  # None for `import module`
    level: int = 0  # the dots before a relative one

    @property
    def top(self) -> str:
        return "" if self.level else self.module.partition(".")[0]

    @property
    def parts(self) -> list[str]:
        return [part for part in (*self.module.split("."), self.name) if part and part != "*"]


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


def parse(path: Path) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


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


def imports_of(node: ast.AST) -> Iterator[tuple[str, Import]]:
    """With the name that each binds."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield alias.asname or alias.name.partition(".")[0], Import(alias.name, None)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, Import(node.module or "", alias.name, node.level)


def evaluated(root: ast.AST, *, into_functions: bool = False) -> Iterator[ast.AST]:
    """The nodes below `root`, without annotations and what only a script or a type checker reaches."""
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, ast.If) and _is_never_at_import(node.test):
            waiting += node.orelse
        elif isinstance(node, _FUNCTIONS):
            defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
            waiting += [*node.decorator_list, *defaults, *(node.body if into_functions else ())]
        elif isinstance(node, ast.AnnAssign):
            waiting += filter(None, [node.target, node.value])
        else:
            waiting += ast.iter_child_nodes(node)


def dotted(node: ast.AST) -> str:
    """`a.b.c` as text. Empty for any other expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def references(nodes: Iterable[ast.AST]) -> set[str]:
    """The dotted names that are read, each in its longest form. A node must come before those below it."""
    found, inner = set(), set()
    for node in nodes:
        if isinstance(node, ast.Attribute):
            inner.add(node.value)
        if isinstance(node, ast.Name | ast.Attribute) and node not in inner:
            found.add(dotted(node) if isinstance(node, ast.Attribute) or isinstance(node.ctx, ast.Load) else "")
    return found - {""}


def _is_never_at_import(test: ast.expr) -> bool:
    is_short = dotted(test) or (isinstance(test, ast.Compare) and isinstance(test.left, ast.Name | ast.Constant))
    return bool(is_short) and ast.unparse(test) in _NEVER_AT_IMPORT


def statements(tree: ast.AST) -> Iterator[ast.AST]:
    """All of them, with each `except` and `case`. It is much faster than a walk through every expression."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            waiting += getattr(node, block, ())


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
