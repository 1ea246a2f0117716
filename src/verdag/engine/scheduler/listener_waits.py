"""Keeps a new run's tasks back for a moment: on Airflow, `on_dag_run_running` has returned before any task starts."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Connection

from verdag.engine.dagruns.listeners import awaited_until
from verdag.engine.scheduler.active_run import ActiveRun
from verdag.engine.store import listeners


def find(tx: Connection, owned: Iterable[ActiveRun], now: datetime) -> dict[int, datetime]:
    """The runs that wait for their listeners, each with the time at which it goes on without them."""
    young = {each.run.key: until for each in owned if (until := awaited_until(each.run, each.version.spec)) > now}
    return {key: young[key] for key in listeners.runs_being_told(tx, young)} if young else {}
