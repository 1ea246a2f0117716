"""A server with the routes of Airflow 2 or 3 that the prover reads. A test gives it DAGs and their runs."""

import json
import re
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

EMPTY = "airflow.operators.empty.EmptyOperator"
PYTHON = "airflow.operators.python.PythonOperator"
NOW = datetime.now(UTC)
SKIPS_ITSELF = "skips itself"  # as a state: `skipped`, after it has run


def task(task_id, *parents, rule="all_success", operator=PYTHON, **more):
    module, _, name = operator.rpartition(".")
    class_ref = {"module_path": module, "class_name": name}
    return {"task_id": task_id, "parents": parents, "trigger_rule": rule, "class_ref": class_ref, **more}


class Dag:
    def __init__(self, dag_id, tasks, nodes, details):
        self.dag_id, self.nodes, self.details, self.runs, self.instances = dag_id, nodes, details, [], []
        self.tasks = [
            each | {"downstream_task_ids": [child["task_id"] for child in tasks if each["task_id"] in child["parents"]]}
            for each in tasks
        ]

    def run(self, run_id=None, state="success", *, ago=None, version=2, without=(), **states):
        """Each run is a minute older than the one before. A task succeeds unless `states` says otherwise.

        A list of states gives a task several instances. Tasks run one after another, for a second each.
        """
        start = NOW - (ago or timedelta(hours=1, minutes=len(self.runs)))
        names = list(dict.fromkeys([*(each["task_id"] for each in self.tasks), *states]))
        run = {"dag_run_id": run_id or f"run_{len(self.runs)}", "date": start}
        times = {"start_date": start, "end_date": start + timedelta(seconds=len(names) + 1)}
        versions = [{"version_number": each} for each in (version if isinstance(version, list) else [version])]
        self.runs.append(run | times | {"state": state, "dag_versions": versions})
        for number, name in enumerate(name for name in names if name not in without):
            said, began = states.get(name, "success"), start + timedelta(seconds=number)
            is_empty = any(
                each["task_id"] == name and "Empty" in each["class_ref"]["class_name"] for each in self.tasks
            )
            for index, own in enumerate(said) if isinstance(said, list) else [(-1, said)]:
                ran = own in ("failed", SKIPS_ITSELF) or (own == "success" and not is_empty)
                row = {"task_id": name, "map_index": index, "state": "skipped" if own == SKIPS_ITSELF else own}
                row |= {"start_date": began, "end_date": began + timedelta(seconds=ran), "hostname": "worker" * ran}
                self.instances.append(run | row)
        return self


class MockAirflow(ThreadingHTTPServer):
    def __init__(self, version):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.version, self.git_version = f"http://127.0.0.1:{self.server_port}", version, None
        self.dags, self.import_errors, self.requests, self.page = {}, [], [], 100
        self.complaint, self.unlisted = "refused", set()
        self.faults = {}  # by a pattern of the path: a status, or a function that changes the reply
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def dag(self, dag_id, *tasks, nodes=None, **details):
        """Without `nodes`, its UI's graph is withheld."""
        self.dags[dag_id] = Dag(dag_id, tasks, nodes, details)
        return self.dags[dag_id]

    def answer(self, path, query):
        is_2 = self.version.startswith("2.")
        root, date = ("/api/v1", "execution_date") if is_2 else ("/api/v2", "run_after")
        if path == ("/object/graph_data" if is_2 else "/ui/structure/structure_data"):
            nodes = self.dags[query["dag_id"][0]].nodes
            return nodes and {"nodes": {"id": None, "children": nodes} if is_2 else nodes}
        match [unquote(each) for each in path.removeprefix(root).split("/")[1:]]:
            case ["version"]:
                return {"version": self.version, "git_version": self.git_version}
            case ["importErrors"]:
                return self.paged("import_errors", self.import_errors, query)
            case ["dags"]:
                return self.paged("dags", [listed(name) for name in self.dags if name not in self.unlisted], query)
            case ["dags", name, *rest] if name in self.dags:
                return self.of_a_dag(self.dags[name], rest, query, date, is_2)
        return None

    def of_a_dag(self, dag, route, query, date, is_2):
        def chosen(rows):
            for name, field, holds in (
                (f"{date}_gte", "date", datetime.__ge__),
                (f"{date}_lte", "date", datetime.__le__),
                ("end_date_gte", "end_date", datetime.__ge__),
            ):
                for bound in map(datetime.fromisoformat, query.get(name, [])):
                    rows = [row for row in rows if holds(row[field], bound)]
            return [row | {date: row["date"]} for row in rows if row["state"] in query.get("state", [row["state"]])]

        match route:
            case []:
                return listed(dag.dag_id)
            case ["details"]:
                return dag.details | ({} if is_2 else {"latest_dag_version": {"version_number": 2}})
            case ["tasks"]:
                return {"tasks": dag.tasks, "total_entries": len(dag.tasks)}
            case ["dagRuns"]:
                return self.paged("dag_runs", sorted(chosen(dag.runs), key=lambda run: NOW - run["date"]), query)
            case ["dagRuns", run_id, "taskInstances"]:
                rows = [row for row in dag.instances if run_id in ("~", row["dag_run_id"])]
                return self.paged("task_instances", chosen(rows), query)
        return None

    def paged(self, key, rows, query):
        offset = int(query.get("offset", [0])[0])
        return {key: rows[offset : offset + self.page], "total_entries": len(rows)}


def listed(dag_id):
    return {"dag_id": dag_id, "fileloc": f"/opt/airflow/dags/{dag_id}.py", "is_paused": False}


class Handler(BaseHTTPRequestHandler):
    """It has only GET, so any other request fails."""

    def do_GET(self):
        url = urlsplit(self.path)
        self.server.requests.append(self.path)
        body = self.server.answer(url.path, parse_qs(url.query))
        status = 404 if body is None else 200
        for fault in (fault for pattern, fault in self.server.faults.items() if re.search(pattern, self.path)):
            status, body = (
                (fault, {"detail": self.server.complaint}) if isinstance(fault, int) else (status, fault(body))
            )
        content = json.dumps(body, default=datetime.isoformat).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
