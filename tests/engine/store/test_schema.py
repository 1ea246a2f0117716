from pathlib import Path

import pytest
from sqlalchemy import create_engine, inspect, select, update

from verdag.core.model.errors import InvalidInput, StoreUnavailable, Unsupported
from verdag.engine.store import dag_files, schema
from verdag.engine.store.database import Store
from verdag.engine.store.tables import metadata
from verdag.engine.store.tables.configuration import pool
from verdag.settings import load_settings


def described(tx):
    inspector = inspect(tx)

    def plain(value):
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items()}
        return [plain(each) for each in value] if isinstance(value, list) else str(value)

    def of_table(name):
        kinds = ("columns", "indexes", "foreign_keys", "unique_constraints", "check_constraints")
        parts = {kind: sorted(plain(getattr(inspector, f"get_{kind}")(name)), key=str) for kind in kinds}
        return parts, plain(inspector.get_pk_constraint(name))

    tables = {name: of_table(name) for name in inspector.get_table_names() if name != schema.stamp.name}
    return tables, tx.execute(select(pool)).all(), schema.stored_revision(tx)


def test_the_migrations_give_the_schema_of_a_new_database(any_store):
    with any_store.write() as tx:
        fresh = described(tx)
        metadata.drop_all(tx)
        schema.stamp.drop(tx)
        schema.migrate(tx)
        assert described(tx) == fresh


def test_a_database_of_the_first_schema_is_migrated_with_its_rows(any_store):
    from alembic import command, config

    with any_store.write() as tx:
        metadata.drop_all(tx)
        schema.stamp.drop(tx)
        options = config.Config(attributes={"connection": tx})
        options.set_main_option("script_location", str(Path(schema.__file__).parent / "migrations"))
        command.upgrade(options, "0001")
        tx.exec_driver_sql(
            """INSERT INTO dag_file VALUES ('a.py', '["a.py"]', '["a"]', false, false, 'x', 'y',
            '{"file": "a.py", "inputs": ["a.py"]}')"""
        )
    with Store.open(any_store.settings) as store, store.read() as tx:
        assert schema.stored_revision(tx) == schema.REVISIONS[-1]
        assert dag_files.known_files(tx)["a.py"].dag_ids == ("a",)
        assert dag_files.read_compiled(tx, "a.py") is None  # so it is imported again


def test_every_migration_is_listed():
    files = (Path(schema.__file__).parent / "migrations" / "versions").glob("*.py")
    assert tuple(sorted(file.name[:4] for file in files)) == schema.REVISIONS


def test_a_database_from_a_newer_release_is_refused_and_left_alone(any_store):
    with any_store.write() as tx:
        tx.execute(update(schema.stamp).values(version_num="9999"))
    with pytest.raises(Unsupported, match="newer release"):
        Store.open(any_store.settings)
    with any_store.read() as tx:
        assert schema.stored_revision(tx) == "9999"


def test_another_programs_database_is_refused(tmp_path):
    url = f"sqlite:///{tmp_path}/airflow.db"
    with create_engine(url).begin() as tx:
        tx.exec_driver_sql("CREATE TABLE dag_run (id INTEGER)")
    with pytest.raises(InvalidInput, match="not Verdag's"):
        Store.open(load_settings(database_url=url))


def test_a_file_that_is_no_database_is_named(home):
    (home / "verdag.db").write_text("some notes, saved in the wrong place")
    with pytest.raises(InvalidInput, match=r"verdag\.db"):
        Store.open(load_settings())


def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    with pytest.raises(StoreUnavailable) as refusal:
        Store.open(load_settings(database_url=f"postgresql://someone:hunter2@/verdag?host={tmp_path}"))
    assert "hunter2" not in str(refusal.value)
