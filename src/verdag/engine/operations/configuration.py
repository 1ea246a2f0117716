"""Changes to Variables, Connections and pools, from the API and from the command line."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, TypeVar

from sqlalchemy import Connection

from verdag.core.model.configuration import Pool, SavedConnection, Variable
from verdag.core.model.errors import NotFound
from verdag.engine.operations.operation import Operation
from verdag.engine.secret_key import Cipher
from verdag.engine.store import connections, dialects, pools, variables

Saved = TypeVar("Saved", Variable, SavedConnection, Pool)


class Editor(ABC, Generic[Saved]):
    """Making one locks its kind, so that what is read in the operation is still true when it is written.

    `verb` and `about` are for the event log, in which the API and the command line each have their own words.
    """

    kind: ClassVar[str]

    def __init__(self, op: Operation) -> None:
        self.op, self.cipher = op, Cipher(op.store.settings)
        self.lock(op.tx)

    @classmethod
    def lock(cls, tx: Connection) -> None:
        dialects.advisory_lock(tx, cls.kind)

    def save(self, new: Saved, verb: str, **about: Any) -> None:
        """Adds it, or replaces the one with its name."""
        self._save(new)
        self.op.record(f"{verb}_{self.kind.lower()}", **about)

    def delete(self, name: str, /, **about: Any) -> None:
        if not self._delete(name):
            raise self._missing(name)
        self.op.record(f"delete_{self.kind.lower()}", **about)

    @abstractmethod
    def _save(self, new: Saved) -> None: ...

    @abstractmethod
    def _delete(self, name: str) -> bool: ...

    @abstractmethod
    def _missing(self, name: str, /) -> NotFound: ...


class VariableEditor(Editor[Variable]):
    kind = "Variable"
    _missing = staticmethod(variables.missing)

    def _save(self, new: Variable) -> None:
        variables.save_variable(self.op.tx, self.cipher, new)

    def _delete(self, name: str) -> bool:
        return variables.delete_variable(self.op.tx, name)


class ConnectionEditor(Editor[SavedConnection]):
    kind = "Connection"
    _missing = staticmethod(connections.missing)

    def _save(self, new: SavedConnection) -> None:
        connections.save_connection(self.op.tx, self.cipher, new)

    def _delete(self, name: str) -> bool:
        return connections.delete_connection(self.op.tx, name)


class PoolEditor(Editor[Pool]):
    kind = "pool"
    _missing = staticmethod(pools.missing)

    def _save(self, new: Pool) -> None:
        pools.save_pool(self.op.tx, new)

    def _delete(self, name: str) -> bool:
        return pools.delete_pool(self.op.tx, name)
