"""How many instances each mapped task has, as formulas."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from verdag.core.model.spec import Combined, Fixed, Length, Output, length_of
from verdag.core.model.states import TaskState
from verdag.prover.smt.logic import TRUE, Formula
from verdag.prover.smt.units import Unit
from verdag.prover.smt.unknowns import MANY, Unknowns

Number = dict[int, Formula]  # when it has each of its values


class Lengths:
    def __init__(self, unknowns: Unknowns, units: Mapping[str, Sequence[Unit]]) -> None:
        """`units` and `of_task` are filled in from the top, so a producer is in both before it is asked for."""
        self._unknowns, self._logic, self._units = unknowns, unknowns.logic, units
        self.of_task: dict[str, Number] = {}

    def number(self, length: Length) -> Number:
        if isinstance(length, Fixed):
            return {length.length: TRUE}
        if isinstance(length, Output):
            return (
                self._results(length.task_id)
                if length.task_id in self.of_task
                else self._unknowns.length(length.task_id)
            )

        def combine(sizes: Sequence[int]) -> int:
            return length_of(Combined(length.by, tuple(map(Fixed, sizes)))) or 0

        return reduce(lambda one, other: self._combined([one, other], combine), map(self.number, length.of))

    def _results(self, task_id: str) -> Number:
        """How many instances of a mapped task have a result. The last modelled one stands for the rest."""
        instances = [unit.states[TaskState.SUCCESS] for unit in self._units[task_id] if unit.index >= 0]
        numbers = [self.of_task[task_id], *({0: -succeeded, 1: succeeded} for succeeded in instances)]

        def count(values: Sequence[int]) -> int:
            size, *succeeded = values
            return min(size, sum(succeeded) + (max(size - MANY, 0) * succeeded[-1] if succeeded else 0))

        return self._combined(numbers, count)

    def _combined(self, numbers: Sequence[Number], by: Callable[[Sequence[int]], int]) -> Number:
        ways = defaultdict(list)
        for values in itertools.product(*numbers):
            ways[by(values)].append(
                self._logic.all(number[value] for number, value in zip(numbers, values, strict=True))
            )
        return {value: self._logic.any(formulas) for value, formulas in ways.items()}
