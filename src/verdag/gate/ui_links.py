"""Where a person finds a DAG or a run in the server's UI."""

from verdag.gate.sources.rest_shapes import segment


def link_to_dag(url: str, dag_id: str, *, is_airflow_2: bool) -> str:
    return f"{url}/dags/{segment(dag_id)}{'/grid' * is_airflow_2}"


def link_to_run(url: str, dag_id: str, run_id: str, *, is_airflow_2: bool) -> str:
    dag = link_to_dag(url, dag_id, is_airflow_2=is_airflow_2)
    return f"{dag}{'?dag_run_id=' if is_airflow_2 else '/runs/'}{segment(run_id)}"
