"""SIGTERM in a task's process, and in the processes that the task forks, such as multiprocessing's.

A fork must not keep the task's handler. Python forgets a handled signal that comes just after the fork, and notices
none that comes just before a wait for a lock, so a pool would wait for ever on a worker that it has told to stop.
"""

import os
import signal
import threading
from collections.abc import Callable

_handler: Callable[..., None] | None = None
_forking = threading.local()


def install() -> None:
    os.register_at_fork(before=_hold, after_in_parent=_release, after_in_child=_release_with_no_handler)


def handle_with(handler: Callable[..., None]) -> None:
    global _handler
    _handler = handler
    signal.signal(signal.SIGTERM, handler)


def stop_handling() -> None:
    global _handler
    _handler = None
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def die() -> None:
    stop_handling()
    signal.raise_signal(signal.SIGTERM)


def _is_handled_by_us() -> bool:
    return _handler is not None and signal.getsignal(signal.SIGTERM) is _handler


def _hold() -> None:
    _forking.holds = _is_handled_by_us() and signal.SIGTERM not in signal.pthread_sigmask(signal.SIG_BLOCK, ())
    if _forking.holds:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})


def _release() -> None:
    if _forking.holds:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})


def _release_with_no_handler() -> None:
    if _is_handled_by_us():
        stop_handling()
    _release()
