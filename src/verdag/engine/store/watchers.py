"""Asset watchers: which are to run, who runs each, and how they do."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, and_, delete, exists, false, insert, select, update

from verdag.core.model.schedule import Asset
from verdag.core.model.spec import DagSpec
from verdag.engine.store import assets, dialects
from verdag.engine.store.assets import ASSET_COLUMNS, StoredAsset
from verdag.engine.store.tables.dags import dag
from verdag.engine.store.tables.runs import owner
from verdag.engine.store.tables.schedules import asset, asset_reference
from verdag.engine.store.tables.watchers import asset_watcher, watcher_claim


class ActiveWatcher(NamedTuple):
    dag_id: str  # whose file defines it
    position: int
    name: str
    trigger: str
    created_at: datetime
    failure: str | None
    failed_at: datetime | None
    version_key: int


_consumer = dag.alias("consumer")
# As in Airflow, a schedule that only refers to the asset, by `Asset.ref` or through an alias, starts no watcher.
_AWAITS = and_(
    asset_reference.c.role == "schedule",
    asset_reference.c.name == asset.c.name,
    asset_reference.c.uri == asset.c.uri,
    _consumer.c.dag_id == asset_reference.c.dag_id,
    _consumer.c.is_paused == false(),
    _consumer.c.is_stale == false(),
)
_ACTIVE = (
    select(*(asset_watcher.c[name] for name in ActiveWatcher._fields[:-1]), dag.c.version_key)
    .select_from(asset_watcher.join(asset).join(dag, dag.c.dag_id == asset_watcher.c.dag_id))
    .where(dag.c.is_stale == false(), exists().where(_AWAITS))
    .order_by(dag.c.version_key, asset_watcher.c.position)
)
# For each DAG that waits for it, each watcher that fails.
FAILING = (
    select(_consumer.c.dag_id, _consumer.c.display_name, *asset_watcher.c["name", "failure", "failed_at"])
    .select_from(asset_watcher.join(asset).join(dag, dag.c.dag_id == asset_watcher.c.dag_id))
    .where(asset_watcher.c.failure.is_not(None), dag.c.is_stale == false(), _AWAITS)
    .distinct()
)
_HAS_OWNER = watcher_claim.c.owner.in_(select(owner.c.id))


def declare(tx: Connection, spec: DagSpec, now: datetime) -> None:
    """Replaces a DAG's watchers with those of this version, whose assets must be stored."""
    tx.execute(delete(asset_watcher).where(asset_watcher.c.dag_id == spec.dag_id))
    for position, each in enumerate(spec.about.watchers):
        watched = assets.put_asset(tx, Asset(each.asset_name, each.asset_uri), {}, now)
        values = {"position": position, "asset_key": watched.key, "name": each.name, "trigger": each.trigger}
        tx.execute(insert(asset_watcher).values(dag_id=spec.dag_id, created_at=now, **values))


def active(tx: Connection) -> list[ActiveWatcher]:
    """Those of the assets on which an unpaused DAG is scheduled. The newest version's come last."""
    return [ActiveWatcher._make(row) for row in tx.execute(_ACTIVE)]


def of_asset(tx: Connection, asset_key: int) -> list[ActiveWatcher]:
    """Its active watchers, each once, however many DAGs define it."""
    rows = tx.execute(_ACTIVE.where(asset.c.key == asset_key))
    return list({(row.name, row.trigger): ActiveWatcher._make(row) for row in rows}.values())


def watched_by(tx: Connection, trigger: str) -> list[tuple[StoredAsset, str]]:
    """The assets that a trigger's event updates, each with the name of its watcher."""
    # A DAG that is paused this very moment must not cost an event that the trigger has already taken from its source.
    for query in (_ACTIVE, select().select_from(asset_watcher.join(asset))):
        named = query.with_only_columns(*ASSET_COLUMNS, asset_watcher.c.name.label("watcher"))
        if rows := tx.execute(named.where(asset_watcher.c.trigger == trigger)).all():
            break
    in_order = sorted(rows, key=lambda row: (-row.key, row.watcher), reverse=True)
    return list({row.key: (StoredAsset(*row[:-1]), row.watcher) for row in in_order}.values())


def note_event(tx: Connection, trigger: str, event_id: str) -> bool:
    """Whether the event is new."""
    dialects.advisory_lock(tx, f"watcher {trigger}")
    of_trigger = asset_watcher.c.trigger == trigger
    if tx.scalar(select(exists().where(of_trigger, asset_watcher.c.last_event == event_id))):
        return False
    tx.execute(update(asset_watcher).where(of_trigger).values(last_event=event_id))
    return True


def note_health(tx: Connection, trigger: str, failure: str | None, now: datetime) -> Sequence[Any]:
    """Gives the `dag_id` and `name` of each watcher that has only now begun or ceased to fail."""
    dialects.advisory_lock(tx, f"watcher {trigger}")
    columns, of_trigger = asset_watcher.c, asset_watcher.c.trigger == trigger
    changes = columns.failure.is_(None) if failure else columns.failure.is_not(None)
    changed = tx.execute(select(columns.dag_id, columns.name).where(of_trigger, changes).distinct()).all()
    if failure or changed:
        tx.execute(update(asset_watcher).where(of_trigger).values(failure=failure, failed_at=now if failure else None))
    return changed


def claims(tx: Connection) -> dict[str, str]:
    """By job, the server that runs it."""
    return {row.job: row.owner for row in tx.execute(select(watcher_claim).where(_HAS_OWNER))}


def claim(tx: Connection, jobs: Collection[str], by: str) -> None:
    """Takes those that no living server has."""
    dialects.advisory_lock(tx, "watcher claims")
    tx.execute(delete(watcher_claim).where(~_HAS_OWNER))
    tx.execute(dialects.insert_into(tx, watcher_claim).values(owner=by).on_conflict_do_nothing(), _named(jobs))


def release(tx: Connection, jobs: Collection[str], by: str) -> None:
    dialects.advisory_lock(tx, "watcher claims")
    tx.execute(delete(watcher_claim).where(watcher_claim.c.job.in_(jobs), watcher_claim.c.owner == by))


def _named(jobs: Collection[str]) -> list[dict[str, str]]:
    return [{"job": job} for job in jobs]
