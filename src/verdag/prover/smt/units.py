"""The task instances that a run may have, each with formulas for what comes of it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from verdag.core.model.spec import TaskSpec
from verdag.core.model.states import TaskState
from verdag.core.planner.checks import Check
from verdag.prover.smt.logic import FALSE, TRUE, Formula


class Rulings(NamedTuple):
    """When the planner rules each way. If none holds, the instance waits."""

    run: Formula = FALSE
    skip: Formula = FALSE
    block: Formula = FALSE


class Decider(NamedTuple):
    """Skips an instance once all `units` have ended, if `skips` holds."""

    units: "Sequence[Unit]"
    skips: Formula
    task_id: str


class Unit(Struct, eq=False):
    """An instance that a run may have. A mapped task's index -1 has no final state if it expands."""

    task: TaskSpec
    index: int
    exists: Formula = TRUE
    # What the planner looks at to decide it.
    upstream: "dict[Check, list[Unit]]" = {}  # as `Graph.upstream` has it for tasks
    deciders: list[Decider] = []
    outside_dates: Formula = FALSE
    origin: "Unit | None" = None  # the unit that expands into this one
    halt: "Unit | None" = None  # under fail_fast: exists if a failure would stop this unit, and ends with the first
    # What comes of it.
    rulings: Rulings = Rulings()
    expands: Formula = FALSE
    ran: Formula = FALSE
    killed: Formula = FALSE  # by fail_fast
    states: dict[TaskState, Formula] = {}
    # On Airflow, the deciders that can skip it after it has left `none`, and the states that it has until they do.
    overwriters: list[Decider] = []
    first_states: dict[TaskState, Formula] = {}

    @property
    def is_placeholder(self) -> bool:
        return self.task.mapping is not None and self.index < 0

    @property
    def parents(self) -> "list[Unit]":
        return self.upstream.get(Check.TRIGGER_RULE, [])

    @property
    def sources(self) -> "list[Unit]":
        groups = [*self.upstream.values(), *(decider.units for decider in self.deciders)]
        sources = [unit for group in groups for unit in group]
        sources += [unit for source in sources for decider in source.overwriters for unit in decider.units]
        return list(dict.fromkeys([*sources, self.origin] if self.origin else sources))


HasEnded = Callable[[Unit], Formula]  # by some moment; true of one that does not exist
