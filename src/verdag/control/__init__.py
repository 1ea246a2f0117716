"""What people do to DAGs and runs, from the command line or the API: trigger, pause, clear, mark, delete.

Each change is made inside `acting`, and is recorded in the event log with its user.
"""

from verdag.control.acts import Act, Touched, acting
from verdag.control.clearing import Clear, Cleared, clear, clear_runs, reruns_on_latest
from verdag.control.editing import delete_dag, delete_instances, delete_run, note_instances, note_run, set_paused
from verdag.control.edits import wait_for_edits
from verdag.control.marking import mark_run, mark_tasks
from verdag.control.selection import Tasks, runs_around, tasks_in_group
from verdag.control.triggering import Trigger, trigger

__all__ = [
    "Act",
    "Clear",
    "Cleared",
    "Tasks",
    "Touched",
    "Trigger",
    "acting",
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
    "wait_for_edits",
]
