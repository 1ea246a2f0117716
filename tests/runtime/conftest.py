import pytest

from tests.runtime.world import opened_world

ENVIRONMENT = {
    "AIRFLOW_VAR_REGION": "from-the-environment",
    "AIRFLOW_CONN_WAREHOUSE": "postgres://loader:hunter2-is-long@db.invalid/sales",
    "AIRFLOW__SECRETS__BACKEND": "airflow.secrets.local_filesystem.LocalFilesystemBackend",
    "AIRFLOW__CORE__FERNET_KEY": "configured-secret",
    "VERDAG_DATABASE_URL": "postgresql://verdag:not-for-tasks@db.invalid/verdag",
    "VERDAG_WORKER_TOKEN": "not-for-tasks",
    "VERDAG_SECRET_KEY": "not-for-tasks",
    "VERDAG_ADMIN_PASSWORD": "not-for-tasks",
}


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    (folder / "variables.json").write_text('{"region": "from-the-backend", "tier": "from-the-backend"}')
    backend = {"AIRFLOW__SECRETS__BACKEND_KWARGS": f'{{"variables_file_path": "{folder}/variables.json"}}'}
    with opened_world(folder, ENVIRONMENT | backend) as opened:
        yield opened
