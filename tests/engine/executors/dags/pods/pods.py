from datetime import timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task
from kubernetes.client import models as k8s

AGAIN = {"retries": 1, "retry_delay": timedelta(0)}


def branching(dag_id, chosen, **options):
    with DAG(dag_id):

        @task.branch(**options)
        def choose():
            return chosen

        choose() >> [EmptyOperator(task_id=task_id) for task_id in [*chosen, "right"]]


branching("branch", ["left"], **AGAIN)
branching("wide_branch", [f"left_{number}_{'x' * 200}" for number in range(25)], **AGAIN)


@task
def work():
    pass


with DAG("plain"):
    work()

with DAG("configured"):
    base = k8s.V1Container(name="base", env=[k8s.V1EnvVar(name="REGION", value="north")])
    override = k8s.V1Pod(spec=k8s.V1PodSpec(containers=[base], node_selector={"disk": "fast"}))
    config = {"image": "other:2", "resources": {"limits": {"memory": "1Gi"}}, "pod_override": override}
    work.override(task_id="large", executor_config=config)()
    work.override(task_id="misspelt", executor_config={"imgae": "other:2"})()
    work.override(task_id="invalid", executor_config={"resources": {"limits": {"memory": "plenty"}}})()
