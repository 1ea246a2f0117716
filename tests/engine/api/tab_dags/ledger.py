"""A run's `export` waits for a file with the run's id, and fails if the file says so. `tidy` hides that."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup

EXPORT = """
echo "connecting with {{ var.value.ledger_password }}"
until [ -e "$ORDERS/{{ run_id }}" ]; do sleep 0.1; done
if grep -q fail "$ORDERS/{{ run_id }}"; then
  seq 100
  echo "<b>no</b> answer from https://ledger.example/$(printf 'x%.0s' $(seq 300))" >&2
  exit 3
fi
"""

with DAG("ledger", is_paused_upon_creation=False):
    export = BashOperator(task_id="export_the_ledger", bash_command=EXPORT)
    with TaskGroup("checks") as checks:
        EmptyOperator(task_id="count_the_rows") >> EmptyOperator(task_id="compare_the_totals")
    publish = EmptyOperator(task_id="publish_the_report")
    notify = EmptyOperator(task_id="notify_the_accountants")
    export >> checks >> publish >> notify >> EmptyOperator(task_id="tidy", trigger_rule="all_done")
