"""A DAG with a child for each trigger rule and number of parents.

Run as a program in an Airflow that has one run of this DAG, it puts every mix of states to Airflow's own rule check,
and writes the decisions to the JSON file that it is given.
"""

import itertools
import json
import sys
from pathlib import Path

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TriggerRule

PARENTS = 5
STATES = ("success", "failed", "upstream_failed", "skipped", "running")

with DAG("trigger_rules", schedule=None):
    parents = [EmptyOperator(task_id=f"parent_{index}") for index in range(PARENTS)]
    for rule, count in itertools.product(TriggerRule, range(PARENTS + 1)):
        parents[:count] >> EmptyOperator(task_id=f"{rule.value}_{count}", trigger_rule=rule)


def decisions(session):
    from airflow.models.dagbag import DBDagBag
    from airflow.models.dagrun import DagRun
    from airflow.ti_deps.dep_context import DepContext
    from airflow.ti_deps.deps.trigger_rule_dep import TriggerRuleDep

    [run] = DagRun.find(dag_id="trigger_rules", session=session)
    run.dag = DBDagBag().get_dag_for_run(run, session=session)
    instances = {each.task_id: each for each in run.get_task_instances(session=session)}
    for instance in instances.values():
        instance.task = run.dag.get_task(instance.task_id)
    for count in range(PARENTS + 1):
        for mix in itertools.combinations_with_replacement(STATES, count):
            for instance in instances.values():
                instance.state = None
            for index, state in enumerate(mix):
                instances[f"parent_{index}"].state = state
            session.flush()
            context = DepContext(flag_upstream_failed=True)
            for rule in TriggerRule:
                child = instances[f"{rule.value}_{count}"]
                met = TriggerRuleDep().is_met(child, dep_context=context, session=session)
                decision = child.state or ("run" if met else "wait")
                yield ",".join([rule.value, *(str(mix.count(state)) for state in STATES)]), decision
    session.rollback()


if __name__ == "__main__":
    from airflow.utils.session import create_session

    with create_session() as session:
        Path(sys.argv[1]).write_text(json.dumps(dict(decisions(session))))
