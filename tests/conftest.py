import os
import sys
from contextlib import ExitStack
from subprocess import CompletedProcess

import pytest
from hypothesis import settings as hypothesis_settings

from tests.support import postgres as postgres_support
from tests.support.repeats import is_repeat
from tests.support.services import require
from verdag.settings import load_settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# A developer's own settings must not reach the tests.
for name in [name for name in os.environ if name.startswith(("VERDAG_", "AIRFLOW_"))]:
    del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--airflow", metavar="VERSION", help="for tests/airflows: the Airflow to install, such as 2.11")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Under PYTHONDONTWRITEBYTECODE, each worker of each run would spend seconds on rewriting the same assertions."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, False
    try:
        return (yield)
    finally:
        sys.dont_write_bytecode = before


def pytest_collection_modifyitems(config, items):
    if os.environ.get("SKIP_REPEATS") == "1":
        config.hook.pytest_deselected(items=[*filter(is_repeat, items)])
        items[:] = [item for item in items if not is_repeat(item)]


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a home of its own."""
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("VERDAG_HOME", str(path))
    return path


@pytest.fixture
def cli(capsys):
    """The `verdag` command in this process, which is much faster than `tests.support.cli.verdag`."""
    from verdag.cli.main import invoke

    def call(*arguments):
        capsys.readouterr()
        status = invoke(list(map(str, arguments)))
        return CompletedProcess(arguments, status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def postgres():
    require(postgres_support.binaries(), "PostgreSQL")
    with postgres_support.Postgres(durable=False) as server:
        yield server


@pytest.fixture(scope="session")
def new_store_on_postgres(postgres, tmp_path_factory):
    """The URL of a database that Verdag has only created. A copy takes half the time of creating its tables again."""
    from verdag.engine.store.database import Store

    url = postgres.new_database()
    with Store.open(load_settings({"VERDAG_DATABASE_URL": url}, home=tmp_path_factory.mktemp("home"))):
        return url


@pytest.fixture
def own_postgres(home, monkeypatch):
    """One that the test may stop. Name it before `store`."""
    require(postgres_support.binaries(), "PostgreSQL")
    with postgres_support.Postgres(durable=False) as server:
        monkeypatch.setenv("VERDAG_DATABASE_URL", server.new_database())
        yield server


@pytest.fixture
def store(home):
    """On SQLite."""
    from verdag.engine.store.database import Store

    with Store.open(load_settings()) as opened:
        yield opened


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.service)])
def any_store(request, home, monkeypatch):
    """On each database in turn. Commands that the test runs use the same one."""
    with ExitStack() as stack:
        if request.param == "postgresql":
            postgres, new = map(request.getfixturevalue, ("postgres", "new_store_on_postgres"))
            monkeypatch.setenv("VERDAG_DATABASE_URL", stack.enter_context(postgres.copy_of(new)))
        yield request.getfixturevalue("store")
