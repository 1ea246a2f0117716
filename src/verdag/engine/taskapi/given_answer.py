"""Under `verdag tasks test` nobody waits to be asked: the answer comes from the command line, and is not stored."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.core.model.hitl import Answer, Person, resume_event
from verdag.core.model.hitl_input import typed_input
from verdag.core.model.ports import Message
from verdag.engine.taskapi import hitl
from verdag.engine.taskapi.calls import error
from verdag.reports.hitl import request_lines


class GivenAnswer:
    def __init__(self, options: Sequence[str], params: Sequence[str], user: str, say: Callable[[str], None]) -> None:
        self._options, self._params, self._user, self._say = options, params, user, say
        self._answer: Answer | None = None

    @property
    def event(self) -> Message:
        return resume_event(self._answer)

    def reply_to(self, name: str, message: Message) -> Message:
        """For one of `hitl.HANDLERS`. `name` is the instance's label."""
        if message["type"] != "CreateHITLDetailPayload":
            return hitl.as_reply(self._answer)
        try:
            self._take(name, message)
        except VerdagError as problem:
            return error("API_SERVER_ERROR", status_code=400, message=str(problem))
        return {**message, "type": "HITLDetailRequestResult"}

    def _take(self, name: str, message: Message) -> None:
        request = hitl.request_in(message)
        self._say("\n".join(request_lines(name, request)))
        if not self._options:
            raise InvalidInput("`verdag tasks test` cannot wait for an answer.", "Give it with --answer OPTION.")
        request.check_choice(self._options)
        self._answer = Answer(
            subject=request.subject,
            chosen_options=tuple(self._options),
            params_input=typed_input(request, self._params, "--answer-param"),
            responded_by=Person(self._user, self._user),
            responded_at=datetime.now(UTC),
        )
