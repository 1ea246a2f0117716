"""Forks on request, tells of each child's end, and leaves no descendant when the agent goes away."""

import ctypes
import gc
import os
import select
import signal
import socket
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import NoReturn

import psutil

from verdag.core.model import wire
from verdag.runtime.channel import AgentGone, Channel

_PR_SET_CHILD_SUBREAPER = 36
_DESCRIPTORS = 3


def adopt_orphans() -> None:
    """A program whose parent dies becomes our child, so we can still find it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def serve_forks(channel: Channel) -> Channel:
    """Returns only in a child, with that child's own channel."""
    adopt_orphans()
    woken, waking = os.pipe()
    os.set_blocking(waking, False)
    on_child = signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(waking, warn_on_full_buffer=False)
    flush_output()
    gc.freeze()  # a collection in a child would write to, and so copy, every page with an object on it
    try:
        descriptors = _until_forked(channel, woken)
    except (AgentGone, ConnectionError):
        end_with_descendants()

    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, on_child or signal.SIG_DFL)
    os.setpgid(0, 0)
    own_channel, stdout, stderr = descriptors
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    for descriptor in (stdout, stderr, woken, waking, channel.socket.detach()):
        os.close(descriptor)
    if numpy_random := sys.modules.get("numpy.random"):  # the standard library reseeds its own
        numpy_random.seed()
    return Channel(own_channel)


def _until_forked(channel: Channel, woken: int) -> list[int]:
    events = select.poll()
    events.register(channel.socket, select.POLLIN)
    events.register(woken, select.POLLIN)
    while True:
        for descriptor, _ in events.poll():
            if descriptor == woken:
                os.read(woken, 4096)
                _reap(channel)
                continue
            request, descriptors, _, _ = socket.recv_fds(channel.socket, len(wire.FORK), _DESCRIPTORS)
            if not request:
                raise AgentGone
            try:
                if os.fork() == 0:
                    return descriptors
            except OSError as error:
                channel.send(wire.CannotFork(str(error.strerror)))
            for theirs in descriptors:
                os.close(theirs)


def _reap(channel: Channel) -> None:
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            channel.send(wire.Exited(ended[0], os.waitstatus_to_exitcode(ended[1])))


def end_with_descendants() -> NoReturn:
    end_descendants()
    os._exit(0)


def end_descendants() -> None:
    me = psutil.Process()
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)  # raises once no child is left
            killed = False
            for process in me.children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
                    killed = True
            if not killed:  # those that are left are another user's
                break
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def restart(channel: Channel, environment: Mapping[str, str]) -> NoReturn:
    """Become a new interpreter, on the same channel."""
    descriptor = channel.socket.fileno()
    os.set_inheritable(descriptor, True)
    command = [sys.executable, "-P", "-m", wire.RUNTIME_MODULE, str(descriptor), *sys.argv[2:]]
    os.execve(sys.executable, command, environment)


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):  # user code may have closed or replaced it
            stream.flush()
