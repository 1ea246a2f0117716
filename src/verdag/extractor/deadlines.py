"""A DAG's deadline alerts, as data. Airflow has them since 3.1."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone
from typing import Any

from .airflow_names import DAG
from .records import MARK
from .values import Document, kinds_of, seconds, text

_DAG_MODULE = re.compile(r"^unusual_prefix_[0-9a-f]+_")  # named after the file's absolute path


def alerts_of(dag: DAG) -> list[Any]:
    alerts = getattr(dag, "deadline", None) or []
    return list(alerts) if isinstance(alerts, (list, tuple)) else [alerts]


def deadline_of(alert: Any) -> Document:
    name, callback = getattr(alert, "name", None), alert.callback
    return {
        **({} if name is None else {"name": text(name)}),
        "reference": _reference(alert.reference),
        **_interval(alert.interval),
        "callback": _DAG_MODULE.sub("", str(getattr(callback, "path", ""))),
        "callback_type": "sync" if "SyncCallback" in kinds_of(callback) else "async",
    }


def is_custom(reference: Any) -> bool:
    """A subclass of a built-in reference is user code."""
    return not type(reference).__module__.startswith(("airflow.sdk.", "airflow.models.", "airflow.serialization."))


def _reference(reference: Any) -> Document:
    name = type(reference).__name__
    if is_custom(reference):
        if not (_is_stand_in(reference) or hasattr(reference, "serialize_reference")):
            raise TypeError(f"A deadline's reference must be one of `DeadlineReference`, not {name}.")
        return {"kind": "custom", "name": name}
    if name == "FixedDatetimeDeadline":
        stamp = reference.serialize_reference()["datetime"]
        at = datetime.fromtimestamp(0 if _is_stand_in(stamp) else stamp, timezone.utc)
        return {"kind": "fixed_datetime", "at": at}
    if name == "AverageRuntimeDeadline":
        return {"kind": "average_runtime", "max_runs": reference.max_runs, "min_runs": reference.min_runs}
    kinds = {"DagRunLogicalDateDeadline": "logical_date", "DagRunQueuedAtDeadline": "queued_at"}
    return {"kind": kinds[name]} if name in kinds else {"kind": "custom", "name": name}


def _interval(interval: Any) -> Document:
    if "VariableInterval" in kinds_of(interval):
        return {"interval_variable": text(interval.key)}
    if isinstance(interval, (timedelta, int, float)):
        return {"interval": seconds(interval)}
    if _is_stand_in(interval):
        return {}
    raise TypeError(f"A deadline's interval must be a timedelta or a VariableInterval, not {type(interval).__name__}.")


def _is_stand_in(value: object) -> bool:
    return hasattr(value, MARK) or hasattr(type(value), MARK)
