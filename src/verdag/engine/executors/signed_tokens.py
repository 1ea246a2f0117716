"""Signed tokens that say what an agent may do. Every server with the same secret honours them."""

import time

import jwt
import msgspec
from msgspec import Struct

from verdag.engine import secret_key
from verdag.settings import Settings

_AFTER_ATTEMPT_SECONDS = 15 * 60  # a task's callbacks have ten minutes
_WARM_POD_SECONDS = 24 * 60 * 60


class ForAttempt(Struct, frozen=True, tag="attempt"):
    """Speaks for one attempt: while that is live, and until `expires` for what comes after its end."""

    token: str
    run_key: int
    task_id: str
    map_index: int
    try_number: int
    expires: int = msgspec.field(default_factory=lambda: int(time.time()) + _AFTER_ATTEMPT_SECONDS)
    project: str | None = None  # the digest of the project's snapshot when the attempt was granted

    def renewed(self) -> "ForAttempt":
        return ForAttempt(self.token, self.run_key, self.task_id, self.map_index, self.try_number, project=self.project)


class ForPod(Struct, frozen=True, tag="pod"):
    """May claim one attempt."""

    pod: str
    token: str


class ForWarmPod(Struct, frozen=True, tag="warm"):
    """May claim the attempts of one DAG version."""

    pod: str
    version_key: int
    expires: int = msgspec.field(default_factory=lambda: int(time.time()) + _WARM_POD_SECONDS)


class ForJob(Struct, frozen=True, tag="job"):
    """Speaks for one callback or watcher, while a triggerer has it."""

    token: str
    snapshots: dict[str, tuple[str, str | None]]  # by the digest that is sent, those of a version and of the project


Ticket = ForAttempt | ForPod | ForWarmPod | ForJob


class SignedTokens:
    def __init__(self, settings: Settings) -> None:
        self._key = secret_key.derive(settings, "agents")

    def sign(self, ticket: Ticket) -> str:
        return jwt.encode(msgspec.to_builtins(ticket), self._key, "HS256")

    def read(self, text: str) -> Ticket | None:
        try:
            ticket: Ticket = msgspec.convert(jwt.decode(text, self._key, ["HS256"]), Ticket)
        except (jwt.InvalidTokenError, msgspec.ValidationError):
            return None
        return ticket
