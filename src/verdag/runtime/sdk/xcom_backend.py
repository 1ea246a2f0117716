"""Puts the configured XCom backend in place, once the DAG folder that may hold it is known."""

import sys
from typing import Any

from airflow.sdk.bases.xcom import BaseXCom
from airflow.sdk.execution_time import task_runner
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


def in_use() -> Any:
    return vars(task_runner)[_XCOM.name]


def purges() -> bool:
    """Whether the backend has anything to do when an XCom is deleted."""
    own = (each for each in in_use().__mro__ if each is not BaseXCom)
    return any("purge" in vars(each) or "delete" in vars(each) for each in own)
