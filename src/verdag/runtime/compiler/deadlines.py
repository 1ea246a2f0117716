"""What Verdag cannot do for a deadline alert, or does differently."""

import dis
import inspect
import itertools
from collections.abc import Iterator
from typing import Any

from airflow.sdk import DAG

from verdag.extractor.deadlines import alerts_of, is_custom
from verdag.extractor.problems import Objection

EVALUATE = "_evaluate_with"  # the method that the author of a custom reference writes
NO_DATABASE = "uses `session` to read Airflow's database, which Verdag does not have."
WITHOUT_DATABASE = "Work its time out from the clock, a Variable or another system."


def objections_to_deadlines(dag: DAG) -> Iterator[Objection]:
    for alert in alerts_of(dag):
        if is_custom(alert.reference) and _uses_session(getattr(alert.reference, EVALUATE, None)):
            message = f"The deadline reference {type(alert.reference).__name__} {NO_DATABASE}"
            yield Objection("deadline_session", message, WITHOUT_DATABASE)
        for name in ("executor", "queue"):
            if getattr(alert.callback, name, None):
                message = f"A deadline callback's `{name}` has no effect: it runs where all callbacks do."
                yield Objection("deadline_callback", message, "Remove it.", fatal=False)


def _uses_session(function: Any) -> bool:
    """One that only passes it on is found out when it is evaluated."""
    steps = dis.get_instructions(function) if inspect.ismethod(function) else ()
    return any(
        load.opname.startswith("LOAD_") and load.argval == "session" and then.opname in ("LOAD_ATTR", "LOAD_METHOD")
        for load, then in itertools.pairwise(steps)
        if load.opname not in ("LOAD_ATTR", "LOAD_CONST", "LOAD_GLOBAL")
    )
