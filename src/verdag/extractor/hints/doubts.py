"""Why it may be unknown whether a task skips itself, although no skip was found."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from types import FunctionType

from ..airflow_names import DAG
from ..values import Operator, argument, class_of, is_mapped
from . import signs, switches
from .names import Names
from .scopes import parameters
from .signs import Members, Sign, is_special
from .stand_ins import missing_base, stand_in_name
from .task_code import is_in_virtualenv, own_method
from .task_reader import TaskReader
from .values_of import function_of


class Doubts:
    def __init__(self, names: Names, reader: TaskReader) -> None:
        self._names, self._reader, self._reach = names, reader, reader.reach
        self._methods_by_dag: dict[int, list[tuple[str, Sign, set[str]]]] = {}
        self._skipping_methods = functools.cache(self._skipping_methods_in)
        self._of_class = functools.cache(self._skipping_methods_of)
        self._calls_a_parameter = functools.cache(self._has_called_parameter)

    def of(self, task: Operator) -> Iterator[str]:
        kind, function, read = class_of(task), argument(task, "python_callable"), self._reader.read(task)
        found = read.found
        if name := missing_base(kind) or stand_in_name(function):
            yield f"`{name}` is not installed"
        if is_in_virtualenv(kind):  # only an exit code leaves its process, and its packages are not these
            found = self._reach.of(each for each in read.start if each is not function)
        if found.doubt:
            yield found.doubt.reason
        if (sign := self._reader.skip(task, read.found)) and not self._reader.known_skip(task):
            yield f"it may call what a module that it imports registers, and so {sign.reason}"
        if self._reach.has(found, signs.ANY_MEMBER):
            every = self._reach.with_every_member(found)
            if sign := self._reader.skip(task, every) or every.doubt:
                yield f"its code takes an attribute by a computed name, and so {sign.reason}"
        if switch := switches.may_be_given_a_switch(task):
            yield switch
        if type(function) is FunctionType and self._calls_a_parameter(function):
            given = (argument(task, "op_args"), argument(task, "op_kwargs"), function.__defaults__)
            if read.given_results or not (is_mapped(task) or function.__kwdefaults__ or any(given)):
                yield "its code calls a value that it is given when it runs"
        if getattr(task, "start_from_trigger", False) is True and own_method(kind, "execute"):
            yield "it starts from a trigger that is named in a text"
        takes_objects = read.given_results or self._reach.has(found, "xcom_pull", signs.TAKES_OBJECTS)
        for method, sign, below in self._methods_of_results(task.dag) if takes_objects and task.dag else ():
            if task.task_id in below and (is_special(method) or self._reach.has(found, method, signs.ANY_MEMBER)):
                yield f"it may call `{method}` of an object that another task made, and so {sign.reason}"

    def _has_called_parameter(self, function: FunctionType) -> bool:
        """Under a decorator, it is the inner function that takes the task's arguments."""
        inner = vars(function).get("__wrapped__")
        for node, scope in filter(None, (function_of(self._names, each) for each in (function, inner))):
            if any(getattr(each, "id", None) in parameters(node) for each in scope.mentions.called):
                return True
        return False

    def _methods_of_results(self, dag: DAG) -> list[tuple[str, Sign, set[str]]]:
        """The methods that can skip, of the classes that tasks use and so may return, with the tasks below those."""
        if id(dag) not in self._methods_by_dag:
            below: dict[tuple[str, Sign], set[str]] = {}
            for task in dag.tasks:
                for method in self._skipping_methods(self._reader.read(task).found.pending):
                    _add_descendants(dag, task, below.setdefault(method, set()))
            self._methods_by_dag[id(dag)] = [(*method, below[method]) for method in sorted(below)]
        return self._methods_by_dag[id(dag)]

    def _skipping_methods_in(self, pending: int) -> list[tuple[str, Sign]]:
        classes = (each for each in self._reach.pending(pending) if isinstance(each, Members) and each.classes)
        return [method for each in classes for method in self._of_class(each)]

    def _skipping_methods_of(self, members: Members) -> list[tuple[str, Sign]]:
        found = {name: self._reach.of([*code, members]) for name, code in members.by_name.items()}
        return [(name, each.skip) for name, each in found.items() if each.skip]


def _add_descendants(dag: DAG, task: Operator, found: set[str]) -> None:
    waiting = [task]
    while waiting:
        new = waiting.pop().downstream_task_ids - found
        found |= new
        waiting += (dag.task_dict[name] for name in new)
