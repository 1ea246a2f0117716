"""The DAG bundles that are served, and the version of each that all servers go by."""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct
from sqlalchemy import Connection, select, union, update

from verdag.core.model.dag_bundles import BundleVersion
from verdag.engine.store import dialects
from verdag.engine.store.tables.dags import dag_bundle, dag_file, import_error


class StoredBundle(Struct, frozen=True):
    name: str
    is_active: bool
    revision: int
    config_digest: str
    configured_by: str | None
    folder: str | None
    fetched: BundleVersion | None
    refreshed_at: datetime | None
    refresh_asked: bool


_BUNDLES = select(*(dag_bundle.c[name] for name in StoredBundle.__struct_fields__))


def lock(tx: Connection) -> None:
    """Taken by whoever changes a bundle or stores its DAGs, so that no DAG is stored from a superseded commit."""
    dialects.advisory_lock(tx, "publishing")


def read_bundles(tx: Connection) -> dict[str, StoredBundle]:
    return {row.name: StoredBundle(*row) for row in tx.execute(_BUNDLES.order_by(dag_bundle.c.name))}


def find_bundle(tx: Connection, name: str) -> StoredBundle | None:
    row = tx.execute(_BUNDLES.where(dag_bundle.c.name == name)).first()
    return StoredBundle(*row) if row else None


def has_revision(tx: Connection, name: str, revision: int) -> bool:
    return bool(tx.scalar(select(dag_bundle.c.revision).where(dag_bundle.c.name == name)) == revision)


def configure(tx: Connection, name: str, config_digest: str, folder: str | None, by: str | None) -> None:
    """A bundle that is fetched has no `folder`, and keeps its last files until a fetch succeeds."""
    before = find_bundle(tx, name)
    is_same = before and before.is_active and before.config_digest == config_digest
    values = {
        "is_active": True,
        "revision": before.revision + (not is_same) if before else 1,
        "config_digest": config_digest,
        "configured_by": by,
        "folder": folder,
        "fetched": before.fetched if before and before.is_active and not folder else None,
        "refreshed_at": before.refreshed_at if before and is_same else None,
        "refresh_asked": bool(before and before.refresh_asked and not folder),
    }
    row = dialects.insert_into(tx, dag_bundle).values(name=name, **values)
    tx.execute(row.on_conflict_do_update(index_elements=[dag_bundle.c.name], set_=values))


def deactivate_all_but(tx: Connection, names: Collection[str]) -> list[str]:
    """Gives the other bundles that still have files or import errors."""
    values = {"is_active": False, "revision": dag_bundle.c.revision + 1, "refresh_asked": False}
    tx.execute(update(dag_bundle).where(dag_bundle.c.name.not_in(names), dag_bundle.c.is_active).values(values))
    return sorted(set(tx.scalars(union(select(dag_file.c.bundle), select(import_error.c.bundle)))).difference(names))


def advance(tx: Connection, seen: StoredBundle, fetched: BundleVersion, now: datetime) -> bool:
    """`seen` was read before the fetch began. If the bundle has changed since, this fetch may be the older one."""
    values = {"fetched": fetched, "revision": seen.revision + (fetched != seen.fetched), "refreshed_at": now}
    unchanged = (dag_bundle.c.name == seen.name) & (dag_bundle.c.revision == seen.revision)
    return tx.execute(update(dag_bundle).where(unchanged).values(values)).rowcount == 1


def ask_to_refresh(tx: Connection, name: str) -> bool:
    """Whether it is a bundle that is fetched. A server does that once it is woken."""
    is_fetched = dag_bundle.c.is_active & dag_bundle.c.folder.is_(None)
    return (
        tx.execute(update(dag_bundle).where(dag_bundle.c.name == name, is_fetched), {"refresh_asked": True}).rowcount
        == 1
    )


def end_request(tx: Connection, name: str) -> None:
    tx.execute(update(dag_bundle).where(dag_bundle.c.name == name).values(refresh_asked=False))
