"""Asks a DAG's custom timetable."""

from datetime import UTC, datetime
from typing import Any

import pendulum
from airflow.sdk import DAG

from verdag.core.model.questions import ManualInterval


def manual_interval(question: ManualInterval, dag: DAG) -> tuple[datetime, datetime]:
    timetable: Any = dag.timetable
    start, end = timetable.infer_manual_data_interval(run_after=pendulum.instance(question.when))
    return _plain(start), _plain(end)


def _plain(moment: datetime) -> datetime:
    return datetime.combine((utc := moment.astimezone(UTC)).date(), utc.time(), UTC)
