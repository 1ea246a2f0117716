"""An approval, on the Airflows that have the operator."""

import airflow
from pendulum import datetime

if not airflow.__version__.startswith(("2.", "3.0.")):
    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.providers.standard.operators.hitl import ApprovalOperator
    from airflow.sdk import DAG

    with DAG("approval", start_date=datetime(2025, 1, 1), tags=["graph_revision:v1"]):
        ApprovalOperator(task_id="ask", subject="Deploy?") >> EmptyOperator(task_id="deploy")
