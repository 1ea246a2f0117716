"""Where each of Airflow's names lives, by version."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import airflow

VERSION_TEXT: str = airflow.__version__
VERSION = tuple(map(int, re.findall(r"\d+", VERSION_TEXT)[:2]))

if TYPE_CHECKING or VERSION >= (3, 0):
    from airflow.providers.standard.operators import bash, latest_only, python
    from airflow.sdk import DAG, BaseOperator, BaseSensorOperator, TaskGroup, XComArg
    from airflow.sdk.bases.decorator import DecoratedOperator, get_unique_task_id, task_decorator_factory
    from airflow.sdk.bases.operator import BaseOperatorMeta
    from airflow.sdk.definitions.mappedoperator import MappedOperator
else:
    from airflow.decorators.base import DecoratedOperator, get_unique_task_id, task_decorator_factory
    from airflow.models.baseoperator import BaseOperator, BaseOperatorMeta
    from airflow.models.dag import DAG
    from airflow.models.mappedoperator import MappedOperator
    from airflow.models.xcom_arg import XComArg
    from airflow.operators import bash, latest_only, python
    from airflow.sensors.base import BaseSensorOperator
    from airflow.utils.task_group import TaskGroup

if TYPE_CHECKING or VERSION >= (3, 2):
    from airflow.sdk import BranchMixIn, SkipMixin
    from airflow.sdk.exceptions import AirflowNotFoundException, AirflowSkipException
else:
    from airflow.exceptions import AirflowNotFoundException, AirflowSkipException

    if VERSION >= (3, 0):
        from airflow.providers.standard.operators.branch import BranchMixIn
        from airflow.providers.standard.utils.skipmixin import SkipMixin
    else:
        from airflow.models.skipmixin import SkipMixin
        from airflow.operators.branch import BranchMixIn
