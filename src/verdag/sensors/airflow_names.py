"""Airflow's public names, from wherever its version keeps them."""

from typing import TYPE_CHECKING

import airflow

_VERSION = tuple(int(part) for part in airflow.__version__.split(".")[:2])

if TYPE_CHECKING or _VERSION >= (3, 2):
    from airflow.sdk import conf
    from airflow.sdk.exceptions import AirflowFailException, AirflowSensorTimeout
else:
    from airflow.configuration import conf
    from airflow.exceptions import AirflowFailException, AirflowSensorTimeout

if TYPE_CHECKING or _VERSION >= (3, 1):
    from airflow.sdk import BaseHook
else:
    from airflow.hooks.base import BaseHook

if TYPE_CHECKING or _VERSION >= (3, 0):
    from airflow.sdk import BaseSensorOperator, PokeReturnValue
else:
    from airflow.sensors.base import BaseSensorOperator, PokeReturnValue

__all__ = ["AirflowFailException", "AirflowSensorTimeout", "BaseHook", "BaseSensorOperator", "PokeReturnValue", "conf"]
