"""A server that answers as Airflow 2.9.3 or 2.11.0 did.

recorded_airflow_2/ has their rows for the DAG `gate_marks` of tests/airflows/dags, cut down to the fields that matter.
Each run's id says what was then done to it. `load[1]` had failed in all but the healthy and the cleared ones.
"""

import base64
import json
from datetime import datetime
from operator import ge, gt, le, lt
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.gate.faulty_airflow import PASSWORD, USERNAME, FaultyAirflow

DAG, SOURCE, FILE_TOKEN = "gate_marks", "# the DAG's file\n", "a-signed-path"
_LOGIN = "Basic " + base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()
_RANGES = {
    "after": ("when", gt),
    "before": ("when", lt),
    "updated_at_gte": ("updated", ge),
    "start_date_gte": ("start_date", ge),
    "end_date_gte": ("end_date", ge),
    "execution_date_gte": ("logical_date", ge),
    "execution_date_lte": ("logical_date", le),
}


class Airflow2(FaultyAirflow):
    def reset(self, version="2.11.0"):
        recorded = json.loads((Path(__file__).with_name("recorded_airflow_2") / f"{version}.json").read_text())
        self.version, self.tasks, self.tags, self.requests = version, recorded["tasks"], ["graph_revision:v1"], []
        self.runs, self.instances, self.events = (
            [{"dag_id": DAG, **row} for row in recorded[name]] for name in ("runs", "instances", "events")
        )
        self.shuffles, self.has_start_date, self.shows_log = False, True, lambda query: True
        self.logs = {}  # by task id, map index and try

    def answer(self, method, target, authorization, sent):
        self.requests.append((method, target))
        url = urlsplit(target)
        if not url.path.startswith("/api/v1/"):
            return 404, b"<html>Airflow 404</html>"
        if url.path == "/api/v1/version":
            return 200, {"version": self.version}
        if authorization != _LOGIN:
            return 401, {"title": "Unauthorized"}
        query = dict(parse_qsl(url.query))
        if url.path.endswith("/taskInstances") and "order_by" in query:
            return 400, {"detail": "Extra query parameter(s) order_by not in spec"}
        if url.path.endswith("/tasks") and not self.has_start_date:
            return 500, {"detail": "None is not of type 'string'\n\nFailed validating 'type' in schema"}
        if url.path.endswith("/eventLogs") and not self.shows_log(query):
            return 403, {"title": "Forbidden"}
        body = self._found([unquote(step) for step in url.path.split("/")[3:]], query)
        return (404, {"detail": "Not found"}) if body is None else (200, body)

    def _found(self, path, query):
        offset, limit = int(query.get("offset", 0)), int(query.get("limit", 100))

        def page(key, rows, most=100):
            rows = [row for row in rows if all(_meets(row, *condition) for condition in query.items())]
            return {key: rows[offset : offset + min(limit, most)], "total_entries": len(rows)}

        match path:
            case ["eventLogs"]:
                return page("event_logs", self.events)
            case ["dagSources", token] if token == FILE_TOKEN:
                return {"content": SOURCE}
            case ["dags", dag] if dag == DAG:
                return {"dag_id": dag, "file_token": FILE_TOKEN, "tags": [{"name": tag} for tag in self.tags]}
            case ["dags", _, "tasks"] if self.tasks:
                return {"tasks": self.tasks, "total_entries": len(self.tasks)}
            case ["dags", dag, "dagRuns"]:
                runs = [run for run in self.runs if dag in (DAG, "~")]
                is_by_date = query["order_by"] == "-execution_date" if "order_by" in query else False
                return page("dag_runs", sorted(runs, key=lambda run: run["logical_date"])[::-1] if is_by_date else runs)
            case ["dags", _, "dagRuns", run_id]:
                return next((run for run in self.runs if run["dag_run_id"] == run_id), None)
            case ["dags", _, "dagRuns", run_id, "taskInstances"]:
                rows = [row for row in self.instances if row["dag_run_id"] == run_id]
                return page("task_instances", rows[::-1] if self.shuffles and offset else rows, most=limit)
            case ["dags", _, "dagRuns", _, "taskInstances", task_id, "logs", number]:
                text = self.logs.get((task_id, int(query["map_index"]), int(number)))
                return text and {"content": str([("worker", text)])}
        return None


def _meets(row, name, value):
    if name in _RANGES:
        field, compare = _RANGES[name]
        return bool(row.get(field)) and compare(datetime.fromisoformat(row[field]), datetime.fromisoformat(value))
    if name == "included_events":
        return row["event"] in value.split(",")
    return name not in ("dag_id", "run_id", "task_id", "state") or row.get(name) == value
