"""Hands each request to its handler, and turns what goes wrong into a reply."""

import asyncio
import logging
from collections.abc import Callable
from datetime import UTC, datetime

from verdag.core.model.attempts import Assignment
from verdag.core.model.errors import Conflict, LimitExceeded, NotFound, StoreUnavailable, Unsupported, VerdagError
from verdag.core.model.ports import Message
from verdag.engine.secret_key import Cipher
from verdag.engine.store.database import Store
from verdag.engine.taskapi import (
    assets,
    callbacks,
    configuration,
    hitl,
    items,
    other_runs,
    own_instance,
    purging,
    watchers,
    xcoms,
)
from verdag.engine.taskapi.calls import Call, Handler, error
from verdag.engine.taskapi.sequences import Sequences

log = logging.getLogger(__name__)

HANDLERS: dict[str, Handler] = (
    xcoms.HANDLERS | own_instance.HANDLERS | configuration.HANDLERS | other_runs.HANDLERS | assets.HANDLERS
) | items.HANDLERS
HANDLERS |= hitl.HANDLERS
ANSWERED = frozenset(HANDLERS)  # of the SDK's requests
HANDLERS |= purging.HANDLERS | callbacks.HANDLERS | watchers.HANDLERS
RETRY_SECONDS = 1.0
_STATUS = ((NotFound, 404), (Conflict, 409), (LimitExceeded, 413), (Unsupported, 501))


def as_error(problem: VerdagError) -> Message:
    status = next((status for cause, status in _STATUS if isinstance(problem, cause)), 400)
    return error("API_SERVER_ERROR", status_code=status, message=str(problem))


class TaskApi:
    """A `ControlPlane` over the store.

    The SDK raises only an error that comes in a frame's `error` field. One of the kind
    `API_SERVER_ERROR` belongs there, and every other reply in the frame's body.
    """

    def __init__(self, store: Store, clock: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self._store = store
        self._clock = clock
        self._cipher = Cipher(store.settings)
        self._sequences = Sequences()

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        """While the database is away the task waits, and does not fail."""
        told = False
        while True:
            try:
                return self.answer(assignment, request)
            except StoreUnavailable as outage:
                if not told:
                    log.warning("%s waits for the database. %s", request["type"], outage)
                    told = True
            await asyncio.sleep(RETRY_SECONDS)

    def answer(self, assignment: Assignment | None, request: Message) -> Message | None:
        """Any thread may call this. It raises only `StoreUnavailable`, after which asking again is safe."""
        kind = str(request.get("type"))
        try:
            if kind not in HANDLERS:
                raise Unsupported(f"Verdag does not answer the request {kind}.")
            return HANDLERS[kind](Call(self._store, assignment, self._clock(), self._cipher, self._sequences), request)
        except StoreUnavailable:
            raise
        except VerdagError as problem:
            if kind in ("GetVariable", "GetConnection"):
                # Here the SDK takes any other error for "not set", and the task would go on with its default.
                log.error("%s", problem)
                return error("PERMISSION_DENIED", message=str(problem))
            return as_error(problem)
        except Exception as problem:  # a task that waits for its reply must get one
            log.exception("Could not answer %s", kind)
            return error("API_SERVER_ERROR", status_code=500, message=f"{kind} failed with {type(problem).__name__}.")
