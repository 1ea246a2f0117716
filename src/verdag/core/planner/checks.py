"""The order of checks on a task, stated once, for the scheduler, the simulator, the prover and the docs.

Each check gives one answer about an instance that is still `none`: run, skip, block or wait. The first line
of `ORDER` whose check gives that line's answer decides. If all checks say run, the instance runs.

`fail_fast`, the expansion of a mapped group and `depends_on_past` are not checks: `Planner` applies the
first two before these, and the last one to their result.
"""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from verdag.core.model.spec import TaskSpec, TriggerRule
from verdag.core.planner.rules import BLOCK, SKIP, Ruling


class Check(StrEnum):
    SKIP_DECISION = "skip_decision"
    DATES = "dates"
    CLEARED_BRANCH = "cleared_branch"
    # Each of these applies a trigger rule (`rule_of`) to some tasks above (`Graph.upstream`).
    SETUPS = "setups"
    TRIGGER_RULE = "trigger_rule"
    MAP_INPUT = "map_input"
    TEARDOWN_SCOPE = "teardown_scope"


class Step(NamedTuple):
    check: Check
    ruling: Ruling | None
    when: str  # for the docs


WAIT = None

# Every answer that a check can give, other than run, has a line.
ORDER: tuple[Step, ...] = (
    Step(Check.SKIP_DECISION, SKIP, "A skip decision reaches it, whatever its trigger rule"),
    Step(Check.DATES, SKIP, "The run's logical date is outside its own `start_date` and `end_date`"),
    Step(Check.CLEARED_BRANCH, WAIT, "It was cleared along with the branch that skipped it, which has not ended"),
    Step(Check.SETUPS, BLOCK, "A setup that it needs, other than a parent, is broken"),
    Step(Check.SETUPS, SKIP, "Such a setup was skipped"),
    Step(Check.TRIGGER_RULE, BLOCK, "Its trigger rule says `upstream_failed`"),
    Step(Check.MAP_INPUT, BLOCK, "A task whose result it maps over is broken, or left no list"),
    Step(Check.TRIGGER_RULE, SKIP, "Its trigger rule says `skipped`"),
    Step(Check.MAP_INPUT, SKIP, "A task whose result it maps over was skipped"),
    Step(Check.TRIGGER_RULE, WAIT, "No line of its trigger rule holds yet"),
    Step(Check.SETUPS, WAIT, "A setup that it needs has not ended"),
    Step(Check.MAP_INPUT, WAIT, "A task whose result it maps over has not ended"),
    Step(Check.TEARDOWN_SCOPE, WAIT, "It is a teardown, and a task between its setups and itself has not ended"),
)

_FIXED_RULES = {
    Check.SETUPS: TriggerRule.ALL_SUCCESS,
    # A producer that has expanded is only waited for: its list is the results that its instances left.
    Check.MAP_INPUT: TriggerRule.ALL_SUCCESS,
    Check.TEARDOWN_SCOPE: TriggerRule.ALL_DONE,
}


def rule_of(check: Check, task: TaskSpec) -> TriggerRule:
    return _FIXED_RULES.get(check, task.trigger_rule)


def has_dates(task: TaskSpec) -> bool:
    return bool(task.start_date or task.end_date)


def outside_dates(task: TaskSpec, logical_date: datetime | None) -> bool:
    """None stands for a run to which the dates do not apply: a backfill, or one without a logical date."""
    date = logical_date
    return date is not None and not (task.start_date or date) <= date <= (task.end_date or date)
