"""Puts every mix of parents' states to Airflow's own rule check, and prints the table of tests/conformance.

    PYTHON scripts/ask_trigger_rules.py

PYTHON is any interpreter with Airflow 2.9 or later. The tasks are real, and their instances are not, so it needs no
database.
"""

import itertools
import sys
from contextlib import redirect_stdout
from types import SimpleNamespace

PARENTS = 5
STATES = ("success", "failed", "upstream_failed", "skipped", "active")


class Instance(SimpleNamespace):
    map_index = region_index = -1
    state = None

    def get_dagrun(self, *_, **__):
        return None

    def set_state(self, state, *_, **__):
        self.state = state.value
        return True


def rows():
    from airflow import __version__
    from airflow.ti_deps.dep_context import DepContext
    from airflow.ti_deps.deps.trigger_rule_dep import TR, TriggerRuleDep

    if __version__.startswith("2."):
        from airflow.models import DAG, BaseOperator
    else:
        from airflow.sdk import DAG, BaseOperator

    class Context(DepContext):
        def has_regions(self, *_, **__):  # Airflow 3.4 asks the database whether the run has loops
            return False

    # Airflow 2 lists two former names too, which an operator replaces.
    rules = [rule.value for rule in TR if rule.value not in ("dummy", "none_failed_or_skipped")]
    with DAG("trigger_rules", schedule=None):
        parents = [BaseOperator(task_id=f"parent_{index}") for index in range(PARENTS)]
        for rule, count in itertools.product(rules, range(PARENTS + 1)):
            task = BaseOperator(task_id=f"{rule}_{count}", trigger_rule=rule)
            task.set_upstream(parents[:count])
            for mix in itertools.combinations_with_replacement(STATES, count):
                seen = (Instance(task=parents[at], task_id=f"parent_{at}", state=mix[at]) for at in range(count))
                context = Context(flag_upstream_failed=True, finished_tis=[ti for ti in seen if ti.state != "active"])
                child = Instance(task=task)
                met = TriggerRuleDep().is_met(child, dep_context=context, session=object())
                yield [rule, *(str(mix.count(state)) for state in STATES), child.state or ("run" if met else "wait")]


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):  # Airflow logs to stdout
        table = [["rule", *STATES, "decision"], *rows()]
    print(*map(",".join, table), sep="\n")
