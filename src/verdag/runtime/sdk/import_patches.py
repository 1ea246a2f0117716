"""The patches that importing a DAG file needs."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from airflow.sdk import DAG

from verdag.extractor.airflow_names import COMMS, MODULE_NAME, REGISTERED_DAGS
from verdag.extractor.targets import Target

_NEW_DAG = Target("airflow.sdk:DAG.__init__", "Notes a DAG's line, and whether its `max_active_tasks` was chosen.")
_ADD_TASK = Target("airflow.sdk:DAG.add_task", "Notes a task's line.")

set_comms = COMMS.set


class NotChosen(int):
    """A limit that is only Airflow's default, told apart from the same number written by the user."""


class RegisteredDags(list[DAG]):
    def add(self, entry: tuple[DAG, ModuleType]) -> None:
        self.append(entry[0])


@contextmanager
def collecting_dags(note: Callable[[object], None]) -> Iterator[RegisteredDags]:
    """Gives the DAGs that register themselves meanwhile. `note` is called as each DAG and task is made."""
    registered = RegisteredDags()
    initialise, add_task = DAG.__init__, DAG.add_task

    @functools.wraps(initialise)
    def noting_dag(dag: DAG, *args: Any, **kwargs: Any) -> None:
        initialise(dag, *args, **kwargs)
        note(dag)
        if kwargs.get("max_active_tasks") is None:
            dag.max_active_tasks = NotChosen(dag.max_active_tasks)

    @functools.wraps(add_task)
    def noting_task(dag: DAG, task: Any) -> None:
        note(task)
        add_task(dag, task)

    with (
        _NEW_DAG.replaced(noting_dag),
        _ADD_TASK.replaced(noting_task),
        REGISTERED_DAGS.replaced(registered),  # the SDK's set loses the order, and hides a duplicate
        MODULE_NAME.replaced(None),
    ):
        yield registered
