"""Tells an outage, which waiting cures, from a refusal of what was sent, which would be refused again.

It goes by SQLSTATE and by SQLite's result codes. The drivers' classes mislead in both directions: an index row that is
too large is an `OperationalError`, and a read-only transaction is an `InternalError`.
"""

import sqlite3
from enum import Enum, auto

from sqlalchemy import exc

from verdag.core.model.errors import InvalidInput, LimitExceeded, StoreLocked, StoreUnavailable, VerdagError

FROM_DRIVERS = (exc.DBAPIError, exc.TimeoutError, sqlite3.Error, OverflowError)


class Failure(Enum):
    OUTAGE = auto()
    READ_ONLY = auto()
    NOT_ALLOWED = auto()
    LOCKED = auto()
    CLASH = auto()
    TOO_LARGE = auto()
    BAD_VALUE = auto()
    DAMAGED = auto()


_ERRORS: dict[Failure, tuple[type[VerdagError], str]] = {
    Failure.OUTAGE: (
        StoreUnavailable,
        "Check that it is running and has disk space, and that VERDAG_DATABASE_URL is right.",
    ),
    Failure.READ_ONLY: (
        StoreUnavailable,
        "Unless a failover is under way, make it writable, or point VERDAG_DATABASE_URL at the primary.",
    ),
    Failure.NOT_ALLOWED: (StoreUnavailable, "Check the user and password in VERDAG_DATABASE_URL, and its privileges."),
    Failure.LOCKED: (StoreLocked, "If that lasts, resume or end the process that holds the lock."),
    Failure.CLASH: (StoreUnavailable, "Try again."),
    Failure.TOO_LARGE: (LimitExceeded, "Use a shorter name or key, or send less at once."),
    Failure.BAD_VALUE: (InvalidInput, "Use a number in the usual range, and text without NUL characters."),
    Failure.DAMAGED: (InvalidInput, "Restore it from a backup."),
}

# A whole code, or the two characters of its class.
_SQLSTATES = {
    "08": Failure.OUTAGE,  # connection_exception, which PgBouncer gives for all its own errors
    "22": Failure.BAD_VALUE,  # data_exception
    "25006": Failure.READ_ONLY,  # read_only_sql_transaction
    "25P03": Failure.OUTAGE,  # idle_in_transaction_session_timeout
    "25P04": Failure.OUTAGE,  # transaction_timeout
    "28": Failure.NOT_ALLOWED,  # invalid_authorization_specification
    "3D000": Failure.OUTAGE,  # invalid_catalog_name, as while it is being restored
    "40": Failure.CLASH,  # transaction_rollback: a deadlock, or a conflict with recovery
    "42501": Failure.NOT_ALLOWED,  # insufficient_privilege
    "53": Failure.OUTAGE,  # insufficient_resources: disk, memory or connections
    "54": Failure.TOO_LARGE,  # program_limit_exceeded
    "55P03": Failure.LOCKED,  # lock_not_available
    "57": Failure.OUTAGE,  # operator_intervention: a cancel, a shutdown or a crash
    "58": Failure.OUTAGE,  # system_error, such as of I/O
    "72000": Failure.CLASH,  # snapshot_too_old
    "XX001": Failure.DAMAGED,  # data_corrupted
    "XX002": Failure.DAMAGED,  # index_corrupted
}
_SQLITE_CODES = {
    sqlite3.SQLITE_BUSY: Failure.LOCKED,
    sqlite3.SQLITE_LOCKED: Failure.LOCKED,
    sqlite3.SQLITE_READONLY: Failure.READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: Failure.OUTAGE,
    sqlite3.SQLITE_FULL: Failure.OUTAGE,
    sqlite3.SQLITE_INTERRUPT: Failure.OUTAGE,
    sqlite3.SQLITE_IOERR: Failure.OUTAGE,
    sqlite3.SQLITE_NOMEM: Failure.OUTAGE,
    sqlite3.SQLITE_PERM: Failure.OUTAGE,
    sqlite3.SQLITE_PROTOCOL: Failure.OUTAGE,
    sqlite3.SQLITE_TOOBIG: Failure.TOO_LARGE,
    sqlite3.SQLITE_CORRUPT: Failure.DAMAGED,
    sqlite3.SQLITE_NOTADB: Failure.DAMAGED,
}
# SQLite and libpq have no code for these.
_TOO_MANY_VALUES = ("too many SQL variables", "Expression tree is too large", "number of parameters must be between")


def classify(error: Exception) -> Failure | None:
    """None for what can only be a bug of ours, such as a broken constraint."""
    cause = getattr(error, "orig", error)
    if state := getattr(cause, "sqlstate", None):
        known = _SQLSTATES.get(state) or _SQLSTATES.get(state[:2])
        return known or (Failure.OUTAGE if getattr(error, "connection_invalidated", False) else None)
    if any(words in str(cause) for words in _TOO_MANY_VALUES):
        return Failure.TOO_LARGE
    if isinstance(cause, sqlite3.Error):
        return _SQLITE_CODES.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)  # the rest is an extended code
    if isinstance(error, exc.DataError) or (isinstance(error, OverflowError) and "SQLite" in str(error)):
        return Failure.BAD_VALUE  # the driver would not send it
    # With no SQLSTATE the server has said nothing, so it is the connection that failed.
    return Failure.OUTAGE if isinstance(error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError) else None


def as_error(failure: Failure, database: str, cause: str) -> VerdagError:
    kind, remedy = _ERRORS[failure]
    verb = "store that in" if failure in (Failure.TOO_LARGE, Failure.BAD_VALUE) else "use"
    return kind(f"Cannot {verb} {database}: {cause}.", remedy)


def first_line(error: Exception) -> str:
    cause = getattr(error, "orig", error)
    return (str(cause).strip() or type(cause).__name__).splitlines()[0].rstrip(".")
