"""The API's process, which `verdag serve` starts so that no request can hold up the scheduler.

It serves the listening socket that it inherits, and ends when its standard input closes.
"""

import argparse
import asyncio
import contextlib
import gc
import os
import signal
import socket
import sys
from types import FrameType

import uvicorn

from verdag.api.app import create_app
from verdag.api.auth.accounts import create_first_admin
from verdag.model.errors import VerdagError
from verdag.settings import load_settings
from verdag.store.database import Store


class _ChildServer(uvicorn.Server):
    async def main_loop(self) -> None:
        """Wakes once a second, where uvicorn's own wakes ten times."""
        orphaned = asyncio.Event()
        loop = asyncio.get_running_loop()
        loop.add_reader(sys.stdin, orphaned.set)  # nothing is ever written to it
        while not orphaned.is_set() and not await self.on_tick(0):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(orphaned.wait(), 1)
        loop.remove_reader(sys.stdin)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Ctrl-C reaches the whole process group, and agents must be able to report while the parent drains.
        if sig != signal.SIGINT:
            super().handle_exit(sig, frame)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m verdag.api", description=__doc__)
    parser.add_argument("--fd", type=int, required=True, help="the listening socket")
    listener = socket.socket(fileno=parser.parse_args().fd)
    with Store.open(load_settings()) as store:
        if password := create_first_admin(store):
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
        _ChildServer(config).run([listener])


if __name__ == "__main__":
    try:
        main()
    except VerdagError as error:
        sys.exit(f"error: {error}")
