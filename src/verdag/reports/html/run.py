"""A real run: its verdict, its graph, and each instance with its reason on a timeline."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Protocol

from msgspec import Struct

from verdag.core.model.evidence import Verdict
from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.runs import Run
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import RUN_ENDED, TaskState
from verdag.reports.explain import Explanation, Surroundings
from verdag.reports.html.page import drawing_of, render, state_of_task, tally

MOST_ROWS = 2_000


class _Row(Struct):
    instance: Instance
    reason: str
    anchor: str | None = None
    start: float | None = None  # these two in percent of the run
    length: float = 0
    took: str = ""


class PastVerdict(Protocol):
    @property
    def run_state(self) -> str: ...
    @property
    def decision(self) -> str: ...
    @property
    def reasons(self) -> Sequence[str]: ...
    @property
    def created_at(self) -> datetime: ...


def run_page(
    spec: DagSpec,
    run: Run,
    instances: Iterable[Instance],
    verdict: Verdict,
    focus: InstanceKey | str | None = None,
    *,
    around: Surroundings | None = None,
    history: Sequence[PastVerdict] = (),
    tries: Sequence[Instance] = (),
) -> str:
    """With `focus`, a task id or (task id, map index), the page leads from there back to the first cause.

    `history` holds the run's verdicts, oldest first, and `tries` those of the focused instance.
    """
    explained = Explanation(spec, instances, around)
    by_task = defaultdict(list)
    for instance in explained.instances:
        by_task[instance.task_id].append(instance)
    states = {task_id: [each.state for each in own] for task_id, own in by_task.items()}
    focused = _focused(by_task, focus)
    trail = explained.chain(focused) if focused else []
    begin, end = _span(run, explained.instances)
    rows = [_row(instance, explained.sentence(instance), begin, end) for instance in _listed(explained.instances)]
    first_rows = {row.instance.task_id: row for row in reversed(rows)}
    for task_id, row in first_rows.items():
        row.anchor = task_id
    return render(
        "run.html",
        run=run,
        verdict=verdict,
        history=history if len(history) > 1 else (),
        drawing=drawing_of(spec),
        states={task_id: state_of_task(own) for task_id, own in states.items()},
        tips={task: tally(states[task]) if len(states[task]) > 1 else row.reason for task, row in first_rows.items()},
        tally=tally([instance.state for instance in explained.instances]),
        trail=trail,
        tries=[_Row(each, explained.sentence(each)) for each in tries] if len(tries) > 1 else (),
        marked={link.instance.task_id for link in trail},
        centre=focused.task_id if focused else next((t for t, own in states.items() if TaskState.FAILED in own), None),
        rows=rows,
        left_out=len(explained.instances) - len(rows),
        began=begin,
        took=_duration((end - begin).total_seconds()),
        ended=run.state in RUN_ENDED,
    )


def _focused(by_task: dict[str, list[Instance]], focus: InstanceKey | str | None) -> Instance | None:
    if focus is None:
        return None
    task_id, index = (focus, None) if isinstance(focus, str) else focus
    own = by_task.get(task_id, [])
    telling = state_of_task([each.state for each in own])
    return min(own, key=lambda each: (each.map_index != index, each.state != telling), default=None)


def _listed(instances: Iterable[Instance]) -> list[Instance]:
    """In order of time. When there are too many, failures are kept first and successes last."""
    kept = sorted(instances, key=lambda each: (each.state != TaskState.FAILED, each.state == TaskState.SUCCESS))

    def when(instance: Instance) -> tuple[bool, float]:
        moment = instance.start_date or instance.end_date
        return moment is None, moment.timestamp() if moment else 0

    return sorted(kept[:MOST_ROWS], key=when)


def _span(run: Run, instances: Iterable[Instance]) -> tuple[datetime, datetime]:
    moments = [run.start_date, run.end_date, *(at for each in instances for at in (each.start_date, each.end_date))]
    known = [moment for moment in moments if moment] or [run.run_after]
    return min(known), max(known)


def _row(instance: Instance, reason: str, begin: datetime, end: datetime) -> _Row:
    row = _Row(instance, reason)
    if start := instance.start_date or instance.end_date:
        whole = (end - begin).total_seconds() or 1
        seconds = max(((instance.end_date or end) - start).total_seconds(), 0)
        row.start, row.length = 100 * (start - begin).total_seconds() / whole, 100 * seconds / whole
        row.took = _duration(seconds) if instance.end_date and seconds else ""
    return row


def _duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
