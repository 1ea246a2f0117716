"""Users, and the tokens that they have given up."""

from datetime import datetime
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import Connection, delete, select, update

from verdag.core.model.users import User
from verdag.engine.store import dialects
from verdag.engine.store.tables.access import account, revoked_token


def add_user(tx: Connection, user: User) -> bool:
    """False if the name is taken."""
    statement = dialects.insert_into(tx, account).on_conflict_do_nothing().returning(account.c.name)
    return tx.scalar(statement, asdict(user)) is not None


def find_user(tx: Connection, name: str) -> User | None:
    row = tx.execute(select(account).where(account.c.name == name)).first()
    return User(**row._asdict()) if row else None


def list_users(tx: Connection) -> list[User]:
    return [User(**row._asdict()) for row in tx.execute(select(account).order_by(account.c.name))]


def change_user(tx: Connection, name: str, **values: Any) -> None:
    tx.execute(update(account).where(account.c.name == name).values(**values))


def delete_user(tx: Connection, name: str) -> None:
    tx.execute(delete(account).where(account.c.name == name))


def revoke_token(tx: Connection, token_id: str, expires_at: datetime, now: datetime) -> None:
    tx.execute(delete(revoked_token).where(revoked_token.c.expires_at < now))
    tx.execute(
        dialects.insert_into(tx, revoked_token).on_conflict_do_nothing(), {"id": token_id, "expires_at": expires_at}
    )


def is_revoked(tx: Connection, token_id: str) -> bool:
    return tx.scalar(select(revoked_token.c.id).where(revoked_token.c.id == token_id)) is not None
