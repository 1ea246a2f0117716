"""DAGs that start, wait for and read each other."""

from datetime import UTC, datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import DAG, Asset, AssetAlias, Metadata, task

FIRST, LAST = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 3, tzinfo=UTC)
AWAKE = {"is_paused_upon_creation": False}
orders, found, marker = Asset("s3://lake/orders"), Asset("s3://lake/found"), Asset("marker")
whatever = AssetAlias("whatever")

with DAG("counting", schedule="@daily", start_date=FIRST, end_date=LAST, catchup=True, max_active_runs=1, **AWAKE):

    @task
    def count(ti=None, prev_start_date_success=None):
        earlier = ti.xcom_pull(task_ids=["count"], include_prior_dates=True)
        return {"count": len(list(filter(None, earlier))) + 1, "had_success": bool(prev_start_date_success)}

    count()

with DAG("waiting", schedule="@daily", start_date=LAST, end_date=LAST, catchup=True, **AWAKE):
    for name, how in {"poking": {}, "rescheduled": {"mode": "reschedule"}, "deferred": {"deferrable": True}}.items():
        ExternalTaskSensor(task_id=name, external_dag_id="counting", external_task_id="count", poke_interval=0.2, **how)

with DAG("parent", schedule="@once", start_date=FIRST, **AWAKE):
    for name, deferrable in (("blocking", False), ("deferred", True)):
        TriggerDagRunOperator(
            task_id=name,
            trigger_dag_id="child",
            conf={"from": name},
            wait_for_completion=True,
            poke_interval=1,
            deferrable=deferrable,
        )

with DAG("child", **AWAKE):

    @task
    def echo(dag_run=None):
        return dag_run.conf["from"]

    echo()

for name, deferrable in (("blocking", False), ("deferred", True)):
    with DAG(f"daily_{name}", schedule="@daily", start_date=FIRST, end_date=FIRST, catchup=True, **AWAKE):
        task(task_id="work")(lambda ti=None: ti.try_number)()

    with DAG(f"resets_{name}", **AWAKE):
        TriggerDagRunOperator(
            task_id="again",
            trigger_dag_id=f"daily_{name}",
            logical_date=FIRST,
            reset_dag_run=True,
            wait_for_completion=True,
            poke_interval=1,
            deferrable=deferrable,
        )

with DAG("producer"):

    @task(outlets=[orders, whatever])
    def make():
        yield Metadata(orders, {"rows": 3})
        yield Metadata(found, {"rows": 4}, alias=whatever)

    make() >> EmptyOperator(task_id="mark", outlets=[marker])

with DAG("consumer", schedule=orders & whatever & marker, **AWAKE):

    @task(inlets=[orders, whatever])
    def use(triggering_asset_events=None, inlet_events=None):
        events = triggering_asset_events[orders][0], inlet_events[orders][-1], inlet_events[whatever][-1]
        return [event.extra["rows"] for event in events]

    use()
