"""What listeners are told outside a task's process. Each payload holds things as they stood at the event."""

from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar

from msgspec import Struct

from verdag.core.model import limits
from verdag.core.model.callback_kind import CallbackKind
from verdag.core.model.evidence import Verdict
from verdag.core.model.runs import Run
from verdag.core.model.states import TaskState

CALL_LOGGER = "listener.call"  # a line of this logger names the call that the next lines come from
CALLS_IN_A_PROCESS = 100  # that are gathered from a backlog


class Hook(StrEnum):
    """Those that Airflow calls in its scheduler, API server or DAG processor."""

    RUN_RUNNING = "on_dag_run_running"
    RUN_SUCCESS = "on_dag_run_success"
    RUN_FAILED = "on_dag_run_failed"
    TASK_SUCCESS = "on_task_instance_success"
    TASK_FAILED = "on_task_instance_failed"
    TASK_SKIPPED = "on_task_instance_skipped"
    ASSET_CREATED = "on_asset_created"
    ALIAS_CREATED = "on_asset_alias_created"
    ASSET_CHANGED = "on_asset_changed"
    ASSET_EVENT = "on_asset_event_emitted"
    NEW_IMPORT_ERROR = "on_new_dag_import_error"
    EXISTING_IMPORT_ERROR = "on_existing_dag_import_error"


class _Snapshot(Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass


class VersionSnapshot(_Snapshot, frozen=True, kw_only=True):
    key: int
    uid: str
    number: int | None
    created_at: datetime
    bundle_name: str
    bundle_version: str | None = None


class InstanceSnapshot(_Snapshot, frozen=True, kw_only=True):
    task_id: str
    map_index: int = -1
    state: TaskState = TaskState.NONE
    try_number: int = 0
    max_tries: int = 0
    scheduled_at: datetime | None = None
    queued_at: datetime | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    hostname: str | None = None
    pid: int | None = None
    rendered_map_index: str | None = None
    version_key: int | None = None  # the run's if not given
    note: str | None = None
    pool: str
    pool_slots: int = 1
    queue: str
    priority_weight: int | None = None
    operator: str | None = None
    operator_class: str | None = None
    display_name: str | None = None


class AssetSnapshot(_Snapshot, frozen=True, kw_only=True):
    key: int
    name: str
    uri: str
    group: str
    extra: dict[str, Any] = {}


class AssetEventSnapshot(_Snapshot, frozen=True, kw_only=True):
    key: int
    created_at: datetime
    asset: AssetSnapshot
    extra: dict[str, Any] = {}
    aliases: tuple[str, ...] = ()
    source_dag_id: str | None = None
    source_run_id: str | None = None
    source_task_id: str | None = None
    source_map_index: int = -1


class ConsumedEvent(_Snapshot, frozen=True, kw_only=True):
    """With the run and the instance that made it, unless they have been deleted."""

    event: AssetEventSnapshot
    run: Run | None = None
    instance: InstanceSnapshot | None = None


class DeadlineSnapshot(_Snapshot, frozen=True, kw_only=True):
    time: datetime
    missed: bool = False
    position: int | None = None  # among the DAG's alerts, unless it comes from another version


class RunSnapshot(_Snapshot, frozen=True, kw_only=True):
    run: Run
    versions: tuple[VersionSnapshot, ...]  # all that it has run on, oldest first
    instances: tuple[InstanceSnapshot, ...] | None  # None if they are too many to go with the news of a few
    consumed: tuple[ConsumedEvent, ...] = ()
    deadlines: tuple[DeadlineSnapshot, ...] = ()
    verdict: Verdict | None = None


class RunCall(_Snapshot, frozen=True, tag="run"):
    hook: Hook
    message: str


class TaskCall(_Snapshot, frozen=True, tag="task"):
    hook: Hook
    instance: InstanceSnapshot
    error: str | None = None
    is_mark: bool = False  # or else its process was lost


class AssetCall(_Snapshot, frozen=True, tag="asset"):
    hook: Hook
    asset: AssetSnapshot


class AliasCall(_Snapshot, frozen=True, tag="alias"):
    hook: Hook
    name: str


class AssetEventCall(_Snapshot, frozen=True, tag="asset_event"):
    hook: Hook
    event: AssetEventSnapshot


class ImportErrorCall(_Snapshot, frozen=True, tag="import_error"):
    hook: Hook
    path: str
    message: str


ProjectCall = AssetCall | AliasCall | AssetEventCall | ImportErrorCall


class RunListeners(CallbackKind, frozen=True, kw_only=True, tag="run_listeners"):
    imports_dag: ClassVar[bool] = True
    needs_dag: ClassVar[bool] = False  # a run may have failed because its file no longer imports

    snapshot: RunSnapshot
    calls: tuple[RunCall | TaskCall, ...]
    base_url: str | None = None  # of the UI, for a machine that does not know it
    seconds: float = limits.LISTENER_SECONDS


class ProjectListeners(CallbackKind, frozen=True, kw_only=True, tag="project_listeners"):
    calls: tuple[ProjectCall, ...]
    seconds: float = limits.LISTENER_SECONDS


RUN_KIND = str(RunListeners.__struct_config__.tag)
PROJECT_KIND = str(ProjectListeners.__struct_config__.tag)
LISTENER_KINDS = (RUN_KIND, PROJECT_KIND)


def timeout_of(payload: RunListeners | ProjectListeners) -> float:
    """For a process that will not be interrupted. It also loads the plugins, and calls their start and stop hooks."""
    return payload.seconds * (len(payload.calls) + 3)
