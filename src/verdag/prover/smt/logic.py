"""Boolean formulas with shared parts, and z3 behind them.

A formula is a signed number, and its negation is the negative. Equal formulas get the same number, and
constants are folded, so z3 never sees most of what cannot happen. It is handed text, which it reads
many times faster than its Python API builds terms.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import z3

from verdag.prover.time_limit import OutOfTime, TimeLimit

Formula = int
TRUE, FALSE = 1, -1
Clock = str  # the name of a whole number; formulas only ever compare two of them


class Logic:
    def __init__(self, time_limit: TimeLimit) -> None:
        self.time_limit = time_limit
        self.statements = ["(declare-const b1 Bool)(assert b1)"]
        self.timed_statements: list[str] = []  # those about clocks, and all that rest on them
        self._said = self.statements
        self._count = TRUE
        self._known: dict[frozenset[Formula] | tuple[Clock, Clock], Formula] = {}
        self._known_with_clocks: dict[frozenset[Formula] | tuple[Clock, Clock], Formula] = {}
        self._noted = self._known

    @contextmanager
    def about_clocks(self) -> Iterator[None]:
        """What is said in here reaches only a solver that is `timed`."""
        self._said, self._noted = self.timed_statements, self._known_with_clocks
        try:
            yield
        finally:
            self._said, self._noted = self.statements, self._known

    def unknown(self) -> Formula:
        self._count += 1
        self._said.append(f"(declare-const b{self._count} Bool)")
        return self._count

    def clock(self) -> Clock:
        self._count += 1
        self.timed_statements.append(f"(declare-const t{self._count} Int)")
        return f"t{self._count}"

    def all(self, formulas: Iterable[Formula]) -> Formula:
        parts = set(formulas)
        if FALSE in parts:
            return FALSE
        parts.discard(TRUE)
        if len(parts) < 2:
            return parts.pop() if parts else TRUE
        key = frozenset(parts)
        if known := self._noted.get(key):
            return known
        if len(set(map(abs, parts))) < len(parts):
            return FALSE
        return self._define(key, f"(and {' '.join(map(_text, sorted(parts)))})")

    def any(self, formulas: Iterable[Formula]) -> Formula:
        return -self.all([-formula for formula in formulas])

    def both(self, *formulas: Formula) -> Formula:
        return self.all(formulas)

    def either(self, *formulas: Formula) -> Formula:
        return self.any(formulas)

    def same(self, one: Formula, other: Formula) -> Formula:
        return self.either(self.both(one, other), self.both(-one, -other))

    def no_later(self, one: Clock, other: Clock) -> Formula:
        return self._noted.get((one, other)) or self._define((one, other), f"(<= {one} {other})")

    def require(self, formula: Formula, *, given: Formula = TRUE) -> None:
        if formula != TRUE and given != FALSE:
            self._said.append(f"(assert (or {_text(-given)} {_text(formula)}))")

    def _define(self, key: frozenset[Formula] | tuple[Clock, Clock], text: str) -> Formula:
        name = self._noted[key] = self.unknown()
        self._said.append(f"(assert (= b{name} {text}))")
        return name


class Solver:
    """Without clocks it is z3's SAT solver, which is several times faster than the one that knows numbers."""

    def __init__(self, logic: Logic, *, timed: bool = False) -> None:
        self._logic, self.timed = logic, timed
        self._sent = [0, 0]
        self._terms: dict[Formula, Any] = {}

    def possible(self, *formulas: Formula) -> bool:
        return FALSE not in formulas and self._check(formulas)

    def plainest(self, goal: Formula, wishes: Iterable[Formula]) -> "Model | None":
        """A model of `goal` that gives up only wishes which stood in its way."""
        if not self.possible(goal):
            return None
        kept = dict.fromkeys(wishes)
        while not self._check([goal, *kept]):
            core = {term.ast.value for term in self._z3.unsat_core()}
            kept = {wish: None for wish in kept if self._terms[wish].ast.value not in core}
        return Model(self, self._z3.model())

    def term(self, formula: Formula) -> Any:
        if formula not in self._terms:
            self._terms[formula] = z3.Bool(f"b{formula}", self._z3.ctx) if formula > 0 else z3.Not(self.term(-formula))
        return self._terms[formula]

    @cached_property
    def _z3(self) -> Any:
        context = z3.Context()  # of its own, so that threads can prove side by side
        if not self.timed:
            return z3.SolverFor("QF_FD", ctx=context)
        solver = z3.SimpleSolver(ctx=context)
        solver.set(relevancy=0)
        return solver

    def _check(self, formulas: Sequence[Formula]) -> bool:
        solver, sources = self._z3, [self._logic.statements, self._logic.timed_statements if self.timed else []]
        if unsent := "".join(each for source, sent in zip(sources, self._sent, strict=True) for each in source[sent:]):
            solver.from_string(unsent)
            self._sent = list(map(len, sources))
        solver.set(timeout=int(min(self._logic.time_limit.seconds_left(), 1e6) * 1000) + 1)
        terms = (z3.Ast * len(formulas))(*(self.term(formula).ast for formula in formulas))
        answer = z3.Z3_solver_check_assumptions(solver.ctx.ref(), solver.solver, len(formulas), terms)
        if answer == z3.Z3_L_UNDEF:
            # z3 takes Ctrl-C for itself while it works.
            raise KeyboardInterrupt if "keyboard" in solver.reason_unknown() else OutOfTime
        return bool(answer == z3.Z3_L_TRUE)


class Model:
    def __init__(self, solver: Solver, model: Any) -> None:
        self._solver, self._model, self._context = solver, model, model.ctx.ref()

    def holds(self, formula: Formula) -> bool:
        if abs(formula) == TRUE:
            return formula == TRUE
        value = (z3.Ast * 1)()
        z3.Z3_model_eval(self._context, self._model.model, self._solver.term(abs(formula)).ast, True, value)
        return bool(z3.Z3_get_bool_value(self._context, value[0]) == z3.Z3_L_TRUE) == (formula > 0)

    def time(self, clock: Clock) -> int:
        return int(self._model.eval(z3.Int(clock, self._model.ctx), model_completion=True).as_long())


def _text(formula: Formula) -> str:
    return f"b{formula}" if formula > 0 else f"(not b{-formula})"
