"""What a made-up value must be, where the user's code hands it to a function that takes nothing else."""

from __future__ import annotations

import ast
import functools
import re
from contextlib import suppress
from datetime import datetime, timezone

from ..syntax import dotted
from . import usage
from .ledger import caller

DATE = datetime(2024, 1, 1, tzinfo=timezone.utc)
_OF_NUMBERS = ("timedelta", "duration", "relativedelta", "datetime", "date")
_OF_DATES = re.compile(r"(pendulum|parser|timezone)\.parse|.*\.(fromisoformat|isoparse)")


def expected_here(name: str) -> int | str | None:
    """For the expression that the user's code is evaluating, whose value will have this name."""
    if not (frame := caller()) or not (wanted := _by_expression(frame.f_code.co_filename)):
        return None
    doing = usage.instruction_at(frame)
    if at := getattr(doing, "positions", None):
        found = (
            node for node in wanted if (node.end_lineno, node.end_col_offset) == (at.end_lineno, at.end_col_offset)
        )
    else:  # before Python 3.11, only the line is known
        on_line = (node for node in wanted if node.lineno <= frame.f_lineno <= (node.end_lineno or 0))
        found = (node for node in on_line if _may_give(node, doing.opname, name))
    return next((wanted[node] for node in found), None)


def _may_give(node: ast.expr, operation: str, name: str) -> bool:
    """A stand-in's name ends with the attribute, key or argument by which it was reached."""
    if isinstance(node, ast.Attribute):
        return operation == "LOAD_ATTR" and name.endswith(f".{node.attr}")
    if isinstance(node, ast.Subscript) and operation == "BINARY_SUBSCR":
        keys = [node.slice]
    elif isinstance(node, ast.Call) and operation.startswith("CALL"):
        keys = node.args
    else:
        return False
    written = tuple(str(each.value) for each in keys if isinstance(each, ast.Constant))
    return name.endswith(written) or not (keys and isinstance(keys[0], ast.Constant))


@functools.cache
def _by_expression(filename: str) -> dict[ast.expr, int | str]:
    """An argument may also be a variable, and then it is the value that was assigned to it."""
    nodes = usage.nodes_of(filename)
    assigned = {dotted(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    found = {}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        for name, argument in [*enumerate(call.args), *((each.arg, each.value) for each in call.keywords)]:
            if (wanted := _wanted_by(call, name)) is not None:
                for part in _operands(argument):
                    found[assigned.get(part.id, part) if isinstance(part, ast.Name) else part] = wanted
    return found


def _operands(node: ast.expr) -> list[ast.expr]:
    return [*_operands(node.left), *_operands(node.right)] if isinstance(node, ast.BinOp) else [node]


def _wanted_by(call: ast.Call, argument: int | str | None) -> int | str | None:
    function = dotted(call.func)
    last = function.rpartition(".")[2]
    if argument in ("timezone", "tz") or (argument == 0 and last in ("timezone", "ZoneInfo")):
        return "UTC"
    if last in _OF_NUMBERS and argument not in (None, "tzinfo"):
        return 1
    if argument == 0 and _OF_DATES.fullmatch(function):
        return DATE.date().isoformat()
    if argument == 0 and last == "strptime":
        with suppress(ValueError, IndexError, TypeError):
            return DATE.strftime(ast.literal_eval(call.args[1]))
    return None
