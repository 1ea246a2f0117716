"""XComs. The statements are built once, because nearly every task runs some."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, bindparam, delete, func, select

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput, LimitExceeded
from verdag.core.model.runs import Run
from verdag.core.model.states import TERMINAL, TaskState
from verdag.engine.store.dialects import upsert
from verdag.engine.store.tables.columns import if_shortened
from verdag.engine.store.tables.runs import dag_run, task_instance
from verdag.engine.store.tables.task_data import xcom


class Series(NamedTuple):
    """The XComs under one key of one task in one run: one for each map index."""

    run_key: int
    task_id: str
    key: str


_IN_SERIES = and_(*(xcom.c[name] == bindparam(name) for name in Series._fields))
_ONE = and_(_IN_SERIES, xcom.c.map_index == bindparam("map_index"))
_GET = select(xcom.c.value).where(_ONE)
_SET = upsert(xcom)
_OF_INSTANCE = and_(*(task_instance.c[name] == xcom.c[name] for name in ("run_key", "task_id", "map_index")))
# An index that a shorter expansion removed is no part of the sequence.
_SEQUENCE = (
    select(xcom.c.map_index)
    .where(_IN_SERIES, select(task_instance.c.state).where(_OF_INSTANCE).scalar_subquery() != TaskState.REMOVED)
    .order_by(xcom.c.map_index)
)
_RANGE = _SEQUENCE.add_columns(xcom.c.value).where(xcom.c.map_index.between(bindparam("first"), bindparam("last")))
_CLEAR_NUMBER = select(dag_run.c.clear_number).where(dag_run.c.key == bindparam("run_key"))


def encode(value: Any, what: str) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        size = len(text) if text.isascii() else len(text.encode())
    except RecursionError:
        raise LimitExceeded(f"{what} nests too deeply.", "Flatten it.") from None
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{what} is not JSON: {error}.", "Replace NaN and infinities, such as by None.") from None
    limits.check_size(what, size, limits.XCOM_BYTES, "Write the data to a file or a table, and pass its name.")
    return text


def set_xcom(
    tx: Connection, series: Series, map_index: int, value: Any, now: datetime, *, is_dag_result: bool = False
) -> None:
    if not 0 < len(series.key) <= limits.KEY_CHARS:
        raise InvalidInput(f"An XCom's key must have from 1 to {limits.KEY_CHARS} characters.", "Choose another.")
    text = encode(value, f"The XCom `{series.key}` of `{series.task_id}`")
    row = {"map_index": map_index, "value": text, "created_at": now, "is_dag_result": is_dag_result}
    tx.execute(_SET, series._asdict() | row | {"whole_key": if_shortened(series.key)})


def get_xcom(tx: Connection, series: Series, map_index: int, default: Any = None) -> Any:
    text = tx.scalar(_GET, series._asdict() | {"map_index": map_index})
    return default if text is None else json.loads(text)


def delete_xcom(tx: Connection, series: Series, map_index: int) -> bool:
    return tx.execute(delete(xcom).where(_ONE), series._asdict() | {"map_index": map_index}).rowcount > 0


def map_indexes(tx: Connection, series: Series) -> Sequence[int]:
    return tx.scalars(_SEQUENCE, series._asdict()).all()


def values_at(tx: Connection, series: Series, indexes: Sequence[int]) -> list[Any]:
    if not indexes:
        return []
    rows = tx.execute(_RANGE, series._asdict() | {"first": min(indexes), "last": max(indexes)})
    texts = {row.map_index: row.value for row in rows}
    return [json.loads(texts[index]) for index in indexes if index in texts]


def clear_number(tx: Connection, series: Series) -> int | None:
    number: int | None = tx.scalar(_CLEAR_NUMBER, {"run_key": series.run_key})
    return number


def is_complete(tx: Connection, series: Series) -> bool:
    """Whether every instance of the task has ended."""
    unfinished = select(task_instance.c.map_index).where(
        task_instance.c.run_key == series.run_key,
        task_instance.c.task_id == series.task_id,
        task_instance.c.state.not_in(TERMINAL),
    )
    return tx.scalar(unfinished.limit(1)) is None


def values_until(
    tx: Connection, seen: ColumnElement[bool], run: Run, task_id: str, key: str, map_index: int | None
) -> list[Any]:
    """From the runs in `seen` up to `run`: the newest at `map_index`, or with None all of them, oldest first."""
    date = func.coalesce(dag_run.c.logical_date, dag_run.c.run_after)
    query = (
        select(xcom.c.value)
        .join(dag_run)
        .where(seen, date <= (run.logical_date or run.run_after), xcom.c.task_id == task_id, xcom.c.key == key)
    )
    if map_index is None:
        query = query.order_by(xcom.c.map_index, date)
    else:
        query = query.where(xcom.c.map_index == map_index).order_by(date.desc(), xcom.c.created_at.desc()).limit(1)
    return [json.loads(text) for text in tx.scalars(query)]
