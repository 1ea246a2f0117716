"""Runs that end in each way that a listener can hear of. `tests/support/listening.py` drives them."""

import os
import signal
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, AssetAlias, AsyncCallback, DeadlineAlert, DeadlineReference, Label, TaskGroup, task
from airflow.sdk.exceptions import AirflowSkipException

ORDERS = Asset(name="orders", uri="file:///data/orders.csv", extra={"team": "sales"})
EXPORTS = AssetAlias("exports")

with DAG(
    "succeeds",
    schedule="@daily",
    start_date=datetime(2024, 1, 1, tzinfo=UTC),
    end_date=datetime(2024, 1, 31, tzinfo=UTC),
    description="Every kind of task that a run can succeed with.",
    tags=["sales"],
    default_args={"owner": "data"},
    deadline=DeadlineAlert(
        name="in a century",
        reference=DeadlineReference.DAGRUN_LOGICAL_DATE,
        interval=timedelta(days=36_500),
        callback=AsyncCallback("asyncio.sleep", {"delay": 0}),
    ),
):

    @task(retries=1, retry_delay=timedelta(0))
    def retried(ti=None):
        if ti.try_number == 1:
            raise ValueError("the first try fails")

    @task
    def skips():
        raise AirflowSkipException("nothing to do")

    @task
    def mapped(number):
        return number

    @task(outlets=[ORDERS, EXPORTS])
    def publish(outlet_events=None):
        outlet_events[ORDERS].extra = {"rows": 3}
        outlet_events[EXPORTS].add(Asset(name="export", uri="file:///data/export.csv"), extra={"part": 1})

    with TaskGroup("load") as load:
        BashOperator(task_id="bash", bash_command="true", doc_md="Does **nothing**.") >> publish()
    EmptyOperator(task_id="empty") >> Label("then") >> load
    skips() >> EmptyOperator(task_id="below_the_skip")
    retried()
    mapped.expand(number=[1, 2])

with DAG("consumes", schedule=[ORDERS]):
    EmptyOperator(task_id="empty")

with DAG("fails"):

    @task
    def raises():
        raise ValueError("it always fails")

    raises() >> EmptyOperator(task_id="below")

with DAG("is_marked"):

    @task
    def waits(run_id=None):
        (Path(os.environ["LISTENED_FOLDER"]) / f"{run_id}.began").touch()
        time.sleep(900)

    waits() >> EmptyOperator(task_id="below")

with DAG("times_out", dagrun_timeout=timedelta(seconds=3)):
    BashOperator(task_id="never_starts", bash_command="true", pool="closed")

with DAG("is_killed"):

    @task(retries=1, retry_delay=timedelta(0))
    def dies():
        os.kill(os.getpid(), signal.SIGKILL)

    dies()
