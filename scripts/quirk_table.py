"""The table in docs/reference/rules.md of where Airflow's releases decide otherwise, from the planner's own."""

from verdag.core.planner.differences import UNDECIDED
from verdag.core.planner.rulebook import OLDEST, Quirk, Span, dotted


def releases(span: Span) -> str:
    bounds = [f"from {dotted(span.since)}"] * (span.since != OLDEST)
    bounds += [f"before {dotted(span.fixed_in)}"] if span.fixed_in else []
    return ", ".join(bounds) or "all"


def table() -> str:
    rows = [
        f"| {quirk.value.what}. | {releases(quirk.value)} | {'undecided' if quirk in UNDECIDED else 'modelled'} |"
        for quirk in Quirk
    ]
    return "\n".join(["| On Airflow | Releases | In a proof |", "|---|---|---|", *rows])
