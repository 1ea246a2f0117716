"""`/verdag/v1`: whether a run can be trusted, and why each of its tasks ended as it did."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from verdag.core.model.errors import NotFound
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Cause, describe, label
from verdag.core.model.states import TaskState
from verdag.engine.api.deps import StoreDep
from verdag.engine.api.v2.routing import RUN, TASK, Document, StrictRoute, collection, reply
from verdag.engine.store.database import Store
from verdag.engine.store.instances import read_instances, read_tries
from verdag.engine.store.queries.false_greens import is_false_green
from verdag.engine.store.queries.runs import shown_run
from verdag.engine.store.runs import StoredVerdict, verdicts
from verdag.engine.stored_run import StoredRun, read_stored_run

router = APIRouter(prefix="/verdag/v1", route_class=StrictRoute)

MapIndex = Annotated[int, Query(ge=-1, lt=2**31)]


def judged_run(store: Store, dag_id: str, run_id: str) -> tuple[StoredRun, list[StoredVerdict]]:
    """With every verdict that it has had, oldest first."""
    with store.read() as tx:
        run = shown_run(tx, dag_id, run_id)
        return read_stored_run(store, tx, run), verdicts(tx, run.key)


def tries_of(store: Store, dag_id: str, run_id: str, task_id: str, map_index: int) -> list[Instance]:
    """Oldest first. An instance that never had a try has none."""
    with store.read() as tx:
        run = shown_run(tx, dag_id, run_id)
        found = [each for each in read_instances(tx, run.key, [task_id]) if each.map_index == map_index]
        archived = read_tries(tx, run.key, task_id, map_index)
    if not found:
        raise NotFound(f"The run has no instance `{label(task_id, map_index)}`.", "A mapped task needs `map_index`.")
    known = {0, *(each.try_number for each in archived)}
    return archived + [each for each in found if each.try_number not in known and each.state != TaskState.NONE]


@router.get(f"{RUN}/verdict")
def get_verdict(dag_id: str, dag_run_id: str, store: StoreDep) -> Response:
    seen, history = judged_run(store, dag_id, dag_run_id)
    verdict = seen.verdict()
    return reply(
        {
            "dag_id": dag_id,
            "run_id": dag_run_id,
            "run_state": seen.run.state,
            "decision": verdict.decision,
            "reasons": verdict.reasons,
            "false_green": is_false_green(seen.run),
            "has_contract": seen.version.contract is not None,
            "history": history,
        }
    )


@router.get(f"{RUN}/evidence")
def get_evidence(dag_id: str, dag_run_id: str, store: StoreDep) -> Response:
    seen, _ = judged_run(store, dag_id, dag_run_id)
    return reply(seen.evidence())


@router.get(f"{RUN}/reasons")
def get_reasons(dag_id: str, dag_run_id: str, store: StoreDep) -> Response:
    seen, _ = judged_run(store, dag_id, dag_run_id)
    told = seen.explanation()
    entries = (
        {**_described(each), "reason": told.sentence(each), "first_cause": _named(told.origin(each))}
        for each in told.instances
    )
    return collection("task_instances", entries)


@router.get(f"{TASK}/tries")
def get_tries(dag_id: str, dag_run_id: str, task_id: str, store: StoreDep, map_index: MapIndex = -1) -> Response:
    return collection("tries", map(_described, tries_of(store, dag_id, dag_run_id, task_id, map_index)))


def _described(instance: Instance) -> Document:
    reason = instance.reason
    return {
        **_named(instance),
        "try_number": instance.try_number,
        "decision": instance.skip_decision,
        "why": reason and reason.why,
        "reason": reason and describe(reason),
        "causes": [_named(cause) for cause in reason.causes] if reason else [],
    }


def _named(instance: Instance | Cause) -> Document:
    return {"task_id": instance.task_id, "map_index": instance.map_index, "state": instance.state}
