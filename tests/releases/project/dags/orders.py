"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""

from airflow.sdk import DAG, Asset, AssetAlias, task

RAW, ORDERS, RATES = Asset("raw"), Asset("orders", extra={"unit": "rows"}), Asset("rates")
EXPORTS = AssetAlias("exports")

with DAG("orders", params={"feed": "good"}, tags=["graph_revision:v1", "sales"], description="Orders, größer ✓"):

    @task(outlets=[RAW])
    def extract(ti):
        ti.xcom_push("source", {"name": "it's 100% größer ✓", "rows": [1, 2.5, None]})
        return ["north", "south"]

    @task.branch
    def route():
        return "load"

    @task(map_index_template="{{ task.op_kwargs['region'] }}")
    def load(region, params, ti):
        print(f"loading {region} ✓")
        if region == "south" and params["feed"] != "good" and ti.try_number == 1:
            raise ValueError("The feed is corrupt.")
        return len(region)

    @task
    def nothing_new():
        pass

    @task(trigger_rule="none_failed_min_one_success", outlets=[ORDERS, EXPORTS])
    def publish(outlet_events):
        outlet_events[EXPORTS].add(Asset("orders_csv"), extra={"rows": 10})

    @task.bash(trigger_rule="all_done")
    def clean_up():
        return "test {{ params.feed }} != stuck"

    regions = extract()
    regions >> route() >> [load.expand(region=regions), nothing_new()] >> publish() >> clean_up()

for dag_id, schedule in {"report": [ORDERS], "priced": ORDERS & RATES}.items():
    with DAG(dag_id, schedule=schedule):

        @task
        def count(triggering_asset_events):
            return sorted([asset.name, len(events)] for asset, events in triggering_asset_events.items())

        count()
