"""The patches that importing a DAG file needs."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from airflow.sdk import DAG

from verdag.extractor.targets import Target

_DAG_CONTEXT = "airflow.sdk.definitions._internal.contextmanager:DagContext"

_NEW_DAG = Target("airflow.sdk:DAG.__init__", "Notes a DAG's line, and whether its `max_active_tasks` was chosen.")
_ADD_TASK = Target("airflow.sdk:DAG.add_task", "Notes a task's line.")
_REGISTERED = Target(f"{_DAG_CONTEXT}.autoregistered_dags", "The SDK's set loses the order, and hides a duplicate.")
_MODULE_NAME = Target(f"{_DAG_CONTEXT}.current_autoregister_module_name", "The SDK registers no DAG without it.")
_DAGS_FOLDER = Target("airflow.settings:DAGS_FOLDER", "The folder is known only after Airflow is imported.")
_PLUGINS_FOLDER = Target("airflow.settings:PLUGINS_FOLDER", "The folder is known only after Airflow is imported.")
_COMMS = Target("airflow.sdk.execution_time.task_runner:SUPERVISOR_COMMS", "The SDK's requests go to the agent.")

set_module_name = _MODULE_NAME.set
set_dags_folder = _DAGS_FOLDER.set
set_plugins_folder = _PLUGINS_FOLDER.set
set_comms = _COMMS.set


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
        _REGISTERED.replaced(registered),
        _MODULE_NAME.replaced(None),
    ):
        yield registered
