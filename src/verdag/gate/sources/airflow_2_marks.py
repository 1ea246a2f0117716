"""Marks on Airflow 2 that no ending in the audit log gives away.

They are on rows that never had a process or were cleared after a success, or were made by a process under
`--mark-success`, which logs a plain success.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from msgspec.structs import replace

from verdag.core.model.instances import InstanceKey
from verdag.core.model.states import TaskState
from verdag.gate.sources import rest_listings
from verdag.gate.sources.replies import Replies
from verdag.gate.sources.rest_audit_log import EMPTY, REQUEST_TIME, AuditLog, Mark, extra_of, is_during
from verdag.gate.sources.rest_shapes import NO_TIME, DagRun, Event, TaskInstance
from verdag.gate.sources.rest_unlogged_marks import request_that_wrote
from verdag.gate.sources.rest_updates import Updates

_EMPTY_OPERATORS = (EMPTY, "DummyOperator", "ExternalTaskMarker")
_MARK_SUCCESS = re.compile(r"'(--mark[-a-z]*|-[AfiIlRv]*m[AfiIlRv]*)'")  # among the words of a logged command
_A_DATE = re.compile(r"'\d{4}-?\d\d")
_WRITING = timedelta(seconds=2)  # from the scheduler's reading of the clock to its write of an empty task's row
_STARTING = timedelta(minutes=10)  # from the start of `airflow tasks run` to the end of a task that it marks
_SET_SUCCESS, _SET_SKIPPED, _SET_FAILED = "action_set_success", "action_set_skipped", "action_set_failed"
_NO_BROWSE_LOG = (
    "Airflow showed only this DAG's part of its audit log, so a state that was set in Browse may have gone unseen."
)


def with_empty_tasks(instances: Sequence[TaskInstance], version: str | None) -> list[TaskInstance]:
    """Gives what the scheduler ends by itself one name, and the try that Airflow 2.9 does not count for it."""
    counts_them = version is not None and not version.startswith("2.9.")
    return [
        replace(row, operator=EMPTY, try_number=row.try_number or int(not counts_them)) if _is_empty(row) else row
        for row in instances
    ]


def _is_empty(row: TaskInstance) -> bool:
    """The scheduler reads the clock twice and writes a duration of 0. A mark works the duration out."""
    is_by_scheduler = row.duration == 0 and row.start_date != row.end_date
    return row.state == TaskState.SUCCESS and not row.hostname and (is_by_scheduler or row.operator in _EMPTY_OPERATORS)


def marks_of_airflow_2(
    replies: Replies, run: DagRun, instances: Sequence[TaskInstance], log: AuditLog, updates: Updates
) -> dict[InstanceKey, Mark]:
    marks = {row.key: Mark() for row in instances if _is_unearned(row, run, log, updates)}
    marks.update(_in_browse(replies, run, instances, log, updates))
    return marks | dict(_by_command(replies, run, instances, log))


def _is_unearned(row: TaskInstance, run: DagRun, log: AuditLog, updates: Updates) -> bool:
    if row.state == TaskState.SKIPPED and not log.reports_skip(row):  # the scheduler is done with a run that has ended
        return bool(run.end_date and updates.has(row.key, run.end_date + REQUEST_TIME))
    if row.state != TaskState.SUCCESS or not (ended := row.end_date):
        return False
    if row.hostname:  # a row that is cleared and then marked looks as it did before
        settled = (log.reported_at(row) or ended) + REQUEST_TIME
        clears = [moment for moment in [*log.clears, run.start_date or ended] if moment > settled]
        return bool(clears) and updates.has(row.key, min(clears))
    if row.operator != EMPTY or not row.try_number:  # a task that failed in the queue has an end, and no start yet
        return (row.start_date or ended) >= ended
    # A mark leaves the dates of the state before it, or writes one moment as both.
    was_cleared = any(ended < moment for moment in [*log.clears, run.start_date or ended])
    is_in_doubt = row.start_date == ended
    if is_in_doubt and any(is_during(ended, each) for each in log.marks):
        return True
    return (is_in_doubt or was_cleared or row.duration != 0) and updates.has(row.key, ended + _WRITING)


def _in_browse(
    replies: Replies, run: DagRun, instances: Sequence[TaskInstance], log: AuditLog, updates: Updates
) -> Iterator[tuple[InstanceKey, Mark]]:
    """Browse logs its actions without a DAG or a run, so only their times tie them to rows that had no process."""
    skips = [row for row in instances if row.state == TaskState.SKIPPED and not log.reports_skip(row)]
    empties = [
        row
        for row in instances
        if row.state == TaskState.SUCCESS and row.operator == EMPTY and row.start_date == row.end_date
    ]
    starts = [each for each in (run.start_date, *(row.start_date for row in instances)) if each]
    if not ((skips or empties) and starts and run.end_date):
        return
    window = {"after": (min(starts) - REQUEST_TIME).isoformat(), "before": (run.end_date + REQUEST_TIME).isoformat()}
    names = [_SET_SUCCESS, _SET_SKIPPED, _SET_FAILED]
    actions = rest_listings.events(replies, "browse", {"included_events": names, **window})
    if actions is None:
        log.warnings.append(_NO_BROWSE_LOG)
        return
    # Failing a run skips what was waiting in it. That matters only if the run was started again afterwards.
    stops = [each for each in actions if each.event == _SET_FAILED and each.when < (run.start_date or NO_TIME)]
    skipping = [each for each in actions if each.event == _SET_SKIPPED or each in stops]
    succeeding = [each for each in actions if each.event == _SET_SUCCESS]
    clears = [*log.clears, run.start_date or NO_TIME]
    for rows, requests in ((skips, skipping), (empties, succeeding)):
        for row in rows:
            # A row keeps its end through a mark and through a clear. Its last update then tells which came last.
            ending = [each for each in requests if row.end_date and is_during(row.end_date, each)]
            uncleared = [each for each in ending if each.when > max(clears)]
            for action in (uncleared or request_that_wrote(row.key, requests, updates))[-1:]:
                yield row.key, Mark.of(action)


def _by_command(
    replies: Replies, run: DagRun, instances: Sequence[TaskInstance], log: AuditLog
) -> Iterator[tuple[InstanceKey, Mark]]:
    """Commands are logged without their run, so they are sought only for tries that the scheduler did not queue."""
    ran = [row for row in instances if row.state == TaskState.SUCCESS and row.hostname and row.end_date]
    if run.run_type == "backfill":
        backfills = _commands(replies, "backfills", {"dag_id": run.dag_id, "included_events": "cli_dag_backfill"})
        yield from _marked_by_last(backfills, ran)
    by_hand = [row for row in ran if not row.queued_when or log.ended_since(row, row.queued_when)]
    for number, task_id in enumerate(sorted({row.task_id for row in by_hand})):
        rows = [row for row in by_hand if row.task_id == task_id]
        ends = [row.end_date for row in rows if row.end_date]
        window = {"after": (min(ends) - _STARTING).isoformat(), "before": max(ends).isoformat()}
        filters = {"dag_id": run.dag_id, "task_id": task_id, "included_events": "cli_task_run", **window}
        commands = [each for each in _commands(replies, f"commands-{number}", filters) if _may_name(each, run)]
        for row in rows:
            yield from _marked_by_last([each for each in commands if each.when > (row.queued_when or NO_TIME)], [row])


def _may_name(command: Event, run: DagRun) -> bool:
    """By its id, or by a date, which can be written in too many ways to compare."""
    return f"'{run.dag_run_id}'" in _words(command) or bool(_A_DATE.search(_words(command)))


def _words(command: Event) -> str:
    return str(extra_of(command).get("full_command"))


def _commands(replies: Replies, name: str, filters: dict[str, str]) -> list[Event]:
    return rest_listings.events(replies, name, filters) or []


def _marked_by_last(commands: list[Event], rows: list[TaskInstance]) -> Iterator[tuple[InstanceKey, Mark]]:
    """A try is taken to be the work of the last command before its end. Such a mark keeps the row's start."""
    for row in rows:
        for command in [each for each in commands if row.end_date and each.when <= row.end_date][-1:]:
            if _MARK_SUCCESS.search(_words(command)):
                yield row.key, Mark.of(command)
