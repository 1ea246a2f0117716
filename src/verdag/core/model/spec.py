"""The spec, `dag.json`: all that the scheduler knows of a DAG.

A field that is added must have a default, so that an unchanged DAG keeps its hash. If it changes
how a run is scheduled, it also needs a feature in `verdag.core.model.features`.
"""

import math
from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from verdag.core.model import limits
from verdag.core.model.about import DagAbout, TaskAbout
from verdag.core.model.deadline_alerts import DeadlineAlert
from verdag.core.model.schedule import Asset, AssetAlias, AssetCondition, Schedule

SCHEMA_VERSION: Literal["1.0"] = "1.0"
DEFAULT_POOL = "default_pool"
DEFAULT_QUEUE = "default"

Id = Annotated[str, Meta(pattern=r"^[\w.-]+$(?!\n)", max_length=limits.ID_CHARS)]
Count = Annotated[int, Meta(ge=0, lt=2**31)]
Seconds = Annotated[float, Meta(ge=0, le=1e10)]
Moment = Annotated[datetime, Meta(tz=True)]


class TriggerRule(StrEnum):
    ALL_SUCCESS = "all_success"
    ALL_FAILED = "all_failed"
    ALL_DONE = "all_done"
    ALL_DONE_MIN_ONE_SUCCESS = "all_done_min_one_success"
    ALL_DONE_SETUP_SUCCESS = "all_done_setup_success"
    ALL_SKIPPED = "all_skipped"
    ONE_SUCCESS = "one_success"
    ONE_FAILED = "one_failed"
    ONE_DONE = "one_done"
    NONE_FAILED = "none_failed"
    NONE_FAILED_MIN_ONE_SUCCESS = "none_failed_min_one_success"
    NONE_SKIPPED = "none_skipped"
    ALWAYS = "always"


class _Strict(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class _Kind(_Strict, frozen=True, tag_field="kind"):
    pass


class Branch(_Kind, frozen=True, tag="branch"):
    """Chooses which of its children to follow."""


class ShortCircuit(_Kind, frozen=True, tag="short_circuit"):
    """When false, skips all its descendants, or only its children."""

    ignore_downstream_trigger_rules: bool = True


class Skipper(_Kind, frozen=True, tag="skip"):
    """Names the tasks to skip."""


BranchKind = Branch | ShortCircuit | Skipper


class Fixed(_Kind, frozen=True, tag="fixed"):
    """A length that is written in the DAG file."""

    length: Count


class Output(_Kind, frozen=True, tag="output"):
    """The length of a task's result or, if it is mapped, the number of its instances that have one."""

    task_id: Id


class Combined(_Kind, frozen=True, tag="combined"):
    """A cross product, a concatenation (`sum`) or a zip (`min`, or `max` with a fill value)."""

    by: Literal["product", "sum", "min", "max"]
    of: "Annotated[tuple[Length, ...], Meta(min_length=1)]"


Length = Fixed | Output | Combined


class Mapping(_Strict, frozen=True):
    """How many instances a task has. The tasks of one mapped `group` share their indexes."""

    length: Length
    group: str | None = None


class TaskSpec(_Strict, frozen=True, kw_only=True):
    """An `airflow` task is an operator in the DAG's file. An `empty` one succeeds without a process."""

    task_id: Id
    type: Literal["airflow", "empty", "python", "bash"]
    depends_on: tuple[Id, ...] = ()
    trigger_rule: TriggerRule = TriggerRule.ALL_SUCCESS
    branch: BranchKind | None = None
    entrypoint: Annotated[str, Meta(pattern=r"^[\w.]+:[\w.]+$")] | None = None
    command: str | None = None
    mapping: Mapping | None = None
    role: Literal["setup", "teardown"] | None = None
    on_failure_fail_dagrun: bool = False

    retries: Count = 0
    retry_delay: Seconds = 300.0
    retry_exponential_backoff: Annotated[float, Meta(ge=0)] = 0.0  # the factor; 0 for none
    max_retry_delay: Seconds | None = None
    execution_timeout: Seconds | None = None

    priority_weight: int = 1
    weight_rule: Literal["downstream", "upstream", "absolute"] = "downstream"
    pool: str = DEFAULT_POOL
    pool_slots: Annotated[int, Meta(ge=1, lt=2**31)] = 1
    queue: str = DEFAULT_QUEUE
    executor_config: dict[str, Any] = {}
    run_as_user: str | None = None
    max_active_tis_per_dag: Count | None = None
    max_active_tis_per_dagrun: Count | None = None

    start_date: Moment | None = None  # only where it differs from the DAG's
    end_date: Moment | None = None
    depends_on_past: bool = False
    ignore_first_depends_on_past: bool = False
    wait_for_past_depends_before_skipping: bool = False
    wait_for_downstream: bool = False
    inlets: tuple[Asset | AssetAlias, ...] = ()
    outlets: tuple[Asset | AssetAlias, ...] = ()

    @property
    def may_fail(self) -> bool:
        """Whether this is a teardown whose failure does not count against the run."""
        return self.role == "teardown" and not self.on_failure_fail_dagrun


class DagSpec(_Strict, frozen=True, kw_only=True):
    """A DAG's static graph and all that decides how it is scheduled."""

    schema_version: Literal["1.0"]
    dag_id: Id
    requires: tuple[str, ...] = ()

    # With both a schedule and an asset condition, either starts a run.
    schedule: Schedule | None = None
    asset_condition: AssetCondition | None = None
    batch_asset_events: bool = True  # or else each event starts a run of its own
    timezone: str | int = "UTC"
    start_date: Moment | None = None
    end_date: Moment | None = None
    catchup: bool = False
    allowed_run_types: tuple[str, ...] | None = None

    max_active_runs: Count = 16
    max_active_tasks: Count | None = None  # in one run; None leaves it to the executor's parallelism
    max_consecutive_failed_dag_runs: Count = 0
    dagrun_timeout: Seconds | None = None
    fail_fast: bool = False
    deadlines: tuple[DeadlineAlert, ...] = ()

    tasks: Annotated[tuple[TaskSpec, ...], Meta(max_length=limits.TASKS_IN_DAG)]
    about: DagAbout = field(default_factory=DagAbout)

    def allows(self, run_type: str) -> bool:
        return self.allowed_run_types is None or run_type in self.allowed_run_types

    def about_task(self, task_id: str) -> TaskAbout:
        return self.about.tasks.get(task_id, _NOTHING_KNOWN)

    def is_approval(self, task: TaskSpec) -> bool:
        """It acts as a short circuit, and differs only in its words. A subclass is known by its `choices`."""
        about = self.about_task(task.task_id)
        return isinstance(task.branch, ShortCircuit) and (bool(about.choices) or about.operator == "ApprovalOperator")


_NOTHING_KNOWN = TaskAbout()


def producers(length: Length) -> set[str]:
    """The tasks whose results a length depends on."""
    if isinstance(length, Combined):
        return {task_id for part in length.of for task_id in producers(part)}
    return {length.task_id} if isinstance(length, Output) else set()


_COMBINE: dict[str, Callable[[list[int]], int]] = {"product": math.prod, "sum": sum, "min": min, "max": max}


def length_of(length: Length, output_length: Callable[[str], int | None] = lambda _: None) -> int | None:
    """None while the length of a producer's result is not known."""
    if isinstance(length, Fixed):
        return length.length
    if isinstance(length, Output):
        return output_length(length.task_id)
    known = [size for part in length.of if (size := length_of(part, output_length)) is not None]
    return _COMBINE[length.by](known) if len(known) == len(length.of) else None
