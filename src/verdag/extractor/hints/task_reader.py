"""Reads all the Python code that a task can get to, and says whether that code can skip it."""

from __future__ import annotations

import functools
from typing import NamedTuple

from ..airflow_names import XComArg
from ..values import Operator, class_of, is_mapped
from . import signs, switches
from .links import AsTask, Linker, Words
from .names import Names
from .reach import Found, Reach, least
from .signs import GatedSkip, Members, Sign
from .task_code import given_to, macros_in, templated, texts_in


class Read(NamedTuple):
    start: list[object]
    found: Found
    texts: list[str]  # in its templated arguments
    given_results: set[str]  # the tasks whose results are its arguments


class TaskReader:
    def __init__(self, names: Names) -> None:
        self.reach = Reach(Linker(names))
        self._read: dict[int, Read] = {}  # by the id of the task
        self._gates = functools.cache(self._gates_in)

    def read(self, task: Operator) -> Read:
        if id(task) not in self._read:
            values = templated(task)
            texts, results = list(texts_in(values)), {each.task_id for each, _ in XComArg.iter_xcom_references(values)}
            macros, names = macros_in(task, texts)
            start = [AsTask(class_of(task), not is_mapped(task)), *given_to(task).values(), *macros]
            start += [Words(frozenset(names))] if macros else []
            self._read[id(task)] = Read(start, self.reach.of(start), texts, results)
        return self._read[id(task)]

    def with_callback(self, task: Operator) -> Found:
        """What `on_execute_callback` raises is only logged, but it can change the operator."""
        return self.reach.of([*self.read(task).start, task.on_execute_callback])

    def skip(self, task: Operator, found: Found) -> Sign | None:
        """A skip behind `if self.lenient` is ruled out only if `self` can be nothing but this task."""
        gated, others = self._gates(found.pending)
        own = {base.__name__ for base in class_of(task).__mro__} - others if gated else set()
        possible = [each.sign for each in gated if each.owner not in own or not self._is_off(task, found, each.needs)]
        return least([found.skip, *possible])

    def known_skip(self, task: Operator) -> Sign | None:
        read = self.read(task)
        return self.skip(task, read.found) and self.skip(task, self.reach.of(read.start, any_registry=False))

    def is_declared(self, task: Operator, skip: Sign) -> bool:
        """Whether it shows without reading the user's code."""
        if skip.rank != signs.IN_LIBRARY:
            return skip.rank == signs.DECLARED
        return skip == self.skip(task, self.reach.of([AsTask(class_of(task), not is_mapped(task))]))

    def may_set(self, found: Found, *attributes: str) -> bool:
        return self.reach.has(found, signs.SETS_ANYTHING, *map(signs.sets, attributes))

    def _gates_in(self, bits: int) -> tuple[list[GatedSkip], set[str]]:
        pending = self.reach.pending(bits)
        classes = {name for each in pending if isinstance(each, Members) for name in each.classes}
        return [each for each in pending if isinstance(each, GatedSkip)], classes

    def _is_off(self, task: Operator, found: Found, needs: frozenset[str]) -> bool:
        """An empty list is not enough, since code can add to it."""
        values = [switches.fixed_value(task, name) for name in needs if not self.may_set(found, name)]
        return any(type(value) in (bool, type(None), str, int, tuple) and not value for value in values)
