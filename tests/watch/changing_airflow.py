"""An Airflow 3.3 whose clock and runs a test moves, and which also receives webhooks at /hook and /slack.

It writes `updated_at` when Airflow does. Its clock is years behind this machine's.
"""

import json
import re
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

PASSWORD = "correct-horse-battery"
TASKS = [
    {"task_id": "load", "trigger_rule": "all_success", "downstream_task_ids": ["cleanup"]},
    {"task_id": "cleanup", "trigger_rule": "all_done", "downstream_task_ids": []},
]
VERSION = {"version_number": 1}


class ChangingAirflow(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.now = datetime(2020, 1, 1, tzinfo=UTC)
        self.token, self.page, self.sends_date = "first-token", 100, True
        self.dags, self.runs, self.instances, self.events = {"sales"}, {}, {}, []
        self.stale = set()  # the DAGs whose file is gone or broken
        self.requests, self.received = [], {"/hook": [], "/slack": []}
        self.faults = {}  # by a pattern of the request: a status, or a function of the body that may give one

    def tick(self, seconds):
        self.now += timedelta(seconds=seconds)

    def end(self, run_id, load="failed", *, dag="sales", state="success", late_by=0):
        """A new run, or one that was cleared, ends. The clock then moves on a little."""
        self.dags.add(dag)
        at, ids = self.now - timedelta(seconds=late_by), {"dag_id": dag, "dag_run_id": run_id}
        run = self.runs.setdefault((dag, run_id), ids | {"note": None, "dag_versions": [VERSION], "tries": 0})
        dates = {"start_date": at, "end_date": at, "updated_at": at}
        run |= dates | {"state": state, "tries": run["tries"] + 1}
        common = ids | dates | {"try_number": run["tries"], "operator": "BashOperator", "hostname": "worker"}
        rows = [common | {"task_id": "load", "state": load}, common | {"task_id": "cleanup", "state": "success"}]
        self.instances[dag, run_id] = rows
        for row in rows:
            self.log(row["state"], dag, run_id, task_id=row["task_id"], try_number=run["tries"], when=at)
        self.tick(0.01)

    def clear(self, run_id, dag="sales"):
        self.runs[dag, run_id] |= {"state": "queued", "end_date": None, "updated_at": self.now}
        self.log("clear_dag_run", dag, run_id)

    def mark_run(self, run_id, state):
        self.runs["sales", run_id] |= {"state": state, "updated_at": self.now}
        self.log("patch_dag_run", "sales", run_id, extra=json.dumps({"state": state}))

    def mark_load(self, run_id, state):
        self.instances["sales", run_id][0] |= {"state": state, "updated_at": self.now}
        self.log("patch_task_instance", "sales", run_id, task_id="load", extra=json.dumps({"new_state": state}))

    def log(self, event, dag, run_id, **more):
        common = {"event_log_id": len(self.events), "when": self.now, "owner": "ada"}
        self.events.append(common | {"event": event, "dag_id": dag, "run_id": run_id} | more)

    def answer(self, method, target, authorization, sent):
        if target not in self.received:
            self.requests.append(target)
        for pattern, fault in list(self.faults.items()):
            if re.search(pattern, target) and (status := fault(sent) if callable(fault) else fault):
                return status, {"detail": "A fault"}
        if target in self.received:
            self.received[target].append(sent)
            return 200, {}
        if target == "/api/v2/version":
            return 200, {"version": "3.3.2"}
        if target == "/auth/token":
            return (201, {"access_token": self.token}) if sent["password"] == PASSWORD else (401, {})
        if authorization != f"Bearer {self.token}":
            return 401, {"detail": "Not authenticated"}
        try:
            return 200, self._route(method, urlsplit(target), sent)
        except KeyError:
            return 404, {"detail": "Not Found"}

    def _route(self, method, url, sent):
        query = parse_qs(url.query)

        def page(key, rows):
            for since in map(datetime.fromisoformat, query.get("updated_at_gte", ())):
                rows = [row for row in rows if row["updated_at"] >= since]
            for until in map(datetime.fromisoformat, query.get("end_date_lte", ())):
                rows = [row for row in rows if row["end_date"] <= until]
            offset, limit = int(query.get("offset", [0])[0]), min(int(query["limit"][0]), self.page)
            return {key: rows[offset : offset + limit], "total_entries": len(rows)}

        match [unquote(step) for step in url.path.split("/")[3:]]:
            case ["eventLogs"]:
                own = [each for each in self.events if [each["dag_id"]] == query["dag_id"]]
                own = [each for each in own if each["run_id"] in query.get("run_id", [each["run_id"]])]
                return page("event_logs", [each for each in own if each["event"] in query["included_events"]])
            case ["dags"]:
                hidden = set() if query.get("exclude_stale") == ["false"] else self.stale
                return page("dags", [{"dag_id": dag} for dag in sorted(self.dags - hidden)])
            case ["dags", dag] | ["dags", dag, "details"] if dag in self.dags:
                return {"dag_id": dag, "latest_dag_version": VERSION}
            case ["dags", _, "tasks"]:
                return {"tasks": TASKS}
            case ["dagSources", _]:
                return {"content": "# a DAG"}
            case ["dags", dag, "dagRuns"]:
                own = [run for run in self.runs.values() if dag in ("~", run["dag_id"])]
                return page("dag_runs", [run for run in own if run["state"] in query["state"]])
            case ["dags", dag, "dagRuns", run_id]:
                if method == "PATCH":
                    self.runs[dag, run_id] |= sent | {"updated_at": self.now}
                    self.log("patch_dag_run", dag, run_id, extra=json.dumps(sent))
                return self.runs[dag, run_id]
            case ["dags", dag, "dagRuns", "~", "taskInstances"]:
                rows = [row for key, rows in self.instances.items() if dag in ("~", key[0]) for row in rows]
                return page("task_instances", rows)
            case ["dags", dag, "dagRuns", run_id, "taskInstances"]:
                return page("task_instances", self.instances[dag, run_id])
        raise KeyError(url.path)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, body = self.server.answer(self.command, self.path, self.headers.get("Authorization"), sent)
        content = json.dumps(body, default=datetime.isoformat).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        if status == 429:
            self.send_header("Retry-After", "120")
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PATCH = do_GET

    def date_time_string(self, timestamp=None):
        return format_datetime(self.server.now, usegmt=True)

    def send_header(self, name, value):
        if name != "Date" or self.server.sends_date:
            super().send_header(name, value)

    def log_message(self, *_):
        pass
