"""Reads and parses each file once, and finds a loaded function's definition in it."""

from __future__ import annotations

import ast
import functools
import hashlib
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Union

from .. import sources
from ..python_versions import count_up_to, parse_quietly
from ..syntax import dotted as dotted_text

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
Dotted = tuple[str, ...]


class Syntax:
    def __init__(self) -> None:
        self.tree = functools.cache(_parse)
        self._at = functools.cache(self._definitions_at)

    def definitions(self, code: CodeType) -> list[Function]:
        """None if there is no source, and several if lambdas share a line."""
        return self._at(code.co_filename, code.co_name, code.co_firstlineno)

    def _definitions_at(self, filename: str, name: str, line: int) -> list[Function]:
        found: list[Function] = []
        waiting: list[ast.AST] = [tree] if (tree := self.tree(filename)) else []
        while waiting:
            node = waiting.pop()
            is_named = isinstance(node, FUNCTIONS) and getattr(node, "name", "<lambda>") == name
            if isinstance(node, FUNCTIONS) and is_named and _first_line(node) == line:
                found.append(node)
                if not isinstance(node, ast.Lambda):
                    break
            waiting += _children_on(node, line)
        return found


def path_to(filename: str) -> Path | zipfile.Path:
    archive, inside, name = f"{filename}/".partition(".zip/")
    with suppress(OSError, zipfile.BadZipFile):
        if inside:
            return zipfile.Path(f"{archive}.zip") / name.rstrip("/") if name else zipfile.Path(f"{archive}.zip")
    return Path(filename)


def content(filename: str) -> bytes | None:
    try:
        return path_to(filename).read_bytes()
    except (OSError, KeyError, ValueError):
        return None


def dotted(node: ast.AST | None) -> Dotted:
    """`a.b.c` as its names. Empty for any other expression."""
    return tuple(text.split(".")) if node and (text := dotted_text(node)) else ()


def own_nodes(function: Function) -> Iterator[ast.AST]:
    """All of its body, but for what is inside another function."""
    waiting: list[ast.AST] = list(function.body) if isinstance(function.body, list) else [function.body]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, FUNCTIONS):
            waiting.extend(ast.iter_child_nodes(node))


def _parse(filename: str) -> ast.Module | None:
    """None too for a file that was edited since it was imported."""
    if (source := content(filename)) is None:
        return None
    if filename in sources.hashes and sources.hashes[filename] != hashlib.sha256(source).hexdigest():
        return None
    try:
        return parse_quietly(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _first_line(node: ast.AST) -> int:
    return int(getattr([*getattr(node, "decorator_list", ()), node][0], "lineno", 0))


def _children_on(node: ast.AST, line: int) -> Iterator[ast.AST]:
    """Statements are searched by halves, so that a file of many functions is not quadratic."""
    for _, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        if children and isinstance(children[0], ast.stmt):
            start = count_up_to(children, line - 1, lambda each: each.end_lineno)
            yield from children[start : count_up_to(children, line, _first_line)]
        else:
            nodes = (each for each in children if isinstance(each, ast.AST))
            yield from (
                each for each in nodes if getattr(each, "lineno", 0) <= line <= getattr(each, "end_lineno", line)
            )
