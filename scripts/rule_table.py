"""The table of trigger rules in docs/reference/rules.md, from the planner's own."""

from verdag.core.planner.rules import ACTIVE, BROKEN, RULES, Clause, StateKind

WORDS = {
    StateKind.SUCCESS: "`success`",
    StateKind.FAILED: "`failed`",
    StateKind.UPSTREAM_FAILED: "`upstream_failed`",
    StateKind.SKIPPED: "`skipped`",
    StateKind.REMOVED: "`removed`",
    StateKind.SETUP: "a setup",
    StateKind.SETUP_SUCCESS: "a setup that succeeded",
    StateKind.SETUP_BROKEN: "a setup that broke",
}


def kinds(mask: StateKind) -> str:
    words = ["broken"] if BROKEN in mask else []
    rest = mask & ~BROKEN if words else mask
    return " or ".join(words + [WORDS[kind] for kind in rest])


def sentence(clause: Clause) -> str:
    conditions = ["all have ended"] if ACTIVE in clause.none else []
    conditions += [f"one is {kinds(clause.some)}"] if clause.some else []
    conditions += [f"none is {kinds(clause.none & ~ACTIVE)}"] if clause.none & ~ACTIVE else []
    return f"{' and '.join(conditions) or 'at once'} → **{clause.ruling}**"


def table() -> str:
    rows = [f"| `{rule}` | {'<br>'.join(map(sentence, clauses))} |" for rule, clauses in RULES.items()]
    return "\n".join(["| Rule | Of the task's parents, the first line that holds |", "|---|---|", *rows])
