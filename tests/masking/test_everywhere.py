"""Every form of a secret, from every origin, in every place: a real server runs `dags`, and a viewer looks."""

import json
import re
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.api import client_for
from tests.support.server import Server
from verdag.core.model.configuration import SavedConnection, Variable
from verdag.engine.secret_key import Cipher
from verdag.engine.store import connections, variables
from verdag.engine.store.database import Store
from verdag.settings import load_settings

pytestmark = pytest.mark.slow

DAGS = Path(__file__).parent / "dags"
ORIGINS = ["store", "extra", "key", "member", "environment", "unread", "backend", "by_hand"]
FORMS = 18
MARK = "Zq"  # both ends of each secret, and nowhere else
RUN = "/api/v2/dags/leaks/dagRuns/run"


def secret(origin):
    return f"{MARK}{origin} p@s/s:w+r%d&'\"\\$<é~ {origin}{MARK}"


def store_secrets(store):
    extra = json.dumps({"accountKey": secret("extra"), "timeout": 5})
    stored = SavedConnection(conn_id="stored", conn_type="postgres", login="u", password=secret("store"), extra=extra)
    with store.write() as tx:
        connections.save_connection(tx, Cipher(store.settings), stored)
        for key, value in {
            "private_key": f"{secret('first')}\n{secret('second')}",
            "settings": json.dumps({"db": {"credential": secret("member")}}),
        }.items():
            variables.save_variable(tx, Cipher(store.settings), Variable(key, value))


def environment(folder):
    (folder / "vault.json").write_text(json.dumps({"vault_secret": secret("backend")}))
    return {
        "AIRFLOW_CONN_INHERITED": f"postgres://u:{quote(secret('environment'), safe='')}@db.invalid/sales",
        "AIRFLOW_VAR_API_TOKEN": secret("unread"),
        "AIRFLOW__SECRETS__BACKEND": "airflow.secrets.local_filesystem.LocalFilesystemBackend",
        "AIRFLOW__SECRETS__BACKEND_KWARGS": json.dumps({"variables_file_path": str(folder / "vault.json")}),
        "MADE_UP": secret("by_hand"),
        "LC_ALL": "C.UTF-8",
    }


class Seen:
    def __init__(self, server, store, bundle):
        self.server_log, self.store, self.bundle = server.log, store, bundle
        self.viewer = client_for(store, "viewer")

    def get(self, path):
        reply = self.viewer.get(path)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def instance(self, task):
        return self.get(f"{RUN}/taskInstances/{task}")

    def log(self, task):
        lines = self.get(f"{RUN}/taskInstances/{task}/logs/1")["content"]
        return "\n".join(str(value) for line in lines for value in line.values())

    def logged(self, task, label):
        return self.log(task).partition(f"{label} 0<")[2]


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("masking")
    with Store.open(load_settings({}, home=folder / "home")) as store:
        store_secrets(store)
        with Server(DAGS, home=folder / "home", env=environment(folder)) as server:
            server.wait_for_dags("leaks")
            operator = client_for(store, "operator")
            operator.patch("/api/v2/dags/leaks", json={"is_paused": False})
            operator.post("/api/v2/dags/leaks/dagRuns", json={"dag_run_id": "run", "logical_date": None})
            server.wait_for_runs("leaks")
            server.wait_for(lambda: operator.get("/api/v2/importErrors").json()["total_entries"], "the import error")
            logs = [f"{RUN}/taskInstances/writes_{origin}/logs/1" for origin in ORIGINS]
            server.wait_for(lambda: all("callback 0<" in operator.get(log).text for log in logs), "the callbacks")
            bundle = server.cli("collect", "--dag", "leaks", "--run-id", "run", "--out", folder / "bundles")
            yield Seen(server, store, Path(bundle.strip()))


PLACES = {
    **{
        label: lambda seen, origin, label=label: seen.logged(f"writes_{origin}", label)
        for label in ("print", "stderr", "logging", "field", "subprocess", "raised", "callback")
    },
    "bash": lambda seen, origin: seen.logged(f"bash_{origin}", "bash"),
    "trigger": lambda seen, origin: seen.logged(f"defers_{origin}", "trigger"),
    **{
        f"{name} field": lambda seen, origin, name=name: seen.instance(f"writes_{origin}")["rendered_fields"][name]
        for name in ("flat", "nested", "long")
    },
    "map index": lambda seen, origin: seen.instance(f"skips/{ORIGINS.index(origin)}")["rendered_map_index"],
    "reason to skip": lambda seen, origin: seen.instance(f"skips/{ORIGINS.index(origin)}")["reason"],
    "reason to fail": lambda seen, origin: seen.instance(f"writes_{origin}")["reason"],
    "trigger's reason": lambda seen, origin: seen.instance(f"defers_{origin}")["reason"],
    "link": lambda seen, origin: seen.get(f"{RUN}/taskInstances/writes_{origin}/links")["extra_links"]["Console"],
}


def assert_all_forms_are_masked(shown):
    assert MARK not in str(shown)
    assert [number for number in range(1, FORMS) if not re.search(rf" {number}<[^>]*\*\*\*", str(shown))] == []


@pytest.mark.parametrize("place", PLACES)
def test_every_form_from_every_origin_is_masked(seen, place):
    for origin in ORIGINS:
        assert_all_forms_are_masked(PLACES[place](seen, origin))


def test_every_form_is_masked_in_an_import_error(seen):
    [error] = seen.get("/api/v2/importErrors")["import_errors"]
    assert_all_forms_are_masked(error["stack_trace"])


def test_a_connections_uri_shows_all_but_its_secrets(seen):
    uris = "postgres://u:***@/?__extra__=*** postgres://u:***@db.invalid/sales"
    assert seen.instance("uris")["rendered_fields"]["bash_command"] == f"echo '{uris}'"
    assert uris in seen.log("uris")


@pytest.mark.parametrize("task", ["cut_in_a_reason", "cut_in_a_choice"])
def test_text_is_masked_before_it_is_cut(seen, task):
    reason = seen.instance(task)["reason"]
    assert ("***" in reason, MARK in reason) == (True, False)


def test_only_the_data_that_tasks_exchange_is_stored_with_a_secret(seen):
    for origin in set(ORIGINS) - {"key"}:
        exchanged = seen.get(f"{RUN}/taskInstances/writes_{origin}/xcomEntries/exchanged")["value"]
        assert exchanged.startswith(f"0<{secret(origin)}>")
    files = [*seen.store.settings.logs.rglob("*"), *seen.bundle.rglob("*")]
    assert len(files) > 4 * len(ORIGINS)
    assert [path.name for path in files if path.is_file() and MARK in path.read_text()] == []
    assert MARK not in seen.server_log
    with seen.store.read() as tx:
        tables = tx.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'table'").scalars().all()
        rows = {table: str(tx.exec_driver_sql(f'SELECT * FROM "{table}"').all()) for table in tables}
    ends = re.compile("|".join(f"{MARK}{name}|{name}{MARK}" for name in [*ORIGINS, "first", "second"]))
    assert [table for table, text in rows.items() if ends.search(text)] == ["xcom"]
