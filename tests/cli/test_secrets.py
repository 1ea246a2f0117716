import json

from sqlalchemy import select

from verdag.engine.store.tables import metadata


def everything_stored(store):
    with store.read() as tx:
        return repr([tx.execute(select(table)).all() for table in metadata.sorted_tables])


def test_a_variables_life(any_store, cli):
    assert cli("variables", "set", "token", "-hunter2", "--description", "for the API").returncode == 0
    assert cli("variables", "get", "token").stdout == "-hunter2\n"
    assert "hunter2" not in everything_stored(any_store)
    assert cli("variables", "list", "-o", "json").stdout == '[{"key": "token"}]\n'
    assert cli("variables", "list", "--show-values", "-o", "yaml").stdout == "- key: token\n  val: -hunter2\n"
    assert "***" in cli("variables", "list", "--show-values", "--hide-sensitive").stdout
    assert "not valid JSON" in cli("variables", "get", "token", "--json").stderr
    assert cli("variables", "delete", "token").returncode == 0
    assert cli("variables", "get", "token", "-d", "none").stdout == "none\n"
    assert "no Variable `token`" in cli("variables", "get", "token").stderr


def test_an_import_is_all_or_nothing_and_heeds_existing_keys(cli, tmp_path):
    file = tmp_path / "v.json"
    cli("variables", "set", "a", "old")
    file.write_text(json.dumps({"a": "new", "z" * 300: "x"}))
    assert "over 250 characters" in cli("variables", "import", file).stderr
    file.write_text(json.dumps({"a": "new", "b": {"n": 1}}))
    assert cli("variables", "import", file, "-a", "fail").returncode == 1
    assert json.loads(cli("variables", "export", "-").stdout) == {"a": "old"}
    cli("variables", "import", file, "-a", "skip")
    assert json.loads(cli("variables", "export", "-").stdout) == {"a": "old", "b": {"n": 1}}
    cli("variables", "import", file)
    cli("variables", "export", out := tmp_path / "out.json")
    assert (json.loads(out.read_text())["a"], out.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_wrong_key_neither_reads_nor_writes_and_deleting_is_the_way_out(cli, monkeypatch):
    cli("variables", "set", "a", "1")
    monkeypatch.setenv("VERDAG_SECRET_KEY", "not the key that was used")
    for arguments in (["get", "a"], ["set", "b", "2"]):
        assert "another key than the one in VERDAG_SECRET_KEY" in cli("variables", *arguments).stderr
    assert cli("variables", "list", "-o", "plain").stdout == "key\na\n"
    cli("variables", "delete", "a")
    assert cli("variables", "set", "a", "2").returncode == 0


def test_a_connections_life(any_store, cli, tmp_path):
    uri = "postgres://etl:hunter2@db:5432/sales?token=swordfish"
    assert cli("connections", "add", "db", "--conn-uri", uri).returncode == 0
    assert "exists already" in cli("connections", "add", "db", "--conn-type", "http").stderr
    hidden = cli("connections", "list", "--show-values", "--hide-sensitive").stdout
    for text in (everything_stored(any_store), cli("connections", "list").stdout, hidden):
        assert "postgres" in text and "hunter2" not in text and "swordfish" not in text
    cli("connections", "export", file := tmp_path / "c.yaml")
    cli("connections", "delete", "db")
    cli("connections", "add", "db", "--conn-json", '{"conn_type": "http", "port": 80}')
    assert "--overwrite" in cli("connections", "import", file).stderr
    cli("connections", "import", file, "--overwrite")
    [row] = json.loads(cli("connections", "get", "db", "-o", "json").stdout)
    assert (row["get_uri"], row["port"], row["extra_dejson"]) == (uri, "5432", {"token": "swordfish"})


def test_a_bad_connection_is_refused(cli):
    for arguments, message in (
        (["c"], "in one way"),
        (["c", "--conn-uri", "a://", "--conn-host", "h"], "in one way"),
        (["c", "--conn-type", "a", "--conn-extra", "[]"], "must be a JSON object"),
        (["c", "--conn-type", "a", "--conn-port", "70000"], "cannot be 70000"),
        (["a b", "--conn-type", "a"], "cannot be a Connection's id"),
        (["c", "--conn-type", "a", "--conn-password", "\udcff"], "not text"),
    ):
        done = cli("connections", "add", *arguments)
        assert done.returncode == 1 and message in done.stderr


def test_a_pools_life(any_store, cli, tmp_path):
    cli("pools", "set", "gpu", "-1", "\x1b[2J[bold]", "--include-deferred")
    assert "\x1b" not in cli("pools", "list").stdout and "[bold]" in cli("pools", "list").stdout
    cli("pools", "export", file := tmp_path / "pools.json")
    cli("pools", "delete", "gpu")
    assert "no pool `gpu`" in cli("pools", "get", "gpu").stderr
    cli("pools", "import", file)
    [row] = json.loads(cli("pools", "get", "gpu", "-o", "json").stdout)
    assert (row["pool"], row["slots"], row["include_deferred"]) == ("gpu", "-1", "True")
    assert "cannot be deleted" in cli("pools", "delete", "default_pool").stderr
    assert "cannot have -2 slots" in cli("pools", "set", "gpu", "-2", "").stderr
