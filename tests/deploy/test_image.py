"""The image, built from its Dockerfile, and the chart, installed with it. Only the kubelet is played."""

import json
import shutil
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import image as image_support
from tests.support import kubernetes
from tests.support.chart import CHART, new_namespace
from tests.support.cli import ROOT
from tests.support.services import free_port, require, wait_for
from verdag.core.model.remote import read_record

pytestmark = [pytest.mark.service, pytest.mark.timeout(1800)]

INSTALLED = """
import importlib.metadata as metadata, json, sysconfig
found = metadata.distributions(path=[sysconfig.get_path("purelib")])
print(json.dumps({each.name: each.version for each in found}))
"""


@pytest.fixture(scope="module")
def image():
    require(image_support.can_be_built(), "buildah with debootstrap, for root,")
    with image_support.Image() as built:
        yield built


def test_it_has_the_pinned_versions_with_their_bytecode(image):
    pins = map(Requirement, (ROOT / "constraints.txt").read_text().splitlines())
    pinned = {(pin.name, str(pin.specifier)) for pin in pins}
    versions = json.loads(image.output("python3", "-c", INSTALLED))
    installed = {(canonicalize_name(name), f"=={version}") for name, version in versions.items() if name != "verdag"}
    assert installed <= pinned
    assert {"apache-airflow", "celery", "kubernetes", "psycopg", "redis"} <= {name for name, _ in installed}
    image.output("python3", "-c", "import os, verdag; assert os.path.exists(verdag.__spec__.cached)")


def test_its_tasks_stop_with_their_server(image):
    assert image.output("printenv", "VERDAG_ORPHAN_TIMEOUT") == "0"


def test_helm_installs_a_server_that_runs_a_task_in_a_pod(image, postgres, tmp_path):
    require(kubernetes.installed(), "Kubernetes (see .ci/install-kubernetes)")
    port, dags = free_port(), shutil.copytree(Path(__file__).parent / "dags", tmp_path / "dags")
    url = f"http://127.0.0.1:{port}"
    secret = {
        "database-url": postgres.new_database(),
        "secret-key": "a key for tests" * 3,
        "admin-password": "for tests",
    }
    values = {
        "image": "localhost/verdag",
        "existingSecret": "verdag",
        "dags.existingClaim": "dags",
        "server.replicas": 1,
        "server.env.VERDAG_SERVER_URL": url,
        "server.env.VERDAG_IMPORT_TIMEOUT": 300,
        "tasks.env.VERDAG_IMPORT_TIMEOUT": 300,
    }
    with (
        kubernetes.ApiServer(controllers=["job", "deployment", "replicaset"]) as api,
        image_support.ImageKubelet(
            api, namespace := new_namespace(api), image, claims={"dags": dags}, port=port
        ) as node,
        httpx.Client(base_url=url, trust_env=False, timeout=120) as http,
    ):
        made = {"metadata": {"name": "verdag"}, "stringData": secret}
        api.http.post(f"/api/v1/namespaces/{namespace}/secrets", json=made).raise_for_status()
        flags = [f"--set={name}={value}" for name, value in values.items()]
        api.call("helm", "install", "verdag", CHART, "--namespace", namespace, "--wait", "--timeout=5m", *flags)

        login = http.post("/auth/token", json={"username": "admin", "password": secret["admin-password"]})
        http.headers["authorization"] = f"Bearer {login.raise_for_status().json()['access_token']}"

        def ended():
            runs = http.get("/api/v2/dags/inside/dagRuns").json().get("dag_runs", [])
            return next((run for run in runs if run["state"] in ("success", "failed")), None)

        run = wait_for(ended, "the run")
        assert run["state"] == "success"
        path = f"/api/v2/dags/inside/dagRuns/{run['dag_run_id']}/taskInstances/look_around/xcomEntries/return_value"
        assert http.get(path).json()["value"] == {"user": 50000, "prefix": "/usr", "has_token": False}

        _, server, agent = node.seen.values()
        assert [pod["spec"]["containers"][0]["args"][1] for pod in node.seen.values()] == ["db", "serve", "worker"]
        assert read_record(node.message(agent).decode()).outcome == "success"
        wait_for(lambda: agent["metadata"]["name"] not in node.processes, "the agent to exit")

        process = node.processes[server["metadata"]["name"]]
        [tini] = [each for each in node.processes_in(server) if each.name() == "tini"]
        assert {each.uids().real for each in [tini, *tini.children()]} == {50000}
        tini.terminate()
        assert process.wait(120) == 0, node.output(server)
