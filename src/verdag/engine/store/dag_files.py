"""What a server remembers of each file in its DAG bundles."""

from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, update

from verdag.core.model.compiled import CompiledFile
from verdag.core.model.dag_bundles import DEFAULT_BUNDLE
from verdag.engine.store import dialects
from verdag.engine.store.tables.dags import dag, dag_file, dag_version, import_error

WHOLE_FOLDER = "."  # the file of an import error that concerns them all
FETCH = "(fetch)"  # and of one that says why a bundle could not be fetched


class KnownFile(Struct, frozen=True, gc=False):
    file: str
    inputs: tuple[str, ...]
    variables: tuple[str, ...] | None
    dag_ids: tuple[str, ...]
    reads_outside: bool  # or for another reason is not shown to be repeatable
    failed: bool
    compiled_at: datetime | None
    compiled_from: str
    published_from: str | None
    bundle: str = DEFAULT_BUNDLE


_KNOWN = select(*(dag_file.c[name] for name in KnownFile.__struct_fields__))


def _is(table: Table, file: str, bundle: str) -> ColumnElement[bool]:
    return (table.c.file == file) & (table.c.bundle == bundle)


def known_files(tx: Connection, bundle: str = DEFAULT_BUNDLE) -> dict[str, KnownFile]:
    return {row.file: KnownFile(*row) for row in tx.execute(_KNOWN.where(dag_file.c.bundle == bundle))}


def find_file(tx: Connection, file: str, bundle: str = DEFAULT_BUNDLE) -> KnownFile | None:
    row = tx.execute(_KNOWN.where(_is(dag_file, file, bundle))).first()
    return KnownFile(*row) if row else None


def read_compiled(tx: Connection, file: str, bundle: str = DEFAULT_BUNDLE) -> tuple[CompiledFile, datetime] | None:
    """With the time of its import. None also if another release wrote it in a form that this one cannot read."""
    row = tx.execute(select(dag_file.c.compiled, dag_file.c.compiled_at).where(_is(dag_file, file, bundle))).first()
    try:
        return (msgspec.json.decode(row[0], type=CompiledFile), row[1]) if row and row[1] else None
    except msgspec.DecodeError:
        return None


def put_file(tx: Connection, known: KnownFile, compiled: CompiledFile) -> None:
    values = {**msgspec.structs.asdict(known), "compiled": msgspec.json.encode(compiled).decode()}
    row = dialects.insert_into(tx, dag_file).values(values)
    tx.execute(row.on_conflict_do_update(index_elements=[dag_file.c.file, dag_file.c.bundle], set_=values))


def begin_publishing(tx: Connection, known: KnownFile, compiled: CompiledFile) -> None:
    """For a file that takes several transactions. If they are cut short, the next look publishes it again."""
    mark = {"published_from": _unfinished(known)}
    if not tx.execute(update(dag_file).where(_is(dag_file, known.file, known.bundle)), mark).rowcount:
        put_file(tx, msgspec.structs.replace(known, **mark), compiled)


def is_being_published(tx: Connection, known: KnownFile) -> bool:
    """False once another server has finished it, begun on other content, or withdrawn it."""
    mark = tx.scalar(select(dag_file.c.published_from).where(_is(dag_file, known.file, known.bundle)))
    return bool(mark == _unfinished(known))


def _unfinished(known: KnownFile) -> str:
    return f"part of {known.published_from}"


def forget_file(tx: Connection, file: str, bundle: str = DEFAULT_BUNDLE) -> None:
    tx.execute(delete(dag_file).where(_is(dag_file, file, bundle)))
    tx.execute(delete(import_error).where(_is(import_error, file, bundle)))


def forget_import_errors(tx: Connection, bundle: str) -> None:
    tx.execute(delete(import_error).where(import_error.c.bundle == bundle))


def ask_to_compile(tx: Connection, file: str, bundle: str = DEFAULT_BUNDLE) -> bool:
    """Whether the file is known. A server imports it again once it is woken."""
    return tx.execute(update(dag_file).where(_is(dag_file, file, bundle)).values(compiled_from="")).rowcount == 1


def ask_to_compile_all(tx: Connection, bundle: str = DEFAULT_BUNDLE) -> None:
    tx.execute(update(dag_file).where(dag_file.c.bundle == bundle).values(compiled_from=""))


def is_asked(tx: Connection, file: str, bundle: str = DEFAULT_BUNDLE) -> bool:
    return bool(tx.scalar(select(dag_file.c.compiled_from).where(_is(dag_file, file, bundle))) == "")


def last_served_folder(tx: Connection) -> Path | None:
    served = select(dag_version.c.code).join(dag, dag.c.version_key == dag_version.c.key)
    served = served.where(dag.c.file.is_not(None), dag.c.bundle == DEFAULT_BUNDLE)
    code = tx.scalar(served.order_by(dag_version.c.key.desc()).limit(1))
    return Path(code.root) if code else None


def count_asked(tx: Connection) -> dict[str, int]:
    """For each bundle that has any, the files that wait for the import that was asked for."""
    asked = select(dag_file.c.bundle, func.count()).where(dag_file.c.compiled_from == "").group_by(dag_file.c.bundle)
    return dict(tx.execute(asked).all())


def has_import_error(tx: Connection, file: str, bundle: str = DEFAULT_BUNDLE) -> bool:
    return tx.scalar(select(import_error.c.key).where(_is(import_error, file, bundle))) is not None


def set_import_error(
    tx: Connection, file: str, message: str | None, now: datetime, bundle: str = DEFAULT_BUNDLE
) -> bool:
    """Whether that is news. An error that stays the same keeps its date."""
    this = _is(import_error, file, bundle)
    if tx.scalar(select(import_error.c.message).where(this)) == message:
        return False
    if message is None:
        tx.execute(delete(import_error).where(this))
    else:
        values = {"message": message, "created_at": now}
        row = dialects.insert_into(tx, import_error).values(file=file, bundle=bundle, **values)
        tx.execute(row.on_conflict_do_update(index_elements=[import_error.c.file, import_error.c.bundle], set_=values))
    return True
