"""Makes the SDK's view of a task instance from an assignment."""

import os
import socket
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

from verdag.core.model.attempts import Assignment, instance_uuid
from verdag.core.model.errors import NotFound
from verdag.core.model.instances import Resumption
from verdag.core.model.runs import Code
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.sdk import hitl, private_for_tasks
from verdag.runtime.task import non_finite

_HOSTNAME = socket.gethostname()


class Bundle(NamedTuple):
    """What operators read of a DAG bundle. The virtualenv operators put its path on PYTHONPATH."""

    path: Path
    version: str | None
    name: str

    @classmethod
    def of(cls, code: Code) -> Self:
        return cls(Path(code.root), code.bundle.version if code.bundle else None, code.bundle_name)


def operator_of(assignment: Assignment, loaded: LoadedFile) -> Any:
    dag_id, file = assignment.run.dag_id, assignment.code.file
    remedy = "A file must define the same DAGs and tasks each time that it is imported."
    if not (dag := loaded.dags.get(dag_id)):
        raise NotFound(f"{file} no longer defines a valid DAG `{dag_id}`.", remedy)
    if not (operator := dag.task_dict.get(assignment.task_id)):
        raise NotFound(f"The DAG `{dag_id}` in {file} no longer has the task `{assignment.task_id}`.", remedy)
    return operator


def task_instance(assignment: Assignment, operator: Any) -> RuntimeTaskInstance:
    run, resumption = assignment.run, assignment.resumption
    if assignment.base_url:
        os.environ["AIRFLOW__API__BASE_URL"] = assignment.base_url
    from_server = private_for_tasks.TIRunContext(
        dag_run=_dag_run(assignment),
        task_reschedule_count=assignment.reschedules,
        max_tries=assignment.max_tries,
        should_retry=assignment.try_number <= assignment.max_tries,
        next_method=resumption.next_method if resumption else None,
        next_kwargs=_next_kwargs(resumption) if resumption else None,
    )
    return RuntimeTaskInstance.model_construct(
        id=instance_uuid(run.uid, assignment.task_id, assignment.map_index, assignment.try_number),
        dag_id=run.dag_id,
        run_id=run.run_id,
        task_id=assignment.task_id,
        map_index=assignment.map_index,
        try_number=assignment.try_number,
        max_tries=assignment.max_tries,
        dag_version_id=uuid.UUID(int=run.version_key),
        queue=assignment.queue,
        hostname=_HOSTNAME,
        task=operator,
        bundle_instance=Bundle.of(assignment.code),
        start_date=assignment.start_date or datetime.now(UTC),
        state=private_for_tasks.TaskInstanceState.RUNNING,
        **{private_for_tasks.RUN_CONTEXT: from_server},
    )


def _next_kwargs(resumption: Resumption) -> Any:
    arguments = non_finite.unwrapped(resumption.next_kwargs)
    return arguments if resumption.event is None else hitl.with_event(arguments, resumption.event)


def _dag_run(assignment: Assignment) -> Any:
    run = assignment.run
    return private_for_tasks.DagRun.model_validate(
        {
            "dag_id": run.dag_id,
            "run_id": run.run_id,
            "logical_date": run.logical_date,
            "data_interval_start": run.data_interval_start,
            "data_interval_end": run.data_interval_end,
            "run_after": run.run_after,
            "start_date": run.start_date,
            "end_date": run.end_date,
            "clear_number": run.clear_number,
            "run_type": run.run_type.value,
            "state": run.state.value,
            "conf": run.conf,
            "triggering_user_name": run.triggering_user,
            "consumed_asset_events": assignment.consumed_asset_events,
            "partition_key": None,
            "note": run.note,
        }
    )
