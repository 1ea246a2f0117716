"""Imports Airflow once, and forks for each order. See `verdag.dagfiles.interpreter` for the other side.

A server greets with one line of JSON. It is then sent sockets, and forks for each. On such a socket one order comes, as
a line, and one reply goes back. A fork that was told to preload libraries becomes a server itself.
"""

from __future__ import annotations

import gc
import importlib
import json
import os
import re
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any, NoReturn

from .installed import installed_here
from .records import LOCAL_SETTINGS

OLDEST_AIRFLOW = (2, 9)


def main(descriptor: int) -> NoReturn:
    channel = socket.socket(fileno=descriptor)
    channel.set_inheritable(False)
    gc.disable()  # nearly all that an import makes is kept
    try:
        greeting = _import_airflow()
    except (Exception, SystemExit) as error:
        greeting = {"failure": "".join(traceback.format_exception_only(type(error), error)).strip()}
    gc.enable()
    _send(channel, greeting)
    if "airflow_version" in greeting:
        for stream in (1, 2):  # what DAG files print is of no use, and may have no end
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        _serve(channel)
    os._exit(0)


def _import_airflow() -> dict[str, Any]:
    # Each fork imports these settings for itself, from its own project, and with stand-ins if they are wanted.
    sys.modules[LOCAL_SETTINGS] = None  # type: ignore[assignment]
    try:
        version = getattr(importlib.import_module("airflow"), "__version__", None)  # a bare folder has none
    except ModuleNotFoundError as error:
        if error.name != "airflow":
            raise
        version = None
    del sys.modules[LOCAL_SETTINGS]
    if not version or tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_AIRFLOW:
        return {"old_airflow": version}
    from . import reading

    reading.prepare()
    installed = {name: sorted(names) for name, names in installed_here()._asdict().items()}
    return {"airflow_version": version, "python_version": sys.version_info[:2], "installed": installed}


def _serve(channel: socket.socket) -> NoReturn:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system reaps them
    gc.freeze()  # a collection in a fork would write to, and so copy, every page with an object on it
    with suppress(ConnectionError):
        while descriptors := socket.recv_fds(channel, 1, 1)[1]:
            if os.fork() == 0:
                channel.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _supervise(socket.socket(fileno=descriptors[0]))
            os.close(descriptors[0])
    os._exit(0)


def _supervise(channel: socket.socket) -> NoReturn:
    """Tells how the worker ended, and ends it with all that it has started once the other side hangs up."""
    channel.set_inheritable(False)
    os.setpgid(0, 0)  # it must outlive a server that is itself a worker
    # The descriptor that may come with an order is for a worker that becomes a server.
    start, descriptors, _, _ = socket.recv_fds(channel, 1, 1)
    if not start:
        os._exit(0)
    order = json.loads(start + channel.makefile("rb").readline())
    if (worker := os.fork()) == 0:
        _work(channel, order, descriptors)
    with suppress(OSError):
        os.setpgid(worker, worker)

    def end() -> None:
        with suppress(OSError):
            os.killpg(worker, signal.SIGKILL)

    def end_on_hangup() -> None:
        with suppress(OSError):
            channel.recv(1)
        end()

    try:
        threading.Thread(target=end_on_hangup, daemon=True).start()
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        end()
        _send(channel, {"ended": status})
    finally:
        os._exit(0)


def _work(channel: socket.socket, order: dict[str, Any], descriptors: list[int]) -> NoReturn:
    from . import reading

    pid = os.getpid()

    def finish(reply: dict[str, Any]) -> NoReturn:
        if os.getpid() == pid:  # or else the file forked, and this is the copy
            _send(channel, reply)
        os._exit(0)

    try:
        os.setpgid(0, 0)
        _send(channel, {"pid": pid})
        if "libraries" not in order:
            finish(reading.read(order, finish))
        _send(channel, {"unfit": reading.preload(order)})
        channel.close()
        _serve(socket.socket(fileno=descriptors[0]))
    except BaseException:
        finish({"failure": traceback.format_exc()})


def _send(channel: socket.socket, message: dict[str, Any]) -> None:
    with suppress(OSError):  # the other side has hung up
        channel.sendall(json.dumps(message).encode() + b"\n")
