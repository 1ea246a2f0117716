"""The objects that stand in. Whatever is done to one gives another, so that the import reaches its tasks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ..records import MARK
from . import guesses, usage
from .expected import expected_here
from .ledger import Origin, caller, frames, is_pythons, ledger

if TYPE_CHECKING:
    from typing import Self

_AS_A_TASK = frozenset(
    {"set_upstream", "set_downstream", "update_relative", "roots", "leaves", "as_setup", "as_teardown"}
)
_ARITHMETIC = "add sub mul truediv floordiv mod pow and or xor matmul"
_rounds: Counter[object] = Counter()


class Anything:
    _verdag_is_value = True
    _verdag_origin: Origin
    _verdag_task: Callable[[], Any] | None = None  # for the result of a call inside a DAG, which may be a task
    _verdag_inputs: tuple[Any, ...] = ()  # the arguments of that call
    _verdag_overrides: dict[str, Any] | None = None  # for the result of `override` or `partial`

    def _named(self, name: str, origin: Origin) -> Self:
        vars(self).update({MARK: name, "_verdag_origin": origin})
        return self

    def _part(self, name: object, *, may_be_number: bool = False) -> Any:
        dotted = f"{vars(self)[MARK]}.{name}"
        is_number = may_be_number and guesses.is_number(str(name))
        part = Number(1)._named(dotted, self._verdag_origin) if is_number else value(dotted, self._verdag_origin)
        vars(part).update(_verdag_task=self._verdag_task, _verdag_inputs=self._verdag_inputs)
        part._verdag_overrides = self._verdag_overrides
        return part

    def _as_task(self) -> Any:
        from .operators import later_task

        ledger.note(self._verdag_origin)
        if not self._verdag_task:
            self._verdag_task = later_task(vars(self)[MARK], (), {})
        return self._verdag_task()

    def __getattr__(self, name: str) -> Any:
        if name in ("__name__", "__qualname__"):
            return vars(self)[MARK].rpartition(".")[2]
        if name.startswith("_") and (name.startswith("_verdag") or not caller()):
            raise AttributeError(name)  # a library is looking for a protocol
        if name in _AS_A_TASK:
            return getattr(self._as_task(), name)
        return self._attribute(name)

    def _attribute(self, name: str) -> Any:
        return self._part(name, may_be_number=True)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        from .calls import result_of

        return result_of(self, args, kwargs)

    def __getitem__(self, key: object) -> Any:
        return self._part(key if isinstance(key, (str, int)) else "item", may_be_number=True)

    def __iter__(self) -> Iterator[Any]:
        """One item, so that the tasks in a loop are seen, or as many as are being unpacked."""
        doing = usage.instruction_at(next(frames()))
        count = 1
        if doing.opname in ("UNPACK_SEQUENCE", "UNPACK_EX"):
            count = doing.argval if doing.opname == "UNPACK_SEQUENCE" else sum(divmod(doing.argval, 256))
        items = [self._part(f"item{index or ''}") for index in range(count)]
        if items and not caller():  # Airflow takes this for a list of tasks, and must find the one that it is
            items[0]._verdag_task = self._as_task
        return iter(items)

    def __bool__(self) -> bool:
        """True, except from the second round of a `while`, which would otherwise ask for a next page for ever."""
        frame = caller()
        if not (frame and usage.is_in_while(frame)):
            return True
        _rounds[frame.f_code, frame.f_lasti] += 1
        return _rounds[frame.f_code, frame.f_lasti] == 1

    def keys(self) -> Any:
        is_spread = usage.instruction_at(next(frames())).opname in ("DICT_MERGE", "DICT_UPDATE", "CALL_FUNCTION_EX")
        return [] if is_spread else [self._part("key")]

    def items(self) -> list[tuple[Any, Any]]:
        return [(self._part("key"), self._part("value"))]

    def get(self, key: object = "get", /, *default: Any, **_: Any) -> Any:
        """A default shows the type that the code expects. An empty one would hide the tasks of a loop."""
        return default[0] if default and (default[0] or type(default[0]) in (bool, int)) else self[key]

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type, ...]:
        from .bases import base_class

        return (base_class(vars(self)[MARK], ledger.note(self._verdag_origin), bases),)

    def __rshift__(self, other: Any) -> Any:
        return self._as_task() >> other

    def __lshift__(self, other: Any) -> Any:
        return self._as_task() << other

    def __rrshift__(self, other: Any) -> Any:
        return other >> self._as_task()

    def __rlshift__(self, other: Any) -> Any:
        return other << self._as_task()

    def __get_pydantic_core_schema__(self, *_: object) -> dict[str, str]:
        return {"type": "any"}


def _give(owner: type, names: str, answer: Callable[..., Any]) -> None:
    for name in names.split():
        setattr(owner, f"__{name}__", answer)


_give(Anything, "len int index round", lambda *_: 1)
_give(Anything, "float", lambda _: 1.0)
_give(Anything, "contains", lambda *_: True)
_give(Anything, "exit instancecheck subclasscheck", lambda *_: False)
_give(Anything, "setitem delitem", lambda *_: None)
_give(Anything, "enter copy deepcopy neg pos abs invert", lambda self, *_: self)


class Number(Anything, int):
    """For what goes into a `timedelta`."""


class Name(Anything):
    """A missing module, or a class or function in it. It is not text, which `typing` would take for code."""

    def _attribute(self, name: str) -> Any:
        from .calls import member

        return vars(self).setdefault(name, member(f"{vars(self)[MARK]}.{name}", self._verdag_origin))

    def __getitem__(self, key: object) -> Any:
        return self._part(key) if isinstance(key, (str, int)) else self  # as in `Generic[T]`

    def __str__(self) -> str:
        return guesses.text_for(vars(self)[MARK])

    def __format__(self, _: str) -> str:
        return str(self)

    __repr__ = __fspath__ = __str__


class Value(Anything, str):
    """Text, as that is what most libraries would check for. It also acts as a number, a list and a dictionary."""

    __slots__ = ()

    def __str__(self) -> str:
        return self if caller() else str.__str__(self)

    def __format__(self, specification: str) -> str:
        return str(self)

    def __getitem__(self, key: object) -> Any:
        return self if isinstance(key, slice) else super().__getitem__(key)

    def __add__(self, other: Any) -> Any:
        return _sum(self, other, lambda mine: mine + other)

    def __radd__(self, other: Any) -> Any:
        return _sum(self, other, lambda mine: other + mine)


def value(name: str, origin: Origin) -> Any:
    if isinstance(wanted := expected_here(name), int):
        return Number(wanted)._named(name, origin)
    return Value(wanted or guesses.text_for(name))._named(name, origin)


def _sum(self: Anything, other: Any, add: Callable[[Any], Any]) -> Any:
    if isinstance(other, str):
        return _like(self, add(str.__str__(str(self)))) if type(other) is str else self
    if isinstance(other, (list, tuple)):
        return add(type(other)([self._part("item")]))
    return other


def _like(original: Anything, text: str) -> Value:
    return Value(text)._named(vars(original)[MARK], original._verdag_origin)


def _text_method(name: str) -> Callable[..., Any]:
    """The missing object may have a method of the same name, such as `client.count()` or `query.join(a, b)`."""

    def method(self: Value, /, *args: Any, **kwargs: Any) -> Any:
        try:
            result = getattr(str, name)(self, *args, **kwargs)
        except (TypeError, ValueError):
            return self._part(name)
        if not caller():
            return result
        if "split" in name:  # the code may expect any number of parts
            return self
        return _like(self, result) if type(result) is str else result

    return method


def _text_for_python(name: str) -> Callable[..., Any]:
    """Python's own library takes a value for the text that it is, as `re` and `urllib` must."""
    ours = getattr(Value, name)

    def method(self: Value, /, *args: Any) -> Any:
        return (getattr(str, name) if is_pythons(next(frames()).f_code.co_filename) else ours)(self, *args)

    return method


def _with_other(self: Anything, other: Any, *_: object) -> Any:
    """`Path(...) / value` and `dict | value` never get here. `now - value` must stay a time."""
    return other if hasattr(other, "isoformat") or hasattr(other, "total_seconds") else self


for _name in dir(str):
    if not _name.startswith("_") and _name not in vars(Value) and _name != "maketrans":
        setattr(Value, _name, _text_method(_name))
for _name in ("__len__", "__iter__", "__getitem__", "__contains__"):
    setattr(Value, _name, _text_for_python(_name))
for _class in (Name, Value):
    _operators = [each for each in _ARITHMETIC.split() if f"__{each}__" not in vars(_class)]
    _give(_class, " ".join([*_operators, *(f"r{each}" for each in _operators if each != "mod")]), _with_other)
    _give(_class, "lt le gt ge", lambda *_: False)
_give(Name, "add", Value.__add__)
_give(Name, "radd", Value.__radd__)
