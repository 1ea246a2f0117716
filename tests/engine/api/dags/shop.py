"""A DAG with something for every page of the UI, one that goes green over a failure, and one that follows."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, Label, Param, TaskGroup, task

ORDERS = Asset("orders", "s3://shop/orders")

with DAG("restock", params={"side": Param("ship", type="string")}, tags=["shop"]):

    @task(retries=1, retry_delay=0)
    def count(ti):
        if ti.try_number == 1:
            raise ConnectionError("the warehouse hung up")
        print("counting the shelves")
        while not Path(os.environ["SHELVES_COUNTED"]).exists():
            time.sleep(0.1)
        print("all shelves counted")
        return ["nuts", "bolts"]

    @task.branch
    def choose(params):
        return params["side"]

    @task
    def weigh(item):
        return len(item)

    items = count()
    with TaskGroup("scales") as scales:
        weigh.expand(item=items)
    ship = BashOperator(task_id="ship", bash_command="echo sending by {{ params.side }}")
    hold = BashOperator(task_id="hold", bash_command="echo keeping by {{ params.side }}")
    done = EmptyOperator(task_id="done", trigger_rule="none_failed_min_one_success", outlets=[ORDERS])
    choice = choose()
    scales >> choice >> Label("in stock") >> ship >> done
    choice >> hold >> done

with DAG("nightly_orders", schedule="@yearly", start_date=datetime(2024, 1, 1, tzinfo=UTC)):

    @task
    def extract():
        return 1200

    @task
    def transform(rows):
        raise ValueError("column `amount` is missing")

    @task
    def publish(rows):
        print(rows)

    @task(trigger_rule="all_done")
    def cleanup():
        print("removed the scratch files")

    publish(transform(extract())) >> cleanup()

with DAG("invoices", schedule=[ORDERS], is_paused_upon_creation=False):
    EmptyOperator(task_id="send")
