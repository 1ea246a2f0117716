"""A DAG for the page of Required Actions."""

from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.sdk import DAG, Param

with DAG("release"):
    ticket = Param("", type="string", title="Ticket")
    ApprovalOperator(
        task_id="sign_off", subject="Ship the release?", body="All checks passed", params={"ticket": ticket}
    )
