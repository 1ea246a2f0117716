"""The API's process, which `verdag serve` starts so that no request can hold up the scheduler.

Its standard input is a socket to its parent. It asks there for the listening socket, and ends when that input closes.
While it serves, it writes a byte there every second, by which its parent knows that it is not frozen.
"""

import asyncio
import contextlib
import gc
import logging
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

import uvicorn

from verdag.core.model.errors import StoreUnavailable, VerdagError
from verdag.engine.api.app import create_app
from verdag.engine.api.auth.accounts import create_first_admin
from verdag.engine.store.database import Store
from verdag.settings import load_settings

log = logging.getLogger(__name__)

T = TypeVar("T")

RETRY_SECONDS = 1.0


class _ChildServer(uvicorn.Server):
    async def main_loop(self) -> None:
        """Wakes once a second, where uvicorn's own wakes ten times."""
        orphaned = asyncio.Event()
        loop = asyncio.get_running_loop()
        loop.add_reader(sys.stdin, orphaned.set)  # nothing more is written to it
        with _to_parent() as parent:
            while not orphaned.is_set() and not await self.on_tick(0):
                with contextlib.suppress(OSError):  # it is frozen itself, or gone
                    parent.send(b".", socket.MSG_DONTWAIT)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(orphaned.wait(), 1)
        loop.remove_reader(sys.stdin)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Ctrl-C reaches the whole process group, and agents must be able to report while the parent drains.
        if sig != signal.SIGINT:
            super().handle_exit(sig, frame)


def _to_parent() -> socket.socket:
    return socket.socket(fileno=os.dup(sys.stdin.fileno()))


def _ask_for_listeners() -> list[socket.socket]:
    """Gives none if the parent has gone."""
    with _to_parent() as parent, contextlib.suppress(ConnectionError):
        parent.sendall(b"?")
        return [socket.socket(fileno=descriptor) for descriptor in socket.recv_fds(parent, 1, 1)[1]]
    return []


def _once_available(use: Callable[[], T]) -> T:
    """Waits for the database for as long as the parent lives."""
    told = False
    while True:
        try:
            return use()
        except StoreUnavailable as outage:
            if not told:
                log.warning("The API waits for the database. %s", outage)
                told = True
        if select.select([sys.stdin], [], [], RETRY_SECONDS)[0]:
            sys.exit()


def main() -> None:
    settings = load_settings()
    with _once_available(lambda: Store.open(settings)) as store:
        if password := _once_available(lambda: create_first_admin(store)):
            print(f"Log in as admin with the password {password}\nIt is not shown again.", flush=True)
        config = uvicorn.Config(
            create_app(store),
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,  # longer than a proxy's or a client's, so that it is they who close
            timeout_graceful_shutdown=3,
        )
        gc.freeze()
        if store.settings.executor == "local":  # else agents report through this process
            os.nice(3)  # when cores are short, the scheduler and its tasks come before readers
        if listeners := _ask_for_listeners():
            _ChildServer(config).run(listeners)


if __name__ == "__main__":
    try:
        main()
    except VerdagError as error:
        sys.exit(f"error: {error}")
