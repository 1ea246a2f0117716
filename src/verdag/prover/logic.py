"""Boolean formulas with shared parts, and z3 behind them.

A formula is a signed number, and its negation is the negative. Equal formulas get the same number, and
constants are folded, so z3 never sees most of what cannot happen. It is handed text, which it reads
many times faster than its Python API builds terms.
"""

import re
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

Formula = int
TRUE, FALSE = 1, -1
Clock = str  # the name of a whole number; formulas only ever compare two of them

_VALUE = re.compile(r"\(define-fun (\w+) \(\) \w+\s+(?:(true)|false|(\d+)|\(- (\d+)\))")


class OutOfTime(Exception):
    """The search has used up its time."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def seconds_left(self) -> float:
        left = self._end - time.monotonic()
        if left <= 0:
            raise OutOfTime
        return left


class Model:
    def __init__(self, text: str) -> None:
        self._values = {
            name: int(plus or bool(true)) - int(minus or 0) for name, true, plus, minus in _VALUE.findall(text)
        }

    def holds(self, formula: Formula) -> bool:
        return bool(self._values.get(f"b{abs(formula)}")) == (formula > 0)

    def time(self, clock: Clock) -> int:
        return self._values.get(clock, 0)


class Logic:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._unsent = ["(declare-const b1 Bool)(assert b1)"]
        self._count = TRUE
        self._known: dict[frozenset[Formula] | tuple[Clock, Clock], Formula] = {}
        self._terms: dict[Formula, Any] = {}

    def unknown(self) -> Formula:
        self._count += 1
        self._unsent.append(f"(declare-const b{self._count} Bool)")
        return self._count

    def clock(self) -> Clock:
        self._count += 1
        self._unsent.append(f"(declare-const t{self._count} Int)")
        return f"t{self._count}"

    def all(self, formulas: Iterable[Formula]) -> Formula:
        parts = frozenset(formulas) - {TRUE}
        if len(parts) < 2:
            return next(iter(parts), TRUE)
        if parts not in self._known:
            if FALSE in parts or any(-part in parts for part in parts):
                return FALSE
            self._known[parts] = self._define(f"(and {' '.join(map(_text, sorted(parts)))})")
        return self._known[parts]

    def any(self, formulas: Iterable[Formula]) -> Formula:
        return -self.all([-formula for formula in formulas])

    def both(self, *formulas: Formula) -> Formula:
        return self.all(formulas)

    def either(self, *formulas: Formula) -> Formula:
        return self.any(formulas)

    def same(self, one: Formula, other: Formula) -> Formula:
        return self.either(self.both(one, other), self.both(-one, -other))

    def no_later(self, one: Clock, other: Clock) -> Formula:
        if (one, other) not in self._known:
            self._known[one, other] = self._define(f"(<= {one} {other})")
        return self._known[one, other]

    def together(self, one: Clock, other: Clock) -> Formula:
        return self.both(self.no_later(one, other), self.no_later(other, one))

    def require(self, formula: Formula, *, given: Formula = TRUE) -> None:
        if formula != TRUE and given != FALSE:
            self._unsent.append(f"(assert (or {_text(-given)} {_text(formula)}))")

    def possible(self, *formulas: Formula) -> bool:
        return FALSE not in formulas and self._check(formulas)

    def model(self) -> Model:
        """Of the last question, which was possible."""
        return Model(self._solver.model().sexpr())

    def plainest(self, goal: Formula, wishes: Iterable[Formula]) -> Model | None:
        """A model of `goal` that gives up only wishes which stood in its way."""
        kept = dict.fromkeys(wishes)
        while not self.possible(goal, *kept):
            core = {term.get_id() for term in self._solver.unsat_core()} if goal != FALSE else set()
            in_the_way = [wish for wish in kept if wish in self._terms and self._terms[wish].get_id() in core]
            if not in_the_way:
                return None
            for wish in in_the_way:
                del kept[wish]
        return self.model()

    @cached_property
    def _solver(self) -> Any:
        import z3

        solver = z3.SimpleSolver(ctx=z3.Context())  # a context of its own, so that threads can prove side by side
        solver.set(relevancy=0)
        return solver

    def _check(self, formulas: Sequence[Formula]) -> bool:
        import z3

        solver = self._solver
        solver.from_string("".join(self._unsent))
        self._unsent.clear()
        for formula in set(formulas).difference(self._terms):
            term = z3.Bool(f"b{abs(formula)}", solver.ctx)
            self._terms[formula] = term if formula > 0 else z3.Not(term)
        solver.set(timeout=int(min(self._deadline.seconds_left(), 1e6) * 1000) + 1)
        terms = (z3.Ast * len(formulas))(*(self._terms[formula].ast for formula in formulas))
        answer = z3.Z3_solver_check_assumptions(solver.ctx.ref(), solver.solver, len(formulas), terms)
        if answer == z3.Z3_L_UNDEF:
            # z3 takes Ctrl-C for itself while it works.
            raise KeyboardInterrupt if "keyboard" in solver.reason_unknown() else OutOfTime
        return bool(answer == z3.Z3_L_TRUE)

    def _define(self, text: str) -> Formula:
        name = self.unknown()
        self._unsent.append(f"(assert (= b{name} {text}))")
        return name


def _text(formula: Formula) -> str:
    return f"b{formula}" if formula > 0 else f"(not b{-formula})"
