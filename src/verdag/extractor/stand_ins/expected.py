"""What a made-up value must be, where the user's code hands it to a function that takes nothing else."""

from __future__ import annotations

import ast
import functools
import re
from contextlib import suppress
from datetime import UTC, datetime

from ..syntax import dotted
from . import usage
from .ledger import caller

_DATE = datetime(2024, 1, 1, tzinfo=UTC)
_OF_NUMBERS = ("timedelta", "duration", "relativedelta", "datetime", "date")
_OF_DATES = re.compile(r"(pendulum|parser|timezone)\.parse|.*\.(fromisoformat|isoparse)")


def expected_here() -> int | str | None:
    """For the expression that the user's code is evaluating."""
    if not (frame := caller()) or not (at := usage.instruction_at(frame).positions):
        return None
    return _by_end(frame.f_code.co_filename).get((at.end_lineno, at.end_col_offset))


@functools.cache
def _by_end(filename: str) -> dict[tuple[int | None, int | None], int | str]:
    """An argument may also be a variable, and then it is the value that was assigned to it."""
    nodes = usage.nodes_of(filename)
    assigned = {dotted(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    found = {}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        for name, argument in [*enumerate(call.args), *((each.arg, each.value) for each in call.keywords)]:
            if (wanted := _wanted_by(call, name)) is not None:
                for part in _operands(argument):
                    origin = assigned.get(part.id, part) if isinstance(part, ast.Name) else part
                    found[origin.end_lineno, origin.end_col_offset] = wanted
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
        return _DATE.date().isoformat()
    if argument == 0 and last == "strptime":
        with suppress(ValueError, IndexError, TypeError):
            return _DATE.strftime(ast.literal_eval(call.args[1]))
    return None
