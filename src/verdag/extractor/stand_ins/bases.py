"""The base classes that stand in for those of a missing package, when their names do not say what they are."""

from __future__ import annotations

import functools
import inspect
from abc import ABCMeta
from collections.abc import Iterator
from typing import Any

from ..airflow_names import DAG, BaseOperator, TaskGroup
from ..factories import is_factory_name
from . import operators
from .ledger import Origin, is_stand_in, ledger
from .values import value


class _Open(ABCMeta):
    """For what a model or an enumeration has on its class."""

    __getattr__ = operators.attribute_for_user

    def __iter__(cls: Any) -> Iterator[Any]:
        return iter([value(f"{cls.__name__}.item", cls._verdag_origin)])


def base_class(name: str, origin: Origin, beside: tuple[object, ...]) -> type:
    """`beside` are all the bases of the user's class, whose metaclasses must not clash with ours."""
    if operators.is_group_name(name, {}):
        return operators.group_class(name, origin)  # type: ignore[no-any-return]
    is_free = "Mixin" not in name and all(is_stand_in(each) or type(each) in (type, ABCMeta, _Open) for each in beside)
    return _base_class(name, origin, is_open=is_free)


@functools.cache
def _base_class(name: str, origin: Origin, *, is_open: bool) -> type:
    def new(cls: Any, /, *_: Any, **kwargs: Any) -> Any:
        if is_factory_name(name):
            ledger.lose(name)
        if "task_id" in kwargs and not issubclass(cls, BaseOperator):  # so it was an operator
            cls = _as_operator(cls, operators.operator_class(name, origin))
        return object.__new__(cls)

    def initialise(self: Any, /, *args: Any, **kwargs: Any) -> None:
        if isinstance(self, (BaseOperator, TaskGroup, DAG)):
            super(base, self).__init__(*args, **kwargs)  # type: ignore[arg-type]
        else:
            vars(self).update(kwargs)

    # As a mixin before a real operator, this is the outermost constructor, and the SDK looks at what it wraps.
    vars(initialise)["__wrapped__"] = inspect.unwrap(BaseOperator.__init__)
    members: dict[str, Any] = {
        **operators.class_attributes(name, origin),
        "__new__": new,
        "__init__": initialise,
        "__getattr__": operators.attribute_for_user,
        "__init_subclass__": lambda *_, **__: None,
        "__class_getitem__": lambda cls, _: cls,
    }
    base: type = (_Open if is_open else type)(name.rpartition(".")[2], (), members)
    return base


class _OpenOperatorMeta(operators.OperatorMeta, _Open):
    pass


@functools.cache
def _as_operator(theirs: Any, operator: type) -> Any:
    def initialise(self: Any, **kwargs: Any) -> None:
        taken = inspect.signature(theirs.__init__).parameters
        if not any(each.kind is each.VAR_KEYWORD for each in taken.values()):
            kwargs = {name: given for name, given in kwargs.items() if name in taken}
        theirs.__init__(self, **kwargs)

    make: Any = _OpenOperatorMeta
    return make(theirs.__name__, (theirs, operator), {"__init__": initialise, "__module__": theirs.__module__})
