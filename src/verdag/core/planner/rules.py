"""The trigger rules, stated once, for the scheduler, the simulator, the prover and the docs.

A rule never counts. It depends only on which *kinds* of state are present among a task's parents,
so that set is a bit mask, and a rule is a list of clauses over it. The first clause that holds
decides. If none holds, the task waits.
"""

from enum import IntFlag, StrEnum
from functools import cache
from typing import NamedTuple

from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import TaskState


class StateKind(IntFlag):
    ACTIVE = 1  # has not ended; a failure that will be retried is active
    SUCCESS = 2
    FAILED = 4
    UPSTREAM_FAILED = 8
    SKIPPED = 16
    REMOVED = 32
    # A parent that is a setup task shows these as well.
    SETUP = 64
    SETUP_SUCCESS = 128
    SETUP_BROKEN = 256  # ended, with neither success nor a skip


class Ruling(StrEnum):
    RUN = "run"
    SKIP = "skipped"
    BLOCK = "upstream_failed"


class Clause(NamedTuple):
    """Holds when a kind in `some` is present (if it names any), and no kind in `none` is."""

    ruling: Ruling
    some: StateKind = StateKind(0)
    none: StateKind = StateKind(0)


RUN, SKIP, BLOCK = Ruling
ACTIVE, SUCCESS, FAILED, UPSTREAM_FAILED, SKIPPED, REMOVED, SETUP, SETUP_SUCCESS, SETUP_BROKEN = StateKind
BROKEN = FAILED | UPSTREAM_FAILED

RULES: dict[TriggerRule, tuple[Clause, ...]] = {
    TriggerRule.ALL_SUCCESS: (Clause(BLOCK, some=BROKEN), Clause(SKIP, some=SKIPPED), Clause(RUN, none=ACTIVE)),
    TriggerRule.ALL_FAILED: (Clause(SKIP, some=SUCCESS | SKIPPED), Clause(RUN, none=ACTIVE)),
    TriggerRule.ALL_SKIPPED: (Clause(SKIP, some=SUCCESS | BROKEN), Clause(RUN, none=ACTIVE)),
    TriggerRule.ALL_DONE: (Clause(RUN, none=ACTIVE),),
    TriggerRule.ALL_DONE_MIN_ONE_SUCCESS: (
        Clause(SKIP, some=SKIPPED),
        Clause(RUN, some=SUCCESS, none=ACTIVE),
        Clause(BLOCK, none=ACTIVE),
    ),
    TriggerRule.ALL_DONE_SETUP_SUCCESS: (
        Clause(RUN, none=ACTIVE | SETUP),
        Clause(RUN, some=SETUP_SUCCESS, none=ACTIVE),
        Clause(BLOCK, some=SETUP_BROKEN, none=ACTIVE),
        Clause(SKIP, some=SETUP, none=ACTIVE),
    ),
    TriggerRule.ONE_SUCCESS: (
        Clause(RUN, some=SUCCESS),
        Clause(BLOCK, some=BROKEN | REMOVED, none=ACTIVE),
        Clause(SKIP, none=ACTIVE),
    ),
    TriggerRule.ONE_FAILED: (Clause(RUN, some=BROKEN), Clause(SKIP, none=ACTIVE)),
    TriggerRule.ONE_DONE: (Clause(RUN, some=SUCCESS | FAILED), Clause(SKIP, none=ACTIVE)),
    TriggerRule.NONE_FAILED: (Clause(BLOCK, some=BROKEN), Clause(RUN, none=ACTIVE)),
    TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS: (
        Clause(BLOCK, some=BROKEN),
        Clause(RUN, some=SUCCESS, none=ACTIVE),
        Clause(BLOCK, some=REMOVED, none=ACTIVE),
        Clause(SKIP, none=ACTIVE),
    ),
    TriggerRule.NONE_SKIPPED: (Clause(SKIP, some=SKIPPED), Clause(RUN, none=ACTIVE)),
    TriggerRule.ALWAYS: (Clause(RUN),),
}

_ENDED = {
    TaskState.SUCCESS: (SUCCESS, SETUP_SUCCESS),
    TaskState.FAILED: (FAILED, SETUP_BROKEN),
    TaskState.UPSTREAM_FAILED: (UPSTREAM_FAILED, SETUP_BROKEN),
    TaskState.REMOVED: (REMOVED, SETUP_BROKEN),
    TaskState.SKIPPED: (SKIPPED, SETUP),
}


@cache
def kinds_of(state: TaskState, is_setup: bool = False) -> int:
    """What one parent adds to the mask. A plain int, because flag arithmetic is slow."""
    own, as_setup = _ENDED.get(state, (ACTIVE, SETUP))
    return int(own | as_setup | SETUP if is_setup else own)


@cache
def deciding_clause(rule: TriggerRule, present: int) -> Clause | None:
    """None means wait. A task without parents runs, whatever its rule."""
    if not present:
        return Clause(RUN)
    return first_clause(rule, present)


def first_clause(rule: TriggerRule, present: int) -> Clause | None:
    holding = (each for each in RULES[rule] if (not each.some or present & each.some) and not present & each.none)
    return next(holding, None)
