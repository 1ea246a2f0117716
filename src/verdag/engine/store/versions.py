"""Versions of DAGs. Read one through `Store.version`, which caches it."""

import hashlib
import uuid
from datetime import datetime

import msgspec
from sqlalchemy import Connection, delete, exists, func, insert, select, update

from verdag.core.model.contract import Contract, parse_contract
from verdag.core.model.errors import NotFound
from verdag.core.model.runs import Code
from verdag.core.model.spec import DagSpec
from verdag.core.model.spec_format import graph_revision, parse_spec, spec_hash
from verdag.core.model.versions import Version
from verdag.core.model.watchers import with_hashes_keyed
from verdag.engine.store import dialects
from verdag.engine.store.tables.callbacks import callback
from verdag.engine.store.tables.dags import dag, dag_version
from verdag.engine.store.tables.deadlines import deadline
from verdag.engine.store.tables.runs import dag_run, task_instance, task_try


def add_version(
    tx: Connection,
    spec: DagSpec,
    code: Code,
    source: str,
    contract: Contract | None,
    now: datetime,
    *,
    standalone: bool = False,
    code_identity: str | None = None,
) -> int:
    """The key of the version with this content, which is stored unless the latest one already has it.

    `code_identity` stands for the code in that comparison, when less than all of `code` matters.
    """
    stored = {
        "spec": msgspec.json.encode(with_hashes_keyed(spec, None) if standalone else spec).decode(),
        "contract": contract and msgspec.json.encode(contract).decode(),
        "source_sha256": hashlib.sha256(source.encode()).hexdigest(),
    }
    fingerprint = hashlib.sha256(msgspec.json.encode([stored, code_identity or code])).hexdigest()
    dialects.advisory_lock(tx, f"versions of {spec.dag_id}")
    of_dag = dag_version.c.dag_id == spec.dag_id
    latest = None if standalone else tx.scalar(select(func.max(dag_version.c.number)).where(of_dag)) or 0
    same = select(dag_version.c.key).where(
        of_dag, dag_version.c.fingerprint == fingerprint, dag_version.c.number == latest
    )
    if (key := tx.scalar(same)) is not None:
        return int(key)
    row = insert(dag_version).values(
        uid=uuid.uuid4().hex,
        dag_id=spec.dag_id,
        number=None if latest is None else latest + 1,
        fingerprint=fingerprint,
        spec_hash=spec_hash(spec),
        graph_revision=graph_revision(spec),
        code=code,
        bundle_name=code.bundle_name,
        bundle_version=code.commit,
        bundle_url=code.bundle and code.bundle.url,
        source=source,
        created_at=now,
        **stored,
    )
    return int(tx.execute(row.returning(dag_version.c.key)).scalar_one())


def differ_only_in_commit(tx: Connection, key: int, other: int) -> bool:
    compared = select(*dag_version.c["code", "spec", "contract", "bundle_name"])
    rows = tx.execute(compared.where(dag_version.c.key.in_([key, other]))).all()
    contents = {(code.file, code.digest, *rest) for code, *rest in rows}
    return len(contents) == 1 and all(row.code.bundle_snapshot for row in rows)


def drop_if_unused(tx: Connection, key: int, *, number_goes_to: int | None = None) -> None:
    """Deletes a superseded version that no run has or had. Its successor may take over its number."""
    this = dag_version.c.key == key
    unused = [~exists().where(table.c.version_key == key) for table in (dag, dag_run, deadline, callback)]
    # A try can have had it only if its run has since moved on, and a clear is what moves a run.
    cleared = select(dag_run.c.key).where(dag_run.c.dag_id == dag_version.c.dag_id, dag_run.c.clear_number > 0)
    for tries in (task_try, task_instance):
        unused.append(~exists().where(tries.c.run_key.in_(cleared.correlate(dag_version)), tries.c.version_key == key))
    number = tx.scalar(delete(dag_version).where(this, *unused).returning(dag_version.c.number))
    if number and number_goes_to:
        successor = (dag_version.c.key == number_goes_to) & (dag_version.c.number == number + 1)
        tx.execute(update(dag_version).where(successor).values(number=number))


def read_version(tx: Connection, key: int) -> Version:
    columns = [column for column in dag_version.c if column.name != "source"]
    row = tx.execute(select(*columns).where(dag_version.c.key == key)).one_or_none()
    if row is None:
        raise NotFound("That version of the DAG is no longer stored.")
    name = f"The stored spec of `{row.dag_id}`"
    return Version(
        key=key,
        uid=row.uid,
        number=row.number,
        spec=parse_spec(row.spec, name),
        spec_hash=row.spec_hash,
        code=row.code,
        source_sha256=row.source_sha256,
        contract=row.contract and parse_contract(row.contract.encode(), f"The stored contract of `{row.dag_id}`"),
        created_at=row.created_at,
    )


def read_code(tx: Connection, key: int) -> Code:
    code: Code = tx.execute(select(dag_version.c.code).where(dag_version.c.key == key)).scalar_one()
    return code


def read_source(tx: Connection, key: int) -> str:
    return str(tx.execute(select(dag_version.c.source).where(dag_version.c.key == key)).scalar_one())
