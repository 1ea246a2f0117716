"""The DAGs on which Airflow's commands were recorded."""

from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, AssetAlias, Label, TaskGroup, task
from airflow.timetables.interval import CronDataIntervalTimetable

ORDERS = Asset("orders", uri="s3://shop/orders.csv", group="dataset", extra={"team": "sales", "rows": 3})
REPORT = Asset("report", uri="s3://shop/report.csv")

with DAG(
    "shop",
    description='Loads "orders".',
    schedule=CronDataIntervalTimetable("0 6 * * *", "Europe/Paris"),
    start_date=datetime(2026, 3, 27, tzinfo=UTC),
    catchup=True,
    tags=["sales", "daily"],
    params={"region": "us"},
    default_args={"owner": "ann"},
):
    extract = BashOperator(
        task_id="extract",
        bash_command="echo {{ ds }} {{ params.region }} {{ data_interval_start | ts }}\necho $WHERE",
        env={"WHERE": "{{ ti.task_id }} in {{ dag.dag_id }}"},
        outlets=[ORDERS, AssetAlias("latest")],
    )
    with TaskGroup("load") as load:
        EmptyOperator(task_id="rows")
        EmptyOperator(task_id="totals")
    greet = BashOperator.partial(task_id="greet").expand(bash_command=["echo a", "echo b"])
    extract >> Label("when fresh") >> greet
    extract >> load >> EmptyOperator(task_id="done")

with DAG("report", schedule=ORDERS):

    @task(outlets=[REPORT], inlets=[ORDERS])
    def publish(params=None):
        import os

        print("publishing", params.get("title"), os.environ.get("COLOUR"), os.environ.get("AIRFLOW_TEST_MODE"))

    publish()

with DAG("brief", schedule=timedelta(hours=12), start_date=datetime(2026, 1, 1, tzinfo=UTC), catchup=True) as brief:
    brief.end_date = datetime(2026, 1, 1, 13, tzinfo=UTC)
    EmptyOperator(task_id="only")

with DAG("once", schedule="@once", start_date=datetime(2026, 1, 1, tzinfo=UTC)):
    EmptyOperator(task_id="only")

with DAG("broken", schedule=None):
    BashOperator(task_id="fails", bash_command="exit 3") >> BashOperator(task_id="below", bash_command="echo below")

with DAG("hidden", schedule=None):
    BashOperator(task_id="fails", bash_command="exit 3") >> EmptyOperator(task_id="tidy", trigger_rule="all_done")
