"""`atexit` handlers, and the finalizers that Python runs through one. A fork ends without running either by itself."""

import atexit
import signal
import weakref
from typing import Any

_TIDY_SECONDS = 5
_FINALIZE: Any = weakref.finalize


def forget_all() -> None:
    """What the import of Airflow registered belongs to no task."""
    atexit._clear()
    keep_shared_objects()
    _FINALIZE._registered_with_atexit = False  # so that the next finalizer registers the handler again


def keep_shared_objects() -> None:
    """A temporary folder that all forks share must outlive the first of them."""
    for finalizer in list(_FINALIZE._registry):
        finalizer.atexit = False


def run() -> None:
    atexit._run_exitfuncs()


def run_briefly() -> None:
    """For a process that nobody watches any more."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_TIDY_SECONDS)
    run()
