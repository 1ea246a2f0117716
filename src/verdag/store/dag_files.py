"""What a server remembers of each file in the DAG folder."""

from datetime import datetime

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, delete, select, update

from verdag.model.compiled import CompiledFile
from verdag.store import dialects
from verdag.store.tables.dags import dag_file, import_error


class KnownFile(Struct, frozen=True, gc=False):
    file: str
    inputs: tuple[str, ...]
    dag_ids: tuple[str, ...]
    reads_outside: bool
    failed: bool
    compiled_from: str
    published_from: str | None


def known_files(tx: Connection) -> dict[str, KnownFile]:
    rows = tx.execute(select(*(dag_file.c[name] for name in KnownFile.__struct_fields__)))
    return {row.file: KnownFile(*row) for row in rows}


def read_compiled(tx: Connection, file: str) -> CompiledFile | None:
    """None also if another release wrote it in a form that this one cannot read."""
    try:
        return msgspec.json.decode(
            tx.scalar(select(dag_file.c.compiled).where(dag_file.c.file == file)) or "", type=CompiledFile
        )
    except msgspec.DecodeError:
        return None


def put_file(tx: Connection, known: KnownFile, compiled: CompiledFile) -> None:
    values = {**msgspec.structs.asdict(known), "compiled": msgspec.json.encode(compiled).decode()}
    row = dialects.insert_into(tx, dag_file).values(values)
    tx.execute(row.on_conflict_do_update(index_elements=[dag_file.c.file], set_=values))


def forget_file(tx: Connection, file: str) -> None:
    tx.execute(delete(dag_file).where(dag_file.c.file == file))
    tx.execute(delete(import_error).where(import_error.c.file == file))


def ask_to_compile(tx: Connection, file: str) -> bool:
    """Whether the file is known. A server imports it again once it is woken."""
    return tx.execute(update(dag_file).where(dag_file.c.file == file).values(compiled_from="")).rowcount == 1


def set_import_error(tx: Connection, file: str, message: str | None, now: datetime) -> bool:
    """Whether that is news. An error that stays the same keeps its date."""
    this = import_error.c.file == file
    if tx.scalar(select(import_error.c.message).where(this)) == message:
        return False
    if message is None:
        tx.execute(delete(import_error).where(this))
    else:
        values = {"message": message, "created_at": now}
        row = dialects.insert_into(tx, import_error).values(file=file, **values)
        tx.execute(row.on_conflict_do_update(index_elements=[import_error.c.file], set_=values))
    return True
