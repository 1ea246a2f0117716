"""Shows that an import did nothing with a stand-in: no code that ran reads a name that it was given.

Watching the stand-in itself would miss `if module is None`, and a function that is only handed to an operator.
"""

from __future__ import annotations

import ast
import dis
import functools
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, FrameType

from ..syntax import dotted, evaluated, imports_of, parse, statements
from .ledger import frames, is_users, ledger

_READ_ANY_NAME = {"exec", "eval", "vars", "dir", "locals", "__dict__", "getmembers", "attrgetter", "f_globals"}
_FIELD = re.compile(r"(?<!\{)\{\w*(?:\.\w+)+")  # as in "{settings.NAME}".format(...)
_CATCHING = ("Try", "TryStar", "With")
_LOOKUPS = {"get", "get_connection", "get_connection_from_secrets", "getenv", "__getitem__"}


@functools.cache
def tree_of(filename: str) -> ast.Module | None:
    return parse(Path(filename))


@functools.cache
def nodes_of(filename: str) -> list[ast.AST]:
    return list(ast.walk(tree)) if (tree := tree_of(filename)) else []


@functools.cache
def names_in(filename: str) -> set[str]:
    return {node.id for node in nodes_of(filename) if isinstance(node, ast.Name)}


@functools.cache
def statements_of(filename: str) -> list[ast.AST]:
    return list(statements(tree)) if (tree := tree_of(filename)) else []


@contextmanager
def watching() -> Iterator[None]:
    ran: set[tuple[str, str]] = set()

    def note(frame: FrameType, _event: str, _argument: object) -> None:
        if is_users((code := frame.f_code).co_filename):
            ran.add((code.co_filename, code.co_name))

    threading.settrace(note)
    sys.settrace(note)
    try:
        yield
    finally:
        saw_all = sys.gettrace() is note
        sys.settrace(None)
        if ledger.named:
            _mark_used(ran if saw_all else None)


def _mark_used(ran: set[tuple[str, str]] | None) -> None:
    trees = {filename: tree for filename, _ in ran or () if (tree := tree_of(filename))}
    if ran is None or any(filename not in trees for filename, _ in ran):
        ledger.used.update(ledger.named)
        return
    nodes = [node for filename, tree in trees.items() for node in _nodes_that_ran(tree, filename, ran)]
    read = {name for node in nodes if (name := _name_read(node))}
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    read |= {name for text in texts for field in _FIELD.findall(text) for name in field.split(".")[1:]}
    renamed = {(each.name, name) for node in nodes for name, each in imports_of(node) if each.name != name}
    while more := {old for old, new in renamed if new in read and old and old not in read}:
        read |= more
    reads_any = bool(read & _READ_ANY_NAME) or _reads_globals(nodes)
    ledger.used.update(origin for origin, names in ledger.named.items() if reads_any or names & read)


def _nodes_that_ran(tree: ast.Module, filename: str, ran: set[tuple[str, str]]) -> Iterator[ast.AST]:
    waiting: list[ast.AST] = [tree]
    while waiting:
        for node in evaluated(waiting.pop()):
            yield node
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and (filename, node.name) in ran:
                waiting += node.body


def _name_read(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        return node.id
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        return node.target.id
    if isinstance(node, ast.Call) and dotted(node.func) in ("getattr", "hasattr") and len(node.args) > 1:
        return str(wanted.value) if isinstance(wanted := node.args[1], ast.Constant) else "__dict__"
    return None


def _reads_globals(nodes: list[ast.AST]) -> bool:
    """`globals()[dag_id] = dag` reads nothing."""
    stored = {node.value for node in nodes if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)}
    calls = (node for node in nodes if isinstance(node, ast.Call) and node not in stored)
    return any(isinstance(call.func, ast.Name) and call.func.id == "globals" for call in calls)


def names_given_to_result(*, may_raise: bool) -> set[str] | None:
    """For a lookup: the global variable that gets its result, if nothing else can. It may be returned on the way."""
    inside_lookup = True
    for frame in frames():
        code = frame.f_code
        if not is_users(code.co_filename):
            if inside_lookup and code.co_name in _LOOKUPS:
                continue
            return None
        inside_lookup = False
        following = instruction_after(frame)
        if not following or (may_raise and _is_inside(frame, _CATCHING)):
            return None
        if following.opname != "RETURN_VALUE":
            return {following.argval} if following.opname == "STORE_NAME" and code.co_name == "<module>" else None
    return None


def is_in_while(frame: FrameType) -> bool:
    return _is_inside(frame, ("While",))


def _is_inside(frame: FrameType, kinds: tuple[str, ...]) -> bool:
    return any(first <= frame.f_lineno <= last for first, last in _spans(frame.f_code.co_filename, kinds))


@functools.cache
def _spans(filename: str, kinds: tuple[str, ...]) -> list[tuple[int, int]]:
    blocks = (node for node in statements_of(filename) if isinstance(node, ast.stmt) and type(node).__name__ in kinds)
    return [(node.lineno, node.end_lineno or 0) for node in blocks]


@functools.cache
def _instructions(code: CodeType) -> list[dis.Instruction]:
    """Each with the offset of its first prefix, at which Python 3.9 and 3.10 leave the frame."""
    found, offset = [], None
    for each in dis.get_instructions(code):
        offset = each.offset if offset is None else offset
        if each.opname != "EXTENDED_ARG":
            found.append(each._replace(offset=offset))
            offset = None
    return found


def instruction_at(frame: FrameType) -> dis.Instruction:
    return [each for each in _instructions(frame.f_code) if each.offset <= frame.f_lasti][-1]


def instruction_after(frame: FrameType) -> dis.Instruction | None:
    return next((each for each in _instructions(frame.f_code) if each.offset > frame.f_lasti), None)
