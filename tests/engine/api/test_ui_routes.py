"""The operations under /ui. Each reply is also checked against Airflow's spec."""

import json
import uuid
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.api import client_for
from tests.support.openapi import check_schema, checked
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, GroupAbout, TaskAbout
from verdag.core.model.runs import Code
from verdag.core.model.schedule import AllAssets, AnyAsset, Asset, CronTrigger
from verdag.core.model.skip_decisions import Follow
from verdag.core.model.spec import Branch, Fixed, Mapping
from verdag.engine.api import airflow_files
from verdag.engine.code.registration import register

ORDERS, STOCK, PRICES = (Asset(name, f"s3://{name}") for name in ("orders", "stock", "prices"))
LACKING = {
    *("get_partitioned_dag_runs", "get_pending_partitioned_dag_run", "list_teams"),
    # Since Airflow 3.4.
    *("get_asset_partitions", "get_dag_timetable_types_ui"),
    *("get_execution", "get_loop_history", "get_loop_summary"),
}
GROUPED = dag(
    task("report", "work.inner.shard", "work.copy", "other", rule="all_done"),
    task("choose", branch=Branch()),
    task("other", "choose"),
    task("work.copy", "choose", retries=1, retry_delay=1),
    task("work.inner.shard", "choose", mapping=Mapping(Fixed(3))),
    about=DagAbout(
        edge_labels={"choose": {"other": "else"}},
        groups={
            "work": GroupAbout(label="Work", upstream_task_ids=("choose",), downstream_task_ids=("report",)),
            "work.inner": GroupAbout(label="inner", parent_id="work"),
        },
        tasks={
            "choose": TaskAbout(operator="@task.branch"),
            "work.copy": TaskAbout(group_id="work", label="copy"),
            "work.inner.shard": TaskAbout(group_id="work.inner", label="shard"),
        },
    ),
)


@pytest.fixture
def get(client):
    return lambda path, **query: checked(client.get(path, params=query))


@pytest.fixture
def run(engine):
    """One shard fails, and `work.copy` waits for its retry."""
    run = engine.trigger(GROUPED)
    engine.end("choose", skip_decision=Follow(("work.copy", "work.inner.shard")))
    for name in engine.live():
        engine.begin(name)
    engine.advance(0.5)
    engine.finish(**{"work.inner.shard[1]": "failed", "work.copy": "failed"})
    return run


def serve(engine, *specs):
    with engine.store.write() as tx:
        for spec in specs:
            register(tx, spec, Code("/dags", f"{spec.dag_id}.py"), engine.clock())


def outline(nodes):
    return [{node["id"]: outline(node["children"])} if node.get("children") else node["id"] for node in nodes]


def edges(graph):
    labels = {node["id"]: node["label"] for node in graph["nodes"] if node["type"] in ("asset", "dag", "trigger")}
    return {tuple(labels.get(edge[end], edge[end]) for end in ("source_id", "target_id")) for edge in graph["edges"]}


def cells(client, *run_ids):
    lines = [
        json.loads(line) for line in client.get("/ui/grid/ti_summaries/dag", params={"run_ids": run_ids}).iter_lines()
    ]
    for line in lines:
        check_schema(line, {"$ref": "#/components/schemas/GridTISummaries"})
    return {line["run_id"]: {cell["task_id"]: cell for cell in line["task_instances"]} for line in lines}


def test_every_operation_is_served_or_refused_by_name(client, run):
    ids = {"dag_id": "dag", "run_id": "run", "dag_run_id": "run", "group_id": "work", "asset_id": 1}
    ids["callback_id"] = uuid.uuid4()
    needs = {"structure_data": {"dag_id": "dag"}, "historical_metrics": {"start_date": "2020-01-01T00:00:00Z"}}
    needs["get_dag_run_state_counts_ui"] = {"dag_ids": "dag"}
    needs["get_recent_task_instance_state_counts_ui"] = {"dag_run_ids": run.key}
    lacking = set()
    for name, method, path, _ in airflow_files.operations(airflow_files.UI_SPEC):
        reply = client.request(method, path.format(**ids), params=needs.get(name), json={})
        if reply.status_code == 501:
            assert f"`{name}`" in reply.json()["detail"]
            lacking.add(name)
        elif name == "get_callback_logs":  # this run has no deadline
            assert reply.status_code == 404
        elif name != "get_grid_ti_summaries_stream":
            checked(reply)
    assert lacking == LACKING & {each.name for each in airflow_files.operations(airflow_files.UI_SPEC)}


def test_the_grid_lists_tasks_in_their_groups_with_parents_first(get, run):
    rows = get("/ui/grid/structure/dag")
    assert outline(rows) == ["choose", {"work": ["work.copy", {"work.inner": ["work.inner.shard"]}]}, "other", "report"]
    assert (rows[1]["label"], rows[1]["children"][0]["label"]) == ("Work", "copy")


def test_a_cell_sums_up_its_instances(client, engine, run):
    found = cells(client, "absent", "run")
    assert {name: (cell["state"], cell["child_states"]) for name, cell in found.pop("run").items()} == {
        "choose": ("success", None),
        "other": ("skipped", None),
        "report": (None, None),
        "work.copy": ("up_for_retry", None),
        "work.inner.shard": ("failed", {"success": 2, "failed": 1}),
        "work.inner": ("failed", {"success": 2, "failed": 1}),
        "work": ("failed", {"success": 2, "failed": 1, "up_for_retry": 1}),
    }
    assert not found
    assert datetime.fromisoformat(cells(client, "run")["run"]["work"]["max_end_date"]) == engine.clock()


def test_a_cell_follows_a_task_a_mark_and_a_note(client, engine):
    def cell():
        found = cells(client, "run")["run"]["t"]
        return found["state"], found["has_note"]

    engine.trigger(dag(task("t")))
    assert cell() == ("queued", False)
    engine.begin("t")
    assert cell() == ("running", False)
    engine.finish()
    assert cell() == ("success", False)
    for change, shown in [({"new_state": "failed"}, ("failed", False)), ({"note": "Seen."}, ("failed", True))]:
        checked(client.patch("/api/v2/dags/dag/dagRuns/run/taskInstances/t", json=change))
        assert cell() == shown


def test_a_task_that_is_gone_keeps_its_row_while_its_runs_are_listed(get, engine):
    engine.trigger(dag(task("kept"), task("gone")), "old")
    engine.advance(1)
    engine.trigger(dag(task("kept"), task("added")), "new")
    assert outline(get("/ui/grid/structure/dag")) == ["kept", "added", "gone"]
    assert outline(get("/ui/grid/structure/dag", limit=1, order_by="-run_after")) == ["kept", "added"]
    runs = get("/ui/grid/runs/dag", order_by="-run_after")
    assert [(each["run_id"], each["dag_versions"][0]["version_number"]) for each in runs] == [("new", 2), ("old", 1)]
    assert get("/ui/grid/runs/dag", state="failed") == []
    assert outline(get("/ui/structure/structure_data", dag_id="dag", version_number=1)["nodes"]) == ["kept", "gone"]


def test_the_graph_has_every_edge_with_those_of_a_group_joined(get, run):
    graph = get("/ui/structure/structure_data", dag_id="dag")
    into, out = "work.upstream_join_id", "work.downstream_join_id"
    through = {edge for inner in ("work.copy", "work.inner.shard") for edge in [(into, inner), (inner, out)]}
    assert edges(graph) == {("choose", "other"), ("other", "report"), ("choose", into), (out, "report"), *through}
    assert outline(graph["nodes"])[1]["work"][-2:] == [into, out]
    assert graph["nodes"][0]["operator"] == "@task.branch"
    assert [edge["label"] for edge in graph["edges"] if edge["label"]] == ["else"]


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ({}, ["c"]),
        ({"include_upstream": True}, ["a", "b", "c"]),
        ({"include_upstream": True, "include_downstream": True, "depth": 1}, ["b", "c", "cc"]),
    ],
)
def test_a_page_can_be_narrowed_to_a_tasks_relatives(store, query, shown):
    client = client_for(store)
    with store.write() as tx:
        spec = dag(task("a"), task("b", "a"), task("c", "b"), task("cc", "c"))
        register(tx, spec, Code("/", "dag.py"), datetime.now(UTC))
    assert outline(checked(client.get("/ui/grid/structure/dag", params={"root": "c", **query}))) == shown
    graph = checked(client.get("/ui/structure/structure_data", params={"dag_id": "dag", "root": "c", **query}))
    assert (outline(graph["nodes"]), len(graph["edges"])) == (shown, len(shown) - 1)


def test_the_gantt_chart_has_each_try_once(get, engine, run):
    def tries():
        bars = get("/ui/gantt/dag/run")["task_instances"]
        return [(bar["try_number"], bar["state"]) for bar in bars if bar["task_id"] == "work.copy"]

    assert tries() == [(1, "failed")]
    engine.advance(2)
    engine.finish()
    assert tries() == [(1, "failed"), (2, "success")]


def test_the_list_and_the_home_page_count_alike(get, engine):
    for number, end in enumerate(["success", "success", "failed"]):
        engine.trigger(dag(task("t"), dag_id="red"), f"run{number}")
        engine.advance(number + 1)
        engine.finish(t=end)
    engine.trigger(dag(task("t"), task("u", "t"), dag_id="busy"))
    busy, red = get("/ui/dags", dag_runs_limit=2)["dags"]
    assert ([each["run_id"] for each in red["latest_dag_runs"]], busy["dag_id"]) == (["run2", "run1"], "busy")
    assert get("/ui/dags/red/latest_run") == red["latest_dag_runs"][0]
    for query, found in [({"dag_run_state": "success"}, 1), ({"last_dag_run_state": "success"}, 0)]:
        assert get("/ui/dags", **query)["total_entries"] == found
    assert get("/ui/dags", has_pending_actions=True)["dags"] == []
    counts = {"active": 2, "failed": 1, "running": 1, "queued": 0}
    assert get("/ui/dashboard/dag_stats") == {f"{name}_dag_count": count for name, count in counts.items()}
    history = get("/ui/dashboard/historical_metrics_data", start_date="2020-01-01T00:00Z", end_date="2999-01-01T00:00Z")
    assert history["dag_run_states"] == {"queued": 0, "running": 1, "success": 2, "failed": 1}
    instances = {state: count for state, count in history["task_instance_states"].items() if count}
    assert instances == {"no_status": 1, "queued": 1, "success": 2, "failed": 1}
    usual = get("/ui/dags/red/dagRuns/run0/stats")["duration"]
    assert (usual["mean"], usual["p50"], usual["p90"], usual["mode"]) == (2, 2, 2.8, None)


def test_the_calendar_shows_past_and_planned_runs(get, engine):
    engine.clock.now = day = datetime(2100, 3, 1, tzinfo=UTC)
    spec = dag(task("t"), schedule=CronTrigger(("0 6,18 * * *",)), start_date=day + timedelta(hours=1))
    serve(engine, spec)
    for hour in (1, 2):
        engine.trigger("dag", f"run{hour}", logical_date=day - timedelta(hours=hour))
    window = {"logical_date_gte": "2100-02-01T00:00:00Z", "logical_date_lt": "2100-03-02T12:00:00Z"}
    assert [tuple(each.values()) for each in get("/ui/calendar/dag", **window)["dag_runs"]] == [
        ("2100-02-28T00:00:00Z", "queued", 2),
        ("2100-03-01T00:00:00Z", "planned", 2),
        ("2100-03-02T00:00:00Z", "planned", 1),
    ]
    assert get("/ui/calendar/dag", granularity="hourly", **window)["total_entries"] == 5


def test_assets_and_triggers_tie_dags_together(client, get, engine):
    about = DagAbout(is_paused_upon_creation=False, tasks={"go": TaskAbout(triggers_dag="last")})
    serve(
        engine,
        dag(task("make", outlets=(ORDERS,), inlets=(PRICES,)), dag_id="first"),
        dag(task("go"), dag_id="next", asset_condition=AllAssets((Asset("orders"), AnyAsset((STOCK,)))), about=about),
    )
    assert edges(get("/ui/dependencies", node_id="dag:first")) == {
        *[("first", "orders"), ("orders", "next"), ("stock", "next")],
        *[("next", "go"), ("go", "last")],
    }
    around = edges(get("/ui/structure/structure_data", dag_id="next", external_dependencies=True))
    gates = {("orders", "and-gate:0"), ("stock", "or-gate:1"), ("or-gate:1", "and-gate:0"), ("and-gate:0", "go")}
    assert around == {*gates, ("go", "last")}
    orders = get("/ui/next_run_assets/next")["asset_expression"]["all"][0]["asset"]["id"]
    make = "task:first__SEPARATOR__make"
    flow = get("/ui/dependencies", node_id=f"asset:{orders}", dependency_type="data")
    assert edges(flow) == {("prices", make), (make, "orders")}
    client.post("/api/v2/assets/events", json={"asset_id": orders})
    waiting = {each["name"]: bool(each["last_update"]) for each in get("/ui/next_run_assets/next")["events"]}
    assert waiting == {"orders": True, "stock": False}
    assert [each["dag_id"] for each in get("/ui/dags", asset_dependency="STOCK")["dags"]] == ["next"]


def test_the_connection_form_knows_the_installed_providers(store):
    forms = {each["connection_type"]: each for each in checked(client_for(store).get("/ui/connections/hook_meta"))}
    assert {"generic", "http"} <= forms.keys()
    assert forms["fs"]["standard_fields"]["url_schema"]["hidden"]
    assert forms["fs"]["extra_fields"]["path"]["schema"]["title"] == "Path"


def test_a_menu_shows_only_to_those_who_may_open_it(store):
    viewer, operator = (
        set(checked(client_for(store, role).get("/ui/auth/menus"))["authorized_menu_items"])
        for role in ("viewer", "operator")
    )
    assert operator - viewer == {"Variables", "Connections"}
    assert not operator & {"Config", "Providers", "Jobs"}


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/ui/grid/structure/absent", 404),
        ("/ui/gantt/absent/run", 404),
        ("/ui/dependencies?node_id=asset:1", 404),
        ("/ui/dependencies?dependency_type=data", 400),
        ("/ui/dags?colour=red", 422),
        ("/ui/dags?order_by=colour", 400),
        ("/ui/dashboard/historical_metrics_data?start_date=soon", 422),
        ("/ui/nothing", 404),
        ("/api/v1/dags", 404),
        ("/api/v2/dags/a%00", 400),
    ],
)
def test_a_bad_request_gets_an_error_and_not_the_page(store, path, status):
    reply = client_for(store).get(path)
    assert (reply.status_code, list(reply.json())) == (status, ["detail"])
