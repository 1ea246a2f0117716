"""Answers to the requests of human-in-the-loop tasks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from verdag.core.model.changes import Changes
from verdag.core.model.errors import Conflict, InvalidInput, NotFound
from verdag.core.model.hitl import Answer, Person, reserved_key_in
from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.params import check_for_tasks
from verdag.core.model.reasons import label
from verdag.core.model.runs import Run
from verdag.core.model.states import TERMINAL, WAITS_FOR_EVENT, Actor, TaskState
from verdag.engine.dagruns.answers import resumed_with, with_answer
from verdag.engine.operations.operation import Operation
from verdag.engine.store import hitl, instances


class OpenRequest(NamedTuple):
    """A request that has no answer yet, in a run that the operation holds."""

    run: Run
    instance: Instance
    detail: hitl.Detail

    @property
    def is_awaited(self) -> bool:
        """Whether an answer would still reach the try that asked."""
        instance = self.instance
        if instance.state in WAITS_FOR_EVENT or self.detail.was_asked_by(instance.token):
            return True
        is_over = instance.state in TERMINAL or instance.state in (TaskState.NONE, TaskState.UP_FOR_RETRY)
        return not (is_over or instance.resumption)


def open_request(op: Operation, run: Run, key: InstanceKey) -> OpenRequest:
    run, name = op.hold(run), label(*key)
    instance = next((each for each in instances.read_instances(op.tx, run.key, [key[0]]) if each.key == key), None)
    if instance is None:
        raise NotFound(f"The run `{run.run_id}` of `{run.dag_id}` has no task `{name}`.")
    if (detail := hitl.find_detail(op.tx, hitl.latest_try(run.key, instance))) is None:
        raise NotFound(f"`{name}` has asked for no input in its latest try.")
    if detail.answer:
        raise Conflict(f"`{name}` has its answer: {detail.answer.told()}.", "Clear the task to be asked again.")
    return OpenRequest(run, instance, detail)


def answer(
    op: Operation, asked: OpenRequest, person: Person, chosen: Sequence[str], params_input: dict[str, Any]
) -> Answer:
    """The caller has checked that the person may answer. The task itself checks the input against its params."""
    asked.detail.request.check_choice(chosen)
    if key := reserved_key_in(params_input):
        raise InvalidInput(f"The input has the key `{key}`, which the Task SDK keeps for itself.", "Rename it.")
    given = take_answer(op, asked, person, chosen, params_input)
    op.record("update_hitl_detail", asked.run, asked.instance, chosen_options=list(chosen))
    return given


def take_answer(
    op: Operation, asked: OpenRequest, person: Person | None, chosen: Sequence[str], params_input: dict[str, Any]
) -> Answer:
    """Without a person it is a trigger's default, and that trigger resumes the task by itself.

    As in Airflow, an answer that comes too late is stored. It is no part of the evidence, since no task acted on it.
    """
    run, instance, detail = asked
    check_for_tasks("The input", params_input)
    given = Answer(
        subject=detail.request.subject,
        chosen_options=tuple(chosen),
        params_input=params_input,
        responded_by=person,
        responded_at=op.now,
    )
    hitl.save_answer(op.tx, hitl.latest_try(run.key, instance), given)
    if asked.is_awaited:
        changes = Changes()
        changes.set(instance, answers=with_answer(instance, given))
        if person and instance.state in WAITS_FOR_EVENT:
            changes.move(instance, Actor.PERSON, TaskState.SCHEDULED, **resumed_with(instance, given, op.now))
        op.save(run, op.store.version(op.tx, run.version_key).spec, changes)
    return given
