"""The requests of human-in-the-loop tasks, which the UI calls Required Actions, and answering one."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import HTTPException, Response
from pydantic import AwareDatetime, BaseModel, Field, field_validator
from sqlalchemy import Row

from verdag.core.model.errors import Conflict
from verdag.core.model.hitl import Person, Request, reserved_key_in
from verdag.engine import operations
from verdag.engine.api.deps import StoreDep, UserDep
from verdag.engine.api.v2.list_params import asking
from verdag.engine.api.v2.routing import RUN, TASK, Document, collection, found, named, new_router, reply
from verdag.engine.api.v2.views import Views, reading
from verdag.engine.operations import answering
from verdag.engine.store import hitl
from verdag.engine.store.queries.filters import Integer
from verdag.engine.store.queries.hitl import HITL_DETAILS
from verdag.engine.store.queries.instances import address, earlier_tries, instance_row
from verdag.engine.store.queries.listing import ListParams
from verdag.engine.store.queries.runs import shown_run
from verdag.masking import hidden

router = new_router()

DETAIL = f"{TASK}/{{map_index}}/hitlDetails"


class AnswerBody(BaseModel):
    """Unlike Airflow's other bodies, this one lets unknown fields pass."""

    chosen_options: Annotated[list[str], Field(min_length=1)]
    params_input: dict[str, Any] = {}
    request_created_at: AwareDatetime | None = None  # Airflow 3.4's clients say which request they answer

    @field_validator("params_input")
    @classmethod
    def _has_no_reserved_key(cls, given: dict[str, Any]) -> dict[str, Any]:
        if key := reserved_key_in(given):
            raise ValueError(f"the Task SDK keeps the key `{key}` for itself")
        return given


@router.get(f"{RUN}/hitlDetails")
def get_hitl_details(
    store: StoreDep, dag_id: str, dag_run_id: str, ask: Annotated[ListParams, asking(HITL_DETAILS)]
) -> Response:
    with reading(store) as views:
        page = HITL_DETAILS.page(views.tx, ask, **named(dag_id=dag_id, run_id=dag_run_id))
        return collection("hitl_details", detail_views(views, page.rows), page)


@router.get(DETAIL)
def get_hitl_detail(store: StoreDep, dag_id: str, dag_run_id: str, task_id: str, map_index: Integer) -> Response:
    with reading(store) as views:
        instance = instance_row(views.tx, dag_id, dag_run_id, task_id, map_index)
        detail = _detail_of(views, instance, instance.try_number)
        return reply(_view(detail, views.instances([instance])[0]))


@router.get(f"{DETAIL}/tries/{{try_number}}")
def get_hitl_detail_try_detail(
    store: StoreDep, dag_id: str, dag_run_id: str, task_id: str, map_index: Integer, try_number: Integer
) -> Response:
    with reading(store) as views:
        instance = instance_row(views.tx, dag_id, dag_run_id, task_id, map_index)
        tries = (*earlier_tries(views.tx, *address(instance)), instance)
        tried = found(next((each for each in tries if each.try_number == try_number), None), f"Try {try_number}")
        return reply(_view(_detail_of(views, instance, try_number), views.attempt(instance, tried)))


@router.patch(DETAIL)
def update_hitl_detail(
    store: StoreDep, user: UserDep, dag_id: str, dag_run_id: str, task_id: str, map_index: Integer, body: AnswerBody
) -> Response:
    with operations.begin(store, user.name) as op:
        instance_row(op.tx, dag_id, dag_run_id, task_id, map_index)
        asked = answering.open_request(op, shown_run(op.tx, dag_id, dag_run_id), (task_id, map_index))
        request = asked.detail.request
        if body.request_created_at not in (None, asked.detail.created_at):
            raise Conflict(f"`{task_id}` has asked again since that request was loaded.", "Load the new one.")
        if not request.is_for(user.name):
            raise HTTPException(403, f"{user.name} is not among the users to whom this request is assigned.")
        params_input = _unmasked(body.params_input, request)
        given = answering.answer(op, asked, Person(user.name, user.name), body.chosen_options, params_input)
    fields = {name: getattr(given, name) for name in ("responded_by", "responded_at", "chosen_options")}
    return reply({**fields, "params_input": hidden(given.params_input)})


def detail_views(views: Views, rows: Sequence[Row[Any]]) -> list[Document]:
    """For rows of `HITL_DETAILS`."""
    return [_view(hitl.as_detail(row), instance) for row, instance in zip(rows, views.instances(rows), strict=True)]


def _detail_of(views: Views, instance: Row[Any], try_number: int) -> hitl.Detail:
    detail = hitl.find_detail(views.tx, hitl.Try(*address(instance), try_number))
    return found(detail, f"A request for input from try {try_number} of `{instance.task_id}`")


def _view(detail: hitl.Detail, instance: Document) -> Document:
    request, answer = detail.request, detail.answer
    shown = hidden(request.default_input)
    return {
        **{name: getattr(request, name) for name in Request.__struct_fields__},
        "params": {name: {**param, "value": shown[name]} for name, param in request.form.items()},
        "created_at": detail.created_at,
        "response_received": answer is not None,
        "responded_by_user": answer and answer.responded_by,
        "responded_at": answer and answer.responded_at,
        "chosen_options": answer and answer.chosen_options,
        "params_input": hidden(answer.params_input) if answer else {},
        "task_instance": instance,
    }


def _unmasked(params_input: dict[str, Any], request: Request) -> dict[str, Any]:
    """The UI's form sends back a default as it was shown, and the task must get the real one."""
    real = request.default_input
    masked = {name: value for name, value in hidden(real).items() if value != real[name]}
    return {
        name: real[name] if name in masked and masked[name] == value else value for name, value in params_input.items()
    }
