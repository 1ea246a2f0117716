"""How a writer in another process wakes the schedulers: a named pipe beside SQLite, NOTIFY on PostgreSQL."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection

CHANNEL = "verdag"
_WANTED = "verdag_wake"


def pipe_path(home: Path, name: str) -> Path:
    # A pipe, because the path of a socket may not be longer than about 100 bytes.
    return home / "owners" / f"{name}.wake"


def after_commit(tx: Connection) -> None:
    """For a write that must wake the schedulers, whoever opened the transaction."""
    tx.info[_WANTED] = True


def take_wanted(tx: Connection) -> bool:
    """One that was rolled back costs the connection's next writer a needless wake-up."""
    return bool(tx.info.pop(_WANTED, False))


def notify(tx: Connection) -> None:
    tx.exec_driver_sql(f"NOTIFY {CHANNEL}")


def ring(home: Path) -> None:
    for path in (home / "owners").glob("*.wake"):
        # A pipe with no reader belongs to a dead scheduler, and a full one has been rung enough.
        with contextlib.suppress(OSError):
            pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
            try:
                os.write(pipe, b".")
            finally:
                os.close(pipe)


async def read_pipe(path: Path, woken: Callable[[], None]) -> None:
    def drain() -> None:
        os.read(pipe, 65536)
        woken()

    path.parent.mkdir(exist_ok=True)
    os.mkfifo(path, 0o600)
    pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)  # open for writing too, so that it never reads as ended
    loop = asyncio.get_running_loop()
    loop.add_reader(pipe, drain)
    try:
        woken()
        await asyncio.Future()
    finally:
        loop.remove_reader(pipe)
        os.close(pipe)
        path.unlink(missing_ok=True)
