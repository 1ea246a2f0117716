"""Several bundles and several servers. Nothing here is really fetched or imported: test_serve_bundles.py does that."""

import asyncio
import hashlib
import json
import re
import shutil
import time
from datetime import timedelta
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.support.api import client_for
from tests.support.git import GIT, LIST, LOCAL, listed
from tests.support.served import Served
from tests.support.services import DEADLINE
from tests.support.specs import dag, task
from verdag.core.model.compiled import CompiledFile
from verdag.core.model.dag_bundles import Fetched, safe_url
from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.dagfiles.snapshots import project_name
from verdag.engine import operations
from verdag.engine.api.agents.sent_code import SentCode
from verdag.engine.code.bundles import checkouts, config
from verdag.engine.code.bundles.bundle_sync import BundleSync, checked_out
from verdag.engine.code.bundles.fetching import Fetcher
from verdag.engine.code.dag_sync import DagSync
from verdag.engine.code.locating import locate
from verdag.engine.scheduler.lease import Lease
from verdag.engine.scheduler.service import utc_now
from verdag.engine.store import admin, code, dag_bundles, dag_files, dags
from verdag.engine.store.database import Store
from verdag.settings import load_settings

REPO = {"repo_url": "somewhere", "tracking_ref": "main"}


def gives(*dag_ids):
    return "# airflow dag\n" + "".join(f"ID={each}\n" for each in dag_ids)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


async def compile_file(source):
    text = Path(source.root, source.file).read_text()
    specs = tuple(dag(task("a"), task("b", "a"), dag_id=name) for name in re.findall(r"ID=(\w+)", text))
    return CompiledFile(file=source.file, specs=specs, inputs={source.file: hashlib.sha256(text.encode()).hexdigest()})


class World:
    def __init__(self, store, tmp_path, loop, monkeypatch):
        self.store, self.tmp_path, self.loop, self.monkeypatch = store, tmp_path, loop, monkeypatch
        self.engine = Served(store)
        self.servers, self.commits = [], {}
        self.failure = None

    def commit(self, version, files):
        self.commits["main"] = version
        write(self.tmp_path / version, files)

    async def fetch(self, bundle, _):
        if bundle.kwargs["tracking_ref"] == "hangs":
            await asyncio.Event().wait()
        if self.failure:
            raise VerdagError(self.failure)
        version = self.commits.get(bundle.kwargs["tracking_ref"], bundle.kwargs["tracking_ref"])
        return Fetched(str(self.tmp_path / version), "dags", version, f"https://example.com/{version}", 3600)

    def start(self, home=None, **bundles):
        self.monkeypatch.setenv(LIST, listed(**bundles))
        config._listed_folders.cache_clear()
        store = Store.open(replace(self.store.settings, home=self.tmp_path / home)) if home else self.store
        lease = Lease(store.settings, serves=True)
        server = BundleSync(store, config.served_bundles(store.settings), lease, compile_file, self.fetch, utc_now)
        server.start()
        server.store, server.lease, server.task = store, lease, self.loop.create_task(server.run())
        self.servers.append(server)
        return server

    def stop(self, *servers):
        for server in servers or list(self.servers):
            self.servers.remove(server)
            server.task.cancel()
            self.loop.run_until_complete(asyncio.wait([server.task]))
            with self.store.write() as tx:
                server.lease.give_up(tx)
            server.lease.close()
            if server.store is not self.store:
                server.store.close()

    def until(self, condition):
        deadline = time.monotonic() + DEADLINE
        while not (value := condition()):
            assert time.monotonic() < deadline
            for server in self.servers:  # as their schedulers would
                server.wake()
            self.loop.run_until_complete(asyncio.sleep(0.01))
        return value

    def refresh(self):
        with self.store.write() as tx:
            assert dag_bundles.ask_to_refresh(tx, "git")
        self.until(lambda: not (self.bundle().refresh_asked or self.read(dag_files.count_asked)))

    def read(self, function, *arguments):
        with self.store.read() as tx:
            return function(tx, *arguments)

    def bundle(self):
        return self.read(dag_bundles.find_bundle, "git")

    def live(self):
        return {each.dag_id: each.bundle for each in self.read(admin.listed_dags)}

    def errors(self):
        return {(bundle, file): message for bundle, file, message in self.read(admin.import_errors)}

    def version(self, of):
        key = self.read(dags.get_dag, of).version_key if isinstance(of, str) else self.engine.read(of).version_key
        return self.read(self.store.version, key)

    def run(self, dag_id, run_id="run"):
        self.engine.pause(dag_id, False)
        return self.engine.trigger(dag_id, run_id)

    def at_first_commit(self, **more):
        self.commit("c1", {"dags/one.py": gives("one"), "dags/two.py": gives("two"), "models/rates.csv": "1"})
        server = self.start(git=REPO, **more)
        self.until(lambda: {"one", "two"} <= self.live().keys())
        return server


@pytest.fixture
def world(request, tmp_path, monkeypatch):
    monkeypatch.setattr("site.getsitepackages", lambda: [tmp_path / "site"])
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    store = request.getfixturevalue("any_store" if "any_store" in request.fixturenames else "store")
    url = store.settings.database_url or f"sqlite:///{store.settings.home}/verdag.db"
    settings = replace(store.settings, database_url=url, executor="celery", secret_key="the secret of a test")
    with asyncio.Runner() as runner, Store.open(settings) as opened:
        world = World(opened, tmp_path, runner.get_loop(), monkeypatch)
        yield world
        world.stop()
        world.engine.lease.close()


@pytest.mark.parametrize(
    ("bundles", "dags_flag", "served"),
    [
        ({}, None, ["dags-folder"]),
        ({"git": REPO}, None, ["git"]),
        ({"git": REPO, "other": "/srv/other"}, "/srv/dags", ["dags-folder", "git", "other"]),
        ({"main": None}, "/srv/dags", ["main"]),
        ({"dags-folder": REPO}, "/srv/dags", ["dags-folder"]),
        ({"a": "/srv/dags/a", "b": "/srv/dags/b"}, "/srv/dags", ["a", "b"]),
    ],
)
def test_a_dag_folder_that_is_asked_for_is_served_once(monkeypatch, bundles, dags_flag, served):
    monkeypatch.setenv(LIST, listed(**bundles))
    assert [each.name for each in config.served_bundles(load_settings(dags=dags_flag))] == served


def test_the_list_may_be_in_airflows_file_and_name_variables(home, monkeypatch):
    monkeypatch.setenv("TEAM", "sales")
    write(home / "airflow", {"airflow.cfg": f"[dag_processor]\ndag_bundle_config_list = {listed(a='/srv/$TEAM')}"})
    assert config.served_folder(load_settings(), "a") == Path("/srv/sales")


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ('[{"kwargs": {"repo_url": "https://s3cret@example.com"}', "cannot be read"),
        ([{"name": "a", "kwargs": {"token": "s3cret"}}], "missing required field `classpath`"),
        ([{"name": "a", "classpath": LOCAL, "kwargs": {}}] * 2, "has `a` more than once"),
        ([{"name": "../a", "classpath": GIT, "kwargs": {}}], "cannot be the name of a bundle"),
    ],
)
def test_a_malformed_list_is_refused_without_being_quoted(monkeypatch, value, message):
    monkeypatch.setenv(LIST, value if isinstance(value, str) else json.dumps(value))
    with pytest.raises(InvalidInput, match=message) as refusal:
        config.served_bundles(load_settings())
    assert "s3cret" not in str(refusal.value)


def test_a_link_is_whole_for_a_browser_and_without_a_login():
    assert safe_url("https://token@example.com/{version}", {"version": "c1"}) == "https://example.com/c1"
    assert [safe_url(each, {}) for each in ("javascript:alert(1)", "https://example.com/{version}")] == [None, None]


def test_files_of_the_same_name_stay_apart_and_an_id_is_in_one_bundle_at_a_time(any_store, world, tmp_path):
    first = write(tmp_path / "first", {"etl.py": gives("a", "shared")})
    second = write(tmp_path / "second", {"etl.py": gives("b")})
    world.start(first=first, second=second)
    world.until(lambda: world.live() == {"a": "first", "shared": "first", "b": "second"})
    write(second, {"etl.py": gives("b", "shared")})
    errors = world.until(world.errors)
    assert list(errors) == [("second", "etl.py")]
    assert "`shared` is already used by etl.py of the bundle `first`" in errors["second", "etl.py"]
    with client_for(world.store) as client:
        listed_dags = client.get("/api/v2/dags", params={"has_import_errors": True}).json()["dags"]
        assert [(each["dag_id"], each["fileloc"]) for each in listed_dags] == [("b", str(second / "etl.py"))]
        assert client.put(f"/api/v2/parseDagFile/{listed_dags[0]['file_token']}").status_code == 201
    assert world.read(dag_files.count_asked) == {"second": 1}
    (first / "etl.py").unlink()
    world.until(lambda: world.live() == {"shared": "second", "b": "second"} and not world.errors())


def test_an_installation_keeps_its_versions_with_the_list_and_its_history_in_another_bundle(world, tmp_path):
    folder = write(tmp_path / "dags", {"one.py": gives("one"), "old.py": gives("old")})
    world.store.settings = replace(world.store.settings, dags=folder)
    world.loop.run_until_complete(DagSync(world.store, compile_file, utc_now).settle())
    before, run = world.version("one"), world.run("one")
    world.start(**{"dags-folder": None, "more": write(tmp_path / "more", {"new.py": gives("new")})})
    world.until(lambda: "new" in world.live())
    assert world.version("one") == before
    world.stop()

    world.store.settings = replace(world.store.settings, dags=Path("dags"))
    folder.rename(tmp_path / "was")
    world.at_first_commit()
    assert world.live() == {"one": "git", "two": "git"}
    assert (world.version("one").number, world.version(run), world.engine.dag("one").is_paused) == (2, before, False)
    located = world.read(locate, world.store.settings, before)
    assert Path(located.root, "one.py").read_text() == gives("one")


def test_each_run_names_its_own_commit_and_keeps_all_its_files(any_store, world, tmp_path):
    world.at_first_commit()
    run = world.run("one")
    world.commit("c2", {"dags/one.py": gives("one"), "dags/two.py": gives("two"), "models/new.csv": "2"})
    world.refresh()
    shown = [(each.number, each.code.commit) for each in map(world.version, (run, "one", "two"))]
    assert shown == [(1, "c1"), (2, "c2"), (1, "c2")]

    shutil.rmtree(tmp_path / "c1")
    with world.store.write() as tx:
        code.prune_code(tx, utc_now() + timedelta(days=2))
    elsewhere = replace(world.store.settings, home=tmp_path / "another home")
    root = Path(world.read(locate, elsewhere, world.version(run)).root)
    assert [path.name for path in (root.parent / "models").iterdir()] == ["rates.csv"]
    sent = world.read(SentCode(elsewhere).of_version, world.version(run))
    files = set(map(project_name, world.read(code.manifest_for_worker, sent.own, sent.project).files))
    assert (files, sent.code.commit) == ({"one.py", "two.py", "../models/rates.csv"}, "c1")
    assert world.read(SentCode(elsewhere).of_project)

    with client_for(world.store) as client:
        (shown,) = client.get("/api/v2/dags/one/dagRuns", params={"bundle_version": "c1"}).json()["dag_runs"]
        named = [shown["dag_versions"][0][f"bundle_{each}"] for each in ("name", "version", "url")]
        assert (shown["bundle_version"], named) == ("c1", ["git", "c1", "https://example.com/c1"])
        assert client.get("/api/v2/dags", params={"bundle_name": "git"}).json()["total_entries"] == 2
        (bundle,) = client.get("/api/v2/dagBundles", params={"order_by": "version"}).json()["dag_bundles"]
        assert (bundle["version"], bundle["active"], bundle["import_error_count"]) == ("c2", True, 0)
        assert client.get("/api/v2/dagBundles/git").json()["dag_count"] == 2
        listed_files = client.get("/api/v2/dagBundles/git/files").json()["dag_bundle_files"]
        assert [(each["relative_fileloc"], each["dag_count"]) for each in listed_files] == [
            ("one.py", 1),
            ("two.py", 1),
        ]


def test_a_clear_keeps_the_commit_unless_asked_and_a_pin_then_sees_the_older_work(world, cli, tmp_path):
    world.at_first_commit()
    run = world.run("one")
    world.engine.finish()
    world.commit("c2", {"dags/one.py": gives("one")})
    world.refresh()

    def gate(commit, **clear):
        with world.engine.operation() as op:
            operations.clear(op, [run], operations.Clear(tasks=operations.TaskSelection(["b"]), **clear))
        world.engine.settle()
        world.engine.finish()
        terms = {
            "dag_id": "one",
            "bundle_version": commit,
            "task_inventory": ["a", "b"],
            "required_success": ["a", "b"],
        }
        write(tmp_path, {"pin.json": json.dumps(terms)})
        answer = json.loads(cli("gate", "--contract", "pin.json", "--run-id", "run").stdout)
        return answer["decision"], " ".join(answer["reasons"])

    assert gate("c1") == ("ACCEPT", "")
    assert gate("c2") == ("HOLD", "The run's commit is `c1`, and the contract's is `c2`.")
    assert "from the bundle `git`, at c1 (https://example.com/c1)" in cli("explain", "one", "run").stdout
    decision, reason = gate("c2", latest_version=True)
    assert decision == "HOLD"
    assert reason.startswith("`a` ran on the commit `c1`, and the contract's is `c2`.")


def test_what_a_task_writes_is_no_part_of_the_commit_and_a_link_cannot_bring_in_what_is_outside(world, tmp_path):
    outside = write(tmp_path / "outside", {"secret.txt": ""})
    write(tmp_path / "c1", {"shared/rates.csv": "1"})
    for name, target in {"file": outside / "secret.txt", "folder": outside, "inner": "shared/rates.csv"}.items():
        (tmp_path / "c1" / name).symlink_to(target)
    world.at_first_commit()
    before = world.version("one")
    root = Path(world.read(locate, world.store.settings, before).root)
    assert {path.name for path in root.parent.iterdir()} == {"dags", "models", "shared", "inner"}
    write(root, {"one.py": gives("other")})
    with world.store.write() as tx:
        dag_files.ask_to_compile_all(tx, "git")
    world.refresh()
    assert (world.version("one"), set(world.live())) == (before, {"one", "two"})


def test_a_failed_fetch_keeps_the_last_commit_also_in_an_empty_home_and_says_so(world, cli):
    world.at_first_commit()
    world.failure = "The host is down."
    world.stop()
    with world.store.write() as tx:
        dag_files.ask_to_compile_all(tx, "git")
    world.start(home="empty", git=REPO)
    world.refresh()
    message = "The bundle `git` could not be fetched. Its DAGs stay at c1.\nThe host is down."
    assert (world.errors(), world.version("one").code.commit) == ({("git", "(fetch)"): message}, "c1")
    assert json.loads(cli("dags", "list-bundles", "-o", "json").stdout)[0]["fetch_error"] == message
    with client_for(world.store) as client:
        assert client.get("/api/v2/monitor/health").json()["dag_processor"]["detailed_status"] == "degraded"
        assert client.post("/api/v2/dags/one/dagRuns", json={"logical_date": None}).status_code == 200
    world.failure = None
    world.refresh()
    assert not world.errors()


def test_a_commit_that_is_too_large_counts_as_a_failed_fetch(world):
    world.store.settings = replace(world.store.settings, max_code_bytes=1_000)
    world.at_first_commit()
    world.commit("c2", {"dags/one.py": gives("one"), "dump.csv": "0" * 1_000})
    world.refresh()
    assert re.search(r"stay at c1.*over 1,000 bytes.*dump.csv.*sparse_dirs", world.errors()["git", "(fetch)"], re.S)


def test_a_fetch_that_hangs_is_reported_and_holds_up_no_other(world):
    world.store.settings = replace(world.store.settings, import_timeout=0.01)
    world.at_first_commit(a_stuck=REPO | {"tracking_ref": "hangs"})
    assert "The fetch has taken" in world.until(lambda: world.errors().get(("a_stuck", "(fetch)")))


def test_a_slow_server_takes_neither_the_bundle_nor_a_dag_back(any_store, world):
    world.at_first_commit()
    lagging = world.read(checked_out, world.store.settings, world.bundle())
    slow_fetch_began, pushed = asyncio.Event(), asyncio.Event()

    async def slow_fetch(*arguments):
        fetched = await world.fetch(*arguments)
        slow_fetch_began.set()
        await pushed.wait()
        return fetched

    with Store.open(replace(world.store.settings, home=world.tmp_path / "slow")) as other:
        (bundle,) = config.served_bundles(other.settings)
        slow = world.loop.create_task(Fetcher(other, bundle, slow_fetch, utc_now).refresh())
        world.until(slow_fetch_began.is_set)
        world.commit("c2", {"dags/one.py": gives("one"), "dags/three.py": gives("three")})
        world.refresh()
        world.until(lambda: set(world.live()) == {"one", "three"})
        world.stop()
        pushed.set()
        assert world.loop.run_until_complete(slow) is False
        world.loop.run_until_complete(DagSync(other, compile_file, utc_now, lagging).settle())
    assert (world.bundle().fetched.version, world.version("one").code.commit) == ("c2", "c2")
    assert set(world.live()) == {"one", "three"}


def test_the_list_of_the_last_server_to_start_holds_until_that_server_is_gone(any_store, world, tmp_path):
    old = world.at_first_commit(local=write(tmp_path / "local", {"a.py": gives("a")}))
    world.until(lambda: "a" in world.live())
    write(tmp_path / "v2", {"dags/one.py": gives("one")})
    new = world.start(home="new", git=REPO | {"tracking_ref": "v2"})
    world.until(lambda: world.live() == {"one": "git"} and world.version("one").code.commit == "v2")
    world.until(lambda: not old._fetchers and set(old._served) == {"git"})
    world.refresh()
    assert (world.bundle().fetched.version, world.live()) == ("v2", {"one": "git"})
    world.stop(new)
    world.until(lambda: world.live() == {"one": "git", "two": "git", "a": "local"})
    world.until(lambda: world.version("one").code.commit == "c1")


def test_a_checkout_goes_once_nothing_has_needed_it_for_a_while(world, monkeypatch):
    monkeypatch.setattr(checkouts, "UNUSED_SECONDS", -1)
    world.at_first_commit()
    run = world.run("one")
    for commit in ("c2", "c3"):
        world.commit(commit, {"dags/one.py": gives("one"), "commit.txt": commit})
        world.refresh()
    kept = {world.version(each).code.bundle.snapshot for each in (run, "one")}
    assert {path.name for path in world.store.settings.home.glob("bundles/git/imports/*")} == kept
