"""A team's project under a scheduler, driven through Airflow's REST API, which Verdag and Airflow both serve."""

import json
import textwrap
import uuid

import httpx

from tests.support.services import wait_for

HEADER = """\
import json, os, time
from pathlib import Path
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Connection, Variable, task
HERE = Path(__file__).parent
"""


def client_of(server):
    account = {"username": "admin", "password": server.password}
    token = httpx.post(f"{server.url}/auth/token", json=account, trust_env=False).json()["access_token"]
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=f"{server.url}/api/v2", headers=headers, timeout=60, trust_env=False)


class Project:
    """`home` holds `dags/`. Set `.api` once a scheduler serves it."""

    def __init__(self, home):
        self.home, self.dags, self.api = home, home / "dags", None
        self.dags.mkdir(parents=True)

    def write(self, name, text):
        """All at once, as a deploy does."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}~")
        draft.write_text(textwrap.dedent(text).lstrip("\n"))
        draft.replace(path)

    def write_dag(self, dag_id, body, above=""):
        opening = f"\nwith DAG({dag_id!r}, is_paused_upon_creation=False):\n"
        source = HEADER + textwrap.dedent(above) + opening + textwrap.indent(textwrap.dedent(body), "    ")
        self.write(f"dags/{dag_id}.py", source)

    def get(self, path):
        return self.api.get(path).raise_for_status().json()

    def version(self, dag_id):
        reply = self.api.get(f"/dags/{dag_id}/details")
        return reply.json()["latest_dag_version"]["version_number"] if reply.is_success else 0

    def wait_for_version(self, dag_id, after=0):
        wait_for(lambda: self.version(dag_id) > after, f"a version of {dag_id} after {after}")

    def tasks(self, dag_id):
        reply = self.api.get(f"/dags/{dag_id}/tasks")
        return {task["task_id"] for task in reply.json()["tasks"]} if reply.is_success else set()

    def trigger(self, dag_id):
        body = {"logical_date": None, "dag_run_id": uuid.uuid4().hex}
        self.api.post(f"/dags/{dag_id}/dagRuns", json=body).raise_for_status()
        return f"/dags/{dag_id}/dagRuns/{body['dag_run_id']}"

    def results(self, run):
        """Once it has ended: what each task returned, or its state if it did not succeed."""
        wait_for(lambda: self.get(run)["state"] in ("success", "failed"), f"the end of {run}")
        states = {each["task_id"]: each["state"] for each in self.get(f"{run}/taskInstances")["task_instances"]}
        return {name: self._result(run, name) if state == "success" else state for name, state in states.items()}

    def _result(self, run, task_id):
        reply = self.api.get(f"{run}/taskInstances/{task_id}/xcomEntries/return_value")
        return reply.json()["value"] if reply.is_success else None

    def run(self, dag_id):
        return self.results(self.trigger(dag_id))

    def log(self, run, task_id):
        return json.dumps(self.get(f"{run}/taskInstances/{task_id}/logs/1")["content"])
