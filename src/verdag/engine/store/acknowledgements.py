"""Acknowledgements of false greens. Each belongs to one verdict, and lapses when the run is judged again."""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, ScalarSelect, delete, func, select

from verdag.engine.store import dialects
from verdag.engine.store.tables.acknowledgements import acknowledgement
from verdag.engine.store.tables.runs import verdict


class Acknowledgement(Struct, frozen=True):
    user: str | None
    note: str
    created_at: datetime


def latest_verdict_key(run_key: ColumnElement[int] | int) -> ScalarSelect[int]:
    of_run = verdict.alias()
    return select(func.max(of_run.c.key)).where(of_run.c.run_key == run_key).correlate_except(of_run).scalar_subquery()


IN_FORCE = acknowledgement.c.verdict_key == latest_verdict_key(acknowledgement.c.run_key)


def read_latest_verdict_key(tx: Connection, run_key: int) -> int:
    return tx.execute(select(latest_verdict_key(run_key))).scalar_one()


def read_acknowledgements(tx: Connection, run_keys: Collection[int]) -> dict[int, Acknowledgement]:
    """Those in force, by run."""
    columns = [acknowledgement.c[name] for name in Acknowledgement.__struct_fields__]
    query = select(acknowledgement.c.run_key, *columns).where(acknowledgement.c.run_key.in_(run_keys), IN_FORCE)
    return {run_key: Acknowledgement(*fields) for run_key, *fields in tx.execute(query)}


def set_acknowledgement(tx: Connection, run_key: int, verdict_key: int, given: Acknowledgement) -> None:
    tx.execute(dialects.upsert(acknowledgement), {"run_key": run_key, "verdict_key": verdict_key, **asdict(given)})


def delete_acknowledgement(tx: Connection, run_key: int) -> bool:
    """Whether one was in force."""
    return tx.execute(delete(acknowledgement).where(acknowledgement.c.run_key == run_key, IN_FORCE)).rowcount == 1
