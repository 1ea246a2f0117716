"""Assets, their aliases, and the DAGs that name them."""

import hashlib
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, and_, delete, exists, false, insert, select, update

from verdag.core.model import limits
from verdag.core.model.assets import mentions
from verdag.core.model.errors import LimitExceeded
from verdag.core.model.listeners import AliasCall, AssetCall, AssetSnapshot, Hook, ProjectCall
from verdag.core.model.schedule import Asset, AssetAlias
from verdag.core.model.spec import DagSpec
from verdag.engine.store import dialects, listeners
from verdag.engine.store.tables.schedules import (
    alias_asset,
    asset,
    asset_alias,
    asset_reference,
    asset_state,
    queued_event,
)


class StoredAsset(Struct, frozen=True):
    key: int
    name: str
    uri: str
    group: str
    extra: dict[str, Any]

    @property
    def snapshot(self) -> AssetSnapshot:
        return AssetSnapshot(**msgspec.structs.asdict(self))


ASSET_COLUMNS = [asset.c[name] for name in StoredAsset.__struct_fields__]


class StateOf(NamedTuple):
    identity: str
    standalone: bool


def identity_of(name: str | None, uri: str | None) -> str:
    return hashlib.sha256(msgspec.json.encode([name, uri])).hexdigest()


def refers_to(name: Any, uri: Any) -> ColumnElement[bool]:
    """Whether a row of `asset_reference` means this asset. The arguments may be values or columns."""
    row = asset_reference.c
    by_name = (row.name == name) & (row.uri.is_(None) | (row.uri == uri))
    return and_(row.is_alias == false(), by_name | ((row.uri == uri) & row.name.is_(None)))


def declare(tx: Connection, spec: DagSpec, now: datetime) -> None:
    """Replaces what a DAG says of assets with what this version of it says."""
    tx.execute(delete(asset_reference).where(asset_reference.c.dag_id == spec.dag_id))
    queued = queued_event.c.dag_id == spec.dag_id
    if spec.asset_condition:
        tx.execute(update(queued_event).where(queued).values(weighed=False))
    else:
        tx.execute(delete(queued_event).where(queued))
    named = list(mentions(spec))
    hooks = listeners.hooks_for(tx) if named else frozenset()
    created: list[ProjectCall] = []
    for each in sorted({each for _, _, each in named}, key=repr):  # in one order, so that no two servers deadlock
        if isinstance(each, AssetAlias):
            if Hook.ALIAS_CREATED in hooks and not tx.scalar(select(exists().where(asset_alias.c.name == each.name))):
                created.append(AliasCall(Hook.ALIAS_CREATED, each.name))
            alias_key(tx, each.name)
        elif each.name and each.uri:
            is_news = Hook.ASSET_CREATED in hooks and not find_asset(tx, each)
            stored = put_asset(tx, each, spec.about.asset_extras.get(each.name, {}), now)
            created += [AssetCall(Hook.ASSET_CREATED, stored.snapshot)] * is_news
    listeners.tell_of_assets(tx, created, now)
    rows = [
        {
            "role": role,
            "task_id": task_id,
            "is_alias": isinstance(each, AssetAlias),
            "name": each.name,
            "uri": getattr(each, "uri", None),
        }
        for role, task_id, each in named
    ]
    if rows:
        tx.execute(insert(asset_reference).values(dag_id=spec.dag_id, created_at=now), rows)


def put_asset(tx: Connection, defined: Asset, extra: dict[str, Any], now: datetime) -> StoredAsset:
    """A definition that leaves the group or `extra` out does not undo one that gave them."""
    identity = identity_of(defined.name, defined.uri)
    this = asset.c.identity == identity
    values = {"name": defined.name, "uri": defined.uri, "group": defined.group, "extra": extra}
    if not (row := tx.execute(select(*ASSET_COLUMNS).where(this)).first()):
        new = dialects.insert_into(tx, asset).values(identity=identity, created_at=now, updated_at=now, **values)
        tx.execute(new.on_conflict_do_nothing())
        row = tx.execute(select(*ASSET_COLUMNS).where(this)).one()
    group = row.group if defined.group == Asset().group else defined.group
    stored = StoredAsset(row.key, row.name, row.uri, group, extra or row.extra)
    if stored != StoredAsset(*row):
        tx.execute(update(asset).where(this).values(group=stored.group, extra=stored.extra, updated_at=now))
    return stored


def find_asset(tx: Connection, wanted: Asset) -> StoredAsset | None:
    """Of several with that name or URI, one that a DAG still defines, and then the newest."""
    same = [asset.c[field] == value for field in ("name", "uri") if (value := getattr(wanted, field)) is not None]
    if not same:
        return None
    defined = exists().where(asset_reference.c.name == asset.c.name, asset_reference.c.uri == asset.c.uri)
    row = tx.execute(select(*ASSET_COLUMNS).where(*same).order_by(defined.desc(), asset.c.key.desc()).limit(1)).first()
    return StoredAsset(*row) if row else None


def read_asset(tx: Connection, key: int) -> StoredAsset | None:
    row = tx.execute(select(*ASSET_COLUMNS).where(asset.c.key == key)).first()
    return StoredAsset(*row) if row else None


def assets_of_alias(tx: Connection, name: str) -> list[StoredAsset]:
    query = select(*ASSET_COLUMNS).select_from(asset.join(alias_asset).join(asset_alias))
    return [StoredAsset(*row) for row in tx.execute(query.where(asset_alias.c.name == name).order_by(asset.c.key))]


def alias_key(tx: Connection, name: str) -> int:
    """The alias is stored if it is new."""
    query = select(asset_alias.c.key).where(asset_alias.c.name == name)
    if (key := tx.scalar(query)) is None:
        tx.execute(dialects.insert_into(tx, asset_alias).values(name=name).on_conflict_do_nothing())
        key = tx.execute(query).scalar_one()
    return int(key)


def read_state(tx: Connection, of: StateOf, key: str) -> tuple[Any] | None:
    """The value is in a tuple, since it may be None itself."""
    row = tx.execute(select(asset_state.c.value).filter_by(**of._asdict(), key=key)).first()
    return (row.value,) if row else None


def write_state(tx: Connection, of: StateOf, key: str, value: Any, now: datetime) -> None:
    if len(key) > limits.KEY_CHARS:
        raise LimitExceeded(f"The key is over {limits.KEY_CHARS} characters long.", "Shorten it.")
    values = {"value": value, "updated_at": now}
    row = dialects.insert_into(tx, asset_state).values(**of._asdict(), key=key, **values)
    tx.execute(row.on_conflict_do_update(index_elements=asset_state.primary_key.columns, set_=values))


def delete_state(tx: Connection, of: StateOf, key: str | None) -> None:
    """Without a key, all of it."""
    tx.execute(delete(asset_state).filter_by(**of._asdict(), **({} if key is None else {"key": key})))
