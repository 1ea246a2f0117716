"""How many instances a mapped task has, as a formula over the results of other tasks."""

from typing import Any, Literal

from airflow.sdk.definitions.mappedoperator import MappedOperator
from airflow.sdk.definitions.xcom_arg import ConcatXComArg, MapXComArg, PlainXComArg, ZipXComArg

from verdag.core.model.spec import Combined, Fixed, Length, Mapping, Output
from verdag.runtime.compiler.values import Operator, expand_input_of
from verdag.runtime.sdk.private import GROUP_EXPAND_INPUT, DictOfListsExpandInput, is_arg_set


def mapping_of(operator: Operator) -> Mapping | None:
    if isinstance(operator, MappedOperator):
        return Mapping(_length_of_input(expand_input_of(operator)))
    if group := operator.get_closest_mapped_task_group():
        return Mapping(_length_of_input(getattr(group, GROUP_EXPAND_INPUT)), group.group_id)
    return None


def _length_of_input(expand_input: Any) -> Length:
    if isinstance(expand_input, DictOfListsExpandInput):
        return _combined("product", expand_input.value.values())
    return _length(expand_input.value)


def _length(value: Any) -> Length:
    match value:
        case PlainXComArg():
            return Output(value.operator.task_id)
        case MapXComArg():
            return _length(value.arg)
        case ZipXComArg():
            return _combined("max" if is_arg_set(value.fillvalue) else "min", value.args)
        case ConcatXComArg():
            return _combined("sum", value.args)
    return Fixed(len(value))


def _combined(by: Literal["product", "sum", "min", "max"], values: Any) -> Length:
    lengths = tuple(map(_length, values))
    return lengths[0] if len(lengths) == 1 else Combined(by, lengths)
