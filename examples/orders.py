"""Loads a day's orders, by a full rebuild or by an increment, publishes a report, and cleans up.

    verdag run examples/orders.py
    verdag run examples/orders.py --conf '{"feed": "corrupt"}'

In the second run `load_increment` fails and nothing is published. The run is green all the same,
because its only leaf, `clean_up`, runs whatever happens above it.
"""

import csv
import shutil
import tempfile
from pathlib import Path

from airflow.sdk import Param, dag, task

FEEDS = {
    "good": "order_id,amount\n1001,19.90\n1002,240.00\n1003,7.25\n",
    "corrupt": "order_id,amount\n1001,19.90\n1002,N/A\n1003,7.25\n",
}


def revenue(folder: str) -> float:
    with Path(folder, "orders.csv").open(newline="") as file:
        return sum(float(order["amount"]) for order in csv.DictReader(file))


@dag(
    schedule="@daily",
    tags=["graph_revision:v1"],
    params={"feed": Param("good", enum=list(FEEDS)), "rebuild": Param(False, type="boolean")},
)
def orders():
    @task
    def extract(params=None):
        folder = tempfile.mkdtemp(prefix="orders-")
        Path(folder, "orders.csv").write_text(FEEDS[params["feed"]])
        return folder

    @task.branch
    def choose_load(params=None):
        if params["rebuild"]:
            return "load_full"
        return "load_increment"

    @task
    def load_full(folder):
        return revenue(folder)

    @task
    def load_increment(folder):
        return revenue(folder)

    @task(trigger_rule="none_failed_min_one_success")
    def publish(full, increment):
        print(f"Revenue: {increment if full is None else full:.2f}")

    @task(trigger_rule="all_done")
    def clean_up(folder):
        shutil.rmtree(folder)

    folder = extract()
    loads = [load_full(folder), load_increment(folder)]
    folder >> choose_load() >> loads
    publish(*loads) >> clean_up(folder)


orders()
