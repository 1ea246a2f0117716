"""Fills a release's store, leaves work in mid-flight, and asks the release about it."""

import base64
import json
import subprocess
from datetime import date, timedelta

from tests.releases.driving import RUNS, path_of
from tests.support.cli import VERDAG, verdag
from tests.support.server import Server

ORDERS = {"accepted": "good", "false_green": "corrupt", "failed": "stuck", "marked": "corrupt", "cleared": "corrupt"}
WAITING = {
    "choose": "success",
    "passed_over": "skipped",
    "chosen": None,
    "deferred": "deferred",
    "retrying": "up_for_retry",
    "rescheduled": "up_for_reschedule",
    "running[0]": "success",
    "running[1]": "running",
    "pooled": "scheduled",
}
BATCH = 200  # the runs that a backfill makes at a time


def configure(server):
    """Gives a token that is valid, and one that was logged out."""
    api = server.api
    server.cli("variables", "set", "region", "north ✓", "--description", "Where orders come from")
    server.cli("connections", "add", "warehouse", "--conn-uri", "postgres://etl:only-a-test@db.invalid:5432/sales?a=1")
    api("POST", "/api/v2/variables", key="api_token", value="only-a-test-too")
    api("POST", "/api/v2/pools", name="warehouse", slots=2, description="Connections", include_deferred=True)
    api("POST", "/api/v2/pools", name="closed", slots=0)
    tokens = {}
    for role in ("viewer", "operator"):
        password = f"{Server.password}, of {role}"
        made = verdag("users", "create", role, "-r", role, "--password-stdin", input=password, env=server.env)
        assert made.returncode == 0, made.stderr
    for name in ("valid", "logged out"):
        tokens[name] = api.log_in("operator")
    api.client.get("/api/v2/auth/logout")
    api.log_in()
    return tokens


def end_runs(server, project):
    api = server.api
    server.wait_for(lambda: api.get("/api/v2/dags")["total_entries"] == 7, "the DAGs")
    api("POST", "/api/v2/dags/orders/favorite")
    api("PUT", f"/api/v2/assets/{api.asset_id('orders')}/state-store/watermark", value={"day": 3})
    for dag_id in ("orders", "report", "priced"):
        api.unpause(dag_id)
    for run_id, feed in ORDERS.items():
        api.trigger("orders", run_id, feed=feed)
    _settle(server, 6)
    server.cli("tasks", "mark", "orders", "load[1]", "marked", "success", "--note", "Loaded by hand")
    server.cli("tasks", "clear", "orders", "--run-id", "cleared", "--task", "route", "--downstream", "--yes")
    api("PATCH", f"{path_of('orders', 'failed')}?update_mask=note", note="The feed was stuck.")
    _settle(server, 7)
    server.cli("run", project / "dags" / "orders.py", "--dag", "orders", "--run-id", "local")


def _settle(server, count):
    def ended():
        runs = server.api.runs()
        return len(runs) == count and all(run["decision"] for run in runs)

    server.wait_for(ended, f"{count} runs to end")


def begin_runs(server, project):
    api = server.api
    server.cli("dags", "register", project / "batches" / "dag.json")
    api.trigger("batches", "while_paused")
    _backfill(server)
    for dag_id in ("daily", "waiting"):
        api.unpause(dag_id)
    for run_id in ("under_way", "queued"):
        api.trigger("waiting", run_id)
    _until(server, "waiting", "under_way", WAITING)
    for run_id in ("scheduled__2024-01-02T00:00:00+00:00", "backfill__2023-01-02T00:00:00+00:00"):
        _until(server, "daily", run_id, {"work": "running"})
    _interrupt(server, project)

    helper = project / "dags" / "holding.py"
    helper.write_text(helper.read_text().replace("EDITION = 1", "EDITION = 2"))
    for dag_id in ("waiting", "daily", "remote"):
        versions = f"/api/v2/dags/{dag_id}/dagVersions"
        server.wait_for(lambda path=versions: api.get(path)["total_entries"] == 2, "a second version")


def _backfill(server):
    """It is longer than a batch, so that dates wait for a run. Most of the batch is deleted, to keep the data small."""
    days = [date(2023, 1, 1) + timedelta(days=number) for number in range(BATCH + 2)]
    dates = "--from-date", days[0], "--to-date", days[-1]
    server.cli("backfill", "create", "--dag-id", "daily", *dates, "--max-active-runs", 1)
    doomed = [f"backfill__{day}T00:00:00+00:00" for day in days[3:BATCH]]
    done = server.api("PATCH", "/api/v2/dags/daily/dagRuns", actions=[{"action": "delete", "entities": doomed}])
    assert not done["delete"]["errors"], done


def _until(server, dag_id, run_id, states):
    def reached():
        if server.api.client.get(path_of(dag_id, run_id)).is_success:
            return {label: each["state"] for label, each in server.api.instances(dag_id, run_id).items()} == states
        return False

    server.wait_for(reached, f"{dag_id} {run_id} to be {states}")


def _interrupt(server, project):
    command = [*VERDAG, "run", project / "dags" / "unfinished.py", "--dag", "interrupted", "--run-id", "cut_off"]
    process = subprocess.Popen(command, env=server.env, stdout=subprocess.DEVNULL)
    try:
        server.wait_for(lambda: "holding" in verdag("logs", "interrupted", "cut_off", "chosen", env=server.env).stdout)
    finally:
        process.kill()
        process.wait()


def queue_remote_attempt(server, run_id):
    """Gives the Celery message of an attempt that no worker takes."""
    server.api.unpause("remote")
    server.api.trigger("remote", run_id)
    return json.loads(server.wait_for(lambda: server.redis.client.lindex("verdag:pods", 0), "a message"))


def body_of(message):
    return json.loads(base64.b64decode(message["body"]))


def run_as_a_pod(server, message, record):
    [token], _, _ = body_of(message)
    done = verdag("worker", "--attempt", token, "--termination-log", record, env=server.workers[0].env)
    assert done.returncode == 0, done.stderr


def ask_api(api):
    """The reply to each request about what is stored."""
    replies = {}

    def get(path):
        replies[path] = api.get(path)
        return replies[path]

    for name in ("variables", "connections", "pools", "importErrors", "dagTags", "assets/aliases", "assets/events"):
        get(f"/api/v2/{name}")
    get("/api/v2/eventLogs?limit=30&order_by=id")
    get("/api/v2/backfills?dag_id=daily")
    get("/api/v2/dags?is_favorite=true")
    get("/api/v2/dags/priced/assets/queuedEvents")
    get("/verdag/v1/falseGreens")
    for asset in get("/api/v2/assets")["assets"]:
        get(f"/api/v2/assets/{asset['id']}/state-store")
    for dag in get("/api/v2/dags")["dags"]:
        for part in ("details", "tasks", "dagVersions"):
            get(f"/api/v2/dags/{dag['dag_id']}/{part}")
    get("/api/v2/dagSources/waiting?version_number=1")
    for run in get(RUNS)["dag_runs"]:
        ids = run["dag_id"], run["dag_run_id"]
        for part in ("verdict", "evidence", "reasons"):
            get(f"{path_of(*ids, '/verdag/v1')}/{part}")
        if run["run_type"] == "asset_triggered":
            get(f"{path_of(*ids)}/upstreamAssetEvents")
        for each in get(f"{path_of(*ids)}/taskInstances?order_by=id")["task_instances"]:
            if run["dag_run_id"] in ("false_green", "cleared", "under_way"):
                _ask_about_tries(get, ids, each)
    return replies


def _ask_about_tries(get, ids, each):
    task, index = f"/taskInstances/{each['task_id']}", f"map_index={each['map_index']}"
    get(f"{path_of(*ids, '/verdag/v1')}{task}/tries?{index}")
    task = path_of(*ids) + task
    if each["try_number"] > 1:
        get(f"{task}/tries?{index}")
    if each["state"] == "up_for_retry":
        get(f"{task}/state-store")
    for entry in get(f"{task}/xcomEntries?{index}")["xcom_entries"]:
        get(f"{task}/xcomEntries/{entry['key']}?{index}")
    for try_number in range(1, each["try_number"] + 1) if each["start_date"] else ():
        get(f"{task}/logs/{try_number}?{index}")


COMMANDS = [
    "dags list -o json",
    "dags list-import-errors -o json",
    "dags list-runs orders -o json",
    "dags list-runs daily -o json",
    "tasks states-for-dag-run waiting under_way -o json",
    "backfill list -o json",
    "pools list -o json",
    "users list --json",
    "variables list --show-values -o json",
    "connections get warehouse -o json",
    "audit --format json",
    "explain orders local --json",
    "explain orders false_green --json",
    "explain interrupted cut_off --json",
    "logs orders local load[0] --json",
    "logs orders cleared load[1] --try 1 --json",
    *(f"gate --manifest project/dags/orders.contract.json --run-id {run_id}" for run_id in (*ORDERS, "local")),
]

# The documents, by the commands that print them, and then the commands that use them.
WRITERS = {
    "orders.dag.json": "compile project/dags/orders.py --dag orders",
    "waiting.dag.json": "compile project/dags/unfinished.py --dag waiting",
    "batches/compiled.json": "compile project/batches/dag.json",
    "orders.contract.json": "contract init project/dags/orders.py --dag orders",
    "evidence.json": "run project/dags/orders.py --dag orders --run-id printed --json",
}
BUNDLED = ("accepted", "false_green", "marked")
READERS = [
    *(
        f"gate --manifest {contract} --run-id {run_id} --evidence {source}/orders__{run_id}"
        for contract in ("orders.contract.json", "dags/orders.contract.json")
        for source in ("store", "rest")
        for run_id in BUNDLED
    ),
    "gate --manifest orders.contract.json --run-id printed --evidence evidence.json",
    *(f"diff {source}/orders__accepted {source}/orders__false_green --json" for source in ("store", "rest")),
    "contract diff dags/orders.contract.json orders.contract.json --json",
    *(f"compile {name}" for name in WRITERS if WRITERS[name].startswith("compile")),
]
RUNNERS = [
    "run batches/compiled.json --run-id again --json",
    "test ledger.json --json",
]


def answer_of(done):
    """A command's exit status, and the JSON that it printed: one document, or one on each line."""
    try:
        return {"status": done.returncode, "printed": json.loads(done.stdout)}
    except ValueError:
        assert done.stdout.startswith("{"), done
        return {"status": done.returncode, "printed": list(map(json.loads, done.stdout.splitlines()))}
