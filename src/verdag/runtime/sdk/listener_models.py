"""Airflow's own `DagRun` and `TaskInstance` for listeners, which test their classes and use their properties.

They are filled from a snapshot and belong to no session. What the snapshot lacks raises, and is never just empty.
"""

import functools
import uuid
from collections.abc import Collection
from typing import Any

from airflow.models.asset import AssetAliasModel, AssetEvent, AssetModel
from airflow.models.dag_version import DagVersion
from airflow.models.dagrun import DagRun, DagRunNote
from airflow.models.deadline import Deadline
from airflow.models.deadline_alert import DeadlineAlert
from airflow.models.taskinstance import TaskInstance, TaskInstanceNote
from airflow.sdk import DAG, BaseOperator
from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance
from airflow.utils.state import DagRunState
from airflow.utils.state import TaskInstanceState as TaskInstanceState
from airflow.utils.types import DagRunTriggeredByType, DagRunType
from sqlalchemy import inspect
from sqlalchemy.orm import configure_mappers, make_transient_to_detached
from sqlalchemy.orm.attributes import set_committed_value

from verdag.core.model import limits
from verdag.core.model.attempts import instance_uuid
from verdag.core.model.errors import Unsupported
from verdag.core.model.listeners import ConsumedEvent, DeadlineSnapshot, InstanceSnapshot, RunSnapshot, VersionSnapshot
from verdag.core.model.runs import Run
from verdag.core.model.states import TaskState
from verdag.extractor.targets import Target, name_of

_RUN = "airflow.models.dagrun:DagRun"
_NO_DATABASE = "It would ask Airflow's database."
_GET_INSTANCES = Target(f"{_RUN}.get_task_instances", _NO_DATABASE)
_GET_INSTANCE = Target(f"{_RUN}.get_task_instance", _NO_DATABASE)
_FETCH_INSTANCES = Target(f"{_RUN}.fetch_task_instances", _NO_DATABASE)
_FETCH_INSTANCE = Target(f"{_RUN}.fetch_task_instance", _NO_DATABASE)
_GET_RUN = Target("airflow.models.taskinstance:TaskInstance.get_dagrun", _NO_DATABASE)
_PULL = Target("airflow.models.taskinstance:TaskInstance.xcom_pull", _NO_DATABASE)
_VERSIONS = name_of(f"{_RUN}._prefetched_dag_version_ids", "Gives `dag_versions` without all of a run's tries.")

configure_mappers()  # slow, so it is done once, in the process that listeners are forked from


class RunObjects:
    def __init__(self, snapshot: RunSnapshot, dag: Any) -> None:
        self._snapshot, self._run, self._dag = snapshot, snapshot.run, dag
        self._versions = {each.key: _version(each, self._run.dag_id) for each in snapshot.versions}
        version = self._versions[self._run.version_key]
        self.dag_run = _dag_run(
            self._run,
            bundle_version=version.bundle_version,
            created_dag_version=version,
            created_dag_version_id=version.id,
            deadlines=[_deadline(each, dag) for each in snapshot.deadlines],
            consumed_asset_events=list(map(_asset_event, snapshot.consumed)),
        )
        self.dag_run.dag = dag
        setattr(self.dag_run, _VERSIONS, {each.id: each for each in self._versions.values()})
        if snapshot.instances is not None:
            set_committed_value(self.dag_run, "task_instances", list(map(self.task_instance, snapshot.instances)))

    def task_instance(self, instance: InstanceSnapshot, *, with_task: bool = True) -> Any:
        version = self._versions.get(instance.version_key or 0) or self._versions[self._run.version_key]
        made = _task_instance(instance, self._run, dag_run=self.dag_run, dag_version=version, dag_version_id=version.id)
        if with_task and self._dag:
            made.task = self._dag.task_dict.get(instance.task_id)
        return made

    def answer_queries(self) -> None:
        """For the rest of this process's life, the methods that read this run's instances need no database."""

        def of_run(run: Any, state: Any = None, *, session: object = None) -> list[Any]:
            return self._fetch(run.dag_id, run.run_id, None, state)

        def fetch_one(dag_id: str, dag_run_id: str, task_id: str, *, map_index: int = -1, session: Any = None) -> Any:
            found = self._fetch(dag_id, dag_run_id, [task_id])
            return next((each for each in found if each.map_index == map_index), None)

        def one_of_run(run: Any, task_id: str, **more: Any) -> Any:
            return fetch_one(run.dag_id, run.run_id, task_id, **more)

        _GET_INSTANCES.set(of_run)
        _GET_INSTANCE.set(one_of_run)
        _FETCH_INSTANCES.set(staticmethod(self._fetch))
        _FETCH_INSTANCE.set(staticmethod(fetch_one))
        _GET_RUN.set(lambda instance, *, session=None: instance.dag_run)
        _PULL.set(lambda instance, *args, session=None, **kwargs: self._as_in_task(instance).xcom_pull(*args, **kwargs))

    def _as_in_task(self, instance: Any) -> RuntimeTaskInstance:
        if self._run.standalone:  # only its own tasks are shown such a run
            raise Unsupported("Under `verdag run`, only tasks can read XComs.", "Use `verdag serve` for this listener.")
        names = ("dag_id", "run_id", "task_id", "map_index")
        reader = BaseOperator(task_id=instance.task_id, dag=DAG(instance.dag_id))  # Airflow 3.4 looks at its DAG
        return RuntimeTaskInstance.model_construct(task=reader, **{name: getattr(instance, name) for name in names})

    def _fetch(
        self,
        dag_id: str | None = None,
        run_id: str | None = None,
        task_ids: Collection[str] | None = None,
        state: Any = None,
        *,
        session: object = None,
    ) -> list[Any]:
        if (dag_id, run_id) != (self._run.dag_id, self._run.run_id):
            raise Unsupported("A listener can read the task instances only of its own run.", "Ask the REST API.")
        if self._snapshot.instances is None:
            raise Unsupported(
                f"A task's listener cannot read a run of more than {limits.INSTANCES_WITH_A_TASK:,} task instances.",
                "Read them in a listener of the run.",
            )
        states = [state] if isinstance(state, str) else list(state or ())
        wanted = None if task_ids is None else set(task_ids)
        return [
            each
            for each in self.dag_run.task_instances
            if (not states or each.state in states) and (wanted is None or each.task_id in wanted)
        ]


def _dag_run(run: Run, **more: Any) -> Any:
    same = """dag_id run_id conf logical_date data_interval_start data_interval_end run_after queued_at start_date
        end_date clear_number backfill_id"""
    return _detached(
        DagRun,
        id=run.key,
        state=DagRunState(run.state),
        run_type=DagRunType(run.run_type),
        triggered_by=DagRunTriggeredByType(run.triggered_by),
        triggering_user_name=run.triggering_user,
        dag_run_note=_detached(DagRunNote, dag_run_id=run.key, content=run.note) if run.note else None,
        **{name: getattr(run, name) for name in same.split()},
        **more,
    )


def _task_instance(instance: InstanceSnapshot, run: Run, **more: Any) -> Any:
    same = """task_id map_index try_number max_tries start_date end_date pid rendered_map_index pool pool_slots queue
        priority_weight"""
    identity = instance_uuid(run.uid, instance.task_id, instance.map_index, instance.try_number)
    start, end, note = instance.start_date, instance.end_date, instance.note
    return _detached(
        TaskInstance,
        id=identity,
        dag_id=run.dag_id,
        run_id=run.run_id,
        state=None if instance.state == TaskState.NONE else TaskInstanceState(instance.state),
        duration=(end - start).total_seconds() if start and end else None,
        scheduled_dttm=instance.scheduled_at,
        queued_dttm=instance.queued_at,
        hostname=instance.hostname or "",
        operator=instance.operator_class,
        custom_operator_name=instance.operator,
        task_display_name=instance.display_name,
        task_instance_note=_detached(TaskInstanceNote, ti_id=identity, content=note) if note else None,
        **{name: getattr(instance, name) for name in same.split()},
        **more,
    )


def _version(version: VersionSnapshot, dag_id: str) -> Any:
    return _detached(
        DagVersion,
        id=uuid.UUID(version.uid),
        dag_id=dag_id,
        version_number=version.number,
        bundle_name=version.bundle_name,
        bundle_version=version.bundle_version,
        created_at=version.created_at,
        last_updated=version.created_at,
    )


def _deadline(deadline: DeadlineSnapshot, dag: Any) -> Any:
    alerts, alert = getattr(dag, "deadline", None), None
    if alerts and deadline.position is not None and isinstance(encoded := alerts[deadline.position], dict):
        same = {name: encoded.get(name) for name in ("name", "reference", "interval")}
        alert = _detached(DeadlineAlert, callback_def=encoded.get("callback"), **same)
    return _detached(Deadline, deadline_time=deadline.time, missed=deadline.missed, deadline_alert=alert)


def _asset_event(consumed: ConsumedEvent) -> Any:
    event, asset, run, instance = consumed.event, consumed.event.asset, consumed.run, consumed.instance
    source = run and _dag_run(run)
    return _detached(
        AssetEvent,
        id=event.key,
        timestamp=event.created_at,
        extra=event.extra,
        asset_id=asset.key,
        asset=_detached(AssetModel, id=asset.key, name=asset.name, uri=asset.uri, group=asset.group, extra=asset.extra),
        source_aliases=[_detached(AssetAliasModel, name=name, group="asset") for name in event.aliases],
        source_dag_id=event.source_dag_id,
        source_run_id=event.source_run_id,
        source_task_id=event.source_task_id,
        source_map_index=event.source_map_index,
        source_dag_run=source,
        source_task_instance=run and instance and _task_instance(instance, run, dag_run=source),
    )


def _detached(model: type, **values: Any) -> Any:
    """`values` are columns and relationships, by their public names. Other columns have their default, or None."""
    mapper: Any = inspect(model)
    made, (attributes, defaults) = mapper.class_manager.new_instance(), _columns_of(model)
    for attribute, value in (defaults | {attributes.get(name, name): value for name, value in values.items()}).items():
        set_committed_value(made, attribute, value)
    make_transient_to_detached(made)
    return made


@functools.cache
def _columns_of(model: type) -> tuple[dict[str, str], dict[str, Any]]:
    """The attribute behind each name of a column, and each attribute's default."""
    mapper: Any = inspect(model)
    columns = {each.key: each.columns[0] for each in mapper.column_attrs}
    attributes = {column.name: key for key, column in columns.items()} | {
        each.key: each.name for each in mapper.synonyms
    }
    constant = {
        key: column.default.arg for key, column in columns.items() if column.default and column.default.is_scalar
    }
    return attributes, dict.fromkeys(columns) | constant
