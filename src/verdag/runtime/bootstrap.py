"""What must be so before Airflow is imported, and right after."""

import atexit
import faulthandler
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_DURING_IMPORT = {
    # With this, Airflow makes no engine for its metadata database.
    "PYTHON_OPERATORS_VIRTUAL_ENV_MODE": "1",
    # A custom backend may be in the DAG folder, which is not known yet. See `importing.use_xcom_backend`.
    "AIRFLOW__CORE__XCOM_BACKEND": "airflow.sdk.bases.xcom.BaseXCom",
}


@contextmanager
def importing_airflow() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    faulthandler.enable()
    gc.disable()  # nearly all that an import makes is kept
    before = {name: os.environ[name] for name in _DURING_IMPORT if name in os.environ}
    os.environ.update(_DURING_IMPORT)
    yield
    for name in _DURING_IMPORT:
        del os.environ[name]
    os.environ.update(before)
    atexit._clear()
    gc.freeze()
    gc.enable()
