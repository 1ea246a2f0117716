"""The folder's side of versions. Files here are not really imported: test_serve.py does that."""

import asyncio
import json
import os
import re
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select

from tests.support.served import Served
from tests.support.specs import dag, task
from verdag.control import folders
from verdag.model.compiled import CompiledFile, Problem
from verdag.model.schedule import CustomSchedule
from verdag.server.library import Library
from verdag.settings import load_settings
from verdag.store import dag_files
from verdag.store.database import Store
from verdag.store.tables.dags import code_blob, import_error


class Folder:
    def __init__(self, store, root):
        self.root, self.store, self.served = root, store, Served(store)
        self.restart()

    def restart(self):
        self.library = None

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def dag_file(self, name, more="", dag_id=None):
        self.write(f"{name}.py", f"# airflow dag\nID={dag_id or name}\n{more}\n")

    def sync(self):
        """The files that were imported."""
        self.imported = []
        self.library = self.library or Library(self.store, self.compile, self.served.clock)
        self.loop.run_until_complete(self.library.settle())
        return sorted(self.imported)

    async def compile(self, code):
        self.imported.append(code.file)
        text = Path(code.root, code.file).read_text()
        if meanwhile := self.__dict__.pop("meanwhile", None):
            meanwhile()
            await self.library.refresh()
        needs = tuple(re.findall(r"NEEDS=(\S+)", text))
        if "BROKEN" in text or not all(Path(code.root, name).exists() for name in needs):
            problem = Problem(construct="import", message=f"{code.root} broke.", remedy="Mend it.", file=code.file)
            return CompiledFile(file=code.file, problems=(problem,), import_seconds=float("HANGS" not in text))
        schedule = CustomSchedule("plugins.Workdays") if "CUSTOM" in text else None
        specs = tuple(dag(task("a"), dag_id=name, schedule=schedule) for name in re.findall(r"ID=(\w+)", text))
        return CompiledFile(file=code.file, specs=specs, inputs=needs, reads_outside="OUTSIDE" in text)

    def numbers(self, *dag_ids):
        with self.store.read() as tx:
            return [self.store.version(tx, self.served.dag(name).version_key).number for name in dag_ids]

    def errors(self):
        with self.store.read() as tx:
            return dict(tx.execute(select(import_error.c.file, import_error.c.message)).all())


@pytest.fixture
def folder(tmp_path, monkeypatch):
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


def test_a_helper_that_the_import_read_has_the_file_imported_again(folder):
    folder.dag_file("one", "NEEDS=lib/settings.txt")
    folder.sync()
    assert "one.py" in folder.errors()
    for number in (2, 3):
        folder.write("lib/settings.txt", str(number))
        assert (folder.sync(), folder.numbers("one", "two"), folder.errors()) == (["one.py"], [number, 1], {})


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("    from lib import deep", "other/deeper.py"),
        ("sql = f'{table}.sql'", "queries/orders.sql"),
        ("bash_command='./load-all'", "load-all"),
        ("import_module(name)", "jobs/any.py"),
        ("os.listdir(here)", "data/thing"),
    ],
)
def test_a_file_that_only_a_task_reads_gives_a_version_without_an_import(folder, mention, name):
    folder.dag_file("one", mention)
    folder.write("lib/deep.py", "import deeper")
    folder.write(name, "")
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


def test_only_a_file_that_reads_outside_data_is_imported_on_an_interval(folder):
    folder.dag_file("one", "OUTSIDE")
    folder.sync()
    assert folder.sync() == []
    folder.served.clock.now += timedelta(seconds=30)
    assert (folder.sync(), folder.numbers("one")) == (["one.py"], [2])


def test_an_import_that_was_cut_off_is_tried_again_but_not_one_that_raised(folder):
    folder.dag_file("one", "BROKEN HANGS")
    folder.dag_file("two", "BROKEN")
    folder.sync()
    folder.served.clock.now += timedelta(seconds=30)
    assert folder.sync() == ["one.py"]


def test_a_restart_imports_the_files_that_mention_a_changed_environment_variable(folder, monkeypatch):
    folder.dag_file("one", "os.environ.get('SALES_REGION')")
    folder.sync()
    monkeypatch.setenv("SALES_REGION", "eu")
    folder.restart()
    assert folder.sync() == ["one.py"]


def test_installing_a_package_has_files_imported_again(folder, tmp_path):
    (tmp_path / "site/provider-1.0.dist-info").mkdir(parents=True)
    assert (folder.sync(), folder.numbers("one", "two")) == (["one.py", "two.py"], [1, 1])


def test_a_copy_has_the_folders_neighbours_beside_it(folder):
    (folder.root.parent / "include").mkdir()
    (folder.root.parent / "include/query.sql").write_text("select 1")
    folder.dag_file("one", "NEEDS=../include/query.sql")
    folder.sync()
    assert folder.errors() == {}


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
    folder.served.hooks.on_compile_request = lambda: asked.append(True)
    folder.served.settle()
    assert asked
    assert folder.sync() == ["two.py"]


def test_a_run_keeps_its_code_with_hidden_helpers_through_a_broken_edit(folder, home, monkeypatch):
    monkeypatch.setattr(folders, "KEPT_COPIES", 1)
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
    assert len([path for path in (home / "code").iterdir() if not path.is_symlink()]) == 2
    assert Path(folder.served.live()["a"].code.root, "hidden/helper.py").read_text().endswith("the first")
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
    assert [folder.served.dag(name).is_stale for name in ("one", "typo")] == [False, True]
    folder.dag_file("two", "# edited")
    folder.meanwhile = (folder.root / "two.py").unlink
    folder.sync()
    assert folder.served.dag("two").is_stale


def test_a_run_whose_code_is_gone_does_not_get_the_folders(folder, home, caplog):
    shutil.rmtree(home / "code")
    with folder.store.write() as tx:
        tx.execute(code_blob.delete())
    folder.served.pause("one", False)
    folder.served.trigger("one")
    assert not Path(folder.served.live()["a"].code.root).exists()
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


def test_a_folder_that_is_too_large_or_missing_changes_nothing(folder):
    folder.write("data.csv", "x" * 1_000_001)
    folder.sync()
    assert re.search(r"over 1,000,000 bytes.* data\.csv", folder.errors()["."])
    (folder.root / "data.csv").unlink()
    away = folder.root.rename(folder.root.with_name("away"))
    folder.sync()
    assert "Cannot read the folder" in folder.errors()["."]
    assert not folder.served.dag("one").is_stale
    away.rename(folder.root)
    assert (folder.sync(), folder.errors()) == ([], {})


def test_an_edit_stores_only_the_file_that_changed(folder):
    def blobs():
        with folder.store.read() as tx:
            return tx.scalar(select(func.count()).select_from(code_blob))

    before = blobs()
    folder.dag_file("one", "# edited")
    folder.write("__pycache__/one.pyc", "litter")
    folder.write(".git/index", "more litter")
    (folder.root / "loop").symlink_to(folder.root)
    folder.sync()
    assert blobs() == before + 1
