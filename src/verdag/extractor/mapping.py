"""How many instances a mapped task has, as a formula over the results of other tasks."""

from __future__ import annotations

from typing import Any

from .airflow_names import GROUP_EXPAND_INPUT, MappedOperator
from .values import Document, Operator, expand_input_of, is_arg_set, kinds_of


def mapping_of(operator: Operator) -> Document | None:
    if isinstance(operator, MappedOperator):
        return {"length": _length_of_input(expand_input_of(operator))}
    if group := operator.get_closest_mapped_task_group():
        return {"length": _length_of_input(getattr(group, GROUP_EXPAND_INPUT)), "group": group.group_id}
    return None


def _length_of_input(expand_input: Any) -> Document:
    if "DictOfListsExpandInput" in kinds_of(expand_input):
        return _combined("product", expand_input.value.values())
    return _length(expand_input.value)


def _length(value: Any) -> Document:
    kinds = kinds_of(value)
    if "PlainXComArg" in kinds:
        return {"kind": "output", "task_id": value.operator.task_id}
    if "MapXComArg" in kinds:
        return _length(value.arg)
    if "ZipXComArg" in kinds:
        return _combined("max" if is_arg_set(value.fillvalue) else "min", value.args)
    if "ConcatXComArg" in kinds:
        return _combined("sum", value.args)
    return {"kind": "fixed", "length": len(value)}


def _combined(by: str, values: Any) -> Document:
    lengths = list(map(_length, values))
    return lengths[0] if len(lengths) == 1 else {"kind": "combined", "by": by, "of": lengths}
