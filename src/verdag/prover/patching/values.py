"""The values that follow from a project's text alone. Whatever is computed from an unknown value is unknown too."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mod: operator.mod,
    ast.Not: operator.not_,
    ast.USub: operator.neg,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.Gt: operator.gt,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
BUILTINS = {each.__name__: each for each in (dict, enumerate, len, list, range, sorted, str, tuple, zip)}
READING_METHODS = "copy", "get", "index", "items", "keys", "values"


class Unknown:
    """It may be an item of a known list or dictionary, so every look at it raises."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("the value is not known")

    __bool__ = __eq__ = __hash__ = __repr__ = __format__ = _refuse


@dataclass
class Frame:
    """The variables of a module, or of one call of a function."""

    file: Path
    outer: "Frame | None" = None
    names: dict[str, Any] = field(default_factory=dict)
    exits: set[type] = field(default_factory=set)  # the `return`, `break` and `continue` that may have been taken
    result: Any = field(default_factory=Unknown)

    def chain(self) -> list["Frame"]:
        return [self, *(self.outer.chain() if self.outer else ())]


@dataclass(eq=False, repr=False)
class Imported(Unknown):
    parts: tuple[str, ...]
    folder: Path | None = None  # of a relative import


@dataclass(eq=False, repr=False)
class Function(Unknown):
    kind: str  # "plain", "dag", "task_group", "task", or "operator" for the result of `partial`
    options: dict[str, Any]  # of its decorators and `override`
    node: ast.FunctionDef | None = None
    frame: Frame | None = None
    defaults: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False, repr=False)
class Group(Unknown):
    """A task group, or a DAG."""

    prefix: Any  # of the ids in it
    is_other_dag: bool = False


@dataclass(eq=False, repr=False)
class Task(Unknown):
    task_id: str


def attempt(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    try:
        result = function(*arguments, **options)
        return list(result) if isinstance(result, enumerate | zip) else result
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
        return Unknown()


def computed(node: ast.expr, parts: list[Any]) -> Any:
    """From the values of the node's own expressions. Raises as Python would."""
    match node:
        case ast.List() | ast.Tuple() if not any(isinstance(each, ast.Starred) for each in node.elts):
            return parts if isinstance(node, ast.List) else tuple(parts)
        case ast.Dict(keys=keys) if all(keys):
            return dict(zip(parts[: len(keys)], parts[len(keys) :], strict=True))
        case _ if any(isinstance(each, Unknown) for each in parts):
            pass
        case ast.JoinedStr():
            return "".join(parts)
        case ast.FormattedValue(conversion=-1):
            return format(*parts)
        case ast.Subscript():
            return parts[0][parts[1]]
        case ast.BinOp(op=op) | ast.UnaryOp(op=op) | ast.Compare(ops=[op]):
            return _OPERATORS[type(op)](*parts)
    return Unknown()


def airflow_name(value: Any) -> str:
    """Such as "DAG" or "task_group". It is empty for what is not imported from Airflow."""
    return value.parts[-1] if isinstance(value, Imported) and value.parts[0] == "airflow" else ""
