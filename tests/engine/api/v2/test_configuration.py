"""Variables, Connections and pools."""

import json

import pytest

from tests.engine.api.v2.spec import entries
from verdag.core.model.errors import InvalidInput
from verdag.engine.api.v2.masking import masked, unmasked
from verdag.engine.secret_key import Cipher
from verdag.engine.store.connections import find_connection
from verdag.engine.store.variables import find_variable
from verdag.masking.names import sensitive_names

SECRET = "hunter2-hunter2"


@pytest.fixture
def stored(engine):
    def read(find, name):
        with engine.store.read() as tx:
            return find(tx, Cipher(engine.store.settings), name)

    return read


def test_variables(api, stored):
    assert api.post("/variables", {"key": "team/size", "value": [3]}, status=201)["value"] == "[\n  3\n]"
    api.post("/variables", {"key": "team/size", "value": "4"}, status=409)
    change = {"key": "team/size", "value": "4", "description": "People"}
    assert api.patch("/variables/team/size", change, update_mask="description")["value"] == "[\n  3\n]"
    api.patch("/variables/other", change, status=400)

    shown = api.post("/variables", {"key": "API-Key", "value": SECRET})
    assert shown["value"] == "***"
    api.patch("/variables/API-Key", {"key": "API-Key", "value": "***", "description": "Kept"})
    assert stored(find_variable, "API-Key").value == SECRET

    assert api.column("/variables", "description", order_by="-description") == ["People", "Kept"]
    assert api.column("/variables", "key", variable_key_pattern="M/S") == ["team/size"]
    api.delete("/variables/team/size", status=204)
    api.delete("/variables/team/size", status=404)
    assert [event for event, _ in api.events(owner="admin")] == [
        f"{verb}_variable" for verb in ("post", "patch", "post", "patch", "delete")
    ]
    assert SECRET not in json.dumps(api.get("/eventLogs"))


def test_a_connection_that_is_sent_back_as_shown_keeps_its_secrets(api, stored):
    extra = {"region": "eu", "auth": {"token": SECRET}}
    body = {
        "connection_id": "db",
        "conn_type": "postgres",
        "schema": "s",
        "password": SECRET,
        "extra": json.dumps(extra),
    }
    shown = api.post("/connections", body, status=201)
    assert shown == api.get("/connections/db") == entries(api.get("/connections"))[0]
    assert (shown["password"], shown["schema"], SECRET in shown["extra"]) == ("***", "s", False)

    api.patch("/connections/db", shown | {"host": "new", "extra": shown["extra"].replace("eu", "us")})
    saved = stored(find_connection, "db")
    assert (saved.host, saved.password, json.loads(saved.extra)) == ("new", SECRET, extra | {"region": "us"})
    api.patch(
        "/connections", {"actions": [{"action": "create", "action_on_existence": "overwrite", "entities": [shown]}]}
    )
    assert stored(find_connection, "db").password == SECRET

    api.patch("/connections/db", {"connection_id": "db", "conn_type": "postgres", "password": "other"})
    assert (stored(find_connection, "db").password, stored(find_connection, "db").schema) == ("other", "s")
    assert SECRET not in json.dumps([api.get("/eventLogs"), api.post("/connections", body | {"port": "x"}, status=422)])
    api.post("/connections", body | {"extra": "[]"}, status=422)
    api.post("/connections", body | {"team_name": "blue"}, status=422)
    api.post("/connections", body | {"connection_id": "other", "port": 2**70}, status=400)


def test_pools(api):
    default = api.get("/pools/default_pool")
    assert (default["running_slots"], default["occupied_slots"], default["open_slots"]) == (1, 1, 127)
    assert api.patch("/pools/default_pool", {"slots": -1}, update_mask="slots")["open_slots"] == -1
    api.delete("/pools/default_pool", status=400)

    api.post("/pools", {"name": "gpu", "slots": 2, "description": "Cards"}, status=201)
    changed = api.patch("/pools/gpu", {"pool": "gpu", "slots": None, "include_deferred": True})
    assert (changed["slots"], changed["description"], changed["include_deferred"]) == (2, "Cards", True)
    api.patch("/pools/gpu", {"pool": "cpu"}, status=400)
    api.patch("/pools/cpu", {"slots": 1}, status=404)
    assert api.column("/pools", "name", order_by="-name") == ["gpu", "default_pool"]


def test_bulk(api):
    def variable(key, value="v"):
        return {"key": key, "value": value}

    actions = [
        {"action": "create", "entities": [variable("a"), variable("b")]},
        {"action": "create", "entities": [variable("c"), variable("a")]},
        {"action": "create", "entities": [variable("d"), variable("a", "w")], "action_on_existence": "skip"},
        {"action": "update", "entities": [variable("d", "w"), variable("z")], "action_on_non_existence": "skip"},
        {"action": "delete", "entities": ["a", "z"]},
        {"action": "delete", "entities": [variable("b")]},
    ]
    outcomes = api.patch("/variables", {"actions": actions})
    summary = {name: (each["success"], [e["status_code"] for e in each["errors"]]) for name, each in outcomes.items()}
    assert summary == {"create": (["a", "b", "d"], [409]), "update": (["d"], []), "delete": (["b"], [404])}
    assert [(each["key"], each["value"]) for each in entries(api.get("/variables"))] == [("a", "v"), ("d", "w")]


@pytest.mark.parametrize(
    "text",
    [
        '{"a": [{"Password": "hunter2"}]}',
        '{"private_key": {"d": "hunter2"}, "n": NaN}',
        '\ufeff{"secret": "hunter2"}',
        '{"token": "hunter2", "token": ""}',
        "[" * 5000 + '{"token": "hunter2"}' + "]" * 5000,
    ],
    ids=["nested", "not a string", "BOM", "repeated", "deep"],
)
def test_a_secret_in_json_is_masked_and_restored(text):
    assert "hunter2" not in masked(text)
    assert unmasked(masked(text), text) == text


def test_an_entry_that_moves_in_a_list_keeps_its_own_secret():
    hosts = [{"host": "a", "password": "1"}, {"host": "b", "password": "2"}]
    shown = json.loads(masked(json.dumps(hosts)))
    assert json.loads(unmasked(json.dumps(shown[1:]), json.dumps(hosts))) == hosts[1:]
    shown[1]["host"] = hosts[1]["host"] = "c"
    assert json.loads(unmasked(json.dumps(shown), json.dumps([hosts[0], hosts[1] | {"host": "b"}]))) == hosts


@pytest.mark.parametrize(
    "sent",
    [
        '[{"host": "a", "password": "***"}, {"host": "b", "password": "***"},]',
        '[{"host": "a", "db_password": "***"}, {"host": "b", "password": "***"}]',
        '[{"host": "b2", "password": "***"}]',
        '[{"host": "b2", "password": "***"}, {"host": "a", "password": "***"}]',
    ],
    ids=["not JSON", "renamed", "changed beside a deletion", "changed and moved"],
)
def test_a_mask_whose_secret_is_unclear_is_refused(sent):
    with pytest.raises(InvalidInput, match="which stored secret"):
        unmasked(sent, '[{"host": "a", "password": "1"}, {"host": "b", "password": "2"}]')


def test_the_names_that_airflow_is_told_to_mask_are_masked(monkeypatch, request):
    monkeypatch.setenv("AIRFLOW__CORE__SENSITIVE_VAR_CONN_NAMES", "pin, Licence-Code,")
    sensitive_names.cache_clear()
    request.addfinalizer(sensitive_names.cache_clear)
    for name in ("card_pin", "licence code", "API - Key", "apikey", "account_key"):
        assert (masked(SECRET, name), json.loads(masked(json.dumps({name: SECRET})))) == ("***", {name: "***"})
    assert masked("eu", "region") == "eu"
