import os
from datetime import timedelta

import noting
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, AssetWatcher, DeadlineAlert, DeadlineReference, SyncCallback, task

with DAG("defers"):
    noting.Defers(task_id="wait")

with DAG("dies", on_failure_callback=noting.call_back):

    @task(on_failure_callback=noting.call_back)
    def die():
        os._exit(1)

    die()

with DAG("slow_callback", on_success_callback=noting.call_back_slowly):
    EmptyOperator(task_id="nothing")

with DAG("late", deadline=DeadlineAlert(DeadlineReference.DAGRUN_QUEUED_AT, timedelta(0), SyncCallback(noting.late))):
    noting.Defers(task_id="wait")

watcher = AssetWatcher(name="flag", trigger=noting.Watching("watcher"))
with DAG("watched", schedule=[Asset("watched", watchers=[watcher])], is_paused_upon_creation=True):
    EmptyOperator(task_id="nothing")
