"""The asset watchers that servers offer to triggerers."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, delete, exists, select, update

from verdag.core.model.triggerers import WATCHER_LOG_BYTES, WatcherNews
from verdag.core.model.watchers import WatcherJob
from verdag.engine.store import dialects
from verdag.engine.store.tables.runs import owner
from verdag.engine.store.tables.triggerers import watcher_offer


class Offer(NamedTuple):
    token: str
    triggerer: str | None
    owner: str
    stop_for_good: bool | None
    failure: str | None
    has_owner: bool
    has_log: bool

    @property
    def is_withdrawn(self) -> bool:
        return self.stop_for_good is not None or not self.has_owner

    @property
    def is_to_run(self) -> bool:
        return not self.is_withdrawn and self.failure is None


def read_offers(tx: Connection) -> list[Offer]:
    stored = (watcher_offer.c[name] for name in Offer._fields[:-2])
    query = select(*stored, exists().where(owner.c.id == watcher_offer.c.owner), watcher_offer.c.log != b"")
    return [Offer._make(row) for row in tx.execute(query.order_by(watcher_offer.c.token))]


def offer(tx: Connection, job: WatcherJob, by: str) -> None:
    row = {"token": job.token, "owner": by, "job": msgspec.json.encode(job).decode(), "log": b""}
    tx.execute(dialects.insert_into(tx, watcher_offer).on_conflict_do_nothing(), row)


def read_job(tx: Connection, token: str) -> WatcherJob:
    text = tx.execute(select(watcher_offer.c.job).where(watcher_offer.c.token == token)).scalar_one()
    return msgspec.json.decode(text, type=WatcherJob)


def claim(tx: Connection, tokens: Collection[str], by: str) -> None:
    free = watcher_offer.c.token.in_(tokens) & watcher_offer.c.triggerer.is_(None)
    tx.execute(update(watcher_offer).where(free).values(triggerer=by))


def is_claimed(tx: Connection, token: str) -> bool:
    return tx.scalar(select(watcher_offer.c.triggerer).where(watcher_offer.c.token == token)) is not None


def withdraw(tx: Connection, token: str, *, for_good: bool) -> None:
    tx.execute(update(watcher_offer).where(watcher_offer.c.token == token).values(stop_for_good=for_good))


def remove(tx: Connection, tokens: Collection[str]) -> None:
    if tokens:
        tx.execute(delete(watcher_offer).where(watcher_offer.c.token.in_(tokens)))


def note_stopped(tx: Connection, tokens: Collection[str]) -> None:
    """Their servers remove them, once they have their logs."""
    if tokens:
        tx.execute(update(watcher_offer).where(watcher_offer.c.token.in_(tokens)).values(triggerer=None))


def hear(tx: Connection, token: str, news: WatcherNews) -> None:
    this = watcher_offer.c.token == token
    kept = tx.scalar(select(watcher_offer.c.log).where(this).with_for_update()) or b""
    values: dict[str, object] = {"log": kept + news.log if len(kept) < WATCHER_LOG_BYTES else kept}
    tx.execute(update(watcher_offer).where(this).values(values | ({"failure": news.failure} if news.failure else {})))


def take_log(tx: Connection, token: str) -> bytes:
    this = watcher_offer.c.token == token
    lines: bytes = tx.scalar(select(watcher_offer.c.log).where(this).with_for_update()) or b""
    tx.execute(update(watcher_offer).where(this).values(log=b""))
    return lines
