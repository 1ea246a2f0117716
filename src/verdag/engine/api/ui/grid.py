"""The grid: its rows, its columns, and the state in each cell."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any

import msgspec
from fastapi import Query, Response
from fastapi.responses import StreamingResponse
from sqlalchemy import Row

from verdag.core.model import limits
from verdag.core.model.states import TaskState
from verdag.engine.api.deps import StoreDep
from verdag.engine.api.ui.routing import ui_router
from verdag.engine.api.ui.tree import Focus, FocusDep, Tree, tree_of
from verdag.engine.api.v2.list_params import asking
from verdag.engine.api.v2.routing import Document, reply
from verdag.engine.api.v2.views import Views, reading
from verdag.engine.store.queries import dags, deadlines, grid
from verdag.engine.store.queries.listing import ListParams
from verdag.engine.store.queries.runs import RUNS
from verdag.engine.store.runs import as_run

router = ui_router()

_S = TaskState
# A cell that stands for several instances shows the first of these that one of them has, as in Airflow.
_PRECEDENCE = (
    *(_S.FAILED, _S.UPSTREAM_FAILED, _S.UP_FOR_RETRY, _S.UP_FOR_RESCHEDULE, _S.RUNNING, _S.DEFERRED, _S.AWAITING_INPUT),
    *(_S.QUEUED, _S.SCHEDULED, _S.NONE, _S.SUCCESS, _S.SKIPPED, _S.REMOVED),
)
_RANK = {state: rank for rank, state in enumerate(_PRECEDENCE)}

CACHED_COLUMNS, CACHED_BYTES = 1_000, 16 * limits.MIB
_columns: dict[str, tuple[object, bytes]] = {}  # by the run's uid

AskedRuns = Annotated[ListParams, asking(grid.GRID_RUNS)]


class _Cell(msgspec.Struct, gc=False):
    task_id: str
    task_display_name: str
    dag_version_number: int | None
    child_states: dict[TaskState, int] | None  # only for a group or a mapped task
    state: TaskState | None = None
    min_start_date: datetime | None = None
    max_end_date: datetime | None = None
    has_note: bool = False

    def add(self, tally: grid.Tally) -> None:
        _, state, count, start, end, notes = tally
        if self.child_states is not None:
            self.child_states[state] = self.child_states.get(state, 0) + count
            state = min(self.child_states, key=_RANK.__getitem__)
        self.state = None if state is _S.NONE else state
        if start and (not self.min_start_date or start < self.min_start_date):
            self.min_start_date = start
        if end and (not self.max_end_date or end > self.max_end_date):
            self.max_end_date = end
        self.has_note |= notes > 0


@router.get("/grid/structure/{dag_id}")
def get_dag_structure(dag_id: str, store: StoreDep, ask: AskedRuns, focus: FocusDep) -> Response:
    """The latest version's tasks, and after them those that only the listed runs had."""
    with reading(store) as views:
        keys = {row.version_key for row in grid.GRID_RUNS.page(views.tx, ask, dag_id=dag_id).rows}
        keys.discard(dags.dag_row(views.tx, dag_id).version_key)
        outlines = [views.latest(dag_id), *map(views.outline, sorted(keys, reverse=True))]
    top: list[Document] = []
    nodes: dict[str, Document] = {}
    for outline in outlines:
        _add_rows(tree_of(outline), focus, top, nodes)
    return reply(top)


@router.get("/grid/runs/{dag_id}")
def get_grid_runs(dag_id: str, store: StoreDep, ask: AskedRuns) -> Response:
    with reading(store) as views:
        dags.dag_row(views.tx, dag_id)
        runs = list(map(as_run, grid.GRID_RUNS.page(views.tx, ask, dag_id=dag_id).rows))
        late = deadlines.runs_that_missed(views.tx, [run.key for run in runs])
        return reply(
            [
                {
                    **{name: getattr(run, name) for name in _OF_RUN},
                    "duration": _seconds_so_far(run.start_date, run.end_date),
                    "dag_versions": [version] if (version := views.version_at(run.version_key)) else [],
                    "has_missed_deadline": run.key in late,
                    "has_note": bool(run.note),
                }
                for run in runs
            ]
        )


@router.get("/grid/ti_summaries/{dag_id}")
def get_grid_ti_summaries_stream(
    dag_id: str,
    store: StoreDep,
    run_ids: Annotated[list[str], Query(default_factory=list, max_length=limits.PAGE_SIZE)],
) -> Response:
    def lines() -> Iterator[bytes]:
        for run_id in run_ids:
            with reading(store) as views:  # not across a yield, where a slow client would hold it open
                run = RUNS.first(views.tx, dag_id=dag_id, run_id=run_id)
                line = run and _column(views, run)
            if line:
                yield line

    return StreamingResponse(lines(), media_type="application/x-ndjson")


_OF_RUN = ("dag_id", "run_id", "queued_at", "start_date", "end_date", "run_after", "state", "run_type")


def _seconds_so_far(start: datetime | None, end: datetime | None) -> float:
    return ((end or datetime.now(start.tzinfo)) - start).total_seconds() if start else 0


def _add_rows(tree: Tree, focus: Focus, top: list[Document], nodes: dict[str, Document]) -> None:
    members = tree.members(focus.tasks(tree.graph))

    def add(group_id: str | None, siblings: list[Document]) -> None:
        for member in members[group_id]:
            is_group = member not in tree.graph.tasks
            if member not in nodes:
                nodes[member] = tree.group_node(member) if is_group else tree.task_node(member)
                siblings.append(nodes[member])
            if is_group:
                nodes[member].setdefault("doc_md", tree.groups[member].doc_md)
                add(member, nodes[member].setdefault("children", []))

    add(None, top)


def _column(views: Views, run: Row[Any]) -> bytes:
    """Every change to a run raises its revision, but for a note on one of its instances."""
    edition = run.revision, grid.tasks_with_notes(views.tx, run.key)
    cached, line = _columns.get(run.uid, (None, b""))
    if cached != edition:
        cells = _cells(views, run)
        line = msgspec.json.encode({"dag_id": run.dag_id, "run_id": run.run_id, "task_instances": cells}) + b"\n"
        if len(_columns) >= CACHED_COLUMNS or sum(len(each) for _, each in list(_columns.values())) > CACHED_BYTES:
            _columns.clear()
        _columns[run.uid] = edition, line
    return line


def _cells(views: Views, run: Row[Any]) -> list[_Cell]:
    outline = views.outline(run.version_key)
    enclosing, tasks = tree_of(outline).enclosing, outline.graph.tasks
    earlier = grid.earlier_versions(views.tx, run.key) if run.clear_number else {}

    def number(task_id: str) -> int | None:
        return (views.version_at(earlier.get(task_id, run.version_key)) or {}).get("version_number")

    of_tasks: dict[str, _Cell] = {}
    of_groups: dict[str, _Cell] = {}
    for tally in grid.tallies(views.tx, run.key):
        task_id = tally[0]
        if task_id not in of_tasks:
            mapped = task_id in tasks and tasks[task_id].mapping
            of_tasks[task_id] = _Cell(task_id, outline.display_name(task_id), number(task_id), {} if mapped else None)
        of_tasks[task_id].add(tally)
        for group_id in enclosing.get(task_id, ()):
            if group_id not in of_groups:
                of_groups[group_id] = _Cell(group_id, group_id, number(group_id), {})
            of_groups[group_id].add(tally)
    return list((of_tasks | of_groups).values())
