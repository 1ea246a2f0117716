"""Watches the SDK while a file is imported: which DAGs it registers, where, and with which defaults."""

import functools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import Any

from airflow.sdk import DAG
from airflow.sdk.definitions._internal.contextmanager import DagContext

from verdag.runtime.compiler.places import Places


class NotChosen(int):
    """A limit that is only Airflow's default, told apart from the same number written by the user."""


class RegisteredDags(list[DAG]):
    """In place of the SDK's set, which loses the order of DAGs and hides two that look alike."""

    def add(self, entry: tuple[DAG, ModuleType]) -> None:
        self.append(entry[0])


@contextmanager
def watching(places: Places) -> Iterator[RegisteredDags]:
    registered = RegisteredDags()
    initialise, add_task = DAG.__init__, DAG.add_task

    @functools.wraps(initialise)
    def noting_dag(dag: DAG, *args: Any, **kwargs: Any) -> None:
        initialise(dag, *args, **kwargs)
        places.note(dag)
        if kwargs.get("max_active_tasks") is None:
            dag.max_active_tasks = NotChosen(dag.max_active_tasks)

    @functools.wraps(add_task)
    def noting_task(dag: DAG, task: Any) -> None:
        places.note(task)
        add_task(dag, task)

    with ExitStack() as undo:
        for owner, name, value in (
            (DAG, "__init__", noting_dag),
            (DAG, "add_task", noting_task),
            (DagContext, "autoregistered_dags", registered),
            (DagContext, "current_autoregister_module_name", None),
        ):
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield registered
