"""What a file's statements import and evaluate, from its text alone."""

from __future__ import annotations

import ast
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .python_versions import parse_quietly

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


def parse(path: Path) -> ast.Module | None:
    try:
        return parse_quietly(path.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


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


def _is_never_at_import(test: ast.expr) -> bool:
    is_short = dotted(test) or (isinstance(test, ast.Compare) and isinstance(test.left, (ast.Name, ast.Constant)))
    return bool(is_short) and ast.unparse(test) in _NEVER_AT_IMPORT


def statements(tree: ast.AST) -> Iterator[ast.AST]:
    """All of them, with each `except` and `case`. It is much faster than a walk through every expression."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            waiting += getattr(node, block, ())


def mentions_dags(source: bytes) -> bool:
    """Airflow's safe mode: a file without these words is taken for a helper, and is not imported."""
    source = source.lower()
    return b"airflow" in source and (b"dag" in source or b"asset" in source)


def source_hash(source: bytes) -> str:
    """Of a DAG file without a BOM and with LF line ends, since Airflow does not keep those it finds."""
    return hashlib.sha256(re.sub(rb"\r\n?", b"\n", source.removeprefix(b"\xef\xbb\xbf"))).hexdigest()
