import json

import pytest

from tests.prover.deployed.mock_airflow import MockAirflow


@pytest.fixture
def airflow(request, monkeypatch, tmp_path):
    """Airflow 3, unless the test is parametrised with another version."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    with MockAirflow(getattr(request, "param", "3.1.3")) as server:
        yield server
        server.shutdown()


@pytest.fixture
def prove(airflow, cli):
    return lambda *flags: cli("prove", "--airflow-url", airflow.url, *flags)


@pytest.fixture
def proved(prove):
    """What `--json` says of the one DAG, with the exit code as `exit`, and the findings by kind and task as `found`."""

    def call(*flags):
        done = prove("--json", *flags)
        (dag,) = json.loads(done.stdout)["dags"]
        found = {(each["kind"], each["task_id"]): each for each in dag["findings"]}
        return dag | {"exit": done.returncode, "found": found}

    return call
