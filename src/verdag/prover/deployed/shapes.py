"""What a server shows of a DAG and of its runs. The fields are the same in `/api/v1` and `/api/v2`."""

from collections import defaultdict
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from msgspec import Struct, field

from verdag.core.model.spec import Id, Moment, TriggerRule
from verdag.core.model.states import RunState
from verdag.gate.sources.rest_shapes import ClassReference, DagVersion


class ListedDag(Struct):
    dag_id: str
    fileloc: str | None = None
    relative_fileloc: str | None = None
    is_paused: bool | None = None

    @property
    def file(self) -> str:
        return self.relative_fileloc or self.fileloc or self.dag_id


class TimeDelta(Struct):
    """As Airflow 2 writes one."""

    days: int = 0
    seconds: int = 0


class Details(Struct):
    start_date: Moment | None = None
    end_date: Moment | None = None
    dag_run_timeout: timedelta | TimeDelta | None = None
    latest_dag_version: DagVersion | None = None

    @property
    def timeout(self) -> timedelta | None:
        given = self.dag_run_timeout
        return timedelta(given.days, given.seconds) if isinstance(given, TimeDelta) else given


class Task(Struct, kw_only=True):
    task_id: Id
    trigger_rule: TriggerRule
    downstream_task_ids: list[Id]
    class_ref: ClassReference | None = None
    operator_name: str | None = None
    is_mapped: bool | None = None
    start_date: Moment | None = None
    end_date: Moment | None = None
    depends_on_past: bool | None = None
    wait_for_downstream: bool | None = None

    @property
    def class_name(self) -> str:
        return (self.class_ref and self.class_ref.class_name) or self.operator_name or ""

    @property
    def classpath(self) -> str:
        return ".".join(filter(None, [self.class_ref.module_path if self.class_ref else None, self.class_name]))


class Look(Struct):
    """Airflow 2 nests these in a node's `value`."""

    role: Literal["setup", "teardown"] | None = field(default=None, name="setupTeardownType")
    is_mapped: bool | None = field(default=None, name="isMapped")


class Node(Struct):
    """A task or a group in the UI's graph, which is the only place that shows setups and mapped groups."""

    id: str | None = None
    children: "list[Node] | None" = None
    is_mapped: bool | None = None
    setup_teardown_type: Literal["setup", "teardown"] | None = None
    value: Look = field(default_factory=Look)


class Instance(Struct, kw_only=True, gc=False):
    dag_run_id: str
    task_id: str
    map_index: int = -1
    state: str | None
    start_date: Moment | None = None
    end_date: Moment | None = None
    hostname: str | None = None
    marked_by: str | None = None  # only Verdag's server says

    @property
    def had_a_process(self) -> bool:
        """A rule or a branch that skips a task gives it the same start and end."""
        return bool(self.hostname and self.start_date and self.end_date and self.start_date < self.end_date)


class Run(Struct, kw_only=True, dict=True):
    dag_run_id: str
    state: str | None
    run_after: Moment | None = None
    logical_date: Moment | None = None
    execution_date: Moment | None = None  # Airflow 2 has this in place of the two above
    start_date: Moment | None = None
    end_date: Moment | None = None
    dag_versions: list[DagVersion] = []
    # Not from the reply. None for a run of which it is only known that it is red, or that no task failed in it.
    instances: list[Instance] | None = None

    @property
    def is_green(self) -> bool:
        return self.state == RunState.SUCCESS

    @property
    def date(self) -> datetime | None:
        """What runs are listed by, and their task instances chosen by."""
        return self.run_after or self.execution_date or self.logical_date

    @cached_property
    def by_task(self) -> dict[str, list[Instance]]:
        found = defaultdict(list)
        for instance in self.instances or ():
            if instance.state != "removed":
                found[instance.task_id].append(instance)
        return dict(found)

    def has(self, task_id: str, *states: str) -> bool:
        return any(each.state in states for each in self.by_task.get(task_id, ()))


class Shown(Struct, kw_only=True):
    """All that was read of one DAG."""

    dag: ListedDag
    details: Details
    tasks: list[Task]
    nodes: list[Node] | None = None  # None if the server withheld its UI's graph
    runs: list[Run] = []  # those that have ended, the latest first
    runs_left_out: int = 0  # of the window, for being beyond the limits
    runs_unread: str | None = None  # why they could not be read
