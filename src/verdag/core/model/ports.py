"""The two seams between the control plane and the places where user code runs."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from verdag.core.model.attempts import Assignment, Event
from verdag.core.model.callbacks import CallbackJob
from verdag.core.model.instances import Deferral

Message = dict[str, Any]
Emit = Callable[[Event], None]


class ControlPlane(Protocol):
    """What user code may ask of the stored data: in this process, or over HTTP."""

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        """Answer one of the SDK's requests, given and returned as the SDK's own message with its `type`.

        The assignment is None while a file is being imported. A refusal is an `ErrorResponse` message.
        """


class Executor(Protocol):
    """Runs what the scheduler hands it, and tells of it through the `Emit` that it was made with.

    The scheduler calls these on its event loop, after the commit that they follow from. They must
    not block or raise. Events may be lost, late or repeated: the scheduler checks each one's token.
    """

    parallelism: int
    """How many attempts the scheduler may have queued or running here."""

    remote: bool
    """Whether agents claim its attempts. They must then send heartbeats, or be reaped."""

    claimant: str | None
    """Stored with each attempt as it is queued, so that a later owner knows where to look for it."""

    def launch(self, assignment: Assignment) -> None:
        """Start an attempt. It ends with a `Report` or `Lost`."""

    def watch(self, assignment: Assignment, deferral: Deferral) -> None:
        """Run a trigger, without a slot. It ends with `Fired` or a `Report`."""

    def cancel(self, token: str) -> None:
        """Stop an attempt or trigger, letting `on_kill` run. Its token is no longer live.

        A later attempt of the same instance waits until it has stopped.
        """

    def release(self, token: str) -> None:
        """The token is live, but its run has left this scheduler. An attempt goes on, and a trigger stops quietly."""

    def call_back(self, job: CallbackJob) -> None:
        """Have a claimed callback called. Its agent tells the store what becomes of it."""

    def adopt(self, assignments: Sequence[Assignment]) -> None:
        """Take over attempts that were queued or running under another owner.

        Carry on with each, or make sure that nothing of it runs and tell that it is `Lost`.
        """
