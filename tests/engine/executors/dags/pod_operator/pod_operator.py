from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.sdk import DAG

with DAG("pod_operator"):
    KubernetesPodOperator(
        task_id="launch",
        image="any",
        namespace="{{ dag_run.conf.namespace }}",
        deferrable=True,
        in_cluster=False,
        poll_interval=0.2,
        startup_check_interval_seconds=1,
        logging_interval=1,
        security_context={"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        container_security_context={"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    )
