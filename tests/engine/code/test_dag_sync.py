"""The folder's side of versions. Files here are not really imported: test_serve.py does that."""

import asyncio
import hashlib
import json
import os
import re
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select

from tests.support.served import Served
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, WatcherAbout
from verdag.core.model.compiled import CompiledFile, Problem, Unrepeatable
from verdag.core.model.schedule import CustomSchedule
from verdag.dagfiles.snapshots import project_name
from verdag.engine.code import reimports, stored_snapshots
from verdag.engine.code.dag_sync import QUICK_RETRIES, DagSync
from verdag.engine.store import code, dag_files
from verdag.engine.store.database import Store
from verdag.engine.store.tables.dags import code_blob, dag_version, import_error
from verdag.settings import load_settings


class Folder:
    def __init__(self, store, root):
        self.root, self.store, self.served = root, store, Served(store)
        self.tables = ["a"]  # outside data, which a file with OUTSIDE makes its tasks from
        self.restart()

    def restart(self):
        self.dag_sync = None

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def dag_file(self, name, more="", dag_id=None):
        self.write(f"{name}.py", f"# airflow dag\nID={dag_id or name}\n{more}\n")

    def sync(self):
        """The files that were imported."""
        self.imported = []
        self.dag_sync = self.dag_sync or DagSync(self.store, self.compile, self.served.clock)
        self.loop.run_until_complete(self.dag_sync.settle())
        return sorted(self.imported)

    async def compile(self, code):
        self.imported.append(code.file)
        text = Path(code.root, code.file).read_text()
        paths = {name: Path(code.root, name) for name in (code.file, *re.findall(r"NEEDS=(\S+)", text))}
        found = {
            "file": code.file,
            "inputs": {
                name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in paths.items() if path.exists()
            },
            "variables": tuple(re.findall(r"ENV=(\w+)", text)),
            "unrepeatable": Unrepeatable("reads", code.file) if re.search("OUTSIDE|HANGS|NEEDS=.*txt", text) else None,
            "cpu_seconds": 10.0 if "COSTLY" in text else 0.1,
        }
        if meanwhile := self.__dict__.pop("meanwhile", None):
            meanwhile()
            await self.dag_sync.refresh()
        if "BROKEN" in text or found["inputs"].keys() != paths.keys():
            problem = Problem(construct="import", message=f"{code.root} broke.", remedy="Mend it.", file=code.file)
            return CompiledFile(problems=(problem,), **found)
        schedule = CustomSchedule("plugins.Workdays") if "CUSTOM" in text else None
        tasks = [task(name) for name in (self.tables if "OUTSIDE" in text else ["a"])]
        watcher = {"name": "w", "asset_name": "a", "asset_uri": "a", "classpath": "airflow.Trigger"}
        watchers = (WatcherAbout(**watcher, trigger=each, stream=each) for each in re.findall(r"WATCHES=(\w+)", text))
        fields = {"schedule": schedule, "about": DagAbout(watchers=tuple(watchers))}
        specs = tuple(dag(*tasks, dag_id=name, **fields) for name in re.findall(r"ID=(\w+)", text))
        return CompiledFile(specs=specs, **found)

    def later(self, **time):
        self.served.clock.now += timedelta(**time)
        return self.sync()

    def stored_versions(self, dag_id):
        with self.store.read() as tx:
            return sorted(tx.scalars(select(dag_version.c.number).where(dag_version.c.dag_id == dag_id)))

    def blobs(self):
        with self.store.read() as tx:
            return tx.scalar(select(func.count()).select_from(code_blob))

    def sent_to_workers(self):
        with self.store.read() as tx:
            return set(map(project_name, code.get_manifest(tx, code.project_digest(tx)).files))

    def numbers(self, *dag_ids):
        with self.store.read() as tx:
            return [self.store.version(tx, self.served.dag(name).version_key).number for name in dag_ids]

    def errors(self):
        with self.store.read() as tx:
            return dict(tx.execute(select(import_error.c.file, import_error.c.message)).all())


@pytest.fixture
def folder(request, tmp_path, monkeypatch):
    monkeypatch.setenv("VERDAG_EXECUTOR", getattr(request, "param", "local"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path.with_name(f"{tmp_path.name}-shared")))
    monkeypatch.setattr("site.getsitepackages", lambda: [tmp_path / "site"])
    monkeypatch.setenv("VERDAG_DAGS", str(tmp_path / "dags"))
    monkeypatch.setenv("VERDAG_MAX_CODE_BYTES", "1000000")
    with Store.open(load_settings()) as store, asyncio.Runner() as runner:
        folder = Folder(store, tmp_path / "dags")
        folder.loop = runner.get_loop()
        folder.dag_file("one")
        folder.dag_file("two")
        assert folder.sync() == ["one.py", "two.py"]
        yield folder


def test_only_the_edited_file_is_imported_and_gets_a_version_also_across_a_restart(folder):
    folder.dag_file("one", "# edited")
    assert (folder.sync(), folder.numbers("one", "two")) == (["one.py"], [2, 1])
    folder.restart()
    os.utime(folder.root / "one.py")
    folder.dag_file("two", "# edited")
    assert (folder.sync(), folder.numbers("one", "two")) == (["two.py"], [2, 2])


def test_the_hash_of_a_watchers_arguments_is_stored_only_under_the_secret_key(folder):
    for name, digest in (("one", "guessable"), ("two", "guessable"), ("three", "other")):
        folder.dag_file(name, f"WATCHES={digest}")
    folder.sync()
    with folder.store.read() as tx:
        assert "guessable" not in "".join(tx.scalars(select(dag_version.c.spec)))
        versions = [folder.store.version(tx, folder.served.dag(name).version_key) for name in ("one", "two", "three")]
    one, two, three = (each.spec.about.watchers[0] for each in versions)
    assert one == two and one.trigger != three.trigger and one.stream != three.stream


@pytest.mark.parametrize(
    "name",
    ["lib/settings.yaml", "lib/helper.py", "../include/rates.py", "../include/settings.yaml", "../../far/away.py"],
)
def test_code_that_the_import_read_has_the_file_imported_again_also_across_a_restart(folder, name):
    folder.dag_file("one", f"NEEDS={name}")
    folder.sync()
    assert "one.py" in folder.errors()
    for number in (2, 3):
        folder.write(name, str(number))
        folder.restart()
        assert (folder.sync(), folder.numbers("one", "two"), folder.errors()) == (["one.py"], [number, 1], {})
    folder.write(name, "once more")
    assert (folder.sync(), folder.numbers("one", "two")) == (["one.py"], [4, 1])
    (folder.root / name).unlink()


def test_data_that_the_import_read_has_the_file_imported_again_and_is_not_stored(folder):
    folder.write("tables.txt", "orders")
    folder.dag_file("one", "NEEDS=tables.txt")
    folder.sync()
    before = folder.blobs()
    folder.write("tables.txt", "orders refunds")
    assert (folder.sync(), folder.numbers("one"), folder.blobs()) == (["one.py"], [2], before)


@pytest.mark.parametrize("name", ["../plugins/new.py", "../config/airflow_local_settings.py"])
def test_a_new_plugin_or_policy_has_every_file_imported_again(folder, name):
    folder.write(name, "")
    assert folder.sync() == ["one.py", "two.py"]


def test_a_module_that_an_import_looked_for_in_vain_is_noticed(folder):
    folder.dag_file("one", "try: import overrides")
    folder.sync()
    folder.write("overrides.py", "")
    assert folder.sync() == ["one.py"]


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("    from lib import deep", "other/deeper.py"),
        ("sql = f'{table}.sql'", "queries/orders.sql"),
        ("bash_command='./load-all'", "load-all"),
        ("import_module(name)", "jobs/any.py"),
        ("    from include.late import RATE", "../include/late.py"),
        ("    import company.tax", "PYTHONPATH/company/tax.py"),
        ("open(HOME / 'sql' / 'orders.sql')", "../sql/orders.sql"),
    ],
)
def test_a_file_that_only_a_task_reads_gives_a_version_without_an_import(folder, mention, name):
    folder.dag_file("one", mention)
    folder.write("lib/deep.py", "import deeper")
    name = name.replace("PYTHONPATH", os.environ["PYTHONPATH"])
    folder.write(name, "")
    (folder.root / name).chmod(0o755)
    folder.sync()
    folder.write(name, "changed")
    assert (folder.sync(), folder.numbers("one", "two")) == ([], [3, 1])


def test_a_dag_file_that_a_task_imports_is_part_of_its_code(folder):
    folder.dag_file("one", "def work():\n    from two import helper")
    folder.sync()
    folder.dag_file("two", "# edited")
    assert (folder.sync(), folder.numbers("one", "two")) == (["two.py"], [3, 2])


def test_a_contract_gives_a_version_and_a_wrong_one_an_import_error(folder):
    contract = {"dag_id": "one", "graph_revision": "r1", "task_inventory": ["a"], "required_success": ["a"]}
    folder.write("one.contract.json", json.dumps(contract))
    assert (folder.sync(), folder.numbers("one", "two")) == ([], [2, 1])
    folder.write("one.contract.json", "{")
    folder.sync()
    assert f"{folder.root}/one.contract.json is not valid JSON" in folder.errors()["one.py"]
    assert folder.served.dag("one").is_stale


def test_a_file_that_is_not_repeatable_is_imported_on_the_interval_and_at_each_start(folder):
    folder.dag_file("one", "OUTSIDE")
    folder.sync()
    assert folder.sync() == []
    assert (folder.later(seconds=30), folder.numbers("one")) == (["one.py"], [2])
    folder.restart()
    assert folder.sync() == ["one.py"]


def test_those_imports_keep_to_their_budget_and_each_gets_its_turn(folder):
    names = [f"costly_{number}" for number in range(6)]
    for name in names:
        folder.dag_file(name, "OUTSIDE COSTLY")
    folder.sync()
    imported = [file for _ in range(20) for file in folder.later(seconds=30)]
    allowed = (20 * 30 * reimports.INTERVAL_SHARE + reimports.INTERVAL_BURST) / 10
    assert allowed * 0.7 < len(imported) <= allowed + 8  # those that have started are not cut off
    counts = [imported.count(f"{name}.py") for name in names]
    assert max(counts) - min(counts) <= 1


def test_every_other_file_is_imported_on_a_slow_rota_that_a_restart_does_not_reset(folder):
    assert folder.later(minutes=59) == []
    folder.restart()
    first = folder.later(minutes=2)
    assert (len(first), folder.later(seconds=1)) == (1, [])
    assert sorted(first + folder.later(minutes=2)) == ["one.py", "two.py"]
    assert (folder.later(minutes=30), folder.numbers("one", "two")) == ([], [1, 1])


def test_a_graph_that_changes_at_every_import_keeps_only_the_versions_that_runs_used(folder):
    folder.dag_file("one", "OUTSIDE")
    folder.sync()
    for number in range(10):
        folder.tables = [f"at_{number}"]
        folder.later(seconds=30)
        if number == 4:
            run = folder.served.trigger("one")
    assert folder.stored_versions("one") == [1, 2, 3, 4]
    with folder.store.read() as tx:
        keys = run.version_key, folder.served.dag("one").version_key
        assert [folder.store.version(tx, key).spec.tasks[0].task_id for key in keys] == ["at_4", "at_9"]


def test_an_import_that_was_cut_off_is_tried_again_but_not_one_that_raised(folder):
    folder.dag_file("one", "BROKEN HANGS")
    folder.dag_file("two", "BROKEN")
    folder.sync()
    folder.served.clock.now += timedelta(seconds=30)
    assert folder.sync() == ["one.py"]


def test_a_restart_imports_the_files_that_read_a_changed_environment_variable(folder, monkeypatch):
    folder.dag_file("one", "ENV=SALES_REGION")
    folder.sync()
    monkeypatch.setenv("SALES_REGION", "eu")
    folder.restart()
    assert folder.sync() == ["one.py"]


def test_installing_a_package_has_files_imported_again(folder, tmp_path):
    (tmp_path / "site/provider-1.0.dist-info").mkdir(parents=True)
    assert (folder.sync(), folder.numbers("one", "two")) == (["one.py", "two.py"], [1, 1])


def test_two_servers_with_different_folders_do_not_take_turns(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("VERDAG_DAGS", str(tmp_path / "newer"))
    with Store.open(load_settings()) as store:
        other = Folder(store, tmp_path / "newer")
        other.loop = folder.loop
        for name in ("one", "two", "three"):
            other.dag_file(name, "# newer")
        other.sync()
        assert (folder.sync(), other.sync(), folder.numbers("one", "three")) == ([], [], [2, 1])
        assert not folder.served.dag("three").is_stale


def test_a_file_is_imported_again_on_request(folder):
    with folder.store.write() as tx:
        assert dag_files.ask_to_compile(tx, "two.py")
    asked = []
    folder.served.extension.on_compile_request = lambda: asked.append(True)
    folder.served.settle()
    assert asked
    assert folder.sync() == ["two.py"]


def test_a_run_keeps_its_code_with_hidden_helpers_through_a_broken_edit(folder, monkeypatch):
    monkeypatch.setattr(stored_snapshots, "KEPT_COPIES", 0)
    folder.write(".airflowignore", "hidden/")
    folder.write("hidden/helper.py", "# airflow dag, the first")
    folder.dag_file("one", "    import hidden.helper")
    assert folder.sync() == ["one.py"]
    folder.served.pause("one", False)
    run = folder.served.trigger("one")
    for text in ("second", "third"):
        folder.write("hidden/helper.py", text)
        folder.dag_file("one", "BROKEN")
        folder.sync()
    assert folder.errors() == {"one.py": f"one.py: {folder.root} broke.\nMend it."}
    assert Path(folder.served.live()["a"].code.copy, "hidden/helper.py").read_text().endswith("the first")
    folder.served.finish()
    assert folder.served.read(run).state == "success"
    folder.dag_file("one")
    folder.sync()
    assert (folder.errors(), folder.served.dag("one").is_stale, folder.served.dag("one").is_paused) == (
        {},
        False,
        False,
    )


def test_an_id_in_two_files_stays_with_the_first_until_that_gives_it_up(folder):
    folder.dag_file("copy", dag_id="one")
    folder.sync()
    assert "already used by one.py" in folder.errors()["copy.py"]
    folder.dag_file("one", dag_id="renamed")
    assert folder.sync() == ["one.py"]
    assert (folder.errors(), folder.served.dag("one").file) == ({}, "copy.py")


def test_a_change_made_during_an_import_is_not_lost(folder):
    folder.dag_file("one", dag_id="typo")
    folder.meanwhile = lambda: folder.dag_file("one")
    folder.sync()
    assert not folder.served.dag("one").is_stale and folder.stored_versions("typo") == []
    folder.dag_file("two", "# edited")
    folder.meanwhile = (folder.root / "two.py").unlink
    folder.sync()
    assert folder.served.dag("two").is_stale


def test_a_run_whose_code_is_gone_does_not_get_the_folders(folder, caplog):
    with folder.store.write() as tx:
        tx.execute(code_blob.delete())
    folder.served.pause("one", False)
    folder.served.trigger("one")
    assert not Path(folder.served.live()["a"].code.copy).exists()
    assert "code is damaged" in caplog.text


def test_a_deleted_file_leaves_its_dag_stale(folder):
    (folder.root / "one.py").unlink()
    folder.sync()
    assert [folder.served.dag(name).is_stale for name in ("one", "two")] == [True, False]


def test_a_custom_timetable_is_refused_by_name_and_its_neighbours_are_not(folder):
    folder.dag_file("three", "CUSTOM")
    folder.sync()
    assert list(folder.errors()) == ["three.py"]
    assert "plugins.Workdays" in folder.errors()["three.py"]


def test_code_over_the_limit_is_an_import_error_of_its_own_file(folder):
    folder.write("huge.py", "#" * 1_000_001)
    folder.dag_file("one", "import huge")
    folder.sync()
    assert list(folder.errors()) == ["one.py"]
    assert re.search(r"over 1,000,000 bytes.* huge\.py", folder.errors()["one.py"])


def test_a_folder_that_is_missing_changes_nothing(folder):
    away = folder.root.rename(folder.root.with_name("away"))
    folder.sync()
    assert "Cannot read the folder" in folder.errors()["."]
    assert not folder.served.dag("one").is_stale
    away.rename(folder.root)
    assert (folder.sync(), folder.errors()) == ([], {})


def test_an_edit_stores_only_the_file_that_changed(folder):
    before = folder.blobs()
    folder.dag_file("one", "# edited")
    folder.write("__pycache__/one.pyc", "litter")
    folder.write(".git/index", "more litter")
    (folder.root / "loop").symlink_to(folder.root)
    folder.sync()
    assert folder.blobs() == before + 1


@pytest.mark.parametrize("folder", ["local", "celery"], indirect=True)
def test_data_and_ignored_files_that_no_code_needs_stay_out_and_block_nothing(folder):
    folder.write(".airflowignore", "node_modules/\ncache.json")
    before = folder.blobs()
    for number in (1, 2):
        for name in (
            "cache.json",
            "node_modules/left/index.js",
            "export.csv",
            "inbox/drop.zip",
            "../include/dump.parquet",
        ):
            folder.write(name, str(number) * 1_000_001)
        folder.dag_file("one", f"import json, os; os.listdir(HERE / 'other') # edit {number}, and no walk()")
        assert (folder.sync(), folder.errors(), folder.blobs()) == (["one.py"], {}, before + number)


def test_with_the_local_executor_no_data_is_stored_even_if_code_names_it(folder):
    folder.dag_file("one", "'watermark.txt', os.listdir(), glob('*.zip')")
    folder.sync()
    before = folder.blobs()
    folder.write("watermark.txt", "1")
    with zipfile.ZipFile(folder.root / "orders.zip", "w") as archive:
        archive.writestr("orders.csv", "")
    assert (folder.sync(), folder.numbers("one"), folder.blobs()) == ([], [2], before)


@pytest.mark.parametrize("folder", ["celery"], indirect=True)
def test_workers_are_sent_all_code_and_the_data_that_it_may_find_and_no_credentials(folder, tmp_path):
    sent = {"helper.py", "../plugins/macros.py", "rates.csv", "seeds/any.bin", "../include/x.parquet", "../own.json"}
    kept = {"export.csv", "../config/airflow.cfg", "../logs/seeds.txt", "../.netrc", f"../../{tmp_path.name}.yaml"}
    sent |= {"hidden.parquet"}
    folder.write(".airflowignore", "*.parquet")
    for name in sent | kept:
        folder.write(name, "")
    reads = f"NEEDS=../own.json NEEDS=../.netrc NEEDS=../../{tmp_path.name}.yaml"
    folder.dag_file("one", f"'rates.csv', HERE / 'seeds', f'{{table}}.parquet', 'logs', 'config' {reads}")
    folder.sync()
    assert folder.sent_to_workers() == sent | {"one.py", "two.py"}
    folder.write("rates.csv", "x" * 1_000_001)
    folder.sync()
    assert re.search(r"over 1,000,000 bytes.* rates\.csv", folder.errors()["."])
    assert not folder.served.dag("one").is_stale


@pytest.mark.parametrize("folder", ["celery"], indirect=True)
def test_data_that_workers_need_and_that_keeps_changing_does_not_pile_up(folder, monkeypatch):
    monkeypatch.setattr("verdag.engine.code.worker_snapshot.PRUNE_BYTES", 1)
    folder.dag_file("one", "'rates.csv'")
    counts = []
    for number in range(12):
        folder.write("rates.csv", str(number))
        folder.later(seconds=25)
        counts.append(folder.blobs())
    assert counts[-1] == counts[5] > counts[0]


def test_a_folder_beside_the_dags_is_read_only_if_code_names_it_as_a_path(folder):
    folder.write("../data/part.sql", "")
    for mention, is_watched in [("'Loads the data.'", False), ("HOME / 'data'", True)]:
        folder.dag_file("one", mention)
        folder.sync()
        assert (folder.root.parent / "data" in folder.dag_sync.watched()) == is_watched
    assert [folder.dag_sync.cares_for(name) for name in ("part.sql", "part.csv")] == [True, False]


def test_a_module_that_changes_under_every_import_becomes_an_import_error(folder):
    folder.dag_file("one", "NEEDS=generated.py")
    folder.write("generated.py", "")
    for number in range(QUICK_RETRIES):
        folder.meanwhile = lambda number=number: folder.write("generated.py", str(number))
        folder.loop.run_until_complete(folder.dag_sync.refresh())
        folder.loop.run_until_complete(asyncio.gather(*folder.dag_sync._working.values()))
    assert "at every import" in folder.errors()["one.py"]
    assert (folder.sync(), folder.errors()) == (["one.py"], {})
