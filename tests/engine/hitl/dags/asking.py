"""Each way to ask a person. The tests answer by a task's id."""

from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.hitl import (
    ApprovalOperator,
    HITLBranchOperator,
    HITLEntryOperator,
    HITLOperator,
)
from airflow.providers.standard.triggers.hitl import HITLTrigger
from airflow.sdk import DAG, BaseNotifier, Param, task
from airflow.sdk.execution_time.hitl import upsert_hitl_detail

SOON = timedelta(milliseconds=100)


class Link(BaseNotifier):
    def notify(self, context):
        print("Answer at", HITLOperator.generate_link_to_ui_from_context(context=context, options=["Approve"]))


class ByTrigger(HITLOperator):
    """As the operators did before Airflow 3.3."""

    def execute(self, context):
        request = {"ti_id": context["ti"].id, "options": self.options, "defaults": self.defaults, "params": {}}
        upsert_hitl_detail(subject=self.subject, **request)
        until = self.response_timeout and datetime.now(UTC) + self.response_timeout
        trigger = HITLTrigger(timeout_datetime=until, poke_interval=0.2, **request)
        self.defer(trigger=trigger, method_name="execute_complete")


def below(name, **options):
    return EmptyOperator(task_id=name, **options)


with DAG("asking"):
    size = {"size": Param(1, type="integer", maximum=9)}
    entry = HITLEntryOperator(task_id="entry", subject="How many for {{ dag.dag_id }}?", params=size)
    HITLEntryOperator(task_id="bad_entry", subject="How many?", params=size)

    @task
    def reads(answer):
        assert isinstance(answer["responded_at"], datetime)
        assert (answer["params_input"], answer["responded_by_user"]["id"]) == ({"size": 5}, "admin")

    reads(entry.output)

    admin = {"id": "admin", "name": "admin"}
    ApprovalOperator(task_id="approved", subject="Go?", assigned_users=admin, notifiers=Link()) >> below("goes")
    rejected = ApprovalOperator(task_id="rejected", subject="Go?")
    rejected >> below("stays") >> below("tidies", trigger_rule="all_done")
    far = ApprovalOperator(task_id="rejected_far", subject="Go?", ignore_downstream_trigger_rules=True)
    far >> below("stays_too") >> below("never_tidies", trigger_rule="all_done")
    ApprovalOperator(task_id="refused", subject="Go?", fail_on_reject=True) >> below("blocked")

    ways = {"West": "west", "East": "east"}
    branch = HITLBranchOperator(task_id="branch", subject="Where?", options=[*ways], options_mapping=ways)
    branch >> [below("west"), below("east")]
    HITLOperator.partial(task_id="each", options=["a", "b"], multiple=True).expand(subject=["First?", "Second?"])

    HITLOperator(task_id="by_default", subject="Which?", options=["a", "b"], defaults="b", response_timeout=SOON)
    HITLOperator(task_id="unanswered", subject="Which?", options=["a"], response_timeout=SOON)
    ByTrigger(task_id="by_trigger", subject="Which?", options=["a", "b"])
    ByTrigger(task_id="triggers_default", subject="Which?", options=["a", "b"], defaults="b", response_timeout=SOON)
