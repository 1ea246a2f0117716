"""Makes adding a task or an edge take constant time. The SDK hashes and compares whole DAGs for each."""

from collections.abc import Callable
from typing import Any

from verdag.extractor.targets import Target

_DAG_HASH = Target("airflow.sdk:DAG.__hash__", "It reads the id of every task.")
_DAG_EQUALS = Target("airflow.sdk:DAG.__eq__", "It reads the id of every task, even to compare a DAG with itself.")
_GROUP_EQUALS = Target("airflow.sdk:TaskGroup.__eq__", "It compares every child, even of a group with itself.")


def install() -> None:
    _DAG_HASH.set(lambda dag: hash(dag.dag_id))
    _DAG_EQUALS.wrap(_identity_first)
    _GROUP_EQUALS.wrap(_identity_first)


def _identity_first(equals: Callable[..., Any], one: object, other: object) -> Any:
    return one is other or equals(one, other)
