"""These tests run once for each Airflow, and share one real server: `pytest tests/airflows --airflow 2.11`."""

import shutil
from pathlib import Path

import pytest

from tests.support import postgres
from tests.support.airflow import Airflow
from tests.support.services import require

# On a busy machine Airflow's own limits would fail healthy tasks.
PATIENCE = {
    "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300",
    "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.2",
    # Airflow 3 may notice a process's exit this late, and then fails a sensor that has been resumed meanwhile.
    "AIRFLOW__WORKERS__MIN_HEARTBEAT_INTERVAL": "1",
}


@pytest.fixture(scope="session")
def version(request):
    """Such as "2.11", or None for the Airflow that is installed with Verdag."""
    return request.config.getoption("--airflow")


@pytest.fixture(scope="session")
def real(version, tmp_path_factory):
    """It has verdag-lite installed, and the DAGs of `dags`, paused."""
    require(postgres.binaries(), "PostgreSQL")
    dags = shutil.copytree(Path(__file__).parent / "dags", tmp_path_factory.mktemp("airflow") / "dags")
    with Airflow(
        dags, version=version, with_lite=True, settings=PATIENCE, without=["dag-processor"], durable=False
    ) as server:
        yield server


@pytest.fixture
def logged_in(real, monkeypatch):
    """Verdag's commands can log in to `real`. The value is the flags that name it."""
    account = {"VERDAG_AIRFLOW_USERNAME": real.username, "VERDAG_AIRFLOW_PASSWORD": real.password}
    for name, value in (account | {"NO_PROXY": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    return ["--airflow-url", real.url, "--timeout", "300"]
