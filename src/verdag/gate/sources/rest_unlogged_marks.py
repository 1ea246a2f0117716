"""Marks on instances of which a run's audit log knows nothing, as is the rule on Airflow 3.0 and 3.1.

Such a mark leaves the instance's dates as they were, and a log entry only under the run and the task that the person
had open, or none if it was made in bulk. But it writes the row, which is otherwise left alone once its task is over.
And it leaves the task's own log, with the failure in it.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set
from datetime import datetime, timedelta
from typing import NamedTuple

from verdag.core.model.instances import InstanceKey
from verdag.core.model.states import RUN_ENDED, TaskState
from verdag.gate.sources import rest_listings
from verdag.gate.sources import rest_shapes as shapes
from verdag.gate.sources.replies import Replies, Unreadable
from verdag.gate.sources.rest_api import api_of
from verdag.gate.sources.rest_audit_log import REQUEST_TIME, TASK_MARK, Mark, extra_of, is_during, state_set_by
from verdag.gate.sources.rest_shapes import FOR_ITS_ENDING, DagRun, Event, LogDigest, TaskInstance
from verdag.gate.sources.rest_updates import Updates

# The scheduler writes a row once more when the executor tells it that the task's process or pod is gone.
_SETTLING = timedelta(minutes=5)
_MOST_LOGS = 20  # of the tasks that ended first, whose rows had the longest to settle
UNWITNESSED = (
    "Airflow's audit log does not show how some tasks ended, as on Airflow 3.0 and 3.1 or once the log is pruned. "
    "A mark that was made in bulk, or a deleted instance, cannot be ruled out."
)


class _Request(NamedTuple):
    """To mark a task `success`."""

    event: Event
    map_index: str | None
    takes_relatives: bool

    def names(self, instance: TaskInstance) -> bool:
        return self.event.task_id == instance.task_id and self.map_index in (None, str(instance.map_index))

    def cut_short(self, instance: TaskInstance, ended: datetime) -> bool:
        """Whether the task was queued or running, and ended while this request was being served."""
        began = instance.start_date or ended
        return is_during(ended, self.event) and self.names(instance) and (began <= self.event.when or began == ended)


def unlogged_marks(
    replies: Replies, run: DagRun, unwitnessed: Sequence[TaskInstance], updates: Updates, moved: Set[InstanceKey]
) -> dict[InstanceKey, Mark]:
    """A move to another version may have written the rows in `moved`, so that alone is no sign for them."""
    ends = [each.end_date for each in unwitnessed if each.end_date]
    if not ends or run.state not in RUN_ENDED:
        return {}
    requests = list(_requests(_marks_since(replies, run.dag_id, min(ends) - REQUEST_TIME), run))
    quiet_spells = _quiet_spells(run, ends)
    marks, in_doubt = {}, []
    for instance in unwitnessed:
        if (ended := instance.end_date) is None:
            continue
        reaching = [each for each in requests if each.takes_relatives or each.names(instance)]
        cut_short = [each.event for each in reaching if each.cut_short(instance, ended)]
        later = [each.event for each in reaching if each.event.when > ended]
        quiet_from = min(each for each in quiet_spells if each >= ended + _SETTLING)
        if found := cut_short or request_that_wrote(instance.key, later, updates):
            marks[instance.key] = Mark.of(found[-1])
        elif instance.key not in moved and updates.has(instance.key, quiet_from):
            marks[instance.key] = Mark()
        elif run.end_date and updates.has(instance.key, _next_turn(run, ended)):
            in_doubt.append((ended, instance.key, instance))
    for number, (_, key, instance) in enumerate(sorted(in_doubt, key=lambda each: each[:2])[:_MOST_LOGS]):
        if ending_in_log(replies, run, instance, f"ending-{number}").has_failure:
            marks[key] = Mark()
    return marks


def _requests(marks: list[Event], run: DagRun) -> Iterator[_Request]:
    """Those that may have reached this run."""
    for event in marks:
        extra = extra_of(event)
        if event.run_id == run.dag_run_id or extra.get("include_past") or extra.get("include_future"):
            index, relatives = extra.get("map_index"), extra.get("include_upstream") or extra.get("include_downstream")
            yield _Request(event, None if index is None else str(index), bool(relatives))


def _marks_since(replies: Replies, dag_id: str, moment: datetime) -> list[Event]:
    """In all the DAG's runs."""
    if api_of(replies).is_airflow_2 or not replies.offers("marks-0000.json"):  # which has other events
        return []
    filters = {"dag_id": dag_id, "included_events": TASK_MARK, "after": moment.isoformat()}
    events = rest_listings.events(replies, "marks", filters) or ()
    return [event for event in events if event.event == TASK_MARK and state_set_by(event) == TaskState.SUCCESS]


def _quiet_spells(run: DagRun, ends: list[datetime]) -> list[datetime]:
    """From when no row should be written: after the last task, and after the last one before the run's last clear.

    A mark clears what had failed below it, so a run's last clear may be that of a mark.
    """
    before = [end for end in ends if run.queued_at and end < run.queued_at]
    return [max(each) + _SETTLING for each in (ends, before) if each]


def _next_turn(run: DagRun, ended: datetime) -> datetime:
    """The run's last clear if the task had ended by then, and otherwise the run's end."""
    return run.queued_at - REQUEST_TIME if run.queued_at and run.queued_at > ended else run.end_date or ended


def ending_in_log(replies: Replies, run: DagRun, instance: TaskInstance, name: str) -> LogDigest:
    """What the latest try's own log shows. One that cannot be read shows nothing."""
    request = f"{api_of(replies).log_path(run, instance, instance.try_number or 1)}{FOR_ITS_ENDING}"
    try:
        return shapes.body_of(replies.get(f"{name}.json", request), LogDigest)
    except Unreadable:
        return LogDigest(has_failure=False)


def request_that_wrote(key: InstanceKey, requests: list[Event], updates: Updates) -> list[Event]:
    """The request during which the row was last written, if there is one."""
    before = requests[: bisect_left(requests, True, key=lambda event: not updates.has(key, event.when))]
    return [event for event in before[-1:] if not updates.has(key, event.when + REQUEST_TIME)]
