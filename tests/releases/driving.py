"""What the recorder does to a release and the tests do to today's code, through commands and routes alone."""

import contextlib
import http.server
import json
import threading
import time

import httpx

from tests.support.celery import DIRECT, celery_server
from tests.support.server import Server

RUNS = "/api/v2/dags/~/dagRuns?limit=100&order_by=id"
# A busy machine must not be taken for a dead one.
PATIENT = {"VERDAG_IMPORT_TIMEOUT": "300", "VERDAG_RECOMPILE_INTERVAL": "3600", "VERDAG_LEASE": "60", **DIRECT}


class Api:
    def __init__(self, client):
        self.client = client

    def log_in(self, user="admin"):
        """Gives the token."""
        password = Server.password if user == "admin" else f"{Server.password}, of {user}"
        token = self("POST", "/auth/token", username=user, password=password)["access_token"]
        self.client.headers["authorization"] = f"Bearer {token}"
        return token

    def __call__(self, method, path, /, **body):
        reply = self.client.request(method, path, json=body or None, headers={"accept": "application/json"})
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def get(self, path):
        return self("GET", path)

    def unpause(self, dag_id):
        self("PATCH", f"/api/v2/dags/{dag_id}", is_paused=False)

    def trigger(self, dag_id, run_id, **conf):
        self("POST", f"/api/v2/dags/{dag_id}/dagRuns", dag_run_id=run_id, logical_date=None, conf=conf)

    def runs(self):
        return self.get(RUNS)["dag_runs"]

    def instances(self, dag_id, run_id):
        found = self.get(f"{path_of(dag_id, run_id)}/taskInstances?order_by=id")["task_instances"]
        return {label_of(each): each for each in found}

    def xcom(self, run, each):
        """What a task instance returned."""
        path = f"{path_of(run['dag_id'], run['dag_run_id'])}/taskInstances/{each['task_id']}/xcomEntries/return_value"
        return self.client.get(path, params={"map_index": each["map_index"]}).json().get("value")

    def asset_id(self, name):
        return next(each["id"] for each in self.get("/api/v2/assets")["assets"] if each["name"] == name)


def path_of(dag_id, run_id, prefix="/api/v2"):
    return f"{prefix}/dags/{dag_id}/dagRuns/{run_id}"


def label_of(each):
    return each["task_id"] + (f"[{each['map_index']}]" if each["map_index"] >= 0 else "")


@contextlib.contextmanager
def webhook(status):
    """A receiver that answers with `status`. It has `.url`, and `.bodies` by id."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            receiver.bodies[body["id"]] = body
            self.send_response_only(status)
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as receiver:
        receiver.bodies, receiver.url = {}, f"http://127.0.0.1:{receiver.server_port}"
        threading.Thread(target=receiver.serve_forever).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()


@contextlib.contextmanager
def serving(site, env):
    """A server with `.api`. On PostgreSQL its tasks go to a Celery worker, so that both kinds of executor are met."""
    dags, env = site / "project" / "dags", PATIENT | env
    started = celery_server(dags, env=env, workers=1) if "VERDAG_DATABASE_URL" in env else Server(dags, env=env)
    with started as server, httpx.Client(base_url=server.url, trust_env=False, timeout=120) as client:
        server.api = Api(client)
        server.api.log_in()
        yield server


def carry_on(site, env):
    """Serves a restored store until all its work is done, and says how each run ended."""
    # The attempts of the release's dead worker are waited out. A server looks for such three times in a lease.
    env = env | {"VERDAG_HEARTBEAT_TIMEOUT": "20", "VERDAG_LEASE": "15"}
    with webhook(204) as receiver, serving(site, env | {"VERDAG_WEBHOOK_URL": receiver.url}) as server:
        api = server.api
        api.unpause("batches")
        api("PATCH", "/api/v2/pools/closed?update_mask=slots", slots=1)
        # This run has held an asset event back since it was a false green.
        api("POST", f"{path_of('orders', 'false_green')}/clear", dry_run=False, only_failed=True)
        if server.wait_for(lambda: api.get(path_of("orders", "false_green"))["decision"], "the cleared run") == "HOLD":
            server.cli("tasks", "clear", "orders", "--run-id", "false_green", "--task", "clean_up", "--yes")
            server.wait_for(lambda: api.get(path_of("orders", "false_green"))["decision"], "the cleared cleanup")
        api("POST", "/api/v2/assets/events", asset_id=api.asset_id("rates"))
        api.trigger("orders", "after_the_upgrade", feed="corrupt")
        resumed = resume(server, site)

        def all_is_done():
            time.sleep(0.5)  # these requests would otherwise keep a core busy
            backfills = api.get("/api/v2/backfills?dag_id=daily")["backfills"]
            is_idle = not api.get("/api/v2/dags/daily")["next_dagrun_run_after"]
            queued = [api.client.get(f"/api/v2/dags/{each}/assets/queuedEvents") for each in ("report", "priced")]
            return (
                is_idle
                and all(each["completed_at"] for each in backfills)
                and not any(reply.json().get("queued_events") for reply in queued)
                and all(run["decision"] for run in api.runs())
            )

        server.wait_for(all_is_done, "every run to end", 400)
        verdicts = [api.get(f"{path_of(run['dag_id'], run['dag_run_id'], '/verdag/v1')}/verdict") for run in api.runs()]
        refusals = sum(each["decision"] != "ACCEPT" for verdict in verdicts for each in verdict["history"])
        server.wait_for(lambda: len(receiver.bodies) >= refusals, "a notice of each run that was not accepted")
        events = api.get("/api/v2/assets/events?order_by=timestamp")["asset_events"]
        return {
            **_ends(api),
            "verdag run --resume": resumed,
            "asset events": sorted(f"{each['name']} from {each['source_run_id']}" for each in events),
        }, list(receiver.bodies.values())


def resume(server, site):
    file = site / "project" / "dags" / "unfinished.py"
    evidence = json.loads(server.cli("run", file, "--dag", "interrupted", "--resume", "cut_off", "--json"))
    tasks = {label_of(each): [each["state"], each["try_number"]] for each in evidence["tasks"]}
    return {"state": evidence["run_state"], "decision": evidence["decision"], "tasks": tasks}


def _ends(api):
    ends = {}
    for run in api.runs():
        dag_id, run_id = run["dag_id"], run["dag_run_id"]
        if run["run_type"] == "asset_triggered":  # its id holds the time
            run_id = f"asset_triggered {sum(name.startswith(f'{dag_id} ') for name in ends) + 1}"
        found = api.instances(dag_id, run["dag_run_id"])
        tasks = {label: [each["state"], each["try_number"], api.xcom(run, each)] for label, each in found.items()}
        ends[f"{dag_id} {run_id}"] = {"state": run["state"], "decision": run["decision"], "tasks": tasks}
    return ends
