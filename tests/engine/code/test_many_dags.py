"""A file with many DAGs is published in many transactions."""

import asyncio
import hashlib
import random
import re
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace
from sqlalchemy import select, update

from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout
from verdag.core.model.compiled import CompiledFile
from verdag.engine.code import publishing
from verdag.engine.code.dag_sync import DagSync
from verdag.engine.store.database import Store
from verdag.engine.store.tables.configuration import pool
from verdag.engine.store.tables.dags import dag as dag_table
from verdag.engine.store.tables.dags import import_error


class Server:
    """Its file is not really imported. `between` is called after each transaction that leaves more to publish."""

    def __init__(self, store, root, count, edition="first", odd=None):
        self.store, self.root, self.odd = Store(replace(store.settings, dags=root), store.engine), root, odd or {}
        root.mkdir(exist_ok=True)
        self.write(count, edition)

    def write(self, count, edition):
        (self.root / "many.py").write_text(f"# airflow dag: {count} {edition}")

    async def compile(self, code):
        text = (self.root / code.file).read_text()
        count, edition = re.search(r"(\d+) (\w+)", text).groups()
        fields = {"about": DagAbout(description=edition)}
        specs = tuple(
            dag(task("a"), dag_id=f"d{each}", **fields | self.odd.get(each, {})) for each in range(int(count))
        )
        return CompiledFile(file=code.file, specs=specs, inputs={code.file: hashlib.sha256(text.encode()).hexdigest()})

    def sync(self, between=lambda: None):
        self.store.let_others_write = lambda _: between()
        asyncio.run(DagSync(self.store, self.compile, lambda: datetime.now(UTC)).settle())

    def editions(self):
        with self.store.read() as tx:
            return list(tx.scalars(select(dag_table.c.description).where(~dag_table.c.is_stale)))


@pytest.fixture
def one_by_one(monkeypatch):
    monkeypatch.setattr(publishing, "BATCH_SECONDS", 0)


def die():
    raise RuntimeError("as if the server had been killed")


def test_others_write_while_a_file_is_published(store, tmp_path):
    server, seen = Server(store, tmp_path, 500), []

    def write():
        with store.write() as tx:
            tx.execute(update(pool).values(slots=1))
        seen.append(len(server.editions()))

    server.sync(write)
    assert 0 < seen[0] < len(server.editions()) == 500


def test_what_was_cut_short_is_finished_undone_or_withdrawn(any_store, tmp_path, one_by_one):
    server = Server(any_store, tmp_path, 3)
    server.sync(die)
    assert server.editions() == ["first"]
    (tmp_path / "many.py").unlink()
    server.sync()
    assert server.editions() == []

    server.write(3, "first")
    server.sync(die)
    server.sync()
    assert server.editions() == ["first"] * 3

    server.write(2, "second")
    server.sync(die)
    assert sorted(server.editions()) == ["first", "first", "second"]
    server.write(3, "first")
    server.sync()
    assert server.editions() == ["first"] * 3


def test_of_two_servers_with_different_files_the_later_wins_whole(any_store, tmp_path, one_by_one):
    earlier, later = Server(any_store, tmp_path / "a", 3), Server(any_store, tmp_path / "b", 3, "second")
    turns = [later.sync]
    earlier.sync(lambda: turns and turns.pop()())
    assert earlier.editions() == ["second"] * 3


def test_a_dag_that_the_database_refuses_is_an_import_error_and_the_rest_are_served(any_store, tmp_path):
    long_tag = {"about": DagAbout(description="first", tags=(random.Random(0).randbytes(2_000).hex(),))}
    server = Server(any_store, tmp_path, 4, odd={1: {"max_active_runs": 2**63}, 2: long_tag})
    server.sync()
    with any_store.read() as tx:
        refused = re.findall(r"`(d\d)`: Cannot store that", tx.scalar(select(import_error.c.message)))
    assert (refused, len(server.editions())) == ((["d1"], 3) if any_store.is_sqlite else (["d1", "d2"], 2))
