"""The kinds of filter. Each says what type its value has, and turns such a value into a condition."""

import operator
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Struct
from pydantic import AfterValidator, Field
from sqlalchemy import ColumnElement, Text, and_, false, func, or_, true, type_coerce

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput

USER = "user"  # for `also`: the name of the person who asks

Column = ColumnElement[Any]
Condition = ColumnElement[bool]


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("in UTC this time falls outside the years 1 to 9999") from None


# Values that both databases can compare. PostgreSQL refuses a NUL, and each refuses an integer that is too wide.
Term = Annotated[str, Field(max_length=limits.FILTER_CHARS, pattern=r"^[^\x00]*$")]
Integer = Annotated[int, Field(ge=-(2**31), lt=2**31)]
RowKey = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]


class Filter(Struct, frozen=True):
    """With `many`, the parameter can be repeated, and `where` gets a list of `kind`."""

    kind: Any
    where: Callable[..., Condition]
    many: bool = False
    default: Any = None
    also: str | None = None  # another parameter, whose value `where` gets too


def equal(column: Column, kind: Any = Term) -> Filter:
    return Filter(kind, lambda value: column == value)


def any_of(column: Column, kind: Any = Term) -> Filter:
    return Filter(kind, column.in_, many=True)


def flag(condition: Condition) -> Filter:
    return Filter(bool, lambda wanted: condition if wanted else ~condition)


def constant(value: Any, kind: Any = Term) -> Filter:
    """For a field that is the same in every row."""
    return Filter(kind, lambda wanted: true() if wanted == value else false())


def refused(why: str) -> Filter:
    def refuse(_: Any) -> Condition:
        raise InvalidInput(why, "Leave that filter out.")

    return Filter(str, refuse, many=True)


def holds(column: Column, text: str) -> Condition:
    """In any letter case, and with no wildcards."""
    return column.icontains(text, autoescape=True)


def patterns(name: str, column: Column) -> dict[str, Filter]:
    """`NAME_pattern` finds a part in any case, where % and _ are wildcards. `NAME_prefix_pattern` is exact."""
    text = type_coerce(column, Text)

    def search(match: Callable[[str], Condition]) -> Filter:
        def where(value: str) -> Condition:
            terms = [term.strip() for term in value.split("|") if term.strip()] if "|" in value else []
            return true() if value == "~" else or_(*map(match, terms or [value]))

        return Filter(Term, where)

    return {
        f"{name}_pattern": search(lambda term: text.ilike(f"%{term.replace('/', '//')}%", escape="/")),
        f"{name}_prefix_pattern": search(lambda term: func.substr(text, 1, len(term)) == term),
    }


_BOUNDS = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}


def bounds(name: str, column: Column, kind: Any = Moment, *, null_is_future: bool = False) -> dict[str, Filter]:
    """`NAME_gte` and its three kin. With `null_is_future`, a start or end that has not come counts as still to come."""

    def bound(compare: Callable[[Any, Any], Any]) -> Filter:
        def where(value: Any) -> Condition:
            lower = compare in (operator.ge, operator.gt)
            to_come = null_is_future and (lower or compare(datetime.now(UTC), value))
            return or_(compare(column, value), and_(column.is_(None), true() if to_come else false()))

        return Filter(kind, where)

    return {f"{name}_{suffix}": bound(compare) for suffix, compare in _BOUNDS.items()}
