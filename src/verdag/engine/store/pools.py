"""Pools. Change them in `store.write(wake=True)`, since tasks may be waiting for a slot."""

from msgspec.structs import asdict
from sqlalchemy import Connection, delete, select

from verdag.core.model import limits
from verdag.core.model.configuration import UNLIMITED, Pool, check_name, check_texts
from verdag.core.model.errors import InvalidInput, NotFound
from verdag.core.model.spec import DEFAULT_POOL
from verdag.engine.store.dialects import upsert
from verdag.engine.store.tables.configuration import pool

_SAVE = upsert(pool)


def all_pools(tx: Connection) -> list[Pool]:
    return [Pool(**row._asdict()) for row in tx.execute(select(pool).order_by(pool.c.name))]


def find_pool(tx: Connection, name: str) -> Pool | None:
    row = tx.execute(select(pool).where(pool.c.name == name)).first()
    return Pool(**row._asdict()) if row else None


def missing(name: str) -> NotFound:
    return NotFound(f"There is no pool `{name}`.", "See `verdag pools list`; names are case-sensitive.")


def save_pool(tx: Connection, new: Pool) -> None:
    """Adds it, or replaces the one with its name."""
    check_name(new.name, "The pool's name")
    check_texts(new, f"The pool {new.name!r}", limits.CONF_BYTES)
    if not UNLIMITED <= new.slots < 2**31:
        raise InvalidInput(f"The pool `{new.name}` cannot have {new.slots} slots.", "Give a count, or -1 for no limit.")
    tx.execute(_SAVE, asdict(new))


def delete_pool(tx: Connection, name: str) -> bool:
    if name == DEFAULT_POOL:
        raise InvalidInput(f"`{DEFAULT_POOL}` cannot be deleted.", "Change its slots instead.")
    return tx.execute(delete(pool).where(pool.c.name == name)).rowcount > 0
