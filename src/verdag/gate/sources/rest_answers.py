"""The answers that people gave to a run's human-in-the-loop tasks, which Airflow has had since 3.1."""

import re
from collections.abc import Container, Sequence
from typing import Any

from msgspec import UNSET, Struct

from verdag.core.model.hitl import Answer, Person
from verdag.core.model.instances import InstanceKey
from verdag.core.model.states import RULED_OUT, TaskState
from verdag.gate.sources.replies import Replies
from verdag.gate.sources.rest_api import api_of
from verdag.gate.sources.rest_audit_log import AuditLog
from verdag.gate.sources.rest_shapes import DagRun, Moment, TaskInstance, first_page, listing, withheld
from verdag.masking import hidden

NOT_SHOWN = "Airflow did not show the run's requests for input, so the evidence lacks the answers to them."
_NAME = "hitl"
_LIKELY_TO_ASK = re.compile("HITL|Approval")


class _Asker(Struct):
    task_id: str
    map_index: int = -1


class _Detail(Struct, kw_only=True):
    task_instance: _Asker
    subject: str
    chosen_options: tuple[str, ...] | None = None
    params_input: dict[str, Any] | None = None
    responded_by_user: Person | None = None
    responded_at: Moment | None = None


def read_answers(
    replies: Replies, run: DagRun, instances: Sequence[TaskInstance], log: AuditLog, marked: Container[InstanceKey]
) -> dict[InstanceKey, tuple[Answer, ...]] | None:
    """None if they are withheld from a run that seems to have some."""
    if run.marked_by is not UNSET:  # Verdag's server gives them with each instance
        return {each.key: each.answers for each in instances if each.answers}
    api = api_of(replies)
    release = tuple(map(int, re.findall(r"\d+", api.version or "")[:2]))
    if release < (3, 1) or not replies.offers(f"{_NAME}-0000.json"):
        return {}
    is_likely = any(_LIKELY_TO_ASK.search(each.operator or "") for each in instances)
    if not is_likely and all(map(log.rules_out_a_wait, instances)):  # any class can ask, but it then waits
        return {}
    query = f"{api.run_path(run.dag_id, run.dag_run_id)}/hitlDetails?order_by=ti_id"
    if withheld(first_page(replies, _NAME, query)):
        return None if is_likely else {}
    by_key, answers = {each.key: each for each in instances}, {}
    for detail in listing(replies, _NAME, query, "hitl_details", _Detail, may_grow=True):
        key = detail.task_instance.task_id, detail.task_instance.map_index
        if key in by_key and (answer := _answer(detail)) and _reached(by_key[key], answer, is_marked=key in marked):
            answers[key] = (answer,)
    return dict(answers)


def _answer(detail: _Detail) -> Answer | None:
    if detail.responded_at is None:
        return None
    return Answer(
        subject=hidden(detail.subject),
        chosen_options=detail.chosen_options or (),
        params_input=hidden(detail.params_input or {}),
        responded_by=detail.responded_by_user,
        responded_at=detail.responded_at,
    )


def _reached(instance: TaskInstance, answer: Answer, *, is_marked: bool) -> bool:
    """Airflow keeps an answer through a clear and a retry, and takes one for a task that has ended."""
    if instance.state in (None, TaskState.REMOVED, *RULED_OUT):
        return False
    if (instance.try_number or 0) > 1 and instance.start_date and answer.responded_at < instance.start_date:
        return False
    ended_by_itself = instance.state == TaskState.SUCCESS and not is_marked
    return ended_by_itself or not (instance.end_date and answer.responded_at > instance.end_date)
