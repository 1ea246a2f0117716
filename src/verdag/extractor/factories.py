"""Whether a name sounds like that of something which makes DAGs."""

from __future__ import annotations

import re

DAG_ARGUMENTS = frozenset({"schedule", "schedule_interval", "catchup", "default_args"})
_ONLY_READS = {"get", "list", "trigger", "pause", "unpause", "delete", "patch", "is", "has"}


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def is_factory_name(name: str) -> bool:
    """Such as `DbtDag`, `create_dag`, `load_yaml_dags` and `DagFactory`."""
    words = words_of(name.rpartition(".")[2])
    if not words or words[0] in _ONLY_READS:
        return False
    if words[0] in ("create", "make", "build", "generate") and "run" not in words:
        return bool({"dag", "dags"} & set(words))
    return words[-1] in ("dag", "dags") or words[-2:] in (["dag", "factory"], ["dag", "builder"])
