"""What a release stored opens whole, and reads as the release read it."""

import json
import shutil
from collections import Counter

import pytest
import sqlalchemy
from fastapi.testclient import TestClient

from tests.releases import scenario, stored
from tests.releases.comparing import assert_kept
from tests.releases.driving import Api
from verdag.engine.api.app import create_app


@pytest.fixture
def site(recording, database_url, tmp_path, monkeypatch):
    for name, value in stored.restore(recording, tmp_path, database_url).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("VERDAG_DAGS", str(tmp_path / "project" / "dags"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def engine(site, database_url):
    url = database_url.replace("://", "+psycopg://") if database_url else f"sqlite:///{site / 'home' / 'verdag.db'}"
    return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)


@pytest.fixture
def api(site, request):
    """No scheduler runs, so the unfinished runs stay as they were."""
    return Api(TestClient(create_app(request.getfixturevalue("store"))))


def test_every_row_survives_the_migrations(engine, database_url, cli):
    schema = sqlalchemy.MetaData()
    schema.reflect(engine)

    def rows():
        with engine.connect() as connection:
            tables = [table for table in schema.tables.values() if table.name != "verdag_version"]
            return {table.name: Counter(connection.execute(table.select())) for table in tables}

    before = rows()
    migrated = cli("db", "migrate")
    assert migrated.returncode == 0, migrated.stderr
    assert rows() == before
    only_with_workers = set() if database_url else {"busy_agent", "inbox", "log_piece"}
    assert {name for name, found in before.items() if not found} == only_with_workers


def test_the_api_answers_as_the_release_did(recording, site, engine, api):
    # The release answered while its scheduler lived. Without a lock file, it is the lease that says so.
    shutil.rmtree(site / "home" / "owners")
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE owner SET lease_until = '9000-01-01 00:00:00.000000' WHERE serves")
    api.log_in()
    replies = (recording / "api.json").read_text()
    then = json.loads(replies.replace(f'"fileloc":"{stored.SITE}', f'"fileloc":"{site}'))
    assert_kept(then, {path: api.get(path) for path in then})


def test_commands_answer_as_the_release_did(recording, site, cli):
    then = stored.read(recording / "commands.json")
    assert_kept(then, {command: scenario.answer_of(cli(*command.split())) for command in then})


def test_secrets_decrypt(site, cli):
    assert cli("variables", "get", "api_token").stdout == "only-a-test-too\n"
    [connection] = scenario.answer_of(cli("connections", "get", "warehouse", "-o", "json"))["printed"]
    assert (connection["password"], connection["extra_dejson"]) == ("only-a-test", {"a": "1"})


def test_users_keep_their_passwords_roles_and_logins(recording, api):
    def may_pause():
        return api.client.patch("/api/v2/dags/orders", json={"is_paused": True}).status_code

    statuses = {}
    for user in ("viewer", "operator"):
        api.log_in(user)
        statuses[user] = may_pause()
    for name, token in stored.read(recording / "notes.json")["tokens"].items():
        api.client.headers["authorization"] = f"Bearer {token}"
        statuses[name] = may_pause()
    assert statuses == {"viewer": 403, "operator": 200, "valid": 200, "logged out": 403}
