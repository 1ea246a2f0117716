"""DAG bundles, with their files."""

from typing import Any

from sqlalchemy import Connection, Row, false, func, select, union

from verdag.core.model.errors import NotFound
from verdag.engine.store.dag_files import FETCH
from verdag.engine.store.queries.listing import Listing
from verdag.engine.store.tables.dags import dag, dag_bundle, dag_file, dag_version, import_error

_LIVE = dag.c.is_stale == false()
_IMPORTED_AT = select(func.max(dag_file.c.compiled_at)).where(dag_file.c.bundle == dag_bundle.c.name).scalar_subquery()
_ERRORS = select(import_error.c.message).where(import_error.c.bundle == dag_bundle.c.name)
_VERSION = (  # the one that its DAGs have
    select(func.max(dag_version.c.bundle_version))
    .join_from(dag, dag_version)
    .where(dag.c.bundle == dag_bundle.c.name, _LIVE)
    .scalar_subquery()
)
_REFRESHED_AT = func.coalesce(dag_bundle.c.refreshed_at, _IMPORTED_AT)  # a folder is never fetched

BUNDLES = Listing(
    rows=select(
        *dag_bundle.c["name", "is_active", "folder", "fetched"],
        _REFRESHED_AT.label("last_refreshed"),
        select(func.count()).where(dag.c.bundle == dag_bundle.c.name, _LIVE).scalar_subquery().label("dag_count"),
        _ERRORS.with_only_columns(func.count()).scalar_subquery().label("import_error_count"),
        _ERRORS.where(import_error.c.file == FETCH).scalar_subquery().label("fetch_error"),
    ),
    identity=[dag_bundle.c.name],
    default_order=["name"],
    filters={},
    orders={
        "name": [],
        "active": [dag_bundle.c.is_active],
        "version": [_VERSION],
        "last_refreshed": [_REFRESHED_AT],
    },
)

_files = union(
    select(dag.c.bundle, dag.c.file).where(_LIVE, dag.c.file.is_not(None)),
    select(import_error.c.bundle, import_error.c.file),
).subquery()


def _of_dags(value: Any, *conditions: Any) -> Any:
    return (
        select(value).where(dag.c.bundle == _files.c.bundle, dag.c.file == _files.c.file, *conditions).scalar_subquery()
    )


_ERROR_OF_FILE = (import_error.c.bundle == _files.c.bundle) & (import_error.c.file == _files.c.file)

FILES = Listing(
    rows=select(
        _files,
        _of_dags(func.count(), _LIVE).label("dag_count"),
        _of_dags(func.max(dag.c.parsed_at)).label("last_parsed_time"),
        _of_dags(func.max(dag.c.parse_seconds), _LIVE).label("last_parse_duration"),
        select(func.count()).where(_ERROR_OF_FILE).scalar_subquery().label("import_error_count"),
    ),
    identity=[_files.c.file],
    filters={},
    orders={"id": []},
)


def bundle_row(tx: Connection, name: str) -> Row[Any]:
    if row := BUNDLES.first(tx, name=name):
        return row
    raise NotFound(f"The DAG bundle `{name}` was not found.")


def count_failing(tx: Connection) -> int:
    """The bundles whose last fetch failed."""
    return tx.scalar(select(func.count()).where(import_error.c.file == FETCH)) or 0
