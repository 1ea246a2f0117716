"""Clearing, marking and deleting task instances, and the previews of that."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Annotated, Literal, Self

from fastapi import Request, Response
from pydantic import BeforeValidator, Field, model_validator
from sqlalchemy import Connection

from verdag import control
from verdag.api.deps import StoreDep, UserDep
from verdag.api.v2.bodies import Body, Note, UpdateMask, When
from verdag.api.v2.bulk import Bulk, Things
from verdag.api.v2.routing import DAG, RUN, TASK, collection, found, new_router, reply
from verdag.api.v2.run_changes import within_path
from verdag.api.v2.views import Views
from verdag.control import Act, Tasks, Touched
from verdag.control.selection import Reach
from verdag.model import limits
from verdag.model.errors import Conflict, InvalidInput
from verdag.model.instances import InstanceKey
from verdag.model.reasons import label
from verdag.model.runs import Run
from verdag.model.states import TaskState
from verdag.store.instances import read_instances
from verdag.store.operating import runs_between
from verdag.store.queries.dags import dag_row
from verdag.store.queries.filters import Integer, Term
from verdag.store.queries.instances import INSTANCES
from verdag.store.queries.runs import shown_run

router = new_router()

Named = str | InstanceKey
Mark = Annotated[Literal["success", "failed", "skipped"], BeforeValidator(lambda state: str(state).lower())]
GROUP = f"{RUN}/taskGroupInstances/{{group_id}}"


class _Reaching(Body):
    include_upstream: bool = False
    include_downstream: bool = False
    include_past: bool = False
    include_future: bool = False
    note: Note | None = None

    def tasks(self, named: Sequence[Named]) -> Tasks:
        return Tasks(named, upstream=self.include_upstream, downstream=self.include_downstream)

    def runs(self, tx: Connection, run: Run) -> list[Run]:
        return control.runs_around(tx, run, past=self.include_past, future=self.include_future)


class InstancePatch(_Reaching):
    new_state: Mark | None = None


class NamedInstance(InstancePatch):
    task_id: Term
    map_index: Integer | None = None
    dag_id: Term | None = None
    dag_run_id: Term | None = None


class InstancesClear(_Reaching):
    dry_run: bool = True
    dag_run_id: Term | None = None
    start_date: When | None = None
    end_date: When | None = None
    task_ids: list[Term | tuple[Term, Integer]] | None = Field(None, min_length=1, max_length=limits.TASKS_IN_DAG)
    only_failed: bool = True
    only_running: bool = False
    reset_dag_runs: bool = True
    run_on_latest_version: bool | None = None
    prevent_running_task: bool = False

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.start_date and self.end_date and self.start_date > self.end_date:
            raise ValueError("`end_date` is before `start_date`")
        if "only_failed" in self.model_fields_set:
            self.refuse_together("only_failed", "only_running")
        return self.refuse_together("dag_run_id", "start_date", "end_date")


class Instances(Things[NamedInstance]):
    """An entity without a map index stands for all of its task's instances."""

    def __init__(self, dag_id: str, run_id: str) -> None:
        self.dag_id, self.run_id = dag_id, run_id

    def ids(self, entity: NamedInstance | str) -> tuple[str, str, str, int | None]:
        of = NamedInstance(task_id=entity) if isinstance(entity, str) else entity
        run_ids = within_path("dag_id", of.dag_id, self.dag_id), within_path("dag_run_id", of.dag_run_id, self.run_id)
        return *run_ids, of.task_id, of.map_index

    def name(self, entity: NamedInstance | str) -> str:
        *ids, index = self.ids(entity)
        return ".".join(map(str, ids)) + ("" if index is None else f"[{index}]")

    def exists(self, tx: Connection, entity: NamedInstance | str) -> bool:
        dag_id, run_id, task_id, index = self.ids(entity)
        at_index = {} if index is None else {"map_index": index}
        return INSTANCES.first(tx, dag_id=dag_id, run_id=run_id, task_id=task_id, **at_index) is not None

    def update(self, act: Act, entities: Sequence[NamedInstance], mask: Sequence[str] | None) -> None:
        # A change reads its whole run, so those that are alike are made as one.
        alike: defaultdict[str, list[NamedInstance]] = defaultdict(list)
        for entity in entities:
            alike[entity.model_dump_json(exclude={"task_id", "map_index"}, exclude_unset=True)].append(entity)
        for group in alike.values():
            run = shown_run(act.tx, *self.ids(group[0])[:2])
            _patch(act, run, [_named(each.task_id, each.map_index) for each in group], group[0], mask)

    def delete(self, act: Act, entities: Sequence[NamedInstance | str]) -> None:
        by_run: defaultdict[tuple[str, str], list[Named]] = defaultdict(list)
        for dag_id, run_id, task_id, index in map(self.ids, entities):
            by_run[dag_id, run_id].append(_named(task_id, index))
        for ids, named in by_run.items():
            run = shown_run(act.tx, *ids)
            control.delete_instances(act, run, [each.instance.key for each in _present(act, run, named)])


@router.post(f"{DAG}/clearTaskInstances")
def post_clear_task_instances(store: StoreDep, user: UserDep, dag_id: str, body: InstancesClear) -> Response:
    control.wait_for_edits(store, [dag_id], store.settings.dags)
    wanted = control.Clear(
        tasks=body.tasks(body.task_ids) if body.task_ids else None,
        only_failed=body.only_failed and not body.only_running,
        only_running=body.only_running,
        latest_version=body.run_on_latest_version,
        reopen=body.reset_dag_runs,
        refuse_running=body.prevent_running_task,
    )
    with control.acting(store, user.name, dry_run=body.dry_run) as act:
        touched = control.clear(act, _runs_to_clear(act.tx, dag_id, body), wanted)
        if body.note is not None and not act.dry_run:
            control.note_instances(act, touched, body.note)
        return _listed(act, touched)


@router.patch(f"{RUN}/taskInstances")
def bulk_task_instances(
    store: StoreDep, user: UserDep, dag_id: str, dag_run_id: str, body: Bulk[NamedInstance]
) -> Response:
    return Instances(dag_id, dag_run_id).in_bulk(store, user.name, body)


@router.patch(f"{TASK}/{{map_index}}")
@router.patch(TASK)
@router.patch(f"{TASK}/{{map_index}}/dry_run", name="dry_run")
@router.patch(f"{TASK}/dry_run", name="dry_run")
def patch_task_instance(
    request: Request,
    store: StoreDep,
    user: UserDep,
    dag_id: str,
    dag_run_id: str,
    task_id: str,
    body: InstancePatch,
    map_index: Integer | None = None,
    update_mask: UpdateMask = None,
) -> Response:
    with control.acting(store, user.name, dry_run=_is_dry_run(request)) as act:
        run, named = shown_run(act.tx, dag_id, dag_run_id), [_named(task_id, map_index)]
        what = f"The task instance `{label(task_id, -1 if map_index is None else map_index)}`"
        present = found(_present(act, run, named) or None, what)
        marked = _patch_one(act, run, named, body, update_mask, what)
        return _listed(act, marked if act.dry_run and marked is not None else present)


@router.patch(GROUP)
@router.patch(f"{GROUP}/dry_run", name="dry_run")
def patch_task_group_instances(
    request: Request,
    store: StoreDep,
    user: UserDep,
    dag_id: str,
    dag_run_id: str,
    group_id: str,
    body: InstancePatch,
    update_mask: UpdateMask = None,
) -> Response:
    with control.acting(store, user.name, dry_run=_is_dry_run(request)) as act:
        run = shown_run(act.tx, dag_id, dag_run_id)
        named = sorted(Views(store, act.tx).outline(run.version_key).tasks_in_group(group_id))
        marked = _patch_one(act, run, named, body, update_mask, f"The task group `{group_id}`")
        return _listed(act, _present(act, run, named) if marked is None else marked)


@router.delete(TASK)
def delete_task_instance(
    store: StoreDep, user: UserDep, dag_id: str, dag_run_id: str, task_id: str, map_index: Integer = -1
) -> Response:
    with control.acting(store, user.name) as act:
        control.delete_instances(act, shown_run(act.tx, dag_id, dag_run_id), [(task_id, map_index)])
    return reply(None)


def _is_dry_run(request: Request) -> bool:
    """By the route and not the URL, since a task may be called `dry_run`."""
    return bool(request.scope["route"].name == "dry_run")


def _named(task_id: str, map_index: int | None) -> Named:
    return task_id if map_index is None else (task_id, map_index)


def _present(act: Act, run: Run, named: Sequence[Named]) -> list[Touched]:
    reach = Reach(named)
    instances = read_instances(act.tx, run.key, reach.whole | reach.indexes.keys())
    return [Touched(run, instance) for instance in instances if instance in reach]


def _patch(
    act: Act, run: Run, named: Sequence[Named], body: InstancePatch, mask: Sequence[str] | None
) -> list[Touched] | None:
    """The instances whose state changed, or None if no state was asked for."""
    changes = body.changes(mask)
    if "note" in changes and not act.dry_run:
        control.note_instances(act, _present(act, run, named), body.note)
    if state := changes.get("new_state"):
        return control.mark_tasks(act, body.runs(act.tx, run), body.tasks(named), TaskState(state))
    return None


def _patch_one(
    act: Act, run: Run, named: Sequence[Named], body: InstancePatch, mask: Sequence[str] | None, what: str
) -> list[Touched] | None:
    if (marked := _patch(act, run, named, body, mask)) == [] and not act.dry_run:
        raise Conflict(f"{what} is already {body.new_state}.")
    return marked


def _runs_to_clear(tx: Connection, dag_id: str, body: InstancesClear) -> list[Run]:
    if body.dag_run_id is None:
        dag_row(tx, dag_id)
        earliest, latest = (
            None if body.include_past else body.start_date,
            None if body.include_future else body.end_date,
        )
        return runs_between(tx, dag_id, earliest, latest)
    run = shown_run(tx, dag_id, body.dag_run_id)
    if (body.include_past or body.include_future) and run.logical_date is None:
        raise InvalidInput(f"`{run.run_id}` has no logical date, so no past or future.", "Leave those out.")
    return body.runs(tx, run)


def _listed(act: Act, touched: Collection[Touched]) -> Response:
    return collection("task_instances", Views(act.store, act.tx).touched(touched))
