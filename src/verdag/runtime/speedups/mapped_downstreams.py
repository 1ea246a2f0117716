"""Finds the mapped children of every task once, in the warm parent."""

from collections.abc import Callable, Iterator
from typing import Any

from airflow.sdk import DAG
from airflow.sdk.definitions.mappedoperator import MappedOperator
from airflow.sdk.definitions.taskgroup import MappedTaskGroup

from verdag.extractor.targets import Target
from verdag.runtime.compiler import LoadedFile

_SEARCH = Target(
    "airflow.sdk.definitions._internal.abstractoperator:AbstractOperator._iter_all_mapped_downstreams",
    "It walks the whole DAG for each task, which in a forked process also copies all of the DAG's pages.",
)
_children: dict[int, tuple[DAG, dict[str, list[Any]]]] = {}


def install() -> None:
    _SEARCH.wrap(_look_up)


def before_forks(loaded: LoadedFile) -> None:
    for dag in loaded.dags.values():
        by_parent: dict[str, list[Any]] = {}
        for node in (*dag.tasks, *dag.task_group_dict.values()):
            if isinstance(node, MappedOperator | MappedTaskGroup):
                for parent in node.upstream_task_ids:
                    by_parent.setdefault(parent, []).append(node)
        _children[id(dag)] = dag, by_parent


def _look_up(original: Callable[..., Iterator[Any]], operator: Any) -> Iterator[Any]:
    known = _children.get(id(operator.get_dag()))
    return iter(known[1].get(operator.node_id, ())) if known else original(operator)
