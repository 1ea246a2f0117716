"""The classes that stand in for operators and task groups."""

from __future__ import annotations

import difflib
import functools
import inspect
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from ..airflow_names import (
    DAG,
    BaseOperator,
    BaseOperatorMeta,
    BaseSensorOperator,
    BranchMixIn,
    DecoratedOperator,
    SkipMixin,
    TaskGroup,
    XComArg,
    decorator,
    task_decorator_factory,
)
from ..branching import ShortCircuits
from ..factories import words_of
from ..records import MARK
from . import patches
from .ledger import Origin, caller, is_stand_in, ledger
from .values import value

_OPERATOR = re.compile(r".*\.[A-Z]\w*(Operator|Sensor)(Async|V\d+)?")
_OF_BASE = frozenset(inspect.signature(BaseOperator.__init__).parameters) - {"self", "kwargs"}
_ABOUT_SKIPPING = ("soft_fail", "skip_on_exit_code", "ignore_downstream_trigger_rules")
_BRANCH_ARGUMENTS = re.compile(r"follow_task_ids_if_\w+|(if|else)_task_ids|\w*branch(es)?_(task_ids?|callable)")
_OF_GROUP = ("prefix_group_id", "parent_group", "dag", "default_args", "add_suffix_on_collision")
_STANDARD_DECORATORS = "python bash branch sensor short_circuit virtualenv external_python skip_if run_if"
_without_a_dag: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)


def attribute_for_user(owner: Any, name: str) -> Any:
    """An attribute that the real class may have had. Airflow's own code must see that it is missing."""
    if name.startswith(("__", "_verdag")) or not caller():
        raise AttributeError(name)
    return value(f"{getattr(owner, MARK)}.{name}", owner._verdag_origin)


class OperatorMeta(BaseOperatorMeta):
    __getattr__ = attribute_for_user

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        is_branch = any(map(_BRANCH_ARGUMENTS.fullmatch, kwargs)) and not issubclass(cls, SkipMixin)
        return type.__call__(_as_branch(cls) if is_branch else cls, *args, **kwargs)


_new_class: Callable[..., Any] = OperatorMeta


class StandInOperator(BaseOperator, metaclass=OperatorMeta):
    """It keeps the arguments of every operator, and takes any other."""

    __getattr__ = attribute_for_user

    def __init__(self, **kwargs: Any) -> None:
        note_operator(type(self))
        defaults = kwargs.get("default_args") or {}
        inherited = {name: defaults[name] for name in _ABOUT_SKIPPING if name in defaults}
        others = inherited | {name: kwargs.pop(name) for name in list(kwargs) if _is_its_own(name)}
        super().__init__(**kwargs)
        for name, given in others.items():
            if not hasattr(BaseOperator, name) and not hasattr(inspect.getattr_static(self, name, None), "__get__"):
                setattr(self, name, given)
        # Only a template field can take a task's result, so an argument that holds one must be such a field.
        XComArg.apply_upstream_relationship(self, list(_with_inputs(others)))


def _is_its_own(argument: str) -> bool:
    return argument not in _OF_BASE and not argument.startswith("_airflow")


def _with_inputs(given: Any) -> Iterator[Any]:
    """Also what went into a stand-in among the arguments, as in `V1EnvVar(value=result)`."""
    if is_stand_in(given):
        yield from _with_inputs(given._verdag_inputs)
    elif isinstance(given, (dict, list, tuple, set)):
        for each in given.values() if isinstance(given, dict) else given:
            yield from _with_inputs(each)
    elif isinstance(given, XComArg):
        yield given


def note_operator(operator: type) -> None:
    ledger.note(Origin("operator", getattr(operator, MARK)))


def is_operator_name(name: str) -> bool:
    return bool(_OPERATOR.fullmatch(name))


def is_group_name(name: str, kwargs: dict[str, Any]) -> bool:
    words = words_of(name.rpartition(".")[2])
    return words[-2:] == ["task", "group"] or (words[-1:] == ["group"] and "group_id" in kwargs)


def class_attributes(name: str, origin: Origin) -> dict[str, Any]:
    return {MARK: name, "_verdag_origin": origin, "__module__": name.rpartition(".")[0]}


def _bases_for(name: str) -> tuple[type, ...]:
    words = words_of(name.rpartition(".")[2])
    if "circuit" in words or "shortcircuit" in words:
        return StandInOperator, ShortCircuits
    if "branch" in words and not {"create", "delete", "merge"} & set(words):  # those work on a repository
        return StandInOperator, BranchMixIn
    if {"skip", "approval"} & set(words) or words[:2] == ["latest", "only"]:
        return StandInOperator, SkipMixin
    return (StandInOperator, BaseSensorOperator) if "sensor" in words else (StandInOperator,)


@functools.cache
def operator_class(name: str, origin: Origin) -> Any:
    return _new_class(name.rpartition(".")[2], _bases_for(name), class_attributes(name, origin))


@functools.cache
def _as_branch(operator: Any) -> Any:
    return type(operator)(operator.__name__, (operator, BranchMixIn), {"__module__": operator.__module__})


@functools.cache
def task_decorator(name: str, origin: Origin) -> Callable[..., Any]:
    attributes = class_attributes(name, origin) | {"custom_operator_name": f"@{name}"}
    operator = _new_class(name.rpartition(".")[2], (DecoratedOperator, *_bases_for(name)), attributes)
    return functools.partial(task_decorator_factory, decorated_operator_class=operator)


def dag_of(call: tuple[Any, ...]) -> DAG | None:
    """The DAG that is among a call's arguments, or else the one whose block the call is in."""
    given = (*call[0], *call[1].values()) if call else ()
    return next((each for each in given if isinstance(each, DAG)), None) or patches.current_dag()


def later_task(name: str, call: tuple[Any, ...], kwargs: dict[str, Any]) -> Callable[[], Any]:
    """The result of an unknown call becomes a task once it is chained, in the group where the call was made."""
    dag = dag_of(call)
    group = patches.current_group(dag) if dag else None

    @functools.cache
    def task() -> Any:
        task_id = decorator.get_unique_task_id(_task_id(name, kwargs), dag, group)
        if not dag and (earlier := next(_without_a_dag[task_id])):  # an edge will bring it into one
            task_id = f"{task_id}__{earlier}"
        rule = {key: kwargs[key] for key in ("trigger_rule", "retries") if key in kwargs}
        operator = operator_class(name, Origin("operator", name))
        return operator(task_id=task_id, dag=dag, task_group=group, inputs=(call, kwargs), **rule)

    return task


def _task_id(name: str, kwargs: dict[str, Any]) -> str:
    return str(kwargs.get("task_id") or re.sub(r"[^\w-]+", "_", name.rpartition(".")[2]))


def mapped_task(name: str, options: dict[str, Any], method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """For `expand` or `expand_kwargs` on a missing `@task` function."""
    options = options | {"task_id": decorator.get_unique_task_id(_task_id(name, options))}
    return getattr(operator_class(name, Origin("operator", name)).partial(**options), method)(*args, **kwargs).output


def takes_results(arguments: object) -> bool:
    return any(True for _ in _with_inputs(arguments))


class StandInGroup(TaskGroup):
    """One task stands for those that the real group would hold, so that the edges through it are kept."""

    __getattr__ = attribute_for_user

    def __init__(self, group_id: str | None = None, *_: Any, **kwargs: Any) -> None:
        name = getattr(self, MARK)
        known = {key: kwargs.pop(key) for key in _OF_GROUP if key in kwargs and not is_stand_in(kwargs[key])}
        super().__init__(group_id=group_id or "_".join(words_of(name.rpartition(".")[2])), **known)
        task_id = decorator.get_unique_task_id("stand_in", self.dag, self)
        operator_class(name, Origin("operator", name))(task_id=task_id, dag=self.dag, task_group=self, inputs=kwargs)


@functools.cache
def group_class(name: str, origin: Origin) -> Any:
    return type(name.rpartition(".")[2], (StandInGroup,), class_attributes(name, origin))


def install() -> None:
    patches.GET_DECORATOR.wrap(_get_decorator)


def _get_decorator(original: Callable[..., Any], collection: object, name: str) -> Any:
    try:
        return original(collection, name)
    except AttributeError:
        is_slip = difflib.get_close_matches(name, _STANDARD_DECORATORS.split(), cutoff=0.8)
        if name.startswith("_") or is_slip or not caller():
            raise
    return task_decorator(f"task.{name}", ledger.note(Origin("operator", f"task.{name}")))
