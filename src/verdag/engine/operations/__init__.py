"""What people do to DAGs and runs, from the command line or the API: trigger, pause, clear, mark, delete.

Each change is made inside `begin`, and is recorded in the event log with its user.
"""

from verdag.engine.dagruns import RunRequest
from verdag.engine.operations.acknowledging import acknowledge, undo_acknowledgement
from verdag.engine.operations.clearing import Clear, Cleared, clear, clear_runs, reruns_on_latest
from verdag.engine.operations.editing import (
    delete_dag,
    delete_instances,
    delete_run,
    note_instances,
    note_run,
    set_paused,
)
from verdag.engine.operations.marking import mark_run, mark_tasks
from verdag.engine.operations.operation import Operation, Touched, begin
from verdag.engine.operations.selection import TaskSelection, runs_around, tasks_in_group
from verdag.engine.operations.triggering import trigger

__all__ = [
    "Clear",
    "Cleared",
    "Operation",
    "RunRequest",
    "TaskSelection",
    "Touched",
    "acknowledge",
    "begin",
    "clear",
    "clear_runs",
    "delete_dag",
    "delete_instances",
    "delete_run",
    "mark_run",
    "mark_tasks",
    "note_instances",
    "note_run",
    "reruns_on_latest",
    "runs_around",
    "set_paused",
    "tasks_in_group",
    "trigger",
    "undo_acknowledgement",
]
