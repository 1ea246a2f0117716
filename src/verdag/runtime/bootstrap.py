"""What must be so before Airflow is imported, and right after."""

import faulthandler
import gc
import importlib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from verdag.dagfiles.project import LOCAL_SETTINGS
from verdag.runtime import exit_handlers

_DURING_IMPORT = {
    "_AIRFLOW__AS_LIBRARY": "1",  # `_import_lean` initialises it
    # With this, Airflow makes no engine for its metadata database.
    "PYTHON_OPERATORS_VIRTUAL_ENV_MODE": "1",
    # A custom backend may be in the DAG folder, which is not known yet. See `importing.use_xcom_backend`.
    "AIRFLOW__CORE__XCOM_BACKEND": "airflow.sdk.bases.xcom.BaseXCom",
}

# The SDK imports these for work that a task process rarely or never does. They take a fifth of the time of
# the import, and memory that every fork pays for. Each is stood in for by the names that the SDK takes from
# it, or hidden, and can be imported as usual afterwards.
_POSTPONED: dict[str, tuple[str, ...] | None] = {
    "libcst": ("CSTTransformer",),  # see `shortcuts._remove_task_decorator`
    "airflow.dag_processing.bundles.manager": ("DagBundlesManager",),
    "rich": None,
}


def _import_lean() -> None:
    stand_ins: dict[str, Any] = {
        module: names and SimpleNamespace(__spec__=None, **{name: type(name, (Exception,), {}) for name in names})
        for module, names in _POSTPONED.items()
        if module not in sys.modules
    }
    sys.modules.update(stand_ins)
    try:
        importlib.import_module("airflow.sdk.execution_time.supervisor")
        importlib.import_module("airflow.sdk.execution_time.task_runner")
    finally:
        for module in stand_ins:
            del sys.modules[module]
    # Each process that enters a project imports these settings for itself, and so gets them as they are then.
    sys.modules[LOCAL_SETTINGS] = None  # type: ignore[assignment]
    importlib.import_module("airflow.settings").initialize()
    del sys.modules[LOCAL_SETTINGS]


@contextmanager
def importing_airflow() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    faulthandler.enable()
    gc.disable()  # nearly all that an import makes is kept
    before = {name: os.environ[name] for name in _DURING_IMPORT if name in os.environ}
    os.environ.update(_DURING_IMPORT)
    _import_lean()
    yield
    for name in _DURING_IMPORT:
        del os.environ[name]
    os.environ.update(before)
    from verdag.runtime.compiler.sources import users_modules

    for name in users_modules():  # such as a secrets backend, which would otherwise never be read again
        del sys.modules[name]
    exit_handlers.forget_all()
    gc.freeze()
    gc.enable()
