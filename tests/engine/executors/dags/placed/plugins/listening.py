import sys

import noting
from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin


@hookimpl
def on_dag_run_failed(dag_run, msg):
    noting.note(f"{dag_run.dag_id} heard to fail")


@hookimpl
def on_asset_changed(asset):
    noting.note(f"{asset.name} heard to change")


class Listening(AirflowPlugin):
    name = "listening"
    listeners = (sys.modules[__name__],)
