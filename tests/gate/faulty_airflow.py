"""A server that answers as a recorded Airflow 3.3.2 did, until a test gives it a fault.

recorded_airflow.json has that Airflow's replies, cut down to the fields that matter. Some of its
runs were marked or cleared through the API, as their ids say.
"""

import json
import re
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

RECORDED = Path(__file__).with_name("recorded_airflow.json").read_text()
USERNAME, PASSWORD, TOKEN = "reader", "correct-horse-battery", "a-token-that-no-bundle-may-hold"
HANG = object()


class FaultyAirflow(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        self.reset()

    def reset(self):
        recorded = json.loads(RECORDED)
        self.dags, self.runs = recorded["dags"], recorded["runs"]
        self.token, self.faults, self.requests = TOKEN, [], []

    def fault(self, pattern, change, only=None):
        """`change` gets a reply's body. It edits it, or returns a status, bytes or HANG in its place.

        With `only`, it applies to those of the matching requests, counted from 1.
        """
        self.faults.append((re.compile(pattern), change, only))

    def widen(self, key, count):
        """Gives the run and its DAG more tasks, like its first."""
        run, dag = self.runs[key], self.dags[key.split("/")[0]]
        names = [f"step_{number:03}" for number in range(count)]
        run["instances"] += [run["instances"][0] | {"task_id": name} for name in names]
        dag["tasks"] += [dag["tasks"][0] | {"task_id": name, "downstream_task_ids": []} for name in names]
        return [row["task_id"] for row in run["instances"]]

    def answer(self, method, target, authorization, sent):
        self.requests.append((method, target))
        if target == "/auth/token":
            known = sent == {"username": USERNAME, "password": PASSWORD}
            status, body = (201, {"access_token": self.token}) if known else (401, {"detail": f"Not {sent}"})
        elif authorization != f"Bearer {self.token}":
            status, body = 401, {"detail": f"Not authenticated by {authorization}"}
        else:
            try:
                status, body = 200, json.loads(json.dumps(self._route(urlsplit(target))))
            except KeyError:
                status, body = 404, {"detail": "Not Found"}
        for pattern, change, only in self.faults:
            number = sum(bool(pattern.search(path)) for _, path in self.requests)
            if pattern.search(target) and (only is None or number in only):
                instead = change(body)
                if type(instead) is int:
                    return instead, {"detail": "A fault"}
                if instead is HANG or isinstance(instead, bytes):
                    return status, instead
        return status, body

    def _route(self, url):
        query = parse_qs(url.query)
        offset, limit = int(query.get("offset", [0])[0]), min(int(query.get("limit", [50])[0]), 100)

        def page(key, rows):
            return {key: rows[offset : offset + limit], "total_entries": len(rows)}

        match [unquote(step) for step in url.path.split("/")[3:]]:
            case ["version"]:
                return {"version": "3.3.2"}
            case ["providers"]:
                return page("providers", [{"package_name": "apache-airflow-providers-standard", "version": "1.22.1"}])
            case ["eventLogs"]:
                prefix = f"{query['dag_id'][0]}/"
                keys = [prefix + run for run in query.get("run_id", ())] or [k for k in self.runs if prefix in k]
                events = [event for key in keys for event in self.runs[key]["events"]]
                return page("event_logs", [each for each in events if each["event"] in query["included_events"]])
            case ["dagSources", dag]:
                number = int(query["version_number"][0])
                source = self.dags[dag].get(f"source {number}", self.dags[dag]["source"])
                return {"dag_id": dag, "version_number": number, "content": source}
            case ["dags", dag, "details"]:
                return self.dags[dag]["details"]
            case ["dags"]:
                return page("dags", [{"dag_id": dag} for dag in self.dags])
            case ["dags", dag]:
                return {"tags": self.dags[dag]["details"]["tags"]}
            case ["dags", dag, "dagVersions"]:
                latest = self.dags[dag]["details"]["latest_dag_version"]["version_number"]
                return page("dag_versions", [{"version_number": number + 1} for number in range(latest)])
            case ["dags", dag, "tasks"]:
                return {"tasks": self.dags[dag]["tasks"], "total_entries": len(self.dags[dag]["tasks"])}
            case ["dags", dag, "dagRuns"]:
                since = query.get("end_date_gte", [""])[0][:19]
                runs = [each["run"] for each in self.runs.values() if dag in ("~", each["run"]["dag_id"])]
                return page(
                    "dag_runs", [run for run in runs if run["state"] in query["state"] and run["end_date"] >= since]
                )
            case ["dags", dag, "dagRuns", run]:
                return self.runs[f"{dag}/{run}"]["run"]
            case ["dags", dag, "dagRuns", run, "hitlDetails"]:
                return page("hitl_details", self.runs[f"{dag}/{run}"].get("hitl_details", []))
            case ["dags", dag, "dagRuns", run, "taskInstances"]:
                rows = self.runs[f"{dag}/{run}"]["instances"]
                for since in map(datetime.fromisoformat, query.get("updated_at_gte", ())):
                    rows = [row for row in rows if datetime.fromisoformat(row.get("updated", row["end_date"])) >= since]
                return page("task_instances", rows)
            case ["dags", _, "dagRuns", _, "taskInstances", task, "logs", number]:
                return {"content": [{"event": f"try {number} of {task}, by {PASSWORD}"}]}
        raise KeyError(url.path)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, body = self.server.answer(self.command, self.path, self.headers.get("Authorization"), sent)
        if body is HANG:
            self.server.closing.wait()
            return
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass
