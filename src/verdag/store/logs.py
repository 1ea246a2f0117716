"""Reads a try's log, in pieces, so that neither its size nor a task that is still writing matters."""

from collections.abc import Iterator

from verdag.model import limits
from verdag.model.logs import log_path
from verdag.store.database import Store


def read_log(
    store: Store, run_uid: str, task_id: str, map_index: int, try_number: int, start: int, length: int
) -> tuple[bytes, int]:
    """The bytes at an offset, and the size of the whole log."""
    try:
        with log_path(store.settings.logs, run_uid, task_id, map_index, try_number).open("rb") as file:
            size = file.seek(0, 2)
            file.seek(min(start, size))
            return file.read(length), size
    except FileNotFoundError:
        return b"", 0


def log_lines(store: Store, run_uid: str, task_id: str, map_index: int, try_number: int) -> Iterator[bytes]:
    offset, partial = 0, b""
    while piece := read_log(store, run_uid, task_id, map_index, try_number, offset, limits.MIB)[0]:
        offset += len(piece)
        *whole, partial = (partial + piece).split(b"\n")
        yield from whole
    if partial:
        yield partial
