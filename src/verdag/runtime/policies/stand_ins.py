"""What a strategy or a hook gets in place of Airflow's database rows. Each notes what is changed on it."""

import copy
import getpass
from contextlib import suppress
from typing import Any

from airflow.sdk.types import TaskInstanceKey

from verdag.core.model.attempts import instance_uuid
from verdag.core.model.runs import Run
from verdag.extractor.values import Operator, class_of

_OF_RUN = """dag_id run_id logical_date run_after data_interval_start data_interval_end queued_at start_date end_date
    backfill_id clear_number note triggered_by"""
_BLANK = """state start_date end_date duration queued_dttm scheduled_dttm pid external_executor_id next_method
    next_kwargs trigger_id note try_number max_tries rendered_map_index"""


class Task:
    """Reads through to the operator, which later questions share, and so keeps writes to itself."""

    __slots__ = ("__dict__", "_operator")

    def __init__(self, operator: Operator) -> None:
        self._operator = operator

    def __getattr__(self, name: str) -> Any:
        if name == "_task_module":  # how hooks tell an operator's class from Airflow's serialized form
            return class_of(self._operator).__module__
        return getattr(object.__getattribute__(self, "_operator"), name)

    def __repr__(self) -> str:
        return repr(self._operator)


class DagRun:
    def __init__(self, run: Run, dag: Any) -> None:
        vars(self).update({name: getattr(run, name) for name in _OF_RUN.split()})
        self.id, self.run_type, self.state, self.conf = run.key, run.run_type, run.state, copy.deepcopy(run.conf)
        self.triggering_user_name, self.dag = run.triggering_user, dag
        self.partition_key = self.partition_date = None

    def get_dag(self) -> Any:
        return self.dag


class TaskInstance:
    try_number: int | None
    max_tries: int | None
    state: str | None
    priority_weight: Any = None

    def __init__(self, operator: Operator, run: Run, dag_run: DagRun, map_index: int, next_try: int) -> None:
        vars(self).update(dict.fromkeys(_BLANK.split()))
        self.id = instance_uuid(run.uid, operator.task_id, map_index, next_try)
        self.dag_id, self.run_id, self.task_id, self.map_index = run.dag_id, run.run_id, operator.task_id, map_index
        self.task, self.dag_run = Task(operator), dag_run
        self.logical_date, self.run_after = run.logical_date, run.run_after
        self.operator, self.task_display_name = operator.task_type, operator.task_display_name
        self.operator_name = self.custom_operator_name = operator.operator_name
        self.hostname, self.unixname, self.test_mode = "", "", False
        with suppress(KeyError, OSError):
            self.unixname = getpass.getuser()
        self.take_from(operator)

    def take_from(self, operator: Operator) -> None:
        self.queue, self.pool, self.pool_slots = operator.queue, operator.pool, operator.pool_slots
        self.run_as_user, self.executor = operator.run_as_user, operator.executor
        self.executor_config = copy.deepcopy(operator.executor_config)

    @property
    def key(self) -> TaskInstanceKey:
        return TaskInstanceKey(self.dag_id, self.task_id, self.run_id, self.try_number or 0, self.map_index)

    def get_dagrun(self, session: object = None) -> DagRun:
        return self.dag_run

    def __repr__(self) -> str:
        return f"<TaskInstance {self.dag_id}.{self.task_id} {self.run_id} map_index={self.map_index}>"
