"""Puts the configured XCom backend in place, once the DAG folder that may hold it is known."""

import sys

from airflow.sdk.bases.xcom import BaseXCom
from airflow.sdk.execution_time.xcom import resolve_xcom_backend

from verdag.extractor.targets import Target

_XCOM = Target(
    "airflow.sdk.execution_time.task_runner:XCom", "Modules bind the backend by name when they are imported."
)


def install() -> None:
    if (backend := resolve_xcom_backend()) is not _XCOM.get():  # type: ignore[no-untyped-call]
        for module in list(sys.modules.values()):
            if getattr(module, "__dict__", {}).get(_XCOM.name) is BaseXCom:
                vars(module)[_XCOM.name] = backend
