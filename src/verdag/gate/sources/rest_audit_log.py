"""What Airflow's audit log tells of a run: which states are a person's marks, and which instances ran.

An instance's own row does not show a mark. The log has each mark of one task and each ending that a
task reported itself, so a success that follows another ending of the same try is a mark too: that
finds those made in bulk, on a group or with `include_downstream`.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self

from msgspec import UNSET

from verdag.core.model.reasons import SOMEONE
from verdag.core.model.states import RUN_ENDED, TaskState
from verdag.gate.sources import rest_listings
from verdag.gate.sources.replies import Replies, Unreadable, decoded
from verdag.gate.sources.rest_shapes import NO_TIME, DagRun, Event, TaskInstance

_NOT_A_SUCCESS = ("running", "failed", "skipped", "up_for_retry", "up_for_reschedule")
_WAITS = ("deferred", "awaiting_input")
_OF_A_TRY = (*_NOT_A_SUCCESS, "success", *_WAITS)
CLEAR = "post_clear_task_instances"
_CLEARS = (CLEAR, "clear_dag_run")
_DELETION = "delete_task_instance"  # only Verdag's server logs it
TASK_MARK, GROUP_MARK, RUN_MARK = "patch_task_instance", "patch_task_group_instances", "patch_dag_run"
EMPTY = "EmptyOperator"
REQUEST_TIME = timedelta(seconds=5)  # from the start of a request that marks tasks to its end


class Mark(NamedTuple):
    person: str = SOMEONE
    at: datetime | None = None

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(event.owner or SOMEONE, None if event.when == NO_TIME else event.when)


class AuditLog:
    def __init__(self, events: Sequence[Event]) -> None:
        self._own: dict[tuple[str, int], Event] = {}  # the latest that each instance reported
        self._marks: dict[tuple[str | None, str], Event] = {}  # the latest by task and index; "" for all
        self._run_mark: Event | None = None
        self._endings: dict[tuple[str, int | None], list[datetime]] = {}
        self._waited = {event.task_id for event in events if event.event in _WAITS}
        self.marks: list[Event] = []
        self.warnings: list[str] = []
        self._stops: list[Event] = []  # every mark that ended the run, and so skipped what was waiting
        self.clears: list[datetime] = []
        self.lengths: dict[str, int] = {}  # how long each expansion was at least, even if rows are gone
        for event in events:
            if event.event in (*_OF_A_TRY, _DELETION) and event.task_id and event.map_index is not None:
                self.lengths[event.task_id] = max(self.lengths.get(event.task_id, 0), event.map_index + 1)
            if event.event in _OF_A_TRY and event.task_id:
                self._own[event.task_id, -1 if event.map_index is None else event.map_index] = event
                if event.event != "running":
                    self._endings.setdefault((event.task_id, event.map_index), []).append(event.when)
            elif event.event in _CLEARS and not _is_preview(event):
                self.clears.append(event.when)
                self._run_mark = None
            elif event.event in (TASK_MARK, GROUP_MARK, RUN_MARK) and state_set_by(event):
                self._note_mark(event)

    def _note_mark(self, event: Event) -> None:
        self.marks.append(event)
        # Marking a task starts its run again, and the scheduler then decides the run's state.
        self._run_mark = event if event.event == RUN_MARK else None
        if event.event == RUN_MARK and state_set_by(event) in RUN_ENDED:
            self._stops.append(event)
        if event.event == TASK_MARK:
            index = extra_of(event).get("map_index", event.map_index)
            self._marks[event.task_id, "" if index is None else str(index)] = event

    @property
    def reported(self) -> set[str]:
        """The tasks of which some try began or ended."""
        return {task_id for task_id, _ in self._own}

    def reports_skip(self, row: TaskInstance) -> bool:
        own = self._of_latest_try(row)
        return bool(own and own.event == TaskState.SKIPPED)

    def rules_out_a_wait(self, row: TaskInstance) -> bool:
        """Whether the instance had no process, or the log has its latest try and no deferral or wait for input."""
        had_no_process = not row.try_number or (row.operator == EMPTY and not row.hostname)
        return row.task_id not in self._waited and bool(had_no_process or self._of_latest_try(row))

    def reported_at(self, row: TaskInstance) -> datetime | None:
        own = self._of_latest_try(row)
        return own.when if own else None

    def ended_since(self, row: TaskInstance, moment: datetime) -> bool:
        """Whether an earlier process of the instance ended between this moment and the row's own end."""
        # Airflow 2.9 logs no index, but unlike later ones it counts a try that was started by hand.
        unindexed = self._endings.get((row.task_id, None), []) if (row.try_number or 0) > 1 else []
        return any(moment < each < (row.end_date or moment) for each in self._endings.get(row.key, []) + unindexed)

    def cannot_vouch_for(self, row: TaskInstance) -> bool:
        """Whether a task's process is credited with a success of which the log knows nothing."""
        ran = row.state == TaskState.SUCCESS and row.try_number and (row.hostname or row.operator != EMPTY)
        return bool(ran and row.marked_by is UNSET and not self._of_latest_try(row) and not self.mark_of(row))

    def mark_of_run(self, run: DagRun) -> Mark | None:
        if run.marked_by is not UNSET:
            return Mark(run.marked_by, run.marked_at) if run.marked_by else None
        mark = self._run_mark
        return Mark.of(mark) if mark and state_set_by(mark) == run.state else None

    def mark_of(self, row: TaskInstance) -> Mark | None:
        if row.marked_by is not UNSET:
            return Mark(row.marked_by, row.marked_at) if row.marked_by else None
        own = self._of_latest_try(row)
        for index in (str(row.map_index), ""):
            mark = self._marks.get((row.task_id, index))
            if mark and state_set_by(mark) == row.state and not self._earned(row, own, mark):
                return Mark.of(mark)
        if row.state == TaskState.SKIPPED:
            return self._behind_skip(row, own)
        if row.state != TaskState.SUCCESS:
            return None
        never_ran = row.try_number == 0 and (self.marks or row.operator not in (None, EMPTY))
        return Mark() if never_ran or (own and own.event in (*_NOT_A_SUCCESS, TaskState.AWAITING_INPUT)) else None

    def _behind_skip(self, row: TaskInstance, own: Event | None) -> Mark | None:
        if own and own.event == TaskState.SKIPPED:
            return None
        if stops := [each for each in self._stops if row.end_date and is_during(row.end_date, each)]:
            return Mark.of(stops[-1])
        return (
            Mark()
            if own and own.event == TaskState.FAILED and not any(moment > own.when for moment in self.clears)
            else None
        )

    def _of_latest_try(self, row: TaskInstance) -> Event | None:
        own = self._own.get(row.key)
        return own if own and own.try_number == row.try_number else None

    def _earned(self, row: TaskInstance, own: Event | None, mark: Event) -> bool:
        """Whether the task reached the marked state by itself, after the mark or before it."""
        if own and own.event == row.state:
            return not self._was_cleared(own.when, mark.when)
        # A task without a process reports nothing: only its start shows that it was run again.
        return bool(row.start_date and self._was_cleared(mark.when, row.start_date))

    def _was_cleared(self, after: datetime, before: datetime) -> bool:
        return any(after < moment < before for moment in self.clears)


def read_audit_log(replies: Replies, run: DagRun) -> AuditLog | None:
    events = events_of_run(replies, run, [*_OF_A_TRY, *_CLEARS, _DELETION, TASK_MARK, GROUP_MARK, RUN_MARK])
    return None if events is None else AuditLog(events)


def events_of_run(replies: Replies, run: DagRun, wanted: Sequence[str]) -> list[Event] | None:
    ids = dag_id, run_id = run.dag_id, run.dag_run_id
    events = rest_listings.events(replies, "events", {"dag_id": dag_id, "run_id": run_id, "included_events": wanted})
    if any((event.dag_id or dag_id, event.run_id or run_id) != ids for event in events or ()):
        raise Unreadable("The audit log that was read is of another run.")
    return events


def is_during(moment: datetime, request: Event) -> bool:
    return request.when <= moment <= request.when + REQUEST_TIME


def _is_preview(clear: Event) -> bool:
    """Airflow 3.0 logs these too. A request has its `method` in the log, and is a dry run unless it says not."""
    extra = extra_of(clear)
    return bool(extra.get("dry_run", "method" in extra))


def state_set_by(event: Event) -> str | None:
    """None for a request that only changed a note. One whose content was not logged may have set `success`."""
    if not event.extra:
        return TaskState.SUCCESS
    extra = extra_of(event)
    state = extra.get("new_state") or extra.get("state")
    return state.lower() if isinstance(state, str) else None


def extra_of(event: Event) -> dict[str, Any]:
    return decoded((event.extra or "{}").encode(), dict[str, Any], f"the audit log's {event.event}")
