"""Work that the SDK repeats for every attempt, done once. Each replacement gives the SDK's own answer."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

from airflow.sdk import DAG
from airflow.sdk.definitions._internal.abstractoperator import AbstractOperator
from airflow.sdk.definitions.mappedoperator import MappedOperator
from airflow.sdk.definitions.taskgroup import MappedTaskGroup
from airflow.sdk.execution_time import task_runner

from verdag.runtime.compiler import LoadedFile
from verdag.runtime.patching import around

_mapped_children: dict[int, tuple[DAG, dict[str, list[Any]]]] = {}


def install() -> None:
    for name in ("TypeAdapter", "get_hostname"):
        setattr(task_runner, name, functools.cache(getattr(task_runner, name)))
    around(AbstractOperator, "_iter_all_mapped_downstreams", _mapped_downstreams)


def prepare(loaded: LoadedFile) -> None:
    """In a warm parent, before it forks."""
    task_runner.get_listener_manager()  # type: ignore[attr-defined]
    for dag in loaded.dags.values():
        nodes = [*dag.tasks, *dag.task_group_dict.values()]
        by_parent: dict[str, list[Any]] = {}
        for node in nodes:
            if isinstance(node, MappedOperator | MappedTaskGroup):
                for parent in node.upstream_task_ids:
                    by_parent.setdefault(parent, []).append(node)
        _mapped_children[id(dag)] = dag, by_parent


def _mapped_downstreams(original: Callable[..., Iterator[Any]], operator: Any) -> Iterator[Any]:
    """The SDK walks the whole DAG for each task, which in a forked process also copies all its pages."""
    known = _mapped_children.get(id(operator.get_dag()))
    return iter(known[1].get(operator.node_id, ())) if known else original(operator)
