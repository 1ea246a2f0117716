"""What an answer does to the instance that asked, whether a person gave it or a timeout."""

from datetime import datetime
from typing import Any

from msgspec.structs import replace

from verdag.core.model.hitl import Answer, resume_event
from verdag.core.model.instances import AFTER_ATTEMPT, Instance, Resumption
from verdag.core.model.reasons import Reason, Why
from verdag.masking import hidden


def with_answer(instance: Instance, answer: Answer) -> tuple[Answer, ...]:
    """The instance's `answers` once it has this one. They are for people to read, and so are masked."""
    return *(instance.answers or ()), replace(answer, params_input=hidden(answer.params_input))


def resumed_with(instance: Instance, answer: Answer | None, now: datetime) -> dict[str, Any]:
    """The fields of a waiting instance as it is scheduled again. None stands for a timeout without defaults."""
    waits = instance.deferral or instance.resumption
    assert waits
    reason = Reason(Why.ANSWERED, detail=answer.told()) if answer else Reason(Why.UNANSWERED)
    resumption = Resumption(waits.next_method, waits.next_kwargs, resume_event(answer))
    return {**AFTER_ATTEMPT, "reason": reason, "resumption": resumption, "scheduled_at": now}
