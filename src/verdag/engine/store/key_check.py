"""Keeps a database from holding secrets under two keys, of which no process could read both."""

from sqlalchemy import Connection, select

from verdag.engine.secret_key import Cipher
from verdag.engine.store.tables.configuration import connection, variable

_SAMPLES = [
    select(column).where(column.is_not(None)).limit(1)
    for column in (connection.c.encrypted_password, connection.c.encrypted_extra, variable.c.encrypted_value)
]


def check_key(tx: Connection, cipher: Cipher) -> None:
    """Raises `WrongKey` unless the cipher can read what is already stored."""
    sample = next(filter(None, map(tx.scalar, _SAMPLES)), None)
    cipher.decrypt(sample, "What the database holds")
