"""Rewrites a DAG file of the tests, line for line, into what an older Airflow has."""

import re

import pytest

OLDER = pytest.param("2.9", marks=pytest.mark.service)  # the oldest, on Python 3.9

_OF_AIRFLOW_2 = {
    **dict.fromkeys(("DAG", "BaseOperator", "Connection", "Param", "Variable"), "airflow.models"),
    **dict.fromkeys(("dag", "task", "task_group"), "airflow.decorators"),
    "Asset": "airflow.datasets",
    "BaseHook": "airflow.hooks.base",
    "TaskGroup": "airflow.utils.task_group",
    "TriggerRule": "airflow.utils.trigger_rule",
    "chain": "airflow.models.baseoperator",
}
_OF_AIRFLOW_3_0 = {name: _OF_AIRFLOW_2[name] for name in ("BaseHook", "TriggerRule")}
_RENAMED = {
    "airflow.providers.standard.": "airflow.",
    "import airflow.sdk as": "import airflow.models as",
    "datasets import Asset": "datasets import Dataset as Asset",
    "Connection.get(": "Connection.get_connection_from_secrets(",
    "default=": "default_var=",
    "fail_fast=": "fail_stop=",
    '"fail_fast":': '"fail_stop":',
}


def written_for(version, text):
    """None is the version of this Python's Airflow."""
    is_airflow_2 = (version or "").startswith("2.")
    moved = _OF_AIRFLOW_2 if is_airflow_2 else _OF_AIRFLOW_3_0 if version == "3.0" else {}

    def imports(found):
        return "; ".join(f"from {moved.get(name, 'airflow.sdk')} import {name}" for name in found[1].split(", "))

    text = re.sub(r"from airflow\.sdk import (\w+(, \w+)*)", imports, text) if moved else text
    for new, old in _RENAMED.items() if is_airflow_2 else ():
        text = text.replace(new, old)
    return text
