"""A try's log: a file in the home, or rows when tasks run on other machines.

It is read in pieces, so that neither its size nor a task that is still writing matters.
"""

from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection, Select, exists, func, select

from verdag.core.model import limits
from verdag.core.model.attempts import Assignment
from verdag.core.model.logs import log_path
from verdag.engine.store import dialects
from verdag.engine.store.database import Store
from verdag.engine.store.tables.remote import log_piece
from verdag.engine.store.tables.runs import dag_run
from verdag.masking.records import masked_record


def append_log(tx: Connection, assignment: Assignment, piece_id: str, lines: bytes) -> None:
    """Does nothing if that piece is there already, the log is full, or the run has been deleted."""
    run = assignment.run
    name = _name(run.uid, assignment.task_id, assignment.map_index, assignment.try_number)
    dialects.advisory_lock(tx, f"log {name}")
    size, has_run = tx.execute(select(_size(name).scalar_subquery(), exists().where(dag_run.c.key == run.key))).one()
    if has_run and size < limits.LOG_BYTES + limits.MIB:  # the agent's own lines may go past the limit
        row = {"log": name, "stop": size + len(lines), "run_key": run.key, "piece_id": piece_id, "lines": lines}
        tx.execute(dialects.insert_into(tx, log_piece).on_conflict_do_nothing(), row)


def read_log(
    store: Store, run_uid: str, task_id: str, map_index: int, try_number: int, start: int, length: int
) -> tuple[bytes, int]:
    """The bytes at an offset, and the size of the whole log."""
    which = run_uid, task_id, map_index, try_number
    first, in_file = _read_file(log_path(store.settings.logs, *which), start, length)
    with store.read() as tx:
        rest, in_rows = _read_rows(tx, _name(*which), max(start - in_file, 0), length - len(first))
    return first + rest, in_file + in_rows


def log_lines(store: Store, run_uid: str, task_id: str, map_index: int, try_number: int) -> Iterator[bytes]:
    offset, partial = 0, b""
    while piece := read_log(store, run_uid, task_id, map_index, try_number, offset, limits.MIB)[0]:
        offset += len(piece)
        *whole, partial = (partial + piece).split(b"\n")
        yield from map(masked_record, whole)
    if partial:
        yield masked_record(partial)


def _read_file(path: Path, start: int, length: int) -> tuple[bytes, int]:
    try:
        with path.open("rb") as file:
            size = file.seek(0, 2)
            file.seek(min(start, size))
            return file.read(min(length, size - file.tell())), size
    except FileNotFoundError:
        return b"", 0


def _read_rows(tx: Connection, name: str, start: int, length: int) -> tuple[bytes, int]:
    size = tx.scalar(_size(name)) or 0
    stop = min(start + length, size)
    if stop <= start:
        return b"", size
    of_log = log_piece.c.log == name
    last = select(func.min(log_piece.c.stop)).where(of_log, log_piece.c.stop >= stop).scalar_subquery()
    query = select(log_piece.c.stop, log_piece.c.lines).where(of_log, log_piece.c.stop.between(start + 1, last))
    pieces = tx.execute(query.order_by(log_piece.c.stop)).all()
    begins = pieces[0].stop - len(pieces[0].lines)
    return b"".join(piece.lines for piece in pieces)[start - begins : stop - begins], size


def _size(name: str) -> Select[int]:
    return select(func.coalesce(func.max(log_piece.c.stop), 0)).where(log_piece.c.log == name)


def _name(run_uid: str, task_id: str, map_index: int, try_number: int) -> str:
    return f"{run_uid}/{map_index}/{try_number}/{task_id}"
