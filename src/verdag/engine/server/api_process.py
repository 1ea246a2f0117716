"""Runs the HTTP API as a child process, so that no amount of reading holds up the scheduler."""

import asyncio
import contextlib
import errno
import logging
import os
import socket
import sys
import time

import psutil

from verdag.core.model.errors import InvalidInput
from verdag.settings import Settings, as_environment

log = logging.getLogger(__name__)

STOP_SECONDS = 5.0
LONGEST_WAIT = 30.0
LEAST_SILENCE = 5.0


def listen(host: str, port: int) -> socket.socket:
    """This process keeps the socket, so requests wait rather than fail while the child starts."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:  # the latter for a name that no host can have
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InvalidInput(f"Port {port} is in use on {host}.", "Choose another with --port.") from None
        raise InvalidInput(f"Cannot listen on {host}, port {port}: {error}.", "Check --host and --port.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def keep_running(listener: socket.socket, settings: Settings) -> None:
    """Until cancelled. The child ends when its input closes, so it cannot outlive this process."""
    wait = 0.0
    while True:
        began = time.monotonic()
        try:
            ending = f"ended with status {await _run_once(listener, settings)}"
        except OSError as error:
            ending = f"could not start ({error.strerror})"
        wait = 0.5 if time.monotonic() - began > LONGEST_WAIT else min(max(2 * wait, 0.5), LONGEST_WAIT)
        log.error("The API's process %s. Starting it again in %g s.", ending, wait)
        await asyncio.sleep(wait)


async def _run_once(listener: socket.socket, settings: Settings) -> int:
    to_child, to_parent = socket.socketpair()
    with to_child:
        with to_parent:
            child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "verdag.engine.api"),
                stdin=to_parent.fileno(),
                env={**os.environ, **as_environment(settings)},
                process_group=0,  # a signal to our group must leave it up while we drain
            )
        try:
            if await _serves_until_frozen(
                child, listener, to_child, patience := max(3 * settings.lease, LEAST_SILENCE)
            ):
                log.error("The API's process has been silent for %g s, and may hold locks. Killing it.", patience)
                child.kill()
            return await child.wait()
        finally:
            to_child.close()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(child.wait(), STOP_SECONDS)
            if child.returncode is None:
                child.kill()
                await child.wait()


async def _serves_until_frozen(
    child: asyncio.subprocess.Process, listener: socket.socket, to_child: socket.socket, patience: float
) -> bool:
    """False when it ends by itself. Silence is counted in our own ticks, since we may have been frozen with it."""
    to_child.setblocking(False)
    is_serving, silent = False, 0
    with contextlib.suppress(ConnectionError, psutil.Error):  # it has died, and its status says how
        while child.returncode is None and silent < patience:
            if not await _is_readable(to_child, 1):
                silent += is_serving or psutil.Process(child.pid).status() == psutil.STATUS_STOPPED
                continue
            if not (said := to_child.recv(4096)):
                return False
            if not is_serving:  # only once it asks: one that is still importing would not see us die, and keep the port
                socket.send_fds(to_child, [said], [listener.fileno()])
            is_serving, silent = True, 0
    return child.returncode is None and silent >= patience


async def _is_readable(source: socket.socket, seconds: float) -> bool:
    """It reads nothing, because a read that times out just as it succeeds loses what it has read."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(source, readable.set)
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await readable.wait()
    finally:
        loop.remove_reader(source)
    return readable.is_set()
