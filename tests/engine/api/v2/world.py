"""A small history with some of everything, made by the real scheduler."""

from datetime import UTC, datetime, timedelta

from tests.support.engine import EPOCH
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, GroupAbout, TaskAbout
from verdag.core.model.runs import Code, Run
from verdag.core.model.schedule import Asset, AssetAlias, CronTrigger
from verdag.core.model.skip_decisions import Follow
from verdag.core.model.spec import Branch, Fixed, Mapping
from verdag.engine import operations
from verdag.engine.code.registration import register
from verdag.engine.store import dag_files, runs, versions, xcoms

ORDERS = Asset("orders", "s3://bucket/orders")
RUN = "/dags/etl/dagRuns/first"
TASKS = f"{RUN}/taskInstances"


def day(number):
    return datetime(2025, 12, number, tzinfo=UTC)


def etl(*more, **fields):
    python = "airflow.providers.standard.operators.python"
    about = DagAbout(
        display_name="Nightly load",
        owners=("data", "ops"),
        tags=("core", "nightly"),
        params={"region": {"value": "eu", "schema": {"type": "string"}}},
        default_args={"retries": 0, "password": "in the file"},
        groups={"sides": GroupAbout(), "sides.inner": GroupAbout(parent_id="sides")},
        tasks={
            "pick": TaskAbout(
                operator="@task.branch",
                classpath=f"{python}._BranchPythonDecoratedOperator",
                display_name="Choose a side",
                extra_links={"Report": "_link_Report"},
            ),
            "left": TaskAbout(operator="PythonOperator", classpath=f"{python}.PythonOperator", group_id="sides"),
            "right": TaskAbout(group_id="sides.inner"),
        },
    )
    return dag(
        task("pick", branch=Branch()),
        task("left", "pick", retries=1, retry_delay=1, queue="fast"),
        task("right", "pick", execution_timeout=90),
        task("shard", "left", mapping=Mapping(Fixed(3))),
        task("publish", "shard", "right", rule="all_done", outlets=(ORDERS, AssetAlias("exports"))),
        *more,
        dag_id="etl",
        about=about,
        **fields,
    )


def serve(engine, spec, *, paused=False, contract=None):
    file, now = f"{spec.dag_id}.py", engine.clock()
    with operations.begin(engine.store, None, now) as op:
        source = f"# {len(spec.tasks)} tasks\n"
        register(op.tx, spec, Code("/dags", file), now, file=file, source=source, contract=contract)
        operations.set_paused(op, spec.dag_id, paused)


def populate(engine):
    """`first` is green, `second` a false green, and `third` is running. `report` ran for the first two."""
    serve(engine, etl())
    serve(engine, dag(task("read", inlets=(ORDERS,)), dag_id="report", asset_condition=ORDERS), paused=False)
    daily = dag(task("only"), dag_id="daily", schedule=CronTrigger(("0 0 * * *",)), start_date=day(1))
    serve(engine, daily, paused=True)
    left = {"skip_decision": Follow(("left",))}

    first = engine.trigger("etl", "first", logical_date=day(1), conf={"region": "us"}, triggering_user="ada")
    engine.end("pick", **left)
    engine.begin("left")
    engine.end("left", "failed", detail="flaky")
    engine.advance(10)
    engine.begin("left")
    engine.advance(5)
    engine.end("left")
    engine.end("shard[1]", rendered_map_index="emea")
    engine.finish()
    with engine.store.write() as tx:
        for task_id, index, value in [("pick", -1, "left"), ("shard", 0, 10), ("shard", 1, {"rows": 11})]:
            xcoms.set_xcom(tx, xcoms.Series(first.key, task_id, "return_value"), index, value, engine.clock())
        xcoms.set_xcom(tx, xcoms.Series(first.key, "pick", "_link_Report"), -1, "https://example.com/1", EPOCH)
        dag_files.set_import_error(tx, "broken.py", "SyntaxError", EPOCH)
        dag_files.set_import_error(tx, "daily.py", "NameError", EPOCH + timedelta(1))

    engine.advance(3600)
    serve(engine, etl(task("audit", "publish")))
    engine.trigger("etl", "second", logical_date=day(2))
    engine.finish(pick=left, **{"shard[2]": "failed"})

    engine.advance(3600)
    engine.trigger("etl", "third")
    engine.begin("pick")

    with engine.store.write() as tx:
        for spec in (etl(), dag(task("a"), dag_id="local")):
            key = versions.add_version(tx, spec, Code("/home", "x.py"), "", None, EPOCH, standalone=True)
            local = Run(dag_id=spec.dag_id, run_id="local", version_key=key, standalone=True, run_after=EPOCH)
            runs.insert_run(tx, local, spec, EPOCH)
