"""`verdag prove --airflow-url` against `verdag serve`."""

import json
import shutil

import pytest

from tests.support.cli import ROOT
from tests.support.server import Server


@pytest.mark.slow
def test_it_reads_verdags_own_server(cli, monkeypatch, tmp_path):
    shutil.copy(ROOT / "tests" / "airflows" / "dags" / "deployed.py", tmp_path)
    with Server(tmp_path) as server:
        server.wait_for_dags("deployed_liar", "deployed_skipper", "deployed_router")
        for dag_id in ("deployed_liar", "deployed_skipper", "deployed_router"):
            assert cli("dags", "unpause", dag_id).returncode == 0
            assert cli("dags", "trigger", dag_id, "--conf", '{"fail": true}').returncode == 0
            server.wait_for_runs(dag_id)
        monkeypatch.setenv("VERDAG_AIRFLOW_USERNAME", "admin")
        monkeypatch.setenv("VERDAG_AIRFLOW_PASSWORD", server.password)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        output = json.loads(cli("prove", "--airflow-url", server.url, "--json").stdout)
    dags = {dag["dag_id"]: dag for dag in output["dags"]}
    assert (output["server"]["airflow_version"], output["problems"]) == (None, [])
    assert dags["deployed_liar"]["findings"][0]["happened"]["times"] == 1
    assert dags["deployed_skipper"]["history"]["learned"][0].startswith("`poll` skipped itself")
    assert "`route` is a branch." in dags["deployed_router"]["guesses"]
    assert "`each` is mapped over the result of `items`." in dags["deployed_shapes"]["guesses"]
